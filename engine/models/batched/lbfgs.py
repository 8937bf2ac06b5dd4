"""L-BFGS on many independent problems at once, with scipy's memory, first step and stopping rules."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from engine.task import Flags, Floats, Integers

# Takes parameters and data, one problem a row, and returns each loss and its gradient.
Objective = Callable[..., tuple[Floats, Floats]]

_MEMORY = 10
_FLAT_GRADIENT = 1e-4
_SMALLEST_GAIN = 1e7 * np.finfo(float).eps
_ENOUGH_DECREASE = 1e-3
_ENOUGH_FLATTENING = 0.9
_MAX_TRIES = 20


@dataclass
class _Searches:
    """The problems that are still open. `moves` and `turns` are recent changes of position and gradient.

    `inverse` inverts the triangle of their products, which stands in for the usual two loops over them.
    `near` and `far` bracket the line search, each as a step, its loss and its slope.
    """

    row: Integers
    position: Floats
    loss: Floats
    gradient: Floats
    step: Floats
    scale: Floats
    taken: Integers
    tries: Integers
    moves: Floats
    turns: Floats
    curvatures: Floats
    inverse: Floats
    near: Floats
    far: Floats

    @classmethod
    def at(cls, start: Floats, loss: Floats, gradient: Floats) -> "_Searches":
        rows, size = start.shape
        step = 1 / np.maximum(np.sqrt(np.vecdot(gradient, gradient)), 1e-10)
        counters = (np.zeros(rows, np.intp) for _ in range(2))
        shapes = ((_MEMORY, size), (_MEMORY, size), (_MEMORY,), (_MEMORY, _MEMORY), (3,), (3,))
        blanks = (np.zeros((rows, *shape)) for shape in shapes)
        return cls(np.arange(rows), start.copy(), loss, gradient, step, np.ones(rows), *counters, *blanks)  # type: ignore[arg-type]

    def subset(self, kept: Flags) -> "_Searches":
        return _Searches(*(getattr(self, field.name)[kept] for field in fields(self)))

    def direction(self) -> Floats:
        first = np.matvec(self.inverse, np.matvec(self.moves, self.gradient))
        scaled = (np.vecmat(first, self.turns) - self.gradient) * self.scale[:, None]
        second = np.vecmat(self.curvatures * first + np.matvec(self.turns, scaled), self.inverse)
        return scaled - np.vecmat(second, self.moves)

    def accept(self, is_accepted: Flags, move: Floats, loss: Floats, gradient: Floats) -> None:
        """Takes these moves, and remembers each in place of the oldest."""
        rows = is_accepted.nonzero()[0]
        turn, slot = gradient - self.gradient, self.taken[rows] % _MEMORY
        curvature = np.vecdot(move, turn)[rows]
        self.inverse[rows, slot] = 0
        self.inverse[rows, :, slot] = 0
        overlaps = np.matvec(self.inverse, np.matvec(self.moves, turn))
        self.inverse[rows, :, slot] = overlaps[rows] / -curvature[:, None]
        self.inverse[rows, slot, slot] = 1 / curvature
        self.moves[rows, slot], self.turns[rows, slot] = move[rows], turn[rows]
        self.curvatures[rows, slot] = curvature
        self.scale[rows] = curvature / np.vecdot(turn, turn)[rows]
        self.position += move * is_accepted[:, None]
        self.loss = np.where(is_accepted, loss, self.loss)
        self.gradient = np.where(is_accepted[:, None], gradient, self.gradient)
        self.taken += is_accepted
        self.step[rows], self.tries[rows] = 1, 0

    def retry(self, rows: Integers, opening: Floats, loss: Floats, slope: Floats, is_lower: Flags) -> None:
        """Narrows the bracket round the refused steps, or reaches further if it has no far end yet."""
        fresh = rows[self.tries[rows] == 0]
        self.near[fresh, 0], self.near[fresh, 1], self.near[fresh, 2] = 0, self.loss[fresh], opening[fresh]
        self.far[fresh] = np.nan
        tried, near = np.array([self.step[rows], loss[rows], slope[rows]]), self.near[rows].T
        reach = tried[0] + 4 * (tried[0] - near[0])
        is_short = is_lower[rows] & (tried[2] < 0)
        near, far = np.where(is_short, tried, near), np.where(is_short, self.far[rows].T, tried)
        self.near[rows], self.far[rows] = near.T, far.T
        self.step[rows] = np.where(np.isnan(far[0]), reach, _lowest_between(near, far))
        self.tries[rows] += 1


def minimise(objective: Objective, start: Floats, data: list[Floats], steps: int) -> tuple[Floats, Flags]:
    """Where each row ends after at most `steps` steps, and whether it had converged by then.

    Every round tries one point in each row, so a row that is still searching its line holds up no other.
    """
    found, converged = start.copy(), np.zeros(len(start), bool)
    searches = _Searches.at(start, *objective(start, *data))
    is_settled = np.abs(searches.gradient).max(axis=1) <= _FLAT_GRADIENT
    while True:
        is_over = is_settled | (searches.taken >= steps) | (searches.tries >= _MAX_TRIES)
        if is_over.any():
            found[searches.row], converged[searches.row] = searches.position, is_settled
            if is_over.all():
                return found, converged
            searches, data = searches.subset(~is_over), [values[~is_over] for values in data]
        is_settled = _try_step(searches, objective, data) & (searches.taken < steps)


def _try_step(searches: _Searches, objective: Objective, data: list[Floats]) -> Flags:
    """Takes the steps that meet the strong Wolfe conditions. Returns which rows have settled."""
    direction, before = searches.direction(), searches.loss
    move = searches.step[:, None] * direction
    loss, gradient = objective(searches.position + move, *data)
    opening, slope = np.vecdot(searches.gradient, direction), np.vecdot(gradient, direction)
    is_lower = loss <= before + _ENOUGH_DECREASE * searches.step * opening
    is_accepted = is_lower & (np.abs(slope) < -_ENOUGH_FLATTENING * opening)
    if not is_accepted.all():
        searches.retry((~is_accepted).nonzero()[0], opening, loss, slope, is_lower)
    searches.accept(is_accepted, move, loss, gradient)
    is_flat = np.abs(gradient).max(axis=1) <= _FLAT_GRADIENT
    return is_accepted & (is_flat | (before - loss <= _SMALLEST_GAIN * np.maximum(before, 1)))


def _lowest_between(near: Floats, far: Floats) -> Floats:
    """The minimum of the cubic that has both ends' losses and slopes, kept clear of the ends."""
    span = far[0] - near[0]
    with np.errstate(all="ignore"):
        bend = near[2] + far[2] - 3 * (far[1] - near[1]) / span
        root = np.sqrt(bend * bend - near[2] * far[2])
        share = 1 - (far[2] + root - bend) / (far[2] - near[2] + 2 * root)
    return near[0] + span * np.fmin(np.fmax(share, 0.01), 0.9)
