"""The labs, by the name that `bvlab run` takes, in the order of their tabs."""

from typing import Any

from engine.labs.base import Lab
from engine.labs.classifier import Classifier
from engine.labs.compare import Compare
from engine.labs.dartboard import Dartboard
from engine.labs.learning_curve import LearningCurve
from engine.labs.tradeoff import Tradeoff

LABS: dict[str, Lab[Any]] = {
    "dartboard": Dartboard(),
    "tradeoff": Tradeoff(),
    "compare": Compare(),
    "learning-curve": LearningCurve(),
    "classifier": Classifier(),
}
