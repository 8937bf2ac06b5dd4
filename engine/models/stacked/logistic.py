"""Many logistic regressions at once, by the L-BFGS steps that scikit-learn takes.

Newton's method would need far fewer. But where the classes can all but be separated, the fit depends on the
route to it, and Newton's would give other errors than the estimator's.
"""

import numpy as np

from engine.models.batch import Cost
from engine.models.batched.ridge import LOGISTIC_STEPS
from engine.models.stacked.line_search import CURVATURE, DECREASE, Point, search
from engine.task import Flags, Floats

# The defaults of LogisticRegression.
_MEMORY, _GRADIENT_TOLERANCE, _LOSS_TOLERANCE = 10, 1e-4, 64 * np.finfo(float).eps
_LARGEST_EXPONENT = 700


def fit_logistic(design: Floats, y: Floats, is_used: Flags, alphas: Floats) -> tuple[Floats, Flags]:
    """Weights shaped (sets, models, terms), and whether each fit ran out of steps.

    `design` is shaped (sets, terms, n), and its first term is the constant, which has no penalty. Each model
    has a row of `is_used`, which marks its terms.
    """
    sets, terms, _ = design.shape
    fits = _Fits(design * (1 - 2 * y)[:, None], is_used, alphas)
    memory, weights = _Memory(len(fits.places), terms), np.zeros((sets * len(alphas), terms))
    for count in range(LOGISTIC_STEPS):
        if not fits.is_moving.all():
            weights[fits.places] = fits.weights
            memory.keep(fits.is_moving)
            fits.keep(fits.is_moving)
            if not len(fits.places):
                break
        direction = memory.direction(fits.gradient)
        if not count:
            direction /= np.linalg.norm(direction, axis=1, keepdims=True)
        memory.add(count % _MEMORY, *fits.move(direction))
    weights[fits.places] = fits.weights
    is_unfinished = np.isin(np.arange(len(weights)), fits.places)
    return weights.reshape(sets, -1, terms), is_unfinished.reshape(sets, -1)


def logistic_cost(terms: list[int], n: int) -> Cost:
    """See Model.stack_cost. More terms take more steps."""
    steps = [min(10 + count**2 / 2, LOGISTIC_STEPS) for count in terms]
    products = 1e-10 * n * max(terms) * (len(terms) + 4) * max(steps)
    return Cost(5e-5 * max(steps), products + (1.5e-6 + 5e-9 * n) * sum(steps))


def chances(log_odds: Floats) -> Floats:
    """The logistic curve, in place."""
    np.negative(log_odds, out=log_odds)
    np.exp(np.minimum(log_odds, _LARGEST_EXPONENT, out=log_odds), out=log_odds)
    log_odds += 1
    return np.reciprocal(log_odds, out=log_odds)


class _Fits:
    """Those that are still moving, one a row. `signed` gives the log-odds against each row's own class."""

    def __init__(self, signed: Floats, is_used: Flags, alphas: Floats) -> None:
        sets, terms, n = signed.shape
        self._signed, self._transposed = signed, np.ascontiguousarray(signed.mT)
        self._by_term, self._by_row = (np.zeros((sets * len(alphas), size)) for size in (terms, n))
        self._mean, self._is_penalised = np.full(n, 1 / n), bool(alphas.any())
        self._scale = np.tile(is_used / n, (sets, 1))
        self._penalty = np.tile(np.outer(alphas / n, np.arange(terms) > 0), (sets, 1))
        self.places = np.arange(len(self._scale))
        self.weights, self._odds = np.zeros_like(self._by_term), np.zeros_like(self._by_row)
        self._loss, misses = self._losses(self._odds, self.weights, self._penalty)
        self.gradient = self._gradient(misses)
        self.is_moving = np.abs(self.gradient).max(axis=1) > _GRADIENT_TOLERANCE

    def keep(self, kept: Flags) -> None:
        self.places, self.weights, self.gradient = self.places[kept], self.weights[kept], self.gradient[kept]
        self._odds, self._loss = self._odds[kept], self._loss[kept]
        self._scale, self._penalty = self._scale[kept], self._penalty[kept]

    def move(self, direction: Floats) -> tuple[Floats, Floats]:
        """Returns the changes in the weights and in the gradient."""
        change, start = (
            self._product(direction, self._by_term, self._signed),
            np.vecdot(self.gradient, direction),
        )
        odds, weights = self._odds + change, self.weights + direction
        loss, misses = self._losses(odds, weights, self._penalty)
        slope = np.vecdot(misses, change) * self._mean[0]
        if self._is_penalised:
            slope += np.vecdot(self._penalty * weights, direction)
        failed = ((loss > self._loss + DECREASE * start) | (np.abs(slope) > -CURVATURE * start)).nonzero()[0]
        for fit in failed.tolist():
            # Most whole steps pass, so the others can be mended one by one.
            whole = Point(1.0, loss.item(fit), slope.item(fit))
            step = self._search(
                fit, direction[fit], change[fit], start.item(fit), whole, (odds, loss, misses)
            )
            direction[fit] *= step
        self.weights = self.weights + direction if len(failed) else weights
        gradient = self._gradient(misses)
        has_gained = self._loss - loss > _LOSS_TOLERANCE
        self.is_moving = has_gained & (np.abs(gradient).max(axis=1) > _GRADIENT_TOLERANCE)
        turn, self.gradient, self._odds, self._loss = gradient - self.gradient, gradient, odds, loss
        return direction, turn

    def _search(
        self,
        fit: int,
        direction: Floats,
        change: Floats,
        slope: float,
        whole: Point,
        found: tuple[Floats, ...],
    ) -> float:
        """The step for one fit. It leaves that step's odds, loss and misses in `found`."""
        odds, loss, misses = found
        penalty, last = self._penalty[fit], whole

        def at(step: float) -> Point:
            nonlocal last
            if step != last.step:
                odds[fit] = self._odds[fit] + step * change
                weights = self.weights[fit] + step * direction if self._is_penalised else direction
                loss[fit], misses[fit] = self._losses(odds[fit], weights, penalty)
                pull = (penalty * weights) @ direction if self._is_penalised else 0
                last = Point(step, loss.item(fit), float(misses[fit] @ change / len(change) + pull))
            return last

        # Only rounding can make a direction climb, and the fit then stays where it is.
        return at(search(at, Point(0, self._loss.item(fit), slope), 1.0) if slope < 0 else 0).step

    def _losses(self, odds: Floats, weights: Floats, penalty: Floats) -> tuple[Floats, Floats]:
        """With the probability that each row is not of its own class."""
        capped = np.minimum(odds, _LARGEST_EXPONENT)
        misses = np.exp(capped)
        totals = misses + 1
        misses /= totals
        np.log(totals, out=totals)
        loss = np.maximum(totals, odds, out=totals) @ self._mean
        return loss + np.vecdot(penalty * weights, weights) / 2 if self._is_penalised else loss, misses

    def _gradient(self, misses: Floats) -> Floats:
        gradient = self._product(misses, self._by_row, self._transposed)
        gradient *= self._scale
        return gradient + self._penalty * self.weights if self._is_penalised else gradient

    def _product(self, values: Floats, spread: Floats, matrices: Floats) -> Floats:
        """Each fit's values times its set's matrix. The models of a set share one product."""
        spread[self.places] = values
        products = spread.reshape(len(matrices), -1, spread.shape[1]) @ matrices
        return products.reshape(len(spread), -1).take(self.places, axis=0)


class _Memory:
    """The last few steps, in the compact form of Byrd, Nocedal and Schnabel (1994), which needs no loop."""

    def __init__(self, fits: int, terms: int) -> None:
        self._steps, self._turns = np.zeros((2, fits, _MEMORY, terms))
        self._curvatures, self._scale = np.zeros((fits, _MEMORY)), np.ones((fits, 1))
        # Of the triangle of products between each step and the turns that are no older than it.
        self._inverse = np.zeros((fits, _MEMORY, _MEMORY))

    def keep(self, kept: Flags) -> None:
        self._steps, self._turns, self._inverse = self._steps[kept], self._turns[kept], self._inverse[kept]
        self._curvatures, self._scale = self._curvatures[kept], self._scale[kept]

    def add(self, slot: int, step: Floats, turn: Floats) -> None:
        self._steps[:, slot], self._turns[:, slot] = step, turn
        products = np.matvec(self._steps, turn)
        # A fit that has not moved is about to stop, and must only not divide by zero.
        curvature = np.maximum(products[:, slot, None], 1e-100)
        self._curvatures[:, slot, None] = curvature
        self._scale = curvature / np.maximum(np.vecdot(turn, turn, keepdims=True), 1e-100)
        self._inverse[:, slot] = 0
        column = np.matvec(self._inverse, products)
        column[:, slot] = -1
        np.divide(column, -curvature, out=self._inverse[:, :, slot])

    def direction(self, gradient: Floats) -> Floats:
        shares = np.matvec(self._inverse, np.matvec(self._steps, gradient))
        direction = np.vecmat(shares, self._turns)
        direction -= gradient
        direction *= self._scale
        shares *= self._curvatures
        shares += np.matvec(self._turns, direction)
        direction -= np.vecmat(np.vecmat(shares, self._inverse), self._steps)
        return direction
