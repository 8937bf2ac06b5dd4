"""The Diagnose lab's setup and result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import SerializeAsAny

from engine.data.dataset import Dataset
from engine.data.readers.rows import MAX_ROWS
from engine.data.tables.frames import FrameSnapshot
from engine.data.tables.table import TableData
from engine.evaluation.metrics import ERROR_RATE, Metric
from engine.labs.base.metric import MetricName, MetricSetup, metric_setting
from engine.labs.base.reading import Reading
from engine.labs.base.result import Result
from engine.labs.diagnose import words
from engine.labs.diagnose.decision import Decision
from engine.labs.diagnose.findings import Findings
from engine.labs.diagnose.hotspots import Hotspots
from engine.labs.diagnose.trust import Trust
from engine.messages import number
from engine.settings import setting
from engine.studies.evidence import OWN


class DiagnoseSetup(MetricSetup):
    takes = (TableData,)
    data: SerializeAsAny[TableData]
    metric: MetricName | None = metric_setting("brier")
    tolerance: float | None = setting(
        None,
        "Tolerance ε",
        "The error, or score, that you could live with, in the metric's units",
        low=0,
        high=1e300,
        unset="none",
    )
    show: Literal["remedies", "errors", "stability"] = setting(
        "remedies",
        "Show",
        "What would lower the error, where it is, or how far one prediction can be trusted",
        choices={
            "remedies": "What would help",
            "errors": "Where the error is",
            "stability": "One prediction",
        },
        editor="none",
    )
    sample: int | None = setting(
        None,
        "Most rows",
        "A larger table is diagnosed on a random sample of this many rows",
        low=100,
        high=MAX_ROWS,
        rare=True,
    )


@dataclass(frozen=True, eq=False)
class Diagnosis(Result[DiagnoseSetup]):
    """The advice waits for the last remedy, so that none is shown and then taken back."""

    findings: Findings
    # The one that was asked for. The findings are in it too, unless it can score only the user's own model.
    metric: Metric

    @property
    def source(self) -> Dataset:
        """The rows that were diagnosed, which in a large table are a sample."""
        return self.findings.study.folds.table

    @cached_property
    def hotspots(self) -> Hotspots:
        loss = "Brier score" if self.source.labels else "squared error"
        return Hotspots(self.source, self.findings.evidence.out_of_fold, loss)

    @cached_property
    def trust(self) -> Trust:
        return Trust(self.findings)

    @cached_property
    def decision(self) -> Decision:
        return Decision.of(self.findings)

    @property
    def _has_advice(self) -> bool:
        """A question about the table need not wait."""
        return self.is_final or any(notice.question for notice in self.warnings)

    @property
    def headline(self) -> str:
        return words.headline(self.findings, self.decision) if self._has_advice else "Trying remedies…"

    @property
    def advice(self) -> str:
        """Which to get: more data, or a different model."""
        return (
            words.advice(self.findings, self.decision)
            if self._has_advice
            else "The advice comes when all have been tried."
        )

    @property
    def details(self) -> tuple[str, ...]:
        if not self.is_final or self.decision.question:
            return ()
        details = words.details(self.findings, self.decision, self.setup.tolerance)
        return *details, *self.trust.sentences, *self.hotspots.sentences

    def predictions(self) -> list[dict[str, Any]]:
        """A record for each tested row."""
        snapshot = self.setup.data.snapshot
        records = self.hotspots.predictions(snapshot.index if isinstance(snapshot, FrameSnapshot) else None)
        return [each | more for each, more in zip(records, self.trust.records(), strict=True)]

    @property
    def reading(self) -> Reading:
        headline = self.headline + "." * (not self.headline.endswith("?"))
        sentences = (headline * self._has_advice, self.advice, *self.details)
        return Reading(words.terms(self.findings), tuple(filter(None, sentences)))

    @property
    def status(self) -> str:
        study = self.findings.study
        tried = f"{len(self.findings.evidence.remedies)} of {len(study.remedies)} remedies"
        if self.source.has_test_file:
            return f"{tried}, each tested on the {len(study.folds.each[0].test):,} rows of the test file"
        folds = "folds" if self.source.times is None else "forward splits"
        counts = sorted({len(study.folds.each), *self.findings.evidence.fold_counts.values()})
        span = " to ".join(map(str, dict.fromkeys((counts[0], counts[-1]))))
        return f"{tried}, each on {span} {folds} of {study.folds.rows:,} rows"

    def table(self) -> list[list[str]]:
        found, value = self.findings, self.findings.value
        rows = [["change", "90% interval", found.noun, "remedy"]]
        for change in found.metric_changes:
            middle, *ends = found.shown_change(change)
            reached = number(value + middle, value if abs(middle) < 100 * abs(value) else None)
            interval = " to ".join(words.signed(end, value) for end in ends)
            # The forecast has the figure for more rows, which starts from the whole table and not from a
            # fold.
            rows.append([words.signed(middle, value), interval, reached if change.model else "", change.name])
        return rows

    def _forecasts(self, metric: Metric) -> dict[str, Any]:
        found = self.findings
        own, best = found.curve_of(OWN, found.study.model, metric), found.leader_curve(metric)
        check = own.check and {
            "n": own.check.n,
            "error": metric.shown(own.check.error),
            "miss": metric.shown(own.check.error) - metric.shown(float(own.test[-1])),
            "failed": own.fails_check,
        }
        return {
            "forecasts": own.records(found.table_size, metric),
            "forecast_check": check,
            "best_forecasts": best.records(found.table_size, metric) if self.is_final else None,
        }

    def _rows_needed(self) -> dict[str, Any] | None:
        if self.setup.tolerance is None:
            return None
        likely, *interval = self.findings.rows_needed(self.setup.tolerance)
        return {"n": likely, "interval": interval}

    def _in_metric(self) -> dict[str, Any]:
        found, metric = self.findings, self.metric
        curve = found.curve_of(OWN, found.study.model, metric)
        points = zip(
            curve.sizes, metric.shown(curve.train).tolist(), metric.shown(curve.test).tolist(), strict=True
        )
        own = {
            "value": metric.shown(float(curve.test[-1])),
            "curve": [{"n": n, "train": train, "test": test} for n, train, test in points],
        }
        if metric != found.metric:
            return own | dict.fromkeys(
                ("forecasts", "forecast_check", "best_forecasts", "baseline", "remedies")
            )
        return {
            **own,
            **self._forecasts(metric),
            "baseline": metric.shown(found.metric_means[found.baseline]),
            "remedies": [
                {"name": change.name, "change": middle, "interval": ends, "is_gain": change.is_gain}
                for change in found.metric_changes
                for middle, *ends in [found.shown_change(change)]
            ],
        }

    def figures(self) -> dict[str, Any]:
        found, means, curve = self.findings, self.findings.means, self.findings.curve
        verdict = found.verdict if self.is_final else None
        best = found.verdict.best
        rates = found.evidence.means[ERROR_RATE] if self.source.labels else None
        parts = {
            "error": OWN,
            "baseline": found.baseline,
            **{name: name for name in ("variance", "bias2_plus_noise")},
        }
        return {
            "verdict": verdict and verdict.name,
            "advice": self.decision.code if self.is_final else None,
            **self._forecasts(found.squared),
            "rows_needed": self._rows_needed(),
            "task": "classification" if self.source.labels else "regression",
            "rows": found.study.folds.table_rows,
            "rows_used": found.study.folds.rows,
            "loss": found.loss,
            **{name: means[figure] for name, figure in parts.items()},
            "standard_error": {name: means.error(figure) for name, figure in parts.items()},
            "trained_on": curve.sizes[-1],
            "measured_at_n": found.study.size(1),
            "noise_ceiling": verdict and verdict.noise_ceiling,
            "bias2_floor": verdict and verdict.bias2_floor,
            "carried_variance": found.verdict.carried_variance,
            "best": next((change.name for change in found.changes if change.remedy == best), None),
            "misclassification": rates and rates[OWN],
            "baseline_misclassification": rates and rates["baseline"],
            "curve": [
                {"n": n, "train_error": train, "test_error": test}
                for n, train, test in zip(curve.sizes, curve.train.tolist(), curve.test.tolist(), strict=True)
            ],
            "remedies": [
                {
                    "name": change.name,
                    "change": change.change,
                    "interval": change.interval,
                    "is_gain": change.is_gain,
                    "folds": change.remedy and found.evidence.fold_counts[change.remedy],
                    "model": change.model and change.model.model_dump(mode="json"),
                    "settings": {key: value for key, value in change.edit.items() if key != "model"},
                }
                for change in found.changes
            ],
            "metric": self.metric.name,
            "in_metric": self._in_metric(),
            **self.hotspots.to_json(),
            **self.trust.to_json(),
            "tolerance": self.setup.tolerance,
            "outlook": None if self.setup.tolerance is None else found.outlook(self.setup.tolerance)[0],
        }
