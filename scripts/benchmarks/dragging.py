"""How closely the picture follows a slider. It needs a display, such as Xvfb, and a quiet machine."""

import time
from collections.abc import Callable
from functools import partial
from itertools import chain, cycle
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGridLayout, QWidget

from benchmarks.bench import FRAME_MS, AfterPaint, as_a_hand, every_frame, open_window, pause, settle, sliders
from benchmarks.table import Line, Table
from benchmarks.timing import duration
from gui.plots.marks import Curve
from gui.plots.plot import Plot

_SECONDS = 5
_SWING = 12
_MAX_FRAMES, _MAX_SLOW_FRAMES = 3, 5
_MIN_PICTURES = 10
_RIDGE = {"data": {"kind": "multivariate", "p": 45, "n": 50}, "model": {"kind": "linear", "alpha": 1}}


class _Moves:
    """A move is answered when its own picture, or a later move's, is on the screen."""

    def __init__(self) -> None:
        self._waiting: list[tuple[object, float]] = []
        self._delays: list[float] = []
        self._pictures = 0
        self._on_screen: object = None

    def made(self, wanted: object, times: list[float]) -> None:
        self._waiting += [(wanted, moment) for moment in times]
        if wanted == self._on_screen:
            # The hand is back at the picture on the screen, which needs no paint.
            self._answer(wanted)

    def painted(self, drawn: object) -> None:
        self._on_screen = drawn
        self._pictures += self._answer(drawn) > 0

    def _answer(self, drawn: object) -> int:
        count = max((n for n, (wanted, _) in enumerate(self._waiting, 1) if wanted is drawn), default=0)
        self._delays += [time.perf_counter() - started for _, started in self._waiting[:count]]
        del self._waiting[:count]
        return count

    def line(self, target: str) -> Line:
        # A move that was never answered has waited until now.
        delays = self._delays + [time.perf_counter() - started for _, started in self._waiting]
        slow, median = np.quantile(delays, [0.95, 0.5])
        frames, rate = 1000 * slow / FRAME_MS, self._pictures / _SECONDS
        wording, holds = {
            "frames": (f"≤ {_MAX_FRAMES} frames", frames <= _MAX_FRAMES),
            "slow-fits": (f"≤ {_MAX_SLOW_FRAMES} frames", frames <= _MAX_SLOW_FRAMES),
            "pictures": (f"≥ {_MIN_PICTURES} a second", rate >= _MIN_PICTURES),
            "none": ("", True),
        }[target]
        return Line((duration(slow), f"{frames:.1f}", duration(median), f"{rate:.0f}", wording), bool(holds))


def _drag(changes: dict[str, Any], key: str, target: str) -> Line:
    """The hand swings to and fro at a notch each frame, from the moment that it presses the slider."""
    with open_window() as window:
        lookahead = window.session.prefetcher.lookahead
        window.document.edit(changes)
        settle(window)
        # As a second after a real launch. The slider that is touched here is not the one that is dragged.
        sliders(window)["runs"].touched.emit([window.document.setup.value("runs")])
        every_frame(lambda: None, lambda: not lookahead.is_working)
        slider, moves = sliders(window)[key].slider, _Moves()
        low, high = max(0, slider.value() - _SWING), min(slider.maximum(), slider.value() + _SWING)
        places = chain(range(slider.value() + 1, high), cycle([*range(high, low, -1), *range(low, high)]))

        def move(times: list[float]) -> None:
            slider.setValue([next(places) for _ in times][-1])
            moves.made(window.document.setup, times)

        plot = next(plot for plot in window.view.plots().values() if isinstance(plot, Plot))
        slider.setSliderDown(True)
        with AfterPaint(window, plot.canvas.viewport(), lambda: moves.painted(window.view.result.setup)):  # type: ignore[union-attr]
            as_a_hand(move, _SECONDS)
        slider.setSliderDown(False)
        settle(window)
    return moves.line(target)


def _bare() -> Line:
    """The opening screen's curves, moved in a plain pyqtgraph window: no fits, labels, points or docks."""
    with open_window() as window:
        bare, moves = QWidget(), _Moves()
        bare.resize(window.view.size())
        grid = QGridLayout(bare)
        movers: list[Callable[[float], None]] = []
        for name, cell in {"fits": (0, 0), "error-sources": (1, 0), "complexity": (0, 1, 2, 1)}.items():
            plot, canvas = window.view.plots()[name], pg.PlotWidget()
            assert isinstance(plot, Plot)
            movers += _copy_curves(plot, canvas)
            grid.addWidget(canvas, *cell)
        window.hide()
        bare.show()
        pause(0.5)
        shifts, shown = cycle(np.linspace(0.9, 1.1, 2 * _SWING)), [object()]

        def move(times: list[float]) -> None:
            shown[0], factor = object(), next(shifts)
            for mover in movers:
                mover(factor)
            moves.made(shown[0], times)

        with AfterPaint(bare, canvas.viewport(), lambda: moves.painted(shown[0])):
            as_a_hand(move, _SECONDS)
        bare.close()
    return moves.line("none")


def _copy_curves(plot: Plot, canvas: Any) -> list[Callable[[float], None]]:
    """Each function that is returned scales the heights of one copy."""
    canvas.setRange(xRange=plot.shown_ranges[0], yRange=plot.shown_ranges[1], padding=0)
    movers: list[Callable[[float], None]] = []
    for curve in plot.box.childGroup.childItems():
        if isinstance(curve, Curve) and curve.isVisible() and len(curve.getData()[0]):
            copy = pg.PlotCurveItem(pen=curve.pen(), connect="finite")
            copy.setOpacity(curve.opacity())
            canvas.addItem(copy)
            movers.append(partial(_scale, copy, *curve.getData()))
    return movers


def _scale(copy: Any, x: Any, y: Any, factor: float) -> None:
    copy.setData(x, y * factor, connect="finite")


TABLE = Table(
    f"Dragging, by the wall clock: from a move of the hand until it is painted. A frame is {FRAME_MS} ms.",
    ("95th percentile", "In frames", "Median", "Pictures a second", "Target"),
    {
        "drag-bare": _bare,
        **{
            f"drag-{kind}-{key.partition('.')[2]}": partial(_drag, {"model": {"kind": kind}}, key, "frames")
            for kind, complexity in (("polynomial", "degree"), ("knn", "k"), ("tree", "depth"))
            for key in ("data.n", "data.sigma", f"model.{complexity}")
        },
        **{
            f"drag-classes-{kind}-n": partial(
                _drag, {"data": {"kind": "classes"}, "model": {"kind": kind}}, "data.n", target
            )
            for kind, target in (("polynomial", "slow-fits"), ("knn", "pictures"), ("tree", "pictures"))
        },
        **{
            f"drag-ridge-{key.partition('.')[2]}": partial(_drag, _RIDGE, key, "pictures")
            for key in ("data.n", "model.alpha")
        },
    },
)
