"""What every lab's view has in common."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QHideEvent, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from engine.document.lesson import ViewState
from engine.labs.base.reading import Reading, compared
from engine.labs.base.result import Result
from engine.messages import Notice
from gui.actions import action
from gui.document import Document
from gui.plots.masking import Masker
from gui.plots.plot import Plot
from gui.theme import theme
from gui.views.base.arranging import Arranger
from gui.views.base.pin_strip import PinStrip
from gui.views.base.sketching import Easel, Sketching
from gui.views.base.zooming import Zooming

ResultT = TypeVar("ResultT", bound=Result)


class View(QWidget, Masker, Generic[ResultT]):
    """Draws results, and edits the document when something on a plot is moved. `tools` go in the toolbar.

    `result` is the current result as it is drawn, so without its truth while that is hidden.
    `draw` and `reading` are also called for each pinned result. They must use their arguments in place of
    `result` and the user's selection, and change neither. `update_current` is for everything else.
    """

    reading_changed = Signal()
    # Requests for an export. Each carries the result to export.
    report_wanted = Signal(object)
    script_wanted = Signal(object)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.result: ResultT | None = None
        self.pins: tuple[ResultT, ...] = ()
        self.tools: list[QAction] = []
        self._whole: ResultT | None = None
        self._ghosts_of: Hashable = None
        self._pinned_readings: list[Reading] = []
        self.zooming = Zooming(self, document, self.plots)
        self.sketching = Sketching(self, document)
        self.pin_strip = PinStrip(document)
        self._arranger = Arranger(self)
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 10, 4, 2)
        self.grid.setSpacing(4)
        # A layout's menu bar lies above all its cells, which are left to each view.
        self.pin_strip.setParent(self)
        self.grid.setMenuBar(self.pin_strip)
        document.zoomed.connect(self.redraw)
        # Axes are held still during a drag, so rescale them when it ends.
        document.drag_ended.connect(self.redraw)
        theme.scaled.connect(self.redraw)

    @property
    def pinned(self) -> ResultT | None:
        """The newest pin, which the reading is compared with."""
        return self.pins[-1] if self.pins else None

    @pinned.setter
    def pinned(self, result: ResultT | None) -> None:
        self.pins = (result,) if result else ()

    def show_result(self, result: ResultT) -> None:
        self._whole = self.result = result
        self.redraw()

    def redraw(self) -> None:
        if self._whole is None or self.isHidden():
            return
        self.result = result = self._as_shown(self._whole)
        sketch = self.document.state.sketch
        group, _, figure = sketch.quantity.partition(".") if sketch else ("", "", "")
        easel = self.easel(self._whole, group, figure) if sketch else None
        self.sketching.prepare(easel)
        self._keep_ghosts()
        state = self.state_for(result)
        self.zooming.apply()
        self.draw(result, state)
        # A range holds only for the quantity that it was chosen on, and drawing may have changed that.
        if self.zooming.apply():
            self.draw(result, state)
        self.update_current(result, state)
        self.sketching.show(easel, self._whole)
        self._arrange_plots(result)
        for plot in self.findChildren(Plot) if self._ghosts_of else ():
            plot.ghosts.show_if(plot.meaning, len(self.pins))
        readings = (
            [Reading((), ())] * len(self.pins) if self.document.workspace.conceals else self._pinned_readings
        )
        # Beside empty axes, or above plots that are titled with them, a page has no use for the pins' names.
        is_spare = self.sketching.is_alone or (
            self.view_state().side_by_side and self.document.state.shows_page
        )
        pins = [] if is_spare else [pin.setup for pin in self.pins]
        self.pin_strip.show_pins(pins, readings, result.setup)
        self.reading_changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.zooming.close()
        super().hideEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.result is not None:
            self._arrange_plots(self.result)

    def state_for(self, result: ResultT) -> ViewState:
        """The user's selection, limited to the runs, splits or rows that `result` has."""
        return self.view_state()

    def draw(self, result: ResultT, state: ViewState) -> None:
        raise NotImplementedError

    def reading(self, result: ResultT, state: ViewState) -> Reading:
        return result.reading

    def update_current(self, result: ResultT, state: ViewState) -> None:
        """Updates what follows the current result only, such as which tools are enabled."""

    def plots(self) -> dict[str, QWidget]:
        """The plots that can be hidden or exported, by the names that lessons store."""
        raise NotImplementedError

    def easel(self, result: ResultT, group: str, figure: str) -> Easel | None:
        """Where a curve of the result, such as sweep.variance, is sketched."""
        return None

    def show_controls(self, is_wanted: bool) -> None:
        """A lesson's page offers only the controls of its step."""
        self.pin_strip.show_buttons(is_wanted)
        for box in self.findChildren(QCheckBox):
            box.setVisible(is_wanted and not box.property("unused"))

    def absent_plots(self, result: ResultT) -> set[str]:
        """The names of the plots that have nothing to show for this result."""
        return set()

    def column_shares(self, shown: set[str]) -> tuple[int, ...] | None:
        """The grid's shares of the width while these plots show, if not those that it was built with."""
        return None

    def spare_plots(self, shown: set[str]) -> set[str]:
        """Those that give way, at the view's present size, to the plot that a step is about."""
        return set()

    def view_state(self) -> ViewState:
        """The selection that is saved with a step, and given back to `restore`."""
        return ViewState()

    def restore(self, view_state: ViewState) -> None:
        self.redraw()

    def compared_reading(self) -> Reading | None:
        """The current result's reading, with the newest pin's numbers beside it."""
        if self.result is None or self.document.workspace.conceals:
            return None
        reading = self.reading(self.result, self.state_for(self.result))
        return compared(reading, self._pinned_readings[-1]) if self._pinned_readings else reading

    def masks_figures(self) -> bool:
        return self.document.workspace.conceals

    def masks_hover(self) -> bool:
        return self.document.state.asks_for_a_number or self.sketching.is_alone

    def warnings(self) -> tuple[Notice, ...]:
        return self.result.warnings if self.result else ()

    def add_tool(
        self, text: str, help: str, shortcut: str, slot: Callable[[], Any], checkable: bool = False
    ) -> QAction:
        self.tools.append(action(self, text, slot, shortcut, help))
        self.tools[-1].setCheckable(checkable)
        return self.tools[-1]

    def _as_shown(self, result: ResultT) -> ResultT:
        return result.blind if self.document.workspace.hide_truth else result

    def _arrange_plots(self, result: ResultT) -> None:
        plots, absent = self.plots(), self.absent_plots(result)
        hidden = absent | set(self.document.workspace.hidden_plots)
        shown = plots.keys() - hidden or plots.keys() - absent
        shown -= self.spare_plots(shown)
        if sketch := self.sketching.sketch:
            easel = {name for name, plot in plots.items() if plot is sketch.plot}
            shown = easel if self.sketching.is_alone else shown | easel
        self._arranger.show({plot: name in shown for name, plot in plots.items()}, self.column_shares(shown))

    def _keep_ghosts(self) -> None:
        """Draws each pinned result once, and has each plot keep a copy of its curves."""
        pins = tuple(map(self._as_shown, self.pins))
        wanted = (pins, self.view_state().log) if pins else None
        if wanted == self._ghosts_of:
            return
        self._ghosts_of, self._pinned_readings = wanted, []
        # Curves are cut short far outside the view, and the copies must outlast a zoom.
        self.zooming.suspend()
        for plot in self.findChildren(Plot):
            plot.ghosts.clear()
        for place, pin in enumerate(pins):
            state = self.state_for(pin)
            self.draw(pin, state)
            self._pinned_readings.append(self.reading(pin, state))
            for plot in self.findChildren(Plot):
                plot.ghosts.keep(plot.meaning, place)
