"""The Diagnose lab's setup and result."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import SerializeAsAny

from engine.data.dataset import Dataset
from engine.data.readers.rows import MAX_ROWS
from engine.data.tables.checks import FailedCheck
from engine.data.tables.table import TableData
from engine.labs.base.reading import Reading
from engine.labs.base.result import Result
from engine.labs.base.setup import ModelSetup
from engine.labs.diagnose import words
from engine.labs.diagnose.findings import OWN, Findings
from engine.messages import number
from engine.models.remedies import Remedy
from engine.settings import setting


class DiagnoseSetup(ModelSetup):
    takes = (TableData,)
    data: SerializeAsAny[TableData]
    tolerance: float | None = setting(
        None,
        "Tolerance ε",
        "The error that you could live with, in the metric's units",
        low=0,
        high=1e300,
        unset="none",
    )
    metric: Literal["mse", "rmse", "brier", "error"] | None = setting(
        None,
        "Metric",
        "The units of the tolerance and the curve: mse or rmse; for classes, brier or error (the error rate)",
        choices={"mse": "MSE", "rmse": "RMSE", "brier": "Brier score", "error": "Error rate"},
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
    """The verdict waits for the last remedy, so that none is shown and then taken back."""

    findings: Findings

    @property
    def source(self) -> Dataset:
        """The rows that were diagnosed, which in a large table are a sample."""
        return self.findings.study.folds.table

    @property
    def failed_checks(self) -> tuple[FailedCheck, ...]:
        return self.findings.study.failed_checks

    @property
    def is_suspect(self) -> bool:
        return any(failed_check.action for failed_check in self.failed_checks)

    @property
    def headline(self) -> str:
        return words.headline(self.findings) if self.is_final else "Trying remedies…"

    @property
    def advice(self) -> str:
        """Which to get: more data, or a different model."""
        return words.advice(self.findings) if self.is_final else "The verdict comes when all have been tried."

    @property
    def details(self) -> tuple[str, ...]:
        return words.details(self.findings, self.setup.tolerance) if self.is_final else ()

    @property
    def reading(self) -> Reading:
        caution = "Settle the warning about a column before you trust this." * self.is_suspect
        sentences = (caution, f"{self.headline}." * self.is_final, self.advice, *self.details)
        return Reading(words.terms(self.findings), tuple(filter(None, sentences)))

    @property
    def status(self) -> str:
        study = self.findings.study
        tried = f"{len(self.findings.evidence.remedies)} of {len(study.remedies)} remedies"
        return f"{tried}, each on {len(study.folds.each)} folds of {study.folds.rows:,} rows"

    def table(self) -> list[list[str]]:
        error = self.findings.error
        return [["change", "90% interval", "error", "remedy"]] + [
            [
                words.signed(change.change, error),
                " to ".join(words.signed(end, error) for end in change.interval),
                number(error + change.change, error if change.change < 100 * error else None),
                change.name,
            ]
            for change in self.findings.changes
        ]

    def figures(self) -> dict[str, Any]:
        found, means, curve = self.findings, self.findings.means, self.findings.curve
        verdict, check = found.verdict if self.is_final else None, curve.check
        best = found.verdict.best
        rates = found.evidence.misclassified if self.source.labels else None
        parts = {"error": OWN, **{name: name for name in ("baseline", "variance", "bias2_plus_noise")}}
        return {
            "verdict": verdict and verdict.name,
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
            "best": best.name if isinstance(best, Remedy) else None,
            "misclassification": rates and rates[OWN],
            "baseline_misclassification": rates and rates["baseline"],
            "curve": [
                {"n": n, "train_error": train, "test_error": test}
                for n, train, test in zip(curve.sizes, curve.train.tolist(), curve.test.tolist(), strict=True)
            ],
            "forecast": {
                "n": curve.forecast.n,
                "error": curve.forecast.error,
                "interval": curve.forecast.interval,
                "check": check and {"n": check.n, "error": check.error, "miss": check.error - found.error},
            },
            "remedies": [
                {
                    "name": change.name,
                    "change": change.change,
                    "interval": change.interval,
                    "is_gain": change.is_gain,
                    "model": change.model and change.model.model_dump(mode="json"),
                }
                for change in found.changes
            ],
            "metric": found.metric,
            "tolerance": self.setup.tolerance,
            "outlook": None if self.setup.tolerance is None else found.outlook(self.setup.tolerance)[0],
        }
