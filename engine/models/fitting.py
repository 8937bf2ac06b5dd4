"""Fitting several models, of any families, to the same training data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.models.base import Model, Sample
from engine.models.penalties import RANK_TOLERANCE
from engine.models.selection import ranked_features
from engine.stats.draws import Stream, generator
from engine.task import Floats, Integers, Task

_MAX_LOG = 120


@dataclass(frozen=True)
class FitGroup:
    """Distinct models of one family, without bags or selection, and the rows and columns that they get.

    `members` maps the place of each model that was asked for to the one of these that it needs.
    """

    models: list[Model]
    members: dict[int, int]
    sample: Sample
    columns: Integers | slice


def predict(
    models: Sequence[Model],
    task: Task,
    x: Floats,
    y: Floats,
    query: Floats,
    seed: int,
    is_for_ranking: bool = False,
) -> Floats:
    """Predictions shaped (models, query, outputs), with everything learned from x and y alone."""
    as_given = encoded = Sample(x, np.log(y) if task.is_log else y, query, task, seed, is_for_ranking)
    if not all(model.prepares_inputs and not model.select for model in models):
        encoded = replace(encoded_sample(task, x, y, query, seed), is_for_ranking=is_for_ranking)
    predictions = np.zeros((len(models), len(query), task.classes or 1))
    for group in fit_groups(models, encoded, as_given):
        fitted = group.models[0].fit_each(group.models, group.sample)
        predictions[list(group.members)] += fitted[list(group.members.values())]
    predictions /= np.array([max(model.bags, 1) for model in models])[:, None, None]
    # The cap keeps a wild extrapolation a very large error, and not an overflow.
    return np.exp(np.minimum(predictions, _MAX_LOG)) if task.is_log else predictions


def encoded_sample(task: Task, x: Floats, y: Floats, query: Floats, seed: int) -> Sample:
    """The rows as the built-in families get them."""
    if task.categorical or task.has_missing:
        x, query = _encode(task, x, query)
    return Sample(x, np.log(y) if task.is_log else y, query, task, seed)


def fit_groups(models: Sequence[Model], encoded: Sample, as_given: Sample) -> Iterator[FitGroup]:
    """All the fits that the models need, in groups that can share their work."""
    plain = [model.model_copy(update={"bags": 0, "select": None}) for model in models]
    # Round 0 is the training set itself. Every model with enough bags shares each later round's resample.
    for bag in range(max(model.bags for model in models) + 1):
        alike = defaultdict(list)
        for place, model in enumerate(models):
            if model.bags >= bag if bag else not model.bags:
                alike[type(model), model.select if model.is_selecting(encoded.task) else None].append(place)
        sample, ranking = _resample(encoded, bag), None
        for (family, select), places in alike.items():
            given = _resample(as_given, bag) if family.prepares_inputs else sample
            columns: Integers | slice = slice(None)
            if select:
                ranking = ranked_features(sample.x, sample.y, sample.task) if ranking is None else ranking
                columns, task = np.sort(ranking[:select]), models[places[0]].kept(sample.task)
                given = replace(sample, x=sample.x[:, columns], query=sample.query[:, columns], task=task)
            distinct = {model: i for i, model in enumerate(dict.fromkeys(plain[place] for place in places))}
            yield FitGroup(list(distinct), {p: distinct[plain[p]] for p in places}, given, columns)


def as_probabilities(models: Sequence[Model], task: Task, scores: Floats) -> Floats:
    """From predictions that were made for ranking: a model with no probabilities is certain of its class."""
    certain = np.eye(task.classes)[scores.argmax(axis=2)]
    has_them = np.array([bool(model.bags) or model.gives_probabilities(task) for model in models])
    return np.where(has_them[:, None, None], scores, certain)


def leave_one_out(model: Model, task: Task, x: Floats, y: Floats) -> Floats:
    """A least-squares model's residual for each row when fitted without it, from one fit and the leverages.

    NaN for a row that so dominates its own fit that the formula loses its precision.
    """
    encoded = _encode(task, x, x[:0])[0] if task.categorical else x
    estimator = model.estimator(task, 0)
    terms = estimator[:-1].fit_transform(encoded) if hasattr(estimator, "steps") else encoded[:, :0]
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
    return replace(sample, x=sample.x[rows], y=sample.y[rows], seed=int(draw.integers(2**31)))


def _encode(task: Task, x: Floats, query: Floats) -> tuple[Floats, Floats]:
    """Gaps among numbers take the median. Categories, with "missing" as one more, become 0/1 columns."""
    from sklearn.impute import MissingIndicator, SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    steps = [
        (SimpleImputer(strategy="median", keep_empty_features=True), slice(task.numeric)),
        (
            OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=task.max_categories),
            slice(task.numeric, None),
        ),
    ]
    if task.flags_missing:
        steps.append((MissingIndicator(error_on_new=False), slice(task.numeric)))
    both = np.vstack([x, query])
    encoded = np.hstack(
        [step.fit(x[:, columns]).transform(both[:, columns]) for step, columns in steps if x[:, columns].size]
    )
    return encoded[: len(x)], encoded[len(x) :]
