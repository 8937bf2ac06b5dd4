"""A model's sweep, laid out by the degrees of freedom that were measured."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.labs.base.sweep import SweepAxis
from engine.studies.errors import Errors
from engine.task import Floats

# An estimate near zero may come out negative, and the axis is logarithmic.
_FEWEST = 0.5


@dataclass(frozen=True, eq=False)
class FreedomAxis(SweepAxis):
    """Its values are in ascending order of `freedom`. `order` gives each one's case."""

    freedom: tuple[float, ...] = ()
    order: tuple[int, ...] = ()

    @classmethod
    def along(cls, axis: SweepAxis, errors: Errors) -> "FreedomAxis":
        freedom = errors.value["degrees_of_freedom"]
        order = freedom.argsort(kind="stable").tolist()
        return cls(
            replace(axis.key, flexibility=1),
            tuple(axis.models[case] for case in order),
            tuple(axis.values[case] for case in order),
            tuple(map(order.index, axis.listed)),
            order.index(axis.current),
            freedom=tuple(freedom[order].tolist()),
            order=tuple(order),
        )

    @property
    def title(self) -> str:
        return "degrees of freedom"

    @cached_property
    def positions(self) -> Floats:
        return np.log10(np.maximum(self.freedom, _FEWEST))
