"""The `points` setting, which holds a simulated data set once the user has edited it by hand."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field

from engine.data.simulated.base import Simulated
from engine.labs.base.setup import Setup
from engine.messages import SetupError
from engine.settings import setting
from engine.studies.resampled import Edited, Points

MAX_POINTS = 2_000
MIN_POINTS = 2
_Value = Annotated[float, Field(ge=-1e15, le=1e15)]


class PointsSetup(Setup):
    points: (
        Annotated[tuple[tuple[_Value, ...], ...], Field(min_length=MIN_POINTS, max_length=MAX_POINTS)] | None
    ) = setting(
        None,
        "Points",
        "The data set that is shown, by hand: [x, y] for each point, [x1, x2, class] in the plane, or a "
        "sample's values",
        editor="none",
        unset="as drawn",
    )

    def edited(self, changes: Mapping[str, Any]) -> Self:
        """Other data, or another seed, draws the points afresh."""
        new = super().edited(changes)
        is_redrawn = (new.data, new.seed) != (self.data, self.seed) and "points" not in changes
        return new.changed(points=None) if is_redrawn and new.points is not None else new

    def checked_points(self, width: int) -> Points:
        assert self.points is not None
        if any(len(point) != width for point in self.points):
            raise SetupError("points", f"each point here is a list of {width}.")
        return self.points

    def edited_set(self) -> Edited | None:
        if self.points is None:
            return None
        if not (isinstance(self.data, Simulated) and self.data.point_width):
            raise SetupError("points", f"apply to a simulated curve or plane, not to {self.data.noun}.")
        points = self.checked_points(self.data.point_width)
        if self.data.learning_task.classes and any(point[-1] not in (0, 1) for point in points):
            raise SetupError("points", "a point's class is 0 or 1.")
        return Edited(self.data, points)
