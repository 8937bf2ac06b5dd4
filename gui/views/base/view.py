"""What every lab's view has in common."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.document.lesson import ViewState
from engine.labs.base.reading import Reading, compared
from engine.labs.base.result import Result
from engine.messages import Notice
from gui.actions import action
from gui.document import Document
from gui.plots.plot import Plot
from gui.theme import theme
from gui.views.base.arranging import Arranger

ResultT = TypeVar("ResultT", bound=Result)


class View(QWidget, Generic[ResultT]):
    """Draws results, and edits the document when something on a plot is moved. `tools` go in the toolbar.

    `result` is the current result as it is drawn, so without its truth while that is hidden.
    `draw` and `reading` are also called for the pinned result. They must use their arguments in place of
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
        self.pinned: ResultT | None = None
        self.tools: list[QAction] = []
        self._whole: ResultT | None = None
        self._ghosts_of: Hashable = None
        self._pinned_reading: Reading | None = None
        self._arranger = Arranger(self)
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 10, 4, 2)
        self.grid.setSpacing(4)
        # Axes are held still during a drag, so rescale them when it ends.
        document.drag_ended.connect(self.redraw)
        theme.scaled.connect(self.redraw)

    def show_result(self, result: ResultT) -> None:
        self._whole = self.result = result
        self.redraw()

    def redraw(self) -> None:
        if self._whole is None or self.isHidden():
            return
        self.result = result = self._as_shown(self._whole)
        self._keep_ghosts()
        state = self.state_for(result)
        self.draw(result, state)
        self.update_current(result, state)
        self._arrange_plots(result)
        for plot in self.findChildren(Plot) if self._ghosts_of else ():
            plot.ghosts.show_if(plot.meaning)
        self.reading_changed.emit()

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

    def absent_plots(self, result: ResultT) -> set[str]:
        """The names of the plots that have nothing to show for this result."""
        return set()

    def view_state(self) -> ViewState:
        """The selection that is saved with a step, and given back to `restore`."""
        return ViewState()

    def restore(self, view_state: ViewState) -> None:
        self.redraw()

    def compared_reading(self) -> Reading | None:
        """The current result's reading, with the pinned result's numbers beside it."""
        if self.result is None:
            return None
        reading = self.reading(self.result, self.state_for(self.result))
        return compared(reading, self._pinned_reading) if self._pinned_reading else reading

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
        self._arranger.show(
            {plot: name not in (hidden if plots.keys() - hidden else absent) for name, plot in plots.items()}
        )

    def _keep_ghosts(self) -> None:
        """Draws the pinned result once, and has each plot keep a copy of its curves."""
        pinned = self.pinned and self._as_shown(self.pinned)
        wanted = pinned and (pinned, self.view_state().log)
        if wanted == self._ghosts_of:
            return
        self._ghosts_of, self._pinned_reading = wanted, None
        if pinned:
            state = self.state_for(pinned)
            self.draw(pinned, state)
            self._pinned_reading = self.reading(pinned, state)
        for plot in self.findChildren(Plot):
            plot.ghosts.keep(plot.meaning) if pinned else plot.ghosts.show_if(None)
