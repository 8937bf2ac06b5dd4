"""The families of models, by the name that `model.kind` takes."""

from engine.models.base import Model
from engine.models.families.boosting import Boosting
from engine.models.families.forest import Forest
from engine.models.families.kernel import Kernel
from engine.models.families.knn import Neighbours
from engine.models.families.linear import Linear
from engine.models.families.network import Network
from engine.models.families.polynomial import Polynomial
from engine.models.families.random_features import RandomFeatures
from engine.models.families.spline import Spline
from engine.models.families.tree import Tree

MODELS: dict[str, type[Model]] = {
    "linear": Linear,
    "polynomial": Polynomial,
    "knn": Neighbours,
    "tree": Tree,
    "forest": Forest,
    "boosting": Boosting,
    "network": Network,
    "spline": Spline,
    "kernel": Kernel,
    "random-features": RandomFeatures,
}
