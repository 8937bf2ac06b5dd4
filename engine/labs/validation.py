"""Validation: how do I estimate test error from one data set?"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from engine.data.base import FormHints, Table
from engine.data.simulated.base import Simulated
from engine.labs.base.costs import check_run
from engine.labs.base.lab import Lab, model_hints
from engine.labs.base.points import PointsSetup
from engine.labs.base.reading import Reading, Term
from engine.labs.base.resampling import ResamplingSetup, smallest_training_set, unused_keys
from engine.labs.base.result import Result
from engine.labs.base.sweep import SweepAxis, follow_sweep, sweep_hints
from engine.messages import Notice, SetupError, counted, number, quoted
from engine.settings import setting
from engine.stats.resampling import METHOD_NAMES, Assessment, Method
from engine.studies.base import Progress
from engine.studies.resampled import ResampledData, Source, resampled_data, source_of
from engine.studies.validation import Validated, ValidationStudy

_CAVEATS = {
    "rows": "The ± reflects only which rows were tested.",
    "folds": "The ± is fold SD / √K, which is too narrow to be a confidence interval.",
    "nadeau-bengio": "The ± has the Nadeau-Bengio correction, which is approximate.",
}


class ValidationSetup(ResamplingSetup, PointsSetup):
    takes = (Simulated, Table)

    method: Method = setting("kfold", "Method", "How the rows are split", choices=METHOD_NAMES, order=-1)
    stratify: bool = setting(True, "Stratify", "Keep the classes in proportion in every part", rare=True)
    shuffle: int = setting(
        0, "Shuffle", "Another number deals the same rows differently", low=0, high=10**9, rare=True
    )


@dataclass(frozen=True, eq=False)
class ValidationResult(Result[ValidationSetup]):
    axis: SweepAxis
    found: Validated
    splits: int

    @property
    def knows_truth(self) -> bool:
        return self.found.full.true_error is not None

    def without_truth(self) -> Self:
        found = replace(self.found, full=replace(self.found.full, true_error=None))
        return replace(super().without_truth(), found=found)

    @property
    def assessment(self) -> Assessment:
        return self.found.assessment

    @property
    def loss(self) -> str:
        return "error rate" if self.found.resampled.table.labels else "mean squared error"

    @property
    def status(self) -> str:
        return f"{self.assessment.split_errors.shape[1]:,} of {counted(self.splits, 'split')}"

    @property
    def estimate(self) -> tuple[float, float]:
        """With its standard error: of the tuned model if the method tunes, else of the model as set."""
        assessment = self.assessment
        return assessment.tuned or (
            float(assessment.curve[self.axis.current]),
            float(assessment.error[self.axis.current]),
        )

    @property
    def judged(self) -> int:
        """The model that the estimate is about."""
        return self.assessment.minimum if self.assessment.tuned else self.axis.current

    @property
    def one_standard_error(self) -> int:
        return self.assessment.one_standard_error(self.axis.is_reversed)

    @cached_property
    def reading(self) -> Reading:
        (estimate, error), full, axis, assessment = self.estimate, self.found.full, self.axis, self.assessment
        has_error = error > 0
        terms = [
            Term(
                number(estimate),
                "estimate",
                "estimate",
                workings=(f"± {number(error, estimate)}",) * has_error,
            ),
            Term(number(full.train_error[self.judged], estimate), "training error", "train"),
        ]
        if full.true_error is not None:
            terms.append(
                Term(
                    number(full.true_error[self.judged], estimate),
                    "true error",
                    workings=("of the fit to all rows",),
                )
            )
        if assessment.tuned:
            picks = Counter(assessment.choices).most_common(3)
            shown = ", ".join(
                axis.label(i) + (f" ({count}×)" if len(assessment.choices) > 1 else "") for i, count in picks
            )
            sentences = [f"Tuning chose {shown}, and the estimate comes from rows that it never saw."]
        elif len(axis.values) > 1:
            simplest = self.one_standard_error
            rule = "agrees" if simplest == assessment.minimum else f"prefers {axis.label(simplest)}"
            lowest = axis.label(assessment.minimum)
            sentences = [f"The estimate is lowest with {lowest}; the one-standard-error rule {rule}."]
        else:
            sentences = []
        if full.true_error is not None and len(axis.values) > 1:
            sentences.append(f"The true error is lowest with {axis.label(int(full.true_error.argmin()))}.")
        return Reading(tuple(terms), (*sentences, *[_CAVEATS[assessment.error_kind]] * has_error))

    def figures(self) -> dict[str, Any]:
        axis, assessment, full = self.axis, self.assessment, self.found.full

        def of_fit(index: int) -> dict[str, float | None]:
            true_error = None if full.true_error is None else full.true_error[index]
            return {"train_error": full.train_error[index], "true_error": true_error}

        return {
            "estimate": self.estimate[0],
            "standard_error": self.estimate[1],
            "standard_error_from": assessment.error_kind,
            **of_fit(self.judged),
            "rows": self.found.resampled.table.rows,
            "splits": self.splits,
            "loss": self.loss,
            "parameter": axis.key.name,
            "best_value": axis.values[assessment.minimum],
            "one_standard_error_value": axis.values[self.one_standard_error],
            "chosen_values": [axis.values[index] for index in assessment.choices],
            "sweep": [
                {
                    "value": axis.values[i],
                    "estimate": assessment.curve[i],
                    "standard_error": assessment.error[i],
                    **of_fit(i),
                }
                for i in axis.listed
            ],
        }

    def table(self) -> list[list[str]]:
        assessment, full = self.assessment, self.found.full
        columns = {
            "tuning score" if assessment.tuned else "estimate": assessment.curve,
            "±": assessment.error,
            "training error": full.train_error,
        }
        if full.true_error is not None:
            columns["true error"] = full.true_error
        marks = {
            "as set": self.axis.current,
            "minimum": assessment.minimum,
            "one SE": self.one_standard_error,
        }
        rows = [[self.axis.name, *columns, ""]]
        for i in range(len(self.axis.values)):
            here = ", ".join(mark for mark, at in marks.items() if at == i)
            rows.append([self.axis.text(i), *(number(values[i]) for values in columns.values()), here])
        return rows


class Validation(Lab[ValidationSetup, ValidationStudy]):
    title = "Validation"
    question = "How do I estimate test error from one data set?"
    setup = ValidationSetup

    def plan(self, setup: ValidationSetup) -> ValidationStudy:
        resampled, n = _resampled(setup)
        models = SweepAxis.of(setup.sweep, setup.model, resampled.table.task, n).models
        for model in models:
            model.check(resampled.table.task, resampled.table.rows)
        resampling = setup.resampling_plan(setup.method)
        fits = [(models, resampled.table.rows, 1), (models, n, 1 + resampling.inner_count)]
        check_run(setup.data, resampled.table.task, fits, "fewer sweep values")
        return ValidationStudy.of(
            _source(setup), models, resampling, setup.stratify, setup.seed, setup.shuffle, n
        )

    def report(self, setup: ValidationSetup, progress: Progress[ValidationStudy]) -> ValidationResult:
        study, resampled = progress.study, progress.summary.resampled
        table, n = resampled.table, study.smallest_training_set
        axis = SweepAxis.of(setup.sweep, setup.model, table.task, n)
        warnings = (
            *_rare_classes(resampled),
            *setup.model.notices(table.task, n),
            *progress.notices,
            *table.notices,
        )
        return ValidationResult(
            setup, progress.done, progress.runs, warnings, axis, progress.summary, study.splits
        )

    def lab_hints(self, setup: ValidationSetup) -> FormHints:
        table = resampled_data(_source(setup), setup.seed, 0).table
        hidden = unused_keys([setup.method]) | (
            set() if table.labels and table.groups is None else {"stratify"}
        )
        return FormHints(
            hidden=frozenset(hidden), slider_tops={"folds": table.splittable(False).units}
        ) | _model_hints(setup)

    def follow(self, old: ValidationSetup, new: ValidationSetup) -> ValidationSetup:
        return follow_sweep(old, new.changed(repeats=None) if new.method != old.method else new)


def _source(setup: ValidationSetup) -> Source:
    return setup.edited_set() or source_of(setup.data)


def _resampled(setup: ValidationSetup) -> tuple[ResampledData, int]:
    """The data set, and the size of the smallest training set that will be taken from it."""
    resampled = resampled_data(_source(setup), setup.seed, 0)
    rows = resampled.table.splittable(setup.stratify)
    return resampled, smallest_training_set(
        setup.resampling_plan(setup.method), rows, (setup.seed, setup.shuffle)
    )


def _model_hints(setup: ValidationSetup) -> FormHints:
    try:
        resampled, n = _resampled(setup)
    except SetupError:
        return FormHints()
    task = resampled.table.task
    return sweep_hints(setup.sweep, setup.model, task, n) | model_hints(setup.model, task, n)


def _rare_classes(resampled: ResampledData) -> tuple[Notice, ...]:
    labels = resampled.table.labels
    if labels is None or 1 not in np.bincount(labels.codes):
        return ()
    lone = np.flatnonzero(np.bincount(labels.codes) == 1)
    text = (
        f"The class {quoted(labels.names[lone[0]])} has one row, so no fit that is tested on it has seen it."
    )
    return (Notice("rare-class", text, resampled.table.target),)
