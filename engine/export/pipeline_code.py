"""A model, with the steps that prepare its inputs, as the code of one scikit-learn pipeline."""

from engine.export.estimator_code import Writer, call_text
from engine.messages import SetupError
from engine.models.base import Model
from engine.models.sample import weight_parameter
from engine.models.user.blueprint import split_reference
from engine.models.user.model import UserModel
from engine.task import Task

_SHARES = '''

class Shares(ClassifierMixin, BaseEstimator):
    """Regresses a 0/1 column for each class, and rescales the positive outputs to sum to 1."""

    def __init__(self, regressor):
        self.regressor = regressor

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.fitted_ = clone(self.regressor).fit(X, (y[:, None] == self.classes_).astype(float))
        return self

    def predict_proba(self, X):
        shares = np.maximum(self.fitted_.predict(X), 1e-300).reshape(len(X), -1)
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

'''


def gets_columns_as_given(model: Model, task: Task) -> bool:
    return model.prepares_inputs and not model.is_selecting(task)


def pipeline_code(writer: Writer, model: Model, task: Task, seed: int) -> str:
    fitter = _theirs(writer, model) if isinstance(model, UserModel) else _ours(writer, model, task, seed)
    fitter = _bagged(writer, _selecting(writer, fitter, model, task), model, task, seed)
    if gets_columns_as_given(model, task):
        return fitter
    return call_text(writer.imported("sklearn.pipeline", "make_pipeline"), [_encoder(writer, task), fitter])


def weights_argument(model: Model, task: Task) -> str:
    """The name under which that pipeline's `fit` takes row weights. Raises SetupError."""
    if (
        model.bags
        or model.is_selecting(task)
        or model.kind == "knn"
        or (task.classes and model.regresses_classes)
    ):
        raise SetupError(
            "data.weight", f"scikit-learn has no pipeline that weighs rows as {model.name} does."
        )
    if isinstance(model, UserModel) and model.blueprint:
        return str(model.blueprint.weights_name)
    fitter = model.estimator(task, 0)
    return f"{type(fitter).__name__.lower()}__{weight_parameter(fitter)}"


def _theirs(writer: Writer, model: UserModel) -> str:
    file, name = split_reference(model.source)
    made = "model  # Your estimator: make it above this line."
    if model.source:
        made = f"{writer.imported('runpy', 'run_path')}({str(file)!r})[{name!r}]"
        writer.helpers.append(f"{writer.imported('sys', 'path')}.append({str(file.parent)!r})\n")
    writer.helpers.append(f"yours = {made}")
    fitter = f"{writer.imported('sklearn.base', 'clone')}(yours)"
    fitter += call_text(".set_params", [f"{key}={value!r}" for key, value in model.changes.items()]) * bool(
        model.changes
    )
    return fitter


def _ours(writer: Writer, model: Model, task: Task, seed: int) -> str:
    fitter = writer.source(model.estimator(model.kept(task), seed))
    if not (task.classes and model.regresses_classes):
        return fitter
    writer.imports.setdefault("sklearn.base", set()).update(("BaseEstimator", "ClassifierMixin", "clone"))
    writer.helpers.append(_SHARES)
    return call_text("Shares", [fitter])


def _selecting(writer: Writer, fitter: str, model: Model, task: Task) -> str:
    if not model.is_selecting(task):
        return fitter
    score = writer.imported("sklearn.feature_selection", "f_classif" if task.classes else "f_regression")
    step = call_text(
        writer.imported("sklearn.feature_selection", "SelectKBest"), [score, f"k={model.select}"]
    )
    return call_text(writer.imported("sklearn.pipeline", "make_pipeline"), [step, fitter])


def _bagged(writer: Writer, fitter: str, model: Model, task: Task, seed: int) -> str:
    if not model.bags:
        return fitter
    family = writer.imported("sklearn.ensemble", "BaggingClassifier" if task.classes else "BaggingRegressor")
    return call_text(family, [fitter, f"n_estimators={model.bags}", f"random_state={seed}"])


def _encoder(writer: Writer, task: Task) -> str:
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
    return writer.source(ColumnTransformer(used))
