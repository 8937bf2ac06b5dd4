"""Fits as curves, the parts of their error along x, and a probe that reads both at one x."""

from functools import cached_property

import numpy as np

from engine.data.simulated.base import SimulatedCurve
from engine.labs.base.reading import FIGURES, part_text
from engine.labs.tradeoff.result import TradeoffResult
from engine.messages import number
from engine.studies.pictures import CurvePicture
from engine.task import Floats
from gui.document import Document
from gui.plots.curves import Area, EndLabels, bundle
from gui.plots.handles import Handle
from gui.plots.masking import masked
from gui.plots.pens import DASHED, pen
from gui.plots.plot import Plot
from gui.plots.probe import MARGIN, ProbeHistogram
from gui.plots.shift import ShiftBand
from gui.plots.steady import SteadyRange, drawable
from gui.views.base.sweep_plot import simplest
from gui.views.tradeoff.fits import Fits, Showing
from gui.views.tradeoff.step_arrows import StepArrows

_MAX_POINTS = 2000
_PICK_PIXELS = 12
_OPACITIES = {"noise": 0.25, "test": 0.5}


class CurveFits(Fits):
    max_drawn = 80

    def __init__(self, document: Document) -> None:
        help = "Click a fit, or press Up or Down, to see its own error. Left and Right move the grey line."
        below = Plot(
            "Where the error comes from", "Click, drag, or press Left or Right to move the grey line.", MARGIN
        )
        super().__init__(document, Plot("Fits", help, MARGIN), below)
        plot, self._document = self.plot, document
        self.singles, self._opacity = plot.line("variance", 1), 1.0
        plot.styled(self._fade_singles)
        self.points = plot.points("noise", opacity=0.9)
        self.truth = plot.line("test", 2.5, DASHED)
        self.highlight = plot.line("variance", 3)
        self.average = plot.line("bias", 3.5)
        self.histogram = ProbeHistogram(plot)
        self.shifts = ShiftBand(plot, document), ShiftBand(below)
        self._noise_band = Area(plot, "noise", 0.16)
        self.areas = {
            name: Area(below, role, _OPACITIES.get(role, 0.62)) for name, (_, role) in FIGURES.items()
        }
        self._overflow = below.points("test", "t1", 10)
        self._layer_labels = EndLabels(below)
        self._ranges = SteadyRange(), SteadyRange()
        self.probes = Handle(plot, role="noise", width=1.2), Handle(below, role="noise", width=1.2)
        for probe, owner in zip(self.probes, (plot, below), strict=True):
            probe.dragged.connect(self._move_probe)
            owner.nudged.connect(lambda right, _: self._probe_to(self.probe_share + right / 50))
        below.clicked.connect(lambda x, _: self._move_probe(x))
        plot.clicked.connect(self._pick)
        plot.describe = below.describe = self._describe

    @property
    def picture(self) -> CurvePicture:
        assert self.result is not None and isinstance(self.result.picture, CurvePicture)
        return self.result.picture

    @cached_property
    def arrows(self) -> StepArrows:
        """Built on first use."""
        return StepArrows(self.plot)

    @property
    def _case(self) -> int:
        return self.result.pictured if self.result else 0

    @property
    def _averaged(self) -> int | None:
        """How many fits the average is of. In the terms, h̄ is always the average of all."""
        return None if self.result and self.result.setup.right_plot == "terms" else self.showing.drawn

    def draw(self, result: TradeoffResult, showing: Showing, is_held: bool) -> None:
        super().draw(result, showing, is_held)
        picture = self.picture
        subject = result.setup.data.subject, picture.y_label
        low, high = picture.y_range
        room = (high - low) * 0.08 or 1
        span = picture.x[0], picture.x[-1]
        self.plot.set_ranges(span, self._ranges[0].follow(subject, low - room, high + room, is_held))
        # In a sweep of the data, the best value may have next to no error.
        cases = (0, 0) if result.axis.sources else (simplest(result.axis), result.best)
        data = result.setup.data
        first, last = (isinstance(data, SimulatedCurve) and data.test_span) or (-np.inf, np.inf)
        is_judged = ~((picture.layer_x < first) | (picture.layer_x > last))
        plainest, best = (
            np.quantile(np.sum(list(picture.layers_of(case, None).values()), axis=0)[is_judged], share)
            for case, share in zip(cases, (0.75, 0.95), strict=True)
        )
        ceiling = float(np.clip(1.1 * plainest, 1.3 * best, 3 * best)) if best > 1e-12 else 1.1 * plainest
        self.below.set_ranges(span, self._ranges[1].follow(subject, 0, ceiling, is_held))
        self.plot.align_with(self.below)
        trend = " (each fit averaged over nearby rows)" if picture.is_smoothed else ""
        is_named_here = trend or result.is_blind or self._is_alone()
        self.plot.name_axes(picture.x_label + trend if is_named_here else "", picture.y_label)
        self.below.name_axes(picture.x_label, result.problem.loss.removeprefix("mean "))
        for plot in (self.plot, self.below):
            plot.axes["bottom"].set_scale(names=picture.x_names)
        for band in self.shifts:
            band.show(data)
        self._show_probe(result)
        self._draw_fits()
        self._draw_layers()
        self._set_probe(self.probe_share)

    def _is_alone(self) -> bool:
        return "error-sources" in self._document.workspace.hidden_plots

    def _show_probe(self, result: TradeoffResult) -> None:
        """Hides the probe and its margin if the lower plot is hidden and the right-hand plot is not."""
        has_neighbour = result.setup.right_plot not in self._document.workspace.hidden_plots
        is_wanted = not (result.is_blind or (self._is_alone() and has_neighbour))
        # The terms are those at the probe.
        self.probes[0].line.setVisible(
            is_wanted or (result.setup.right_plot == "terms" and not result.is_blind)
        )
        self.histogram.box.setVisible(is_wanted)
        self.plot.set_margin(MARGIN if is_wanted else 14)

    def _fade_singles(self) -> None:
        """By the pen: an item's own opacity no longer darkens where curves cross once it is cached."""
        self.singles.setPen(pen("variance", 1, opacity=self._opacity))

    def _draw_fits(self) -> None:
        picture, view = self.picture, self.plot.box.targetRange()[1]
        is_blind = bool(self.result and self.result.is_blind)
        self.singles.setData(*bundle(picture.x, drawable(picture.fits[self._case, self.visible], view)))
        self._opacity = float(np.clip(1.6 / len(self.visible) ** 0.5, 0.25, 0.55))
        self._fade_singles()
        x, y, fit, name = self.shown_set()
        self.points.setData(x[:_MAX_POINTS], y[:_MAX_POINTS], size=8 if len(x) <= 100 else 6)
        # The average of one fit is that fit, and would hide it.
        has_others = not is_blind and self._averaged != 1
        average = picture.average_of(self._case, self._averaged) if has_others else None
        truth = None if is_blind else picture.truth
        for line, values in ((self.truth, truth), (self.highlight, fit), (self.average, average)):
            line.setVisible(values is not None)
            if values is not None:
                line.setData(picture.x, drawable(values, view))
        self.singles.setVisible(not is_blind)
        others = (
            [("bias", "— average fit"), ("variance", "— single fits")]
            if has_others
            else [("variance", "— its fit")]
        )
        true_name = "- - true P" if "excess" in picture.layers else "- - true f"
        legend = [*[("test", true_name)] * (truth is not None), *others, ("noise", f"● {name}")]
        self.plot.set_legend([*legend, *self._draw_noise(truth), *self.shifts[0].legend])

    def _draw_noise(self, truth: Floats | None) -> list[tuple[str, str]]:
        """Only where it is not the usual, even and Gaussian kind. Returns its entry in the legend."""
        data = self.result and self.result.setup.data
        is_usual = not isinstance(data, SimulatedCurve) or (data.has_even_noise and data.tails == "normal")
        if is_usual or truth is None:
            self._noise_band.clear()
            return []
        reach = 2 * np.sqrt(self.picture.layers["noise"][0])
        self._noise_band.show(self.picture.x, truth - reach, truth + reach)
        return [("noise", "■ f ± 2 SD")]

    def _draw_layers(self) -> None:
        picture, layers = self.picture, self.picture.layers_of(self._case, self.showing.selected)
        if (
            "bias2" in layers
            and self.result
            and self.result.errors.is_swamped("bias2")[self.result.axis.current]
        ):
            # Its noise would fill the plot, and hide the variance that causes it.
            del layers["bias2"]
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
        fit = None if picture.truth is None else self.showing.selected
        whose = "the error" if fit is None else f"the error of fit {fit + 1}"
        self.below.title.setText(f"Where {whose} comes from" + ", on this line" * picture.is_slice)

    def _move_probe(self, x: float) -> None:
        self._probe_to((x - self.picture.x[0]) / (self.picture.x[-1] - self.picture.x[0]))

    def _probe_to(self, share: float) -> None:
        self._set_probe(share)
        self.probed.emit()

    def _set_probe(self, share: float) -> None:
        self.probe_share = min(max(share, 0), 1)
        picture = self.picture
        at = picture.place_at(self.probe_share)
        x = picture.x[at]
        self._draw_arrows(x)
        self.probes[0].place(x, "")
        self.probes[1].place(x, self._place_name(x))
        self.histogram.show(
            picture.fits[self._case, : self.showing.drawn, at],
            picture.average_of(self._case, self._averaged)[at],
            None if picture.truth is None else picture.truth[at],
        )
        parts, base, labels = self._parts_at(x), 0.0, []
        for name, value in parts.items():
            label, role = FIGURES[name]
            label = label.removeprefix("E")
            figure = masked(self.below, part_text(value, sum(parts.values())))
            text = label + ("\n" if len(label + figure) > 14 else " ") + figure
            labels.append(
                (role, text, min(base + value / 2, self.below.box.targetRange()[1][1] + 1e-9 * base))
            )
            base += value
        # The reading has the same figures averaged over x.
        heading = "muted", f"{self._place_name(x)[:14]} only:", 2 * self.below.box.targetRange()[1][1]
        self._layer_labels.show([heading, *labels[::-1]])

    def _draw_arrows(self, x: float) -> None:
        fit, result = self.showing.highlighted, self.result
        if (
            fit is not None
            and result
            and not result.edited_fit
            and (point := result.expansion_at(self.probe_share))
        ):
            self.arrows.show(x, point.stops(fit))
        elif "arrows" in vars(self):
            self.arrows.show(x, None)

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
        if self.result and self.result.is_blind:
            return ""
        picture, at = self.picture, self._nearest(x)
        values = {} if picture.truth is None else {"true f": picture.truth[at]}
        values["average fit"] = picture.average_of(self._case, self._averaged)[at]
        values |= {FIGURES[name][0]: value for name, value in self._parts_at(picture.x[at]).items()}
        return "\n".join([self._place_name(picture.x[at]), *(f"{n}: {number(v)}" for n, v in values.items())])
