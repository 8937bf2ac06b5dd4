"""Fitting the training sets of simulated regression, in batches where the models allow it."""

from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from engine.data.simulated.base import SimulatedCurve, SimulatedRegression
from engine.models.base import Model
from engine.models.batch import Batch, joined
from engine.models.batched.fitting import batch_cost, fit_curves, predict_batch
from engine.models.batched.powers import PowerModel, polynomials
from engine.models.fitting import model_seed, model_seeds, predict, require_finite
from engine.models.stacked.fitting import fit_stack
from engine.stats.freedom import controls, covariances
from engine.studies.stacks import draw_stack
from engine.task import CURVE, Floats

# Training sizes, each with its models.
Groups = list[tuple[int, list[Model]]]


class Fits(NamedTuple):
    """Predictions shaped (cases, runs, points), and figures shaped (cases, runs).

    `freedom` and its `controls` are those of `engine.stats.freedom`, and are empty unless asked for.
    """

    curves: Floats
    train_errors: Floats
    freedom: Floats = np.zeros(0)
    controls: Floats = np.zeros(0)
    # As in StackFits.
    slopes: Floats | None = None


def fit_batch(
    data: SimulatedCurve, groups: Groups, seed: int, runs: range, grid: Floats, with_freedom: bool = False
) -> Fits:
    """On the ascending grid. Unless all models are batched, one run only."""
    seeds = model_seeds([model for _, models in groups for model in models], seed, runs)
    largest = data.sample(seed, runs, max(n for n, _ in groups))
    fits, found = [], np.zeros(0)
    for n, models in groups:
        # A smaller random sample is the start of a larger one.
        x, y = data.sample(seed, runs, n) if data.has_fixed_inputs else (part[:, :n] for part in largest)
        batch = Batch.of(x, y, grid, seeds=seeds, runs=np.array(runs))
        if with_freedom:
            truth = data.curve(batch.x)
            found = controls(truth, batch.y - truth, data.sigma)
        for (is_batched, _), alike in groupby(models, partial(_path, n=n)):
            same_path = list(alike)
            if not is_batched:
                fit_seed = model_seed(seed, runs[0])
                fits.append(_fit_one(data, same_path, x.T, y[0], grid[:, None], fit_seed, with_freedom))
            elif with_freedom:
                fits.append(_with_freedom(same_path, batch, truth, data.sigma))
            else:
                fits.append(Fits(*fit_curves(same_path, batch)))
    return _all_cases(fits, found)


def fit_stacks(
    data: SimulatedRegression, groups: Groups, seed: int, runs: range, points: Floats, with_freedom: bool
) -> Fits:
    """As `fit_batch`, for any number of inputs."""
    fits = []
    for n, models in groups:
        stack = draw_stack(data, seed, runs, n, points)
        fitted, slopes, _, traces = fit_stack(models, stack)
        fits.append(_scored(data, models, fitted, stack.x, stack.y, with_freedom, traces))
    return _all_cases(fits, fits[-1].controls)._replace(slopes=slopes if len(groups) == 1 else None)


def _all_cases(fits: list[Fits], found: Floats) -> Fits:
    curves, train_errors, freedom = (
        joined(part, axis=0) for part in zip(*(f[:3] for f in fits), strict=True)
    )
    return Fits(require_finite(curves), train_errors, freedom, found)


def _fit_one(
    data: SimulatedRegression,
    models: list[Model],
    x: Floats,
    y: Floats,
    points: Floats,
    seed: int,
    with_freedom: bool,
) -> Fits:
    fitted = predict(models, data.learning_task, x, y, np.vstack([points, x]), seed).transpose(0, 2, 1)
    return _scored(data, models, fitted, x[None], y[None], with_freedom)


def _scored(
    data: SimulatedRegression,
    models: list[Model],
    fitted: Floats,
    x: Floats,
    y: Floats,
    with_freedom: bool,
    solved: Floats | None = None,
) -> Fits:
    """From fits that were asked last at their own inputs, which are shaped (runs, n, inputs).

    `solved` has the degrees of freedom that came with the fits.
    """
    curves, on_rows = np.split(fitted, [-y.shape[1]], axis=-1)
    train_errors = np.square(on_rows - y).mean(axis=-1)
    if not with_freedom:
        return Fits(curves, train_errors)
    truth = data.mean(x)
    signal = truth, y - truth, data.sigma
    families = [list(alike) for _, alike in groupby(models, type)]
    traces = np.vstack([alike[0].traces(alike, x) for alike in families])
    traces[[bool(model.bags or model.is_selecting(data.learning_task)) for model in models]] = np.nan
    if solved is not None:
        traces = np.fmax(traces, solved)
    freedom = np.where(np.isnan(traces), covariances(on_rows, *signal), traces)
    return Fits(curves, train_errors, freedom, controls(*signal))


def _path(model: Model, n: int) -> tuple[bool, bool]:
    """Equal for models that are fitted in the same way. First comes whether they are batched."""
    return model.solver(CURVE, n) == "batch", _shape(model) is None


def _shape(model: Model) -> tuple[int, float] | None:
    """The degree and penalty, if the fit is one polynomial."""
    return model.degree_and_penalty if isinstance(model, PowerModel) and not model.bags else None


def _trace(degree: int, alpha: float, n: int) -> float:
    """A polynomial's degrees of freedom, or NaN where they depend on its inputs."""
    if not alpha or not degree or n == 1:
        return min(degree + 1, n)
    return 1 + n / (n + alpha) if degree == 1 else np.nan


def _with_freedom(models: list[Model], batch: Batch, truth: Floats, sigma: float) -> Fits:
    shapes, signal = list(filter(None, map(_shape, models))), (truth, batch.y - truth, sigma)
    if not shapes:
        fitted = predict_batch(models, batch)
        return Fits(*batch.curves_and_errors(fitted), covariances(fitted[..., len(batch.grid) :], *signal))
    traces = np.array([[_trace(*shape, batch.n)] * len(truth) for shape in shapes], dtype=float)
    if not np.isnan(traces).any():
        return Fits(*fit_curves(models, batch), traces)
    parts = []
    for part in batch.slices(batch_cost(models, batch.n, batch.asked).rows_at_once):
        fit, errors = polynomials(shapes, part)
        parts.append((fit(part.grid), errors, fit(part.x)))
    curves, train_errors, on_rows = (joined(each, axis=1) for each in zip(*parts, strict=True))
    return Fits(curves, train_errors, np.where(np.isnan(traces), covariances(on_rows, *signal), traces))
