"""The changes of model that a diagnosis tries."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, inf, log2

from engine.models.base import Model
from engine.models.families.boosting import Boosting
from engine.models.families.forest import Forest
from engine.models.families.kernel import Kernel
from engine.models.families.linear import Linear
from engine.models.families.polynomial import Polynomial
from engine.models.families.spline import Spline
from engine.settings import Key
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
        # The user knows what their own model is called, and its name may be long.
        name = self.model.name.split(", ", 1)[-1] if self.model.prepares_inputs else self.model.name
        return f"{self.kind}: {name}"


def remedies_for(model: Model, task: Task, n: int) -> list[Remedy]:
    """Changes to `model` itself, then other families. Each can be fitted to n rows, and none repeats."""
    found: dict[str, Remedy] = {}
    for remedy in (*_adjusted(model, task, n), *_other_families(task)):
        if remedy.model.name != model.name and remedy.model.fits(task, n):
            found.setdefault(remedy.model.name, remedy)
    return list(found.values())


def _adjusted(model: Model, task: Task, n: int) -> Iterator[Remedy]:
    keys = model.sweepable()
    complexity = keys[model.complexity]
    if complexity.flexibility and not complexity.is_penalty:
        for direction, value in _steps(complexity, getattr(model, complexity.name), n).items():
            kind = "More flexible" if direction == complexity.flexibility else "Simpler"
            yield Remedy(kind, model.changed(**{complexity.name: _allowed(complexity, value)}))
    for key in (key for key in keys.values() if key.is_penalty):
        penalty = getattr(model, key.name)
        yield Remedy(
            "Regularised", model.changed(**{key.name: _allowed(key, 10 * penalty or _penalty(task))})
        )
        if key is complexity and penalty:
            yield Remedy("More flexible", model.changed(**{key.name: _allowed(key, penalty / 10)}))
    yield Remedy("Bagged", model.averaged(_BAGS, _TREES))


def _steps(key: Key, value: float | None, n: int) -> dict[int, float]:
    """A clearly smaller value under -1, and a clearly larger one under 1."""
    if value is None:
        return {-1: max(ceil(log2(n)) - 4, 1)}
    if key.log:
        return {-1: value / 3, 1: value * 3}
    if key.type == "integer":
        return {-1: value * 2 // 3, 1: max(ceil(value * 1.5), 1)}
    return {-1: value - abs(value) / 3, 1: value + abs(value) / 2}


def _allowed(key: Key, value: float) -> float:
    rounded = round(value) if key.type == "integer" else _plain(value)
    return min(max(rounded, -inf if key.low is None else key.low), inf if key.high is None else key.high)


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
