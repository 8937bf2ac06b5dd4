"""Estimators: how good are those estimates, really?"""

from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from engine.data.base import FormHints
from engine.data.simulated.base import MAX_POINTS
from engine.evaluation.criteria import CRITERIA, FREEDOM_COST, check_models
from engine.evaluation.rows import Rows
from engine.labs.base.costs import check_fit, check_run
from engine.labs.base.lab import Lab, model_hints
from engine.labs.base.resampling import SELECTION_LEAK, smallest_training_set, unused_keys
from engine.labs.base.sweep import SweepAxis, follow_sweep, sweep_hints
from engine.labs.estimators.result import EstimatorsResult, row_names
from engine.labs.estimators.setup import EstimatorsSetup
from engine.messages import Notice, SetupError, listed
from engine.models.base import Model
from engine.stats.moments import HeavyTail
from engine.studies.base import Progress
from engine.studies.data_sets import fit_count
from engine.studies.estimators import Estimator, EstimatorsStudy
from engine.studies.preselection import ways_to_select
from engine.studies.resampled import resampled_data, source_of
from engine.task import Floats, Task

_DOUBLINGS, _LARGEST_QUICK, _QUICK_SECONDS = 4, 2_000, 0.02


class Estimators(Lab[EstimatorsSetup, EstimatorsStudy]):
    setup = EstimatorsSetup
    needs_truth = True

    def plan(self, setup: EstimatorsSetup) -> EstimatorsStudy:
        task, n, smallest = _sizes(setup)
        estimators = setup.estimators(n)
        for size in (smallest, n):
            check_fit(setup.model, task, size)
        axis = SweepAxis.of(setup.sweep, setup.model, task, smallest) if setup.needs_sweep(n) else None
        candidates = tuple(axis.models[index] for index in sorted(set(axis.listed))) if axis else ()
        for name in (each.method for each in estimators if each.method in CRITERIA):
            check_models(
                name, (setup.model, *candidates), task, "methods" if setup.show == "methods" else "show"
            )
        sizes = _growing_sizes(setup, candidates) if setup.show == "choosing" else ()
        estimators = tuple(
            replace(each, select_on=rows)
            for each in estimators
            for rows in ways_to_select(candidates if each.is_tuned else (setup.model,), task)
            if each.resampling or rows == "training-rows"
        )
        fits = (
            (
                candidates if estimator.is_tuned else (setup.model,),
                n,
                fit_count(estimator.resampling, n) if estimator.resampling else 1,
            )
            for estimator in estimators
        )
        choosing = ((candidates, size, setup.folds + FREEDOM_COST) for size in sizes)
        check_run(setup.data, task, (*fits, *choosing), "fewer splits")
        return EstimatorsStudy(
            setup.data, setup.model, candidates, estimators, setup.seed, setup.runs, smallest, sizes
        )

    def report(self, setup: EstimatorsSetup, progress: Progress[EstimatorsStudy]) -> EstimatorsResult:
        study, task, n = progress.study, setup.data.learning_task, setup.data.n
        order = list(range(len(study.estimators)))
        # The wrong way follows the right way in the study. In the result, the way that is set leads.
        for place, estimator in enumerate(study.estimators):
            if estimator.select_on == setup.select_on == "all-rows":
                order[place - 1 : place + 1] = place, place - 1
        estimators = tuple(study.estimators[place] for place in order)
        estimates, of_final, of_tested, *excesses = progress.summary[order].transpose(2, 0, 1)
        truths = of_tested if setup.is_against_tested_fits else of_final
        warnings = (
            *[SELECTION_LEAK] * (order != sorted(order)),
            *_unstable(estimators, estimates - truths),
            *setup.model.notices(task, study.smallest_training_set),
            *progress.notices,
        )
        loss = "error rate" if task.classes else "mean squared error"
        return EstimatorsResult(
            setup,
            progress.done,
            progress.runs,
            warnings,
            estimators,
            estimates,
            of_final,
            of_tested,
            n,
            loss,
            dict(zip(study.sizes, excesses, strict=True)),
        )

    def lab_hints(self, setup: EstimatorsSetup) -> FormHints:
        table = resampled_data(source_of(setup.data), setup.seed, 0).table
        estimators = setup.estimators(table.rows)
        hidden = unused_keys(e.resampling.method for e in estimators if e.resampling)
        hidden |= {"methods"} if setup.show != "methods" else set()
        hidden |= {"folds"} if setup.show == "folds" else set()
        hidden |= {"truth"} if setup.show != "tuning" else set()
        is_tuned, is_split = any(e.is_tuned for e in estimators), any(e.resampling for e in estimators)
        hidden |= set() if setup.needs_sweep(table.rows) else {"sweep.parameter", "sweep.values"}
        hidden |= set() if is_split and setup.can_select(table.task, is_tuned) else {"select_on"}
        hints = sweep_hints(setup.sweep, setup.model, table.task, table.rows)
        return hints | model_hints(setup.model, table.task, table.rows) | FormHints(hidden=frozenset(hidden))

    def follow(self, old: EstimatorsSetup, new: EstimatorsSetup) -> EstimatorsSetup:
        if new.show != old.show and new.truth == old.truth:
            # Only against the tested fits does the optimism of tuning stand alone.
            new = new.changed(truth="tested-fits" if new.show == "tuning" else "final-fit")
        return follow_sweep(old, new)


def _sizes(setup: EstimatorsSetup) -> tuple[Task, int, int]:
    """The task, the size of a data set, and the smallest training set that any estimator takes from one."""
    table = resampled_data(source_of(setup.data), setup.seed, 0).table
    plans = [estimator.resampling for estimator in setup.estimators(table.rows) if estimator.resampling]
    smallest = min(
        (smallest_training_set(s, Rows(table.rows), (setup.seed,)) for s in plans), default=table.rows
    )
    # Stratifying rounds within each class, which can cost a row or two more.
    return table.task, table.rows, max(1, smallest - (2 if table.labels and plans else 0))


def _growing_sizes(setup: EstimatorsSetup, candidates: tuple[Model, ...]) -> tuple[int, ...]:
    """n, and its doubles for as long as they can be fitted quickly."""
    data, sizes = setup.data, [setup.data.n]
    with suppress(SetupError):
        while len(sizes) <= _DOUBLINGS and 2 * sizes[-1] <= min(MAX_POINTS, max(_LARGEST_QUICK, 2 * data.n)):
            larger = data.of_size(2 * sizes[-1])
            larger.check()
            if sum(model.seconds(data.learning_task, larger.n) for model in candidates) > _QUICK_SECONDS:
                break
            for model in candidates:
                model.check(data.learning_task, larger.n)
            sizes.append(larger.n)
    return tuple(sizes)


def _unstable(estimators: tuple[Estimator, ...], misses: Floats) -> tuple[Notice, ...]:
    tail = HeavyTail(*misses.shape)
    tail.add(np.square(misses))
    names = list(compress(row_names(estimators), tail.flags(1e-24)))
    text = f"Unstable for {listed(names, 3)}: a few data sets carry most of the spread."
    return (Notice("unstable-variance", text),) if names else ()
