"""The left of the Trade-off view, whatever the data: single fits above, the source of their error below."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.document.lesson import ViewState
from engine.labs.tradeoff.result import TradeoffResult
from engine.messages import counted
from engine.task import Floats
from gui.document import Document
from gui.plots.plot import Plot
from gui.plots.points import PointEditor


@dataclass(frozen=True)
class Showing:
    """`drawn` counts the training sets added one by one, and is None for all of them."""

    drawn: int | None = None
    selected: int | None = None

    @classmethod
    def of(cls, state: ViewState) -> "Showing":
        return cls(state.drawn, state.selected)

    @property
    def highlighted(self) -> int | None:
        return self.selected if self.selected is not None or self.drawn is None else self.drawn - 1


class Fits(QWidget):
    selected = Signal(object)
    # Emitted when the user has moved the probe.
    probed = Signal()
    max_drawn: int
    # How far along x the probe stands, where there is one.
    probe_share = 0.5
    # Of the two plots, as lessons store them.
    names = "fits", "error-sources"

    def __init__(self, document: Document, plot: Plot, below: Plot) -> None:
        super().__init__()
        self.editor = PointEditor(plot, document)
        self.plot, self.below = plot, below
        self.result: TradeoffResult | None = None
        self.showing = Showing()
        self.visible = range(0)
        self.column = column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(6)
        column.addWidget(plot, 3)
        column.addWidget(below, 2)
        plot.nudged.connect(lambda _, up: self._select_next(up))

    def has_below(self, result: TradeoffResult) -> bool:
        return not result.is_blind

    def draw(self, result: TradeoffResult, showing: Showing, is_held: bool) -> None:
        self.result, self.showing = result, showing
        last = showing.drawn or min(result.kept_fits, self.max_drawn)
        self.visible = range(max(0, last - self.max_drawn), last)
        count = 1 if result.is_blind else showing.drawn or result.done
        self.plot.title.setText(f"What the model learns from {counted(count, 'training set')}")

    def shown_set(self) -> tuple[Floats, Floats, Floats | None, str]:
        """The training set that is drawn, its fit if that is to stand out, and its name."""
        assert self.result is not None
        result, marked = self.result, self.showing.highlighted
        case, picture, edited_fit = result.pictured, result.picture, result.edited_fit
        if edited_fit:
            x, y, fit, name = edited_fit.x, edited_fit.y, edited_fit.fits[result.axis.current], "your points"
        else:
            (x, y), name = picture.training_set(marked or 0), f"training set {(marked or 0) + 1}"
            fit = picture.fits[case, marked or 0]
        self.editor.offer(*((x, y) if result.setup.data.point_width else ()))
        return x, y, fit if edited_fit or result.is_blind or marked is not None else None, name

    def _select_next(self, step: int) -> None:
        if step and self.visible:
            current = self.showing.selected
            place = 0 if current not in self.visible else self.visible.index(current) + step  # type: ignore[arg-type]
            self.selected.emit(self.visible[place % len(self.visible)])
