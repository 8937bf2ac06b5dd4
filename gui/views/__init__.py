"""The view of each lab, under the lab's name."""

from gui.views.base import View
from gui.views.classifier import ClassifierView
from gui.views.compare import CompareView
from gui.views.dartboard import DartboardView
from gui.views.learning_curve import LearningCurveView
from gui.views.tradeoff import TradeoffView

VIEWS: dict[str, type[View]] = {
    "dartboard": DartboardView,
    "tradeoff": TradeoffView,
    "compare": CompareView,
    "learning-curve": LearningCurveView,
    "classifier": ClassifierView,
}
