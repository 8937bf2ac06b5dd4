"""The labs, by the name that `bvlab run` takes, in the order of their tabs."""

from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from engine.labs.base.lab import AnyLab


class Tab(NamedTuple):
    """What is known of a lab without importing it."""

    title: str
    question: str
    source: str


TABS = {
    "dartboard": Tab("Dartboard", "What are bias and variance?", "dartboard:Dartboard"),
    "tradeoff": Tab("Trade-off", "How does complexity trade bias for variance?", "tradeoff.lab:Tradeoff"),
    "compare": Tab(
        "Compare", "How do model families differ on the same training sets?", "compare.lab:Compare"
    ),
    "learning-curve": Tab("Learning curve", "What does more data buy?", "learning_curve.lab:LearningCurve"),
    "validation": Tab(
        "Validation", "How do I estimate test error from one data set?", "validation.lab:Validation"
    ),
    "estimators": Tab("Estimators", "How good are those estimates, really?", "estimators.lab:Estimators"),
    "bootstrap": Tab("Bootstrap", "How uncertain is my statistic?", "bootstrap.lab:Bootstrap"),
    "intervals": Tab("Intervals", "What does 80 right out of 100 tell me?", "intervals.lab:Intervals"),
    "classifier": Tab("Classifier", "What does the threshold cost?", "classifier.lab:Classifier"),
    "diagnose": Tab("Diagnose", "On my own table: more data, or a different model?", "diagnose.lab:Diagnose"),
}


class _Labs(Mapping[str, "AnyLab"]):
    """Each is imported on first use, so that a launch waits only for the one that it shows."""

    def __getitem__(self, name: str) -> "AnyLab":
        return _load(TABS[name].source)

    def __iter__(self) -> Iterator[str]:
        return iter(TABS)

    def __len__(self) -> int:
        return len(TABS)


@cache
def _load(source: str) -> "AnyLab":
    return resolve_name(f"{__name__}.{source}")()


LABS = _Labs()
