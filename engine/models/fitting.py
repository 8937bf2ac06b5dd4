"""Fitting several models, of any families, to the same training data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

import numpy as np

from engine.models.adjusting import adjusted
from engine.models.base import Model
from engine.models.penalties import RANK_TOLERANCE
from engine.models.sample import Responses, Sample
from engine.models.selection import ranked_features
from engine.stats.draws import Stream, generator
from engine.task import Floats, Integers, Task

_MAX_LOG = 120
_MAX_SMEARED = 5_000
_BARE = {"bags": 0, "select": None, "class_weight": "none", "calibrate": "none"}


@dataclass(frozen=True)
class FitGroup:
    """Distinct models of one family, without bags or selection, and the rows and columns that they get.

    `members` maps the place of each model that was asked for to the one of these that it needs.
    """

    models: list[Model]
    members: dict[int, int]
    sample: Sample
    columns: Integers | slice


def respond(models: Sequence[Model], sample: Sample) -> Responses:
    """Shaped (models, query, outputs), with everything learned from the sample's training rows alone."""
    if sample.task.is_log:
        return _from_logarithms(models, sample)
    if not any(model.is_adjusted(sample.task) for model in models):
        return _plain(models, sample)
    runs = groupby(models, lambda model: (model.class_weight, model.calibrate))
    return Responses.joined([adjusted(list(alike), sample, _plain) for _, alike in runs], axis=0)


def _from_logarithms(models: Sequence[Model], sample: Sample) -> Responses:
    """exp of a fit to log y aims at the median. Duan's (1983) smearing factor turns that into the mean."""
    seen, asked = (
        sample.taking(np.arange(0, len(sample.y), len(sample.y) // _MAX_SMEARED + 1)),
        len(sample.query),
    )
    parts = (*(sample.parts or [(asked, None)]), (len(seen.y), seen.rows))
    logs = _plain(models, replace(sample, query=np.vstack([sample.query, seen.x]), parts=parts)).values
    # The cap keeps a wild extrapolation a very large error, and not an overflow.
    medians, ratios = (
        np.exp(np.minimum(v, _MAX_LOG)) for v in (logs[:, :asked], np.log(seen.y)[:, None] - logs[:, asked:])
    )
    return Responses(medians * np.average(ratios, 1, seen.weights, keepdims=True), {"median": medians})


def _plain(models: Sequence[Model], sample: Sample) -> Responses:
    task = sample.task
    as_given = replace(sample, y=np.log(sample.y)) if task.is_log else sample
    is_encoded = not all(model.prepares_inputs and not model.select for model in models)
    fits: list[list[Responses]] = [[] for _ in models]
    for group in fit_groups(models, encoded(sample) if is_encoded else as_given, as_given):
        fitted = group.models[0].fit_each(group.models, group.sample)
        for place, member in group.members.items():
            own = fitted.map(itemgetter(slice(member, member + 1)))
            fits[place] = [_added(models[place], task, fits[place], own, member)]
    found = Responses.joined([fit for (fit,) in fits], axis=0)
    if any(model.bags for model in models):
        counts = np.array([max(model.bags, 1) for model in models])[:, None, None]
        found = found.map(lambda totals: totals / counts)
    return found


def _added(model: Model, task: Task, earlier: list[Responses], fit: Responses, member: int) -> Responses:
    """A model's one fit, or the sum of its bags so far. Bags predict the class with the highest mean."""
    if not model.bags:
        is_whole = not model.is_selecting(task)
        return replace(fit, estimators=fit.estimators[member : member + 1] * is_whole)
    each = [*earlier, fit]
    values, ranking = (np.sum([one[kind] for one in each], axis=0) for kind in ("values", "ranking"))
    return Responses(values, {"ranking": ranking} if any("ranking" in one.others for one in each) else {})


def predict(models: Sequence[Model], task: Task, x: Floats, y: Floats, query: Floats, seed: int) -> Floats:
    """The quantities, or the probabilities, that `respond` gives."""
    return respond(models, Sample(x, y, query, task, seed)).values


def encoded(sample: Sample) -> Sample:
    """The rows as the built-in families get them."""
    task, x, query = sample.task, sample.x, sample.query
    if task.categorical or task.has_missing:
        x, query = _encode(task, x, query)
    return replace(sample, x=x, y=np.log(sample.y) if task.is_log else sample.y, query=query)


def require_finite(predictions: Floats) -> Floats:
    with np.errstate(all="ignore"):
        squares = np.vecdot(predictions, predictions)
    if not squares.max(initial=0) < 1e140:
        raise FloatingPointError("its predictions overflow.")
    return predictions


def fit_groups(models: Sequence[Model], prepared: Sample, as_given: Sample) -> Iterator[FitGroup]:
    """All the fits that the models need, in groups that can share their work."""
    plain = [model.model_copy(update=_BARE) for model in models]
    # Round 0 is the training set itself. Every model with enough bags shares each later round's resample.
    for bag in range(max(model.bags for model in models) + 1):
        alike = defaultdict(list)
        for place, model in enumerate(models):
            if model.bags >= bag if bag else not model.bags:
                alike[type(model), model.select if model.is_selecting(prepared.task) else None].append(place)
        sample, ranking = _resample(prepared, bag), None
        for (family, select), places in alike.items():
            given = _resample(as_given, bag) if family.prepares_inputs else sample
            columns: Integers | slice = slice(None)
            if select:
                ranking = ranked_features(sample.x, sample.y, sample.task) if ranking is None else ranking
                columns, task = np.sort(ranking[:select]), models[places[0]].kept(sample.task)
                given = replace(sample, x=sample.x[:, columns], query=sample.query[:, columns], task=task)
            distinct = {model: i for i, model in enumerate(dict.fromkeys(plain[place] for place in places))}
            yield FitGroup(list(distinct), {p: distinct[plain[p]] for p in places}, given, columns)


def leave_one_out(model: Model, task: Task, x: Floats, y: Floats) -> Floats:
    """A least-squares model's residual for each row when fitted without it, from one fit and the leverages.

    NaN for a row that so dominates its own fit that the formula loses its precision.
    """
    columns = _encode(task, x, x[:0])[0] if task.categorical else x
    estimator = model.estimator(task, 0)
    terms = estimator[:-1].fit_transform(columns) if hasattr(estimator, "steps") else columns[:, :0]
    basis, strengths, _ = np.linalg.svd(np.column_stack([np.ones(len(y)), terms]), full_matrices=False)
    basis = basis[:, strengths > RANK_TOLERANCE * strengths[0]]
    freedom = 1 - np.square(basis).sum(axis=1)
    return (y - basis @ (basis.T @ y)) / np.where(freedom > 1e-6, freedom, np.nan)


def model_seed(seed: int, run: int) -> int:
    """The seed for a model's own randomness in one run."""
    return int(generator(seed, Stream.MODEL, run).integers(2**31))


def model_seeds(models: Sequence[Model], seed: int, runs: range) -> Integers:
    """`model_seed` for each run, or zeros if no model has a use for it."""
    is_random = any(model.is_random or model.bags for model in models)
    return np.array([model_seed(seed, run) if is_random else 0 for run in runs])


def _resample(sample: Sample, bag: int) -> Sample:
    if not bag:
        return sample
    draw = generator(sample.seed, Stream.BAG, bag)
    rows = draw.integers(len(sample.y), size=len(sample.y))
    return replace(sample.taking(rows), seed=int(draw.integers(2**31)))


def _encode(task: Task, x: Floats, query: Floats) -> tuple[Floats, Floats]:
    """Gaps among numbers take the median. Categories, with "missing" as one more, become 0/1 columns."""
    from sklearn.impute import MissingIndicator, SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    both = task.without_codes(np.vstack([x, query]))
    x = both[: len(x)]
    steps = [
        (SimpleImputer(strategy="median", keep_empty_features=True), slice(task.numeric)),
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=task.max_categories),
            slice(task.numeric, None),
        ),
    ]
    if task.flags_missing:
        steps.append((MissingIndicator(error_on_new=False), slice(task.numeric)))
    joined = np.hstack(
        [step.fit(x[:, columns]).transform(both[:, columns]) for step, columns in steps if x[:, columns].size]
    )
    return joined[: len(x)], joined[len(x) :]
