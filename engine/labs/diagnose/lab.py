"""Diagnose: on the user's own table, more data or a different model?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data.base import FormHints
from engine.data.dataset import Dataset
from engine.data.tables.checks import extreme_targets, rare_classes
from engine.evaluation.folds import Folds
from engine.evaluation.metrics import Metric, squared_metric
from engine.evaluation.tuning import inner_count
from engine.labs.base.costs import check_fit, check_run
from engine.labs.base.folds import check_defined, halvings_for, smallest_part, usable_folds
from engine.labs.base.lab import Lab, model_hints
from engine.labs.diagnose.findings import Findings
from engine.labs.diagnose.result import DiagnoseSetup, Diagnosis
from engine.messages import Notice, SimulationError, number
from engine.models.base import Model
from engine.models.remedies import Remedy, data_remedies, remedies_for
from engine.models.sample import NO_PROBABILITIES
from engine.studies.base import Progress
from engine.studies.diagnosis import DiagnosisStudy
from engine.studies.evidence import OWN
from engine.task import Task

_SAMPLE_SIZES = (50_000, 30_000, 20_000, 10_000, 5_000, 3_000, 2_000)
_MAX_CELLS = 4_000_000
# By Model.seconds: what one fit of the model as set may take, and all the folds of one remedy.
_FIT_SECONDS = 3
_REMEDY_SECONDS = 30
# More candidates than this share their work.
_SHARED_CANDIDATES = 4


class Diagnose(Lab[DiagnoseSetup, DiagnosisStudy]):
    setup = DiagnoseSetup
    always_pools = True

    def plan(self, setup: DiagnoseSetup) -> DiagnosisStudy:
        table, model = setup.data.load(), setup.model
        metric = setup.chosen_metric(table.task, squared_metric)
        folds = _folds(setup, table)
        check_defined(metric, folds)
        check_fit(model, table.task, max(len(fold.train) for fold in folds.each))
        check_run(setup.data, table.task, [((model,), len(folds.each[0].train), 3)], "a smaller sample")
        halvings = halvings_for(model, folds)
        remedies, too_slow = _remedies(model, table.task, folds)
        notices = (*_table_notices(table, folds), *_untried(too_slow, "they would be slow on this table"))
        metrics = _metrics(setup, table, metric)
        return DiagnosisStudy(folds, table.task, model, halvings, remedies, setup.seed, metrics, notices)

    def report(self, setup: DiagnoseSetup, progress: Progress[DiagnosisStudy]) -> Diagnosis:
        study, evidence, is_final = progress.study, progress.summary, progress.done == progress.runs
        failed = [remedy for remedy in study.remedies if is_final and remedy not in evidence.remedies]
        named = setup.named_metric(study.task, squared_metric).on(study.folds.table)
        metric = study.metrics[-1] if study.has_scorer else named
        if metric not in evidence.means:
            raise SimulationError(f"The {metric.title} is undefined on every fold.")
        is_shared = "baseline" in evidence.means[metric].names
        findings = Findings(study, evidence, metric if is_shared else study.metrics[0])
        notices = (
            *[NO_PROBABILITIES] * evidence.is_certain,
            *_own_scorer(metric, findings),
            *study.notices,
            *_untried(failed, "they could not be fitted or scored"),
            *setup.model.notices(study.task, study.size(1)),
            *progress.notices,
        )
        return Diagnosis(setup, progress.done, progress.runs, notices, findings, metric)

    def lab_hints(self, setup: DiagnoseSetup) -> FormHints:
        table = setup.data.load()
        is_ranked = table.task.classes == 2 and (setup.scorer or setup.named_metric(table.task).is_one_sided)
        hints = setup.metric_hints(table.task, squared_metric) | FormHints(
            hidden=frozenset({"data.positive"} if not is_ranked else ())
        )
        return hints | model_hints(setup.model, table.task, smallest_part(_folds(setup, table), 1))

    def follow(self, old: DiagnoseSetup, new: DiagnoseSetup) -> DiagnoseSetup:
        if old.data.problem != new.data.problem:
            return new.changed(metric=None, tolerance=None)
        return (
            new.changed(tolerance=None)
            if old.metric != new.metric and old.tolerance == new.tolerance
            else new
        )


def _metrics(setup: DiagnoseSetup, table: Dataset, chosen: Metric) -> tuple[Metric, ...]:
    """The squared one first, and a scorer of the user's last."""
    ours = (metric.on(table) for metric in setup.offered_metrics(table.task))
    return tuple(dict.fromkeys((squared_metric(table.labels), *ours, chosen)))


def _own_scorer(metric: Metric, findings: Findings) -> Iterator[Notice]:
    if metric != findings.metric:
        value = number(metric.shown(findings.evidence.means[metric][OWN]))
        text = (
            f"Your scorer gives your model {value}. It can score no other, so the rest is in {findings.loss}."
        )
        yield Notice("own-scorer", text)


def _folds(setup: DiagnoseSetup, table: Dataset) -> Folds:
    most = setup.sample or next(
        (rows for rows in _SAMPLE_SIZES if _is_affordable(setup.model, table.task, min(rows, table.rows))),
        _SAMPLE_SIZES[-1],
    )
    return usable_folds(table, most, setup.seed, "a diagnosis")


def _is_affordable(model: Model, task: Task, rows: int) -> bool:
    return rows * task.width <= _MAX_CELLS and _seconds(model, task, rows * 4 // 5) <= _FIT_SECONDS


def _seconds(model: Model, task: Task, n: int) -> float:
    return model.fit_count * model.seconds(task, n)


def _remedies(model: Model, task: Task, folds: Folds) -> tuple[tuple[Remedy, ...], list[Remedy]]:
    """Those to try, quickest first, and those that would take too long.

    One that is slow to tune goes untuned.
    """
    sizes = [len(fold.train) for fold in folds.each]
    n, seconds = int(np.mean(sizes)), {}
    for remedy in (
        *remedies_for(model, task, min(sizes)),
        *data_remedies(model, task, folds.table.x, folds.table.y),
    ):
        candidates = tuple(each for each in remedy.candidates if each.fits(task, max(sizes)))
        if candidates:
            once = len(sizes) * _seconds(candidates[0], task, n)
            tuning = once * inner_count(candidates[0], task, n) * min(len(candidates), _SHARED_CANDIDATES)
            is_tuned = len(candidates) > 1 and once + tuning <= _REMEDY_SECONDS
            seconds[replace(remedy, candidates=candidates if is_tuned else candidates[:1])] = (
                once + tuning * is_tuned
            )
    quick = sorted(
        (remedy for remedy in seconds if seconds[remedy] <= _REMEDY_SECONDS), key=seconds.__getitem__
    )
    return tuple(quick), [remedy for remedy in seconds if remedy not in quick]


def _table_notices(table: Dataset, folds: Folds) -> list[Notice]:
    notices = [*table.notices, *rare_classes(table.without_test_file), *extreme_targets(table)]
    if folds.rows < folds.table_rows:
        which = "a random" if table.times is None else "the newest"
        text = (
            f"This is a diagnosis of {which} {folds.rows:,} of the {folds.table_rows:,} rows. "
            "Set sample to use more."
        )
        notices.append(Notice("subsample", text))
    return notices


def _untried(remedies: list[Remedy], reason: str) -> list[Notice]:
    names = "; ".join(remedy.model.name for remedy in remedies)
    return [Notice("untried-remedies", f"Not tried, as {reason}: {names}.")] if remedies else []
