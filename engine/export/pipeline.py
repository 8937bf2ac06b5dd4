"""A model, with the steps that prepare its inputs, as one unfitted scikit-learn estimator."""

from typing import Any

from engine.messages import SetupError
from engine.models.base import CALIBRATION_FOLDS, Model
from engine.models.sample import weight_parameter
from engine.models.user.model import UserModel
from engine.task import Task


def gets_columns_as_given(model: Model, task: Task) -> bool:
    return model.prepares_inputs and not model.is_selecting(task)


def pipeline_of(model: Model, bare: Any, task: Task, seed: int) -> Any:
    """Around the model's `bare` estimator. Unless it gets its columns as given, it takes the numbers first.

    Raises SetupError.
    """
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.ensemble import BaggingClassifier, BaggingRegressor
    from sklearn.feature_selection import SelectKBest, f_classif, f_regression
    from sklearn.pipeline import make_pipeline

    from engine.models.parts.wrappers import Bagged, Balanced, Logged, Shares

    fitter = Shares(bare) if task.classes and model.regresses_classes else bare
    if model.is_selecting(task):
        fitter = make_pipeline(
            SelectKBest(f_classif if task.classes else f_regression, k=model.select), fitter
        )
    if model.bags and gets_columns_as_given(model, task):
        fitter = Bagged(fitter, model.bags, seed)
    elif model.bags:
        fitter = (BaggingClassifier if task.classes else BaggingRegressor)(
            fitter, model.bags, random_state=seed
        )
    if not gets_columns_as_given(model, task):
        fitter = make_pipeline(_encoder(task), fitter)
    if task.classes and model.class_weight == "balanced":
        fitter = Balanced(fitter, _weights_name(model, task, "model.class_weight"))
    if task.classes and model.calibrate != "none":
        fitter = CalibratedClassifierCV(fitter, method=model.calibrate, cv=CALIBRATION_FOLDS, ensemble=False)
    return Logged(fitter) if task.is_log else fitter


def weights_argument(model: Model, task: Task) -> str:
    """The name under which that estimator's `fit` takes row weights. Raises SetupError."""
    if model.is_adjusted(task):
        raise _unweighable(model, "data.weight")
    return _weights_name(model, task, "data.weight")


def _weights_name(model: Model, task: Task, key: str) -> str:
    if (
        model.bags
        or model.is_selecting(task)
        or model.kind == "knn"
        or (task.classes and model.regresses_classes)
    ):
        raise _unweighable(model, key)
    if isinstance(model, UserModel) and model.blueprint:
        return str(model.blueprint.weights_name)
    fitter = model.estimator(task, 0)
    return f"{type(fitter).__name__.lower()}__{weight_parameter(fitter)}"


def _unweighable(model: Model, key: str) -> SetupError:
    return SetupError(key, f"scikit-learn has no pipeline that weighs rows as {model.name} does.")


def _encoder(task: Task) -> Any:
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import MissingIndicator, SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=task.max_categories)
    steps = [
        ("numbers", SimpleImputer(strategy="median", keep_empty_features=True), slice(task.numeric)),
        ("categories", encoder, slice(task.numeric, None)),
    ]
    used = [step for step, count in zip(steps, (task.numeric, task.categorical), strict=True) if count]
    used += [("gaps", MissingIndicator(error_on_new=False), slice(task.numeric))] * task.flags_missing
    return ColumnTransformer(used)
