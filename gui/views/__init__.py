"""Where the view of each lab is, under the lab's name. Each is imported when it is first shown."""

VIEWS = {
    "dartboard": "gui.views.dartboard:DartboardView",
    "tradeoff": "gui.views.tradeoff.view:TradeoffView",
    "compare": "gui.views.compare.view:CompareView",
    "learning-curve": "gui.views.learning_curve.view:LearningCurveView",
    "validation": "gui.views.validation.view:ValidationView",
    "estimators": "gui.views.estimators:EstimatorsView",
    "bootstrap": "gui.views.bootstrap:BootstrapView",
    "intervals": "gui.views.intervals:IntervalsView",
    "classifier": "gui.views.classifier.view:ClassifierView",
    "diagnose": "gui.views.diagnose.view:DiagnoseView",
}
