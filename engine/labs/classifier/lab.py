"""Classifier: what does the threshold cost?"""

from contextlib import suppress

import numpy as np

from engine.data.base import FormHints, Table
from engine.data.dataset import Dataset
from engine.data.simulated.two_classes import SimulatedClasses
from engine.data.tables.scores import ScoresData
from engine.labs.base.costs import check_run
from engine.labs.base.lab import Lab, model_hints
from engine.labs.classifier.result import ClassifierResult, ClassifierSetup, Comparison
from engine.messages import Notice, SetupError, counted, quoted
from engine.stats.clusters import MIN_UNITS, unit_count
from engine.stats.roc import Confusion
from engine.studies.base import Progress
from engine.studies.holdout import ClassScores, GivenScores, HoldoutStudy


class Classifier(Lab[ClassifierSetup, HoldoutStudy | GivenScores]):
    setup = ClassifierSetup

    def plan(self, setup: ClassifierSetup) -> HoldoutStudy | GivenScores:
        study = _study(setup)
        if isinstance(study, HoldoutStudy):
            task, n = study.trained_on()
            setup.check_models(task, n)
            check_run(setup.data, task, [(setup.models, n, study.folds or 1)], "fewer models")
        return study

    def report(
        self, setup: ClassifierSetup, progress: Progress[HoldoutStudy | GivenScores]
    ) -> ClassifierResult:
        everyone = progress.summary
        is_fitted = isinstance(progress.study, HoldoutStudy)
        place = setup.place if is_fitted else 0
        names = setup.names if is_fitted else [scored.score_name for scored in everyone]
        thresholds, calls = zip(*(scored.calls(setup.threshold) for scored in everyone), strict=True)
        in_focus = everyone[place]
        comparisons = tuple(
            Comparison.of(names[other], in_focus, calls[place], everyone[other], calls[other])
            for other in range(len(everyone))
            if other != place
        )
        confusion = Confusion.of(calls[place], in_focus.is_positive)
        warnings = (*_few_cases(in_focus), *progress.notices, *in_focus.notices)
        return ClassifierResult(
            setup, 1, 1, warnings, everyone, tuple(names), place, thresholds[place], confusion, comparisons
        )

    def lab_hints(self, setup: ClassifierSetup) -> FormHints:
        study = _study(setup)
        if isinstance(study, HoldoutStudy):
            is_free = isinstance(study.source, Dataset) and not study.source.splits
            unused = {
                "method": not is_free,
                "folds": not study.folds,
                "holdout": bool(study.folds or setup.data.test_file),
            }
            hints = FormHints(hidden=frozenset(key for key, is_unused in unused.items() if is_unused))
            with suppress(SetupError):
                hints |= model_hints(setup.model, *study.trained_on())
            return hints
        scores = np.quantile(next(iter(study.rows.scores.values())), np.linspace(0, 1, 101), method="nearest")
        stops = {} if scores[0] >= 0 and scores[-1] <= 1 else {"threshold": tuple(np.unique(scores).tolist())}
        return FormHints(
            hidden=frozenset({"model", "seed", "holdout", "method", "folds"}), slider_stops=stops
        )

    def follow(self, old: ClassifierSetup, new: ClassifierSetup) -> ClassifierSetup:
        return new.changed(threshold=None, prevalence=None) if old.data.problem != new.data.problem else new


def _study(setup: ClassifierSetup) -> HoldoutStudy | GivenScores:
    data = setup.data
    if isinstance(data, ScoresData):
        return GivenScores(data.load())
    assert isinstance(data, SimulatedClasses | Table)
    if isinstance(data, SimulatedClasses) and not data.learning_task.classes:
        raise SetupError("data.task", "this lab needs two classes, so choose classification.")
    source = data.load() if isinstance(data, Table) else data
    folds = (
        setup.folds if setup.method == "kfold" and isinstance(source, Dataset) and not source.splits else 0
    )
    return HoldoutStudy(source, setup.models, setup.holdout, setup.seed, folds)


def _few_cases(scored: ClassScores) -> tuple[Notice, ...]:
    sides = (scored.is_positive, scored.positive), (~scored.is_positive, scored.negative)
    # Stretches of time are few by design, and the intervals allow for that.
    groups = None if scored.is_over_time else scored.clusters
    count, name = min((unit_count(groups, rows), name) for rows, name in sides)
    few = f"{counted(count, 'row')} of" if groups is None else f"{counted(count, 'group')} with"
    text = f"With only {few} {quoted(name)} judged, the AUC has no interval."
    return (Notice("few-cases", text),) if count < MIN_UNITS else ()
