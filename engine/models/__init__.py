"""The families of models, by the name that `model.kind` takes."""

from engine.models.base import Model
from engine.models.knn import Neighbours
from engine.models.linear import Linear
from engine.models.polynomial import Polynomial
from engine.models.tree import Tree

MODELS: dict[str, type[Model]] = {
    "linear": Linear,
    "polynomial": Polynomial,
    "knn": Neighbours,
    "tree": Tree,
}
