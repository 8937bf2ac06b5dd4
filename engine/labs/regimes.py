"""A learning curve against a tolerance: its regimes, their symptoms and their remedies."""

from dataclasses import dataclass

from engine.labs.reading import FIGURES, Reading, sum_of
from engine.messages import number
from engine.task import Floats


@dataclass(frozen=True, eq=False)
class Curve:
    """Errors in the chosen metric at each size. `floor` is the noise, where it is known."""

    sizes: tuple[int, ...]
    test: Floats
    train: Floats
    floor: float | None
    tolerance: float
    current: int

    def regime(self, index: int) -> str:
        if self.test[index] <= self.tolerance:
            return "meets-tolerance"
        if self.floor is not None and self.floor > self.tolerance:
            return "below-noise"
        return "high-variance" if self.train[index] <= self.tolerance else "high-bias"


def read_curve(curve: Curve, test_error: float, train_error: float, is_guess: bool) -> Reading:
    """`test_error` and `train_error` are the standard errors at the current size."""
    at = curve.current
    terms = sum_of(
        (*FIGURES["test_error"], curve.test[at], test_error),
        (*FIGURES["train_error"], curve.train[at], train_error),
        ("generalisation gap", "variance", curve.test[at] - curve.train[at], None),
    )
    where, epsilon = f"n = {curve.sizes[at]:,}", f"ε = {curve.tolerance:.4g}"
    sentences = {
        "meets-tolerance": [f"At {where} the test error is within {epsilon}."],
        "below-noise": [
            f"{epsilon} is below the noise floor of {number(curve.floor)}, so no model and no amount of data "
            "can reach it.",
            "Only less noise, or more informative features, would.",
        ],
        "high-variance": [
            f"High variance at {where}: the training error is within {epsilon} but the test error is not.",
            "Remedies: more data, a simpler model, bagging.",
        ],
        "high-bias": [
            f"High bias at {where}: even the training error is above {epsilon}.",
            "Remedies: a more flexible model, more features, boosting.",
        ],
    }[curve.regime(at)]
    if curve.regime(at) != "below-noise":
        sentences += _outlook(curve)
    if is_guess:
        sentences.append("This ε is only a starting point: set your own.")
    return Reading(terms, tuple(sentences))


def _outlook(curve: Curve) -> list[str]:
    missed = [index for index, error in enumerate(curve.test) if error > curve.tolerance]
    last = len(curve.sizes) - 1
    if not missed or missed[-1] == last == curve.current:
        return []
    if missed[-1] == last:
        return [f"At n = {curve.sizes[last]:,} the test error is {number(curve.test[last])}, above ε."]
    enough = f"n = {curve.sizes[missed[-1] + 1]:,}"
    return [f"It is from {enough} on." if missed[-1] < curve.current else f"More data reaches ε at {enough}."]
