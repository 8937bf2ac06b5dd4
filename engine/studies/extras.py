"""What an error study on simulated data measures beside the errors, where it is asked to."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine.data.simulated.base import Simulated
from engine.models.base import Model
from engine.models.families.forest import Forest
from engine.models.fitting import model_seed
from engine.models.inspection import selected, selects, weights
from engine.stats.decomposition import Estimates
from engine.stats.forests import forest_parts, tree_spread
from engine.stats.freedom import ControlledMean
from engine.stats.moments import Moments
from engine.studies.errors import ErrorStudy
from engine.studies.first_runs import FirstRuns
from engine.studies.pictures import Predictions
from engine.task import Floats

SHOWN_INPUTS = 60
# Weights may take a second fit, so only the first runs have them.
_WEIGHED_RUNS = 200
_PREDICTED_POINTS = 120


def with_companions(study: ErrorStudy, models: list[Model]) -> list[Model]:
    """The models and, if they are forests, the other side of each one's `tree_spread`.

    Those share their trees with the forests, so they cost next to nothing.
    """
    if "trees" not in study.extras:
        return models
    counts = (2 if isinstance(model, Forest) and model.trees == 1 else 1 for model in models)
    return [*models, *(m.model_copy(update={"trees": c}) for m, c in zip(models, counts, strict=True))]


def without_companions(study: ErrorStudy, fits: Floats, mass: Floats) -> tuple[Floats, dict[str, Floats]]:
    """The cases' own fits, and what the others tell. `mass` weighs the points."""
    if "trees" not in study.extras:
        return fits, {}
    forests, others = np.split(fits, 2)
    return forests, {"tree_spread": tree_spread(forests, others, _tree_counts(study), mass)}


def weight_figures(
    study: ErrorStudy, data: Simulated, runs: range, slopes: Floats | None
) -> dict[str, Floats]:
    """Shaped (cases, runs, inputs). In place of inputs, "selected_counts" has two counts of the selected
    ones: those with a true weight, and all. Without the fits' own `slopes`, the models are fitted again.
    """
    if "weights" not in study.extras or runs[0] >= _WEIGHED_RUNS:
        return {}
    models: Sequence[Model] = [case.model for case in study.cases]

    def refitted(inspect: Callable[..., Any]) -> Any:
        fits = ((*data.training_set(study.seed, run, data.n), model_seed(study.seed, run)) for run in runs)
        return np.stack([inspect(models, data.learning_task, *fit) for fit in fits], axis=1)

    found = refitted(weights) if slopes is None else slopes
    figures = {"weights": found[..., :SHOWN_INPUTS]}
    if any(map(selects, models)):
        # Only the weights of bags can cancel, so others need no third fit.
        is_used = refitted(selected) if any(model.bags for model in models) else found != 0
        matters = np.zeros(found.shape[2]) if data.true_weights is None else data.true_weights != 0
        figures |= {
            "selected": is_used[..., :SHOWN_INPUTS].astype(float),
            "selected_counts": np.stack([(is_used * matters).sum(axis=2), is_used.sum(axis=2)], axis=2),
        }
    return figures


class Extras:
    """Accumulates them. `truth` is that of the grid, and `kept` counts the single fits to keep."""

    def __init__(self, study: ErrorStudy, truth: Floats, kept: int) -> None:
        self._study, self._truth = study, truth[:_PREDICTED_POINTS]
        self._freedom, self._spread, self._average = ControlledMean(), Moments(), Moments()
        self._metric = Moments()
        self._predicted = FirstRuns(kept)
        self._by_input: dict[str, FirstRuns] = {}

    def take(self, runs: range, fits: Floats, figures: dict[str, Floats]) -> dict[str, Floats]:
        """Returns the figures that are not extras."""
        rest = dict(figures)
        if "freedom" in rest:
            self._freedom.add(rest.pop("freedom"), rest.pop("freedom_controls"))
        if "tree_spread" in rest:
            self._spread.add(rest.pop("tree_spread"))
        if "metric_by_point" in rest:
            self._metric.add(rest.pop("metric_by_point").transpose(0, 2, 1))
        for name in rest.keys() & {"weights", "selected", "selected_counts"}:
            kept = self._by_input.setdefault(name, FirstRuns(min(self._study.runs, _WEIGHED_RUNS)))
            kept.add(runs, rest.pop(name))
        if "predicted" in self._study.extras:
            self._predicted.add(runs, fits[..., :_PREDICTED_POINTS])
            self._average.add(fits[..., :_PREDICTED_POINTS].transpose(0, 2, 1))
        return rest

    def freedom(self) -> Estimates:
        return {"degrees_of_freedom": self._freedom.estimate()} if "freedom" in self._study.extras else {}

    def forest_parts(self, variance: tuple[Floats, Floats]) -> Estimates:
        spread = self._spread.mean, self._spread.standard_error
        return forest_parts(variance, spread, _tree_counts(self._study))

    def by_point(self) -> dict[str, Floats]:
        """For `Errors.on_sample`."""
        return {"test_metric": self._metric.mean} if self._metric.count else {}

    def by_input(self) -> dict[str, Floats]:
        return {name: kept.values for name, kept in self._by_input.items()}

    def predictions(self) -> Predictions | None:
        if "predicted" not in self._study.extras:
            return None
        return Predictions(self._truth, self._predicted.values, self._average.mean)


def _tree_counts(study: ErrorStudy) -> Floats:
    """NaN for a bagged forest, whose trees do not all share a training set."""
    models = (case.model for case in study.cases)
    return np.array([m.trees if isinstance(m, Forest) and not m.bags else np.nan for m in models], float)
