"""The view of each lab, under the lab's name."""

from gui.views.base.view import View
from gui.views.bootstrap import BootstrapView
from gui.views.classifier.view import ClassifierView
from gui.views.compare.view import CompareView
from gui.views.dartboard import DartboardView
from gui.views.diagnose.view import DiagnoseView
from gui.views.estimators import EstimatorsView
from gui.views.intervals import IntervalsView
from gui.views.learning_curve.view import LearningCurveView
from gui.views.tradeoff.view import TradeoffView
from gui.views.validation.view import ValidationView

VIEWS: dict[str, type[View]] = {
    "dartboard": DartboardView,
    "tradeoff": TradeoffView,
    "compare": CompareView,
    "learning-curve": LearningCurveView,
    "validation": ValidationView,
    "estimators": EstimatorsView,
    "bootstrap": BootstrapView,
    "intervals": IntervalsView,
    "classifier": ClassifierView,
    "diagnose": DiagnoseView,
}
