"""The changes of model that a diagnosis tries."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, log2

from engine.models.base import Model
from engine.models.families.boosting import Boosting
from engine.models.families.forest import Forest
from engine.models.families.kernel import Kernel
from engine.models.families.linear import Linear
from engine.models.families.polynomial import Polynomial
from engine.models.families.spline import Spline
from engine.settings import keys_of
from engine.task import Task

_BAGS = 15
_TREES = 40
# A cubic in many features has too many terms to learn from these rows.
_MAX_CUBIC_FEATURES = 6


@dataclass(frozen=True)
class Remedy:
    kind: str
    model: Model

    @property
    def name(self) -> str:
        return f"{self.kind}: {self.model.name}"


def remedies_for(model: Model, task: Task, n: int) -> list[Remedy]:
    """Changes to `model` itself, then other families. Each can be fitted to n rows, and none repeats."""
    found: dict[str, Remedy] = {}
    for remedy in (*_adjusted(model, task, n), *_other_families(task)):
        if remedy.model.name != model.name and remedy.model.fits(task, n):
            found.setdefault(remedy.model.name, remedy)
    return list(found.values())


def _adjusted(model: Model, task: Task, n: int) -> Iterator[Remedy]:
    keys = keys_of(type(model))
    key, value = keys[model.complexity], getattr(model, model.complexity)
    if value is None:
        steps = {-1: max(ceil(log2(n)) - 4, 1)}
    elif key.log:
        steps = {-1: value / 3, 1: value * 3}
    else:
        steps = {-1: value * 2 // 3, 1: max(ceil(value * 1.5), 1)}
    if key.name != "alpha":
        for direction, step in steps.items():
            within = min(max(step, key.low or 0), key.high or step)
            kind = "More flexible" if direction == key.flexibility else "Simpler"
            rounded = round(within) if key.type == "integer" else _plain(within)
            yield Remedy(kind, model.changed(**{key.name: rounded}))
    if "alpha" in keys:
        alpha = dict(model)["alpha"]
        stronger = min(10 * alpha, keys["alpha"].high or 0) or _penalty(task)
        yield Remedy("Regularised", model.changed(alpha=_plain(stronger)))
        if key.name == "alpha" and alpha:
            yield Remedy("More flexible", model.changed(alpha=_plain(alpha / 10)))
    if "trees" in keys:
        yield Remedy("Bagged", model.changed(trees=max(dict(model)["trees"], _TREES)))
    elif not model.bags:
        yield Remedy("Bagged", model.changed(bags=_BAGS))


def _other_families(task: Task) -> Iterator[Remedy]:
    alpha = _penalty(task)
    yield Remedy("Regularised", Linear(alpha=alpha))
    if task.numeric:
        yield Remedy("Added features", Polynomial(degree=2, alpha=alpha))
        if task.numeric <= _MAX_CUBIC_FEATURES:
            yield Remedy("Added features", Polynomial(degree=3, alpha=alpha))
        yield Remedy("Added features", Spline(knots=6, alpha=0.1))
    yield Remedy("Other family", Kernel(gamma=0.5, alpha=0.3))
    yield Remedy("Bagged", Forest(trees=_TREES, depth=12))
    yield Remedy("Boosted", Boosting(binned=True))
    # The usual settings overfit a small or noisy table.
    yield Remedy("Boosted", Boosting(binned=True, stages=40, depth=2))


def _penalty(task: Task) -> float:
    """The best ridge penalty when the standardised features together explain about half the variance."""
    return _plain(task.width / (4 if task.classes else 1), digits=1)


def _plain(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")
