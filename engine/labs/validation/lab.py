"""Validation: how do I estimate test error from one data set?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.data.base import FormHints
from engine.data.dataset import Dataset
from engine.evaluation.criteria import CRITERIA, check_models
from engine.evaluation.metrics import MSE, Metric
from engine.evaluation.rows import Rows
from engine.evaluation.splitters import FOLDED, FORWARD, METHOD_NAMES
from engine.labs.base.costs import check_run
from engine.labs.base.lab import Lab, model_hints
from engine.labs.base.resampling import SELECTION_LEAK, smallest_training_set, unused_keys
from engine.labs.base.sweep import SweepAxis, follow_sweep, sweep_hints
from engine.labs.validation.criterion import CriterionResult
from engine.labs.validation.result import ValidationResult, ValidationSetup
from engine.messages import Fix, Notice, SetupError, counted, listed, quoted
from engine.models.base import Model
from engine.stats.clusters import MIN_UNITS
from engine.studies.base import Progress
from engine.studies.preselection import ways_to_select
from engine.studies.resampled import ResampledData, Source, resampled_data, source_of
from engine.studies.validation import Validated, ValidationStudy

_ON_A_TEST_FILE = ("holdout", "three-way")


class Validation(Lab[ValidationSetup, ValidationStudy]):
    setup = ValidationSetup

    def plan(self, setup: ValidationSetup) -> ValidationStudy:
        resampled, n = _resampled(setup)
        models = SweepAxis.of(setup.sweep, setup.model, resampled.table.task, n).models
        for model in models:
            model.check(resampled.table.task, resampled.table.rows)
        resampling = setup.resampling_plan(setup.split_method)
        ways = len(ways_to_select(models, resampled.table.task))
        fits = [(models, resampled.table.rows, ways), (models, n, ways * (1 + resampling.inner_count))]
        check_run(setup.data, resampled.table.task, fits, "fewer sweep values")
        source = _source(setup)
        metric = setup.chosen_metric(resampled.table.task)
        _check_metric(metric, setup, resampled.table)
        if setup.method in CRITERIA:
            _check_criterion(setup, models, resampled.table, metric)
        study = ValidationStudy.of(
            source,
            models,
            resampling,
            setup.stratify,
            setup.seed,
            setup.shuffle,
            n,
            metric,
        )
        return replace(study, with_freedom=setup.method in CRITERIA)

    def report(self, setup: ValidationSetup, progress: Progress[ValidationStudy]) -> ValidationResult:
        study, found, other_way = progress.study, progress.summary, progress.summary.wrong_way
        if other_way and setup.select_on == "all-rows":
            found, other_way = other_way, found
        table, n = found.resampled.table, study.smallest_training_set
        axis = SweepAxis.of(setup.sweep, setup.model, table.task, n)
        metric = study.metric
        few_cases = tuple(_few_units(metric, progress))
        warnings = (
            *[SELECTION_LEAK] * (found is progress.summary.wrong_way),
            *_unused_test_file(setup),
            *_metric_notices(metric, study, found),
            *_rare_classes(found.resampled),
            *few_cases * (progress.done == progress.runs),
            *_worse_than_chance(metric, axis, progress, found),
            *setup.model.notices(table.task, n),
            *progress.notices,
            *table.notices,
        )
        return (CriterionResult if setup.method in CRITERIA else ValidationResult)(
            setup,
            progress.done,
            progress.runs,
            warnings,
            axis,
            found,
            study.splits,
            metric,
            other_way.assessment if other_way else None,
            bool(few_cases),
        )

    def lab_hints(self, setup: ValidationSetup) -> FormHints:
        table = resampled_data(_source(setup), setup.seed, 0).table
        hidden = unused_keys([setup.split_method]) | (set() if table.labels else {"stratify"})
        hidden |= set() if setup.can_select(table.task) else {"select_on"}
        hints = setup.metric_hints(table.task)
        if table.has_set_splits:
            hidden |= {"stratify", "shuffle", "repeats"} | (
                {"holdout"} if table.splits and setup.method == "holdout" else set()
            )
        if setup.data.time_column:
            hints |= FormHints({"method": {name: METHOD_NAMES[name] for name in FORWARD}})
        elif table.labels and setup.method not in CRITERIA:
            hints |= FormHints({"method": METHOD_NAMES})
        tops: dict[str, float] = {"folds": Rows.of(table).max_folds}
        return hints | FormHints(hidden=frozenset(hidden), slider_tops=tops) | _model_hints(setup)

    def follow(self, old: ValidationSetup, new: ValidationSetup) -> ValidationSetup:
        if old.data.problem != new.data.problem:
            new = new.changed(metric=None, method=new.split_method)
        if new.method in CRITERIA and old.method not in CRITERIA:
            new = new.changed(metric=None)
        if new.data.time_column and not old.data.time_column:
            new = new.changed(repeats=None, method=new.method if new.method in FORWARD else "kfold")
        if new.data.test_file and not old.data.test_file and new.method not in _ON_A_TEST_FILE:
            new = new.changed(method="holdout")
        return follow_sweep(old, new.changed(repeats=None) if new.method != old.method else new)


def _source(setup: ValidationSetup) -> Source:
    source = setup.edited_set() or source_of(setup.data)
    if (
        isinstance(source, Dataset)
        and source.splits
        and not source.has_test_file
        and setup.method not in FOLDED
    ):
        raise SetupError("method", "with a splitter of your own, it is kfold or nested.")
    return (
        source.without_test_file
        if isinstance(source, Dataset) and setup.method not in _ON_A_TEST_FILE
        else source
    )


def _resampled(setup: ValidationSetup) -> tuple[ResampledData, int]:
    """The data set, and the size of the smallest training set that will be taken from it."""
    resampled = resampled_data(_source(setup), setup.seed, 0)
    rows = Rows.of(resampled.table, setup.stratify)
    return resampled, smallest_training_set(
        setup.resampling_plan(setup.split_method), rows, (setup.seed, setup.shuffle)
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


def _few_units(metric: Metric, progress: Progress[ValidationStudy]) -> Iterator[Notice]:
    found, study = progress.summary, progress.study
    kind, units, table = found.assessment.error_kind, found.assessment.units, found.resampled.table
    if units < MIN_UNITS // (2 if kind == "time" else 1):
        few = counted(units, "period" if kind == "time" else "row" if table.units is None else "group")
        yield Notice("few-cases", f"With only {few} tested, there is no interval.")
    elif table.labels and not metric.is_row_mean:
        # Such a metric weighs a rare class as much as a common one, however few its rows.
        tested = found.pictured[0].split.test if study.splits == 1 else np.arange(table.rows)
        counts = np.bincount(table.labels.codes[tested])
        if (fewest := int(counts[counts > 0].min())) < 2 * MIN_UNITS:
            text = f"With only {counted(fewest, 'row')} of one class tested, there is no interval."
            yield Notice("few-cases", text)


def _worse_than_chance(
    metric: Metric, axis: SweepAxis, progress: Progress[ValidationStudy], found: Validated
) -> Iterator[Notice]:
    is_at_risk = progress.study.resampling.method == "loo" and found.resampled.table.labels
    if not is_at_risk or metric.wants_ranking or progress.done < progress.runs:
        return
    chance, assessment = found.full.no_information, found.assessment
    worse = np.flatnonzero(assessment.curve > np.maximum(chance + 2 * assessment.rule_error, 1.1 * chance))
    if len(worse):
        text = (
            f"Worse than chance with {listed(map(axis.label, worse.tolist()), 3)}. Leaving rows out makes "
            "their class rarer in training, which counts against a model that follows the class shares."
        )
        yield Notice("shifted-classes", text, fix=Fix("Use K-fold", {"method": "kfold"}))


def _check_metric(metric: Metric, setup: ValidationSetup, table: Dataset) -> None:
    if metric.is_row_mean:
        return
    plan, rows = setup.resampling_plan(setup.split_method), Rows.of(table, setup.stratify)
    splits = plan.splits(rows, (setup.seed, setup.shuffle), range(min(plan.count(rows), 50)))
    tests = [table.y] if plan.method == "loo" else (table.y[split.test] for split in splits)
    if not any(map(metric.is_defined_on, tests)):
        reason = f"{metric.title} is undefined on test rows that all have one target. Use larger test sets."
        raise SetupError("metric", reason)


def _check_criterion(setup: ValidationSetup, models: Sequence[Model], table: Dataset, metric: Metric) -> None:
    title = CRITERIA[setup.method]
    check_models(setup.method, models, table.task, "method")
    if metric != MSE:
        raise SetupError("metric", f"{title} estimates the mean squared error, and no other metric.")
    unlike = {
        "have weights": table.weights is not None,
        "are in order of time": table.times is not None,
        "come in groups, or in copies": table.units is not None,
    }
    for fault in (fault for fault, holds in unlike.items() if holds):
        raise SetupError(
            "method", f"{title} needs rows that are independent and alike, and these {fault}. Use K-fold."
        )


def _metric_notices(metric: Metric, study: ValidationStudy, found: Validated) -> Iterator[Notice]:
    if found.splits_skipped:
        text = f"Left out: {counted(found.splits_skipped, 'split')} whose test rows all have one target"
        yield Notice("undefined-metric", f"{text}, so that the {metric.title} is undefined.")
    if study.is_pooled and metric.wants_ranking:
        text = f"The {metric.title} ranks scores from different fits here, which lowers it."
        yield Notice("pooled-scores", text, fix=Fix("Use K-fold", {"method": "kfold"}))


def _unused_test_file(setup: ValidationSetup) -> Iterator[Notice]:
    if setup.data.test_file and setup.method not in _ON_A_TEST_FILE:
        text = "This method splits the training rows. The test file is used by holdout and three-way."
        yield Notice("unused-test-file", text, fix=Fix("Test on the file", {"method": "holdout"}))
