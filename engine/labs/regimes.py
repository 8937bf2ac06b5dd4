"""A learning curve against a tolerance: its regimes, their symptoms and their remedies."""

from dataclasses import dataclass

from engine.labs.reading import FIGURES, Reading, sum_of
from engine.messages import number
from engine.task import Floats

# A regime's name, symptom and remedies.
_DIAGNOSES = {
    "high-variance": (
        "high variance",
        "the training error is within {} but the test error is not",
        "more data, a simpler model, bagging",
    ),
    "high-bias": (
        "high bias",
        "even the training error is above {}",
        "a more flexible model, more features, boosting",
    ),
}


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
    regime, epsilon = curve.regime(at), f"ε = {curve.tolerance:.4g}"
    if regime == "below-noise":
        sentences = [
            f"{epsilon} is below the noise floor of {number(curve.floor)}, so no model and no amount of data "
            "can reach it.",
            "Only less noise, or more informative features, would.",
        ]
    elif regime == "meets-tolerance":
        sentences = [f"At n = {curve.sizes[at]:,} the test error is within {epsilon}."]
        missed = [index for index in range(at) if curve.regime(index) in _DIAGNOSES]
        if missed:
            sentences += _diagnosis(curve, missed[-1], "ε")
    else:
        sentences = [*_diagnosis(curve, at, epsilon), *_outlook(curve)]
    if is_guess:
        sentences.append("This ε is only a starting point: set your own.")
    return Reading(terms, tuple(sentences))


def _diagnosis(curve: Curve, index: int, epsilon: str) -> list[str]:
    name, symptom, remedies = _DIAGNOSES[curve.regime(index)]
    return [f"At n = {curve.sizes[index]:,}, {name}: {symptom.format(epsilon)}.", f"Remedies: {remedies}."]


def _outlook(curve: Curve) -> list[str]:
    later = range(curve.current + 1, len(curve.sizes))
    enough = next((index for index in later if curve.test[index] <= curve.tolerance), None)
    if enough is not None:
        return [f"Here more data reaches ε, at n = {curve.sizes[enough]:,}."]
    return (
        [f"At n = {curve.sizes[-1]:,} the test error is {number(curve.test[-1])}, above ε."] if later else []
    )
