"""Each model's test error as a curve, against a setting of the data or against degrees of freedom."""

from typing import Any

import numpy as np

from engine.labs.base.freedom_axis import FreedomAxis
from engine.labs.base.model_list import MAX_MODELS
from engine.labs.base.sweep import SweepAxis
from engine.labs.compare.result import CompareResult
from engine.messages import number
from engine.task import Floats
from gui.document import Document
from gui.plots.handles import Handle
from gui.plots.pens import DOTTED, MODEL_DASHES
from gui.plots.plot import Plot
from gui.plots.steady import SteadyRange, drawable
from gui.views.base.sweep_plot import tick_names


class SweepCurves(Plot):
    def __init__(self, document: Document) -> None:
        help = "Click, or press Left or Right, to move along a curve. Up and Down choose the model to edit."
        super().__init__("Test error of each model", help, 20)
        self._document = document
        # By the model's place: its axis, and its test errors along it.
        self._curves: dict[int, tuple[SweepAxis, Floats]] = {}
        self._names: list[str] = []
        self._ranges = SteadyRange(), SteadyRange()
        roles = [f"model {place + 1}" for place in range(MAX_MODELS)]
        self._noise = self.line("noise", 2, DOTTED)
        self.lines = [self.line(role, 2.8, dashes) for role, dashes in zip(roles, MODEL_DASHES, strict=True)]
        self.dots = [self.points(role, size=13) for role in roles]
        self._overflows = [self.points(role, "t1", 12) for role in roles]
        self.marker = Handle(self)
        self.marker.label_height = 0.955
        self.marker.dragged.connect(lambda x: document.drag(self._change_at(x, 0)))
        self.marker.released.connect(document.end_drag)
        self.clicked.connect(lambda x, y: document.edit(self._change_at(x, y)))
        self.nudged.connect(self._nudge)
        self.describe = self._describe

    def draw(self, result: CompareResult) -> None:
        self._curves, self._names = {}, result.setup.names
        for place, sweep in zip(result.places, result.sweeps, strict=True):
            axis, test = sweep.axis, sweep.errors.value["test_error"]
            if not axis.sources:
                axis = FreedomAxis.along(axis, sweep.errors)
                test = test[list(axis.order)]
            self._curves[place] = axis, test
        first, noise = self._curves[result.places[0]][0], result.sweeps[0].errors.value["noise"]
        self._frame(result, first)
        span, view = self.box.targetRange()
        self._noise.setData(*((first.positions, noise) if first.sources else (span, noise[[0, 0]])))
        for place, items in enumerate(zip(self.lines, self.dots, self._overflows, strict=True)):
            for item, data in zip(items, self._marks(place, view), strict=True):
                item.setData(*data)
        self.marker.place(first.positions[first.current], first.label(first.current) * bool(first.sources))
        self.marker.line.setVisible(bool(first.sources))
        self.set_legend([*map(self._legend_entry, self._curves), ("noise", "··· noise")])

    def _legend_entry(self, place: int) -> tuple[str, str]:
        axis, stroke = self._curves[place][0], "╌" if MODEL_DASHES[place] else "—"
        name = self._names[place] + f", along {axis.name}" * (not axis.sources)
        return f"model {place + 1}", f"{stroke}● {name}"

    def _marks(self, place: int, view: tuple[float, float]) -> list[tuple[Any, Any]]:
        """A model's curve, its point as set, and the arrowheads where it leaves the scale."""
        if place not in self._curves:
            return [((), ())] * 3
        axis, test = self._curves[place]
        x, heights = axis.positions, drawable(test, view)
        beyond, edge = x[test > view[1]], view[1] - 0.015 * (view[1] - view[0])
        return [
            (x, heights),
            (x[[axis.current]], heights[[axis.current]]),
            (beyond, np.full(len(beyond), edge)),
        ]

    def _frame(self, result: CompareResult, first: SweepAxis) -> None:
        curves, is_held = self._curves.values(), self._document.is_dragging
        x = np.concatenate([axis.positions for axis, _ in curves])
        top = 1.15 * max(max(_usual_top(test), test[axis.current]) for axis, test in curves)
        subject, room = (result.setup.data.subject, first.title), np.ptp(x) * 0.03 or 1
        # Degrees of freedom are estimates, which move a little with every run.
        left, right = self._ranges[0].follow(subject, x.min() - room, x.max() + room, is_held)
        span = min(left, x.min() - room / 2), max(right, x.max() + room / 2)
        self.set_ranges(span, self._ranges[1].follow(subject, 0, top, is_held))
        names = tick_names(first, first.positions) if first.sources else None
        self.axes["bottom"].set_scale(log=first.key.log or not first.sources, names=names)
        self.name_axes(first.title, result.problem.loss)
        self.title.setText(f"Test error against {first.name if first.sources else first.title}")

    def _nearest(self, x: float, y: float) -> tuple[int, int]:
        """A model's place, and the index of one of its values."""
        across, up = self.box.viewPixelSize()
        distances = {
            place: np.hypot((axis.positions - x) / across, 0 if axis.sources else (test - y) / up)
            for place, (axis, test) in self._curves.items()
        }
        place = min(distances, key=lambda place: distances[place].min())
        return place, int(distances[place].argmin())

    def _change_at(self, x: float, y: float) -> dict[str, Any]:
        return self._change(*self._nearest(x, y))

    def _change(self, place: int, index: int) -> dict[str, Any]:
        axis, setup = self._curves[place][0], self._document.setup
        if axis.sources:
            return axis.change_to(index, setup)
        models = list(setup.value("models"))
        # The list may have been edited since this was drawn.
        if place >= len(models) or models[place] not in axis.models:
            return {}
        models[place] = axis.models[index]
        return {"models": tuple(models), "editing": place}

    def _nudge(self, right: int, _: int) -> None:
        setup = self._document.setup
        place = setup.value("place") if setup.value("place") in self._curves else next(iter(self._curves))
        axis = self._curves[place][0]
        index = axis.place_of(setup) + right
        if right and 0 <= index < len(axis.values):
            self._document.edit(self._change(place, index))

    def _describe(self, x: float, y: float) -> str:
        place, index = self._nearest(x, y)
        axis, test = self._curves[place]
        if isinstance(axis, FreedomAxis):
            freedom = f"degrees of freedom: {axis.freedom[index]:z.1f}"
            return f"{axis.models[index].name}\n{freedom}\ntest error: {number(test[index])}"
        errors = (f"{self._names[p]}: {number(own[index])}" for p, (_, own) in self._curves.items())
        return "\n".join([axis.label(index), *errors])


def _usual_top(test: Floats) -> float:
    """Leaves out a peak or a runaway end, which would flatten all the rest."""
    middle = np.median(test)
    return float(min(test.max(), max(1.6 * middle, min(test[0], 10 * middle))))
