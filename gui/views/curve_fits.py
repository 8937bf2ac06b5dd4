"""Fits as curves, the parts of their error along x, and a probe that reads both at one x."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from engine.labs.reading import FIGURES, part_text
from engine.labs.tradeoff import TradeoffResult
from engine.messages import number
from engine.studies.pictures import CurvePicture
from engine.task import Floats
from gui.plots.curves import LABEL_MARGIN, Area, EndLabels, bundle
from gui.plots.handles import Handle
from gui.plots.plot import DASHED, Plot, pen
from gui.plots.steady import SteadyRange, drawable
from gui.theme import font, theme
from gui.views.base import subject_of
from gui.views.fits import Fits, Showing
from gui.views.sweep_plot import simplest

_MARGIN = LABEL_MARGIN + 34
_MOST_POINTS = 2000
_PICK_PIXELS = 12


class CurveFits(Fits):
    most_drawn = 80

    def __init__(self) -> None:
        help = "Click a fit, or press Up or Down, to see its own error. Left and Right move the probe."
        below = Plot(
            "Where the error comes from", "Click, drag, or press Left or Right to move the probe.", _MARGIN
        )
        super().__init__(Plot("Fits", help, _MARGIN), below)
        plot = self.plot
        self.singles = plot.line("variance", 1)
        self.points = plot.points("noise", opacity=0.9)
        self.truth = plot.line("test", 2.5, DASHED)
        self.highlight = plot.line("variance", 3)
        self.average = plot.line("bias", 3.5)
        self.histogram = ProbeHistogram(plot)
        self.areas = {
            name: Area(below, role, 0.25 if role == "noise" else 0.62) for name, (_, role) in FIGURES.items()
        }
        self._overflow = below.points("test", "t1", 10)
        self._layer_labels = EndLabels(below)
        self._ranges = SteadyRange(), SteadyRange()
        self._probe_share = 0.5
        self.probes = Handle(plot, role="noise", width=1.2), Handle(below, role="noise", width=1.2)
        for probe, owner in zip(self.probes, (plot, below), strict=True):
            probe.dragged.connect(self._move_probe)
            owner.nudged.connect(lambda right, _: self._set_probe(self._probe_share + right / 50))
        below.clicked.connect(lambda x, _: self._move_probe(x))
        plot.clicked.connect(self._pick)
        plot.describe = below.describe = self._describe

    @property
    def picture(self) -> CurvePicture:
        assert self.result is not None
        return self.result.errors.picture

    @property
    def _case(self) -> int:
        return self.result.axis.current if self.result else 0

    def draw(self, result: TradeoffResult, showing: Showing, is_held: bool) -> None:
        super().draw(result, showing, is_held)
        picture = self.picture
        subject = subject_of(result.setup.data), picture.y_label
        low, high = picture.y_range
        room = (high - low) * 0.08 or 1
        span = picture.x[0], picture.x[-1]
        self.plot.set_ranges(span, self._ranges[0].follow(subject, low - room, high + room, is_held))
        plainest, best = (
            np.quantile(np.sum(list(picture.layers_of(case, None).values()), axis=0), share)
            for case, share in ((simplest(result.axis), 0.75), (result.best, 0.95))
        )
        ceiling = float(np.clip(1.1 * plainest, 1.3 * best, 3 * best)) if best > 1e-12 else 1.1 * plainest
        self.below.set_ranges(span, self._ranges[1].follow(subject, 0, ceiling, is_held))
        self.plot.align_with(self.below)
        trend = " (each fit averaged over nearby rows)" if picture.is_smoothed else ""
        self.plot.name_axes(picture.x_label + trend if trend else "", picture.y_label)
        self.below.name_axes(picture.x_label, result.problem.loss.removeprefix("mean "))
        for plot in (self.plot, self.below):
            plot.axes["bottom"].set_scale(names=picture.x_names)
        self._draw_fits()
        self._draw_layers()
        self._set_probe(self._probe_share)

    def _draw_fits(self) -> None:
        picture, view = self.picture, self.plot.box.targetRange()[1]
        fits, marked = picture.fits[self._case], self.showing.highlighted
        self.singles.setData(*bundle(picture.x, drawable(fits[self.visible], view)))
        self.singles.setOpacity(float(np.clip(1.6 / len(self.visible) ** 0.5, 0.25, 0.55)))
        x, y = picture.training_set(marked or 0)
        self.points.setData(x[:_MOST_POINTS], y[:_MOST_POINTS], size=8 if len(x) <= 100 else 6)
        average = picture.average_of(self._case, self.showing.drawn)
        own = None if marked is None else fits[marked]
        for line, values in ((self.truth, picture.truth), (self.highlight, own), (self.average, average)):
            line.setVisible(values is not None)
            if values is not None:
                line.setData(picture.x, drawable(values, view))
        # The average of one fit is that fit, and would hide it.
        self.average.setVisible(self.showing.drawn != 1)
        self.plot.set_legend(
            [
                *([("test", "- - true f")] if picture.truth is not None else []),
                ("bias", "— average fit"),
                ("variance", "— single fits"),
                ("noise", f"● training set {(marked or 0) + 1}"),
            ]
        )

    def _draw_layers(self) -> None:
        picture, layers = self.picture, self.picture.layers_of(self._case, self.showing.selected)
        for name in self.areas.keys() - layers.keys():
            self.areas[name].clear()
        base = np.zeros_like(picture.layer_x)
        for name, values in layers.items():
            self.areas[name].show(picture.layer_x, base, base + values)
            base = base + values
        top = self.below.box.targetRange()[1][1]
        spaced = np.linspace(picture.x[0], picture.x[-1], 61)
        above = spaced[np.interp(spaced, picture.layer_x, base) > top]
        self._overflow.setData(above, np.full(len(above), top * 0.96))
        whose = f"the error of fit {(self.showing.selected or 0) + 1}" if "miss" in layers else "the error"
        self.below.title.setText(f"Where {whose} comes from")

    def _move_probe(self, x: float) -> None:
        self._set_probe((x - self.picture.x[0]) / (self.picture.x[-1] - self.picture.x[0]))

    def _set_probe(self, share: float) -> None:
        self._probe_share = min(max(share, 0), 1)
        picture = self.picture
        at = self._nearest(picture.x[0] + self._probe_share * (picture.x[-1] - picture.x[0]))
        x = picture.x[at]
        self.probes[0].place(x, "")
        self.probes[1].place(x, self._place_name(x))
        self.histogram.show(
            picture.fits[self._case, : self.showing.drawn, at],
            picture.average_of(self._case, self.showing.drawn)[at],
            None if picture.truth is None else picture.truth[at],
        )
        parts, base, labels = self._parts_at(x), 0.0, []
        for name, value in parts.items():
            label, role = FIGURES[name]
            label = label.removeprefix("E")
            figure = part_text(value, sum(parts.values()))
            text = label + ("\n" if len(label + figure) > 14 else " ") + figure
            labels.append(
                (role, text, min(base + value / 2, self.below.box.targetRange()[1][1] + 1e-9 * base))
            )
            base += value
        self._layer_labels.show(labels[::-1])

    def _nearest(self, x: float) -> int:
        return int(np.abs(self.picture.x - x).argmin())

    def _parts_at(self, x: float) -> dict[str, float]:
        at = min(int(self.picture.layer_x.searchsorted(x)), len(self.picture.layer_x) - 1)
        return {name: v[at] for name, v in self.picture.layers_of(self._case, self.showing.selected).items()}

    def _place_name(self, x: float) -> str:
        names = self.picture.x_names
        if names:
            return names[min(names, key=lambda place: abs(place - x))][:30]
        return f"at {number(x, np.ptp(self.picture.x) * 10)}"

    def _pick(self, x: float, y: float) -> None:
        distances = np.abs(self.picture.fits[self._case, self.visible, self._nearest(x)] - y)
        is_near = distances.min() < _PICK_PIXELS * self.plot.box.viewPixelSize()[1]
        self.selected.emit(self.visible[int(distances.argmin())] if is_near else None)

    def _describe(self, x: float, _: float) -> str:
        picture, at = self.picture, self._nearest(x)
        values = {} if picture.truth is None else {"true f": picture.truth[at]}
        values["average fit"] = picture.average_of(self._case, self.showing.drawn)[at]
        values |= {FIGURES[name][0]: value for name, value in self._parts_at(picture.x[at]).items()}
        return "\n".join([self._place_name(picture.x[at]), *(f"{n}: {number(v)}" for n, v in values.items())])


class ProbeHistogram:
    """The predictions at the probe, lying on their side in the margin, on the plot's own y scale."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False)
        plot.canvas.scene().addItem(self._box)
        self.bars = pg.BarGraphItem(x0=0, width=0, y0=0, height=0)
        self.average, self.truth = pg.PlotCurveItem(), pg.PlotCurveItem()
        self._caption = pg.TextItem("predictions\nat the probe", anchor=(0, 0.15))
        self._caption.setFont(font(0.9))
        for item in (self.bars, self.average, self.truth, self._caption):
            self._box.addItem(item, ignoreBounds=True)
        plot.box.sigResized.connect(self._place)
        plot.styled(self._style)

    def show(self, predictions: Floats, average: float, truth: float | None) -> None:
        bottom, top = self._plot.box.targetRange()[1]
        self._box.setRange(xRange=(0, 1), yRange=(bottom, top), padding=0)
        counts, edges = np.histogram(predictions, 70, (bottom, top))
        self.bars.setOpts(
            x0=0, width=counts / max(counts.max(), 4), y0=edges[:-1], height=edges[1] - edges[0]
        )
        for line, value in ((self.average, average), (self.truth, truth)):
            line.setVisible(value is not None)
            line.setData([0, 1], drawable(np.full(2, value or 0.0), (bottom, top)))
        is_high = average > bottom + 0.6 * (top - bottom)
        self._caption.setAnchor((0, 1 if is_high else 0))
        self._caption.setPos(0, bottom if is_high else top)

    def _place(self) -> None:
        frame = self._plot.box.geometry()
        self._box.setGeometry(QRectF(frame.right() + 8, frame.top(), _MARGIN - 20, frame.height()))

    def _style(self) -> None:
        self._box.setBackgroundColor(theme.colour("panel"))
        self.bars.setOpts(brush=theme.colour("variance", 0.6), pen=pg.mkPen(None))
        self.average.setPen(pen("bias", 2.5))
        self.truth.setPen(pen("test", 2, DASHED))
        self._caption.setColor(theme.colour("muted"))
