"""A learning curve against a tolerance: its regimes, their symptoms and their remedies."""

from dataclasses import dataclass

from engine.labs.base.reading import FIGURES, Reading, sum_of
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
class RegimeCurve:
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


def read_curve(curve: RegimeCurve, test_error: float, train_error: float, is_guess: bool) -> Reading:
    """`test_error` and `train_error` are the standard errors at the current size."""
    at = curve.current
    terms = sum_of(
        (*FIGURES["test_error"], curve.test[at], test_error),
        (*FIGURES["train_error"], curve.train[at], train_error),
        ("generalisation gap", "variance", curve.test[at] - curve.train[at], None),
    )
    regime, epsilon = curve.regime(at), f"ε = {curve.tolerance:.4g}"
    if is_guess and not curve.floor:
        return Reading(
            terms, (*_trend(curve), "Set ε to the error that you need, to see what would reach it.")
        )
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


def _trend(curve: RegimeCurve) -> list[str]:
    n, error = curve.sizes[curve.current], curve.test[curve.current]
    earlier = [index for index, size in enumerate(curve.sizes) if size <= n / 2]
    if not earlier:
        return []
    before = f"{number(curve.test[earlier[-1]], error)} at n = {curve.sizes[earlier[-1]]:,}"
    return [f"The test error goes from {before} to {number(error)} at n = {n:,}."]


def _diagnosis(curve: RegimeCurve, index: int, epsilon: str) -> list[str]:
    name, symptom, remedies = _DIAGNOSES[curve.regime(index)]
    return [
        f"At n = {curve.sizes[index]:,}, {name}: {symptom.format(epsilon)}.",
        f"Usual remedies: {remedies}.",
    ]


def _outlook(curve: RegimeCurve) -> list[str]:
    later = range(curve.current + 1, len(curve.sizes))
    enough = next((index for index in later if curve.test[index] <= curve.tolerance), None)
    if enough is not None:
        too = " also" if curve.regime(curve.current) == "high-bias" else ""
        return [f"With this model, more data{too} reaches ε, at n = {curve.sizes[enough]:,}."]
    if not later:
        return []
    end = f"at n = {curve.sizes[-1]:,} the test error is {number(curve.test[-1])}"
    if curve.regime(later[-1]) != curve.regime(curve.current):
        trouble = curve.regime(later[-1]).replace("-", " ")
        return [f"Here those alone will not do: {end}, and the trouble is {trouble}."]
    return [f"More data alone is not enough: {end}."]
