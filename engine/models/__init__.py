"""The families of models, by the name that `model.kind` takes."""

from collections import ChainMap
from pkgutil import resolve_name

from engine.models.base import Model

# A new kind goes last: a command that names no kind gets the first that has all of its keys.
MODELS: dict[str, type[Model]] = {
    "linear": resolve_name("engine.models.families.linear:Linear"),
    "polynomial": resolve_name("engine.models.families.polynomial:Polynomial"),
    "knn": resolve_name("engine.models.families.knn:Neighbours"),
    "tree": resolve_name("engine.models.families.tree:Tree"),
    "forest": resolve_name("engine.models.families.forest:Forest"),
    "boosting": resolve_name("engine.models.families.boosting:Boosting"),
    "network": resolve_name("engine.models.families.network:Network"),
    "spline": resolve_name("engine.models.families.spline:Spline"),
    "kernel": resolve_name("engine.models.families.kernel:Kernel"),
    "random-features": resolve_name("engine.models.families.random_features:RandomFeatures"),
    "lasso": resolve_name("engine.models.families.lasso:Lasso"),
    "stepwise": resolve_name("engine.models.families.stepwise:Stepwise"),
    "svm": resolve_name("engine.models.families.svm:SupportVectors"),
}


# What a setup may hold. The user's own estimator is no family to choose from, as it must be opened first.
MODEL_KINDS = ChainMap({"user": resolve_name("engine.models.user.model:UserModel")}, MODELS)
