"""The families of models, by the name that `model.kind` takes."""

from engine.models.base import Model
from engine.models.boosting import Boosting
from engine.models.forest import Forest
from engine.models.kernel import Kernel
from engine.models.knn import Neighbours
from engine.models.linear import Linear
from engine.models.network import Network
from engine.models.polynomial import Polynomial
from engine.models.random_features import RandomFeatures
from engine.models.spline import Spline
from engine.models.tree import Tree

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
