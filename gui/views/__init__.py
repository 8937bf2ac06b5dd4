"""The view of each lab, under the lab's name."""

from gui.views.base import View
from gui.views.classifier import ClassifierView
from gui.views.learning_curve import LearningCurveView
from gui.views.tradeoff import TradeoffView

VIEWS: dict[str, type[View]] = {
    "tradeoff": TradeoffView,
    "learning-curve": LearningCurveView,
    "classifier": ClassifierView,
}
