"""What every lab's view has in common."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.data import Data
from engine.document.lesson import ViewState
from engine.labs.base.lab import Result
from engine.labs.base.reading import Reading, compared
from engine.messages import Notice
from gui.actions import action
from gui.document import Document
from gui.plots.plot import Plot
from gui.theme import theme
from gui.views.base.arranging import Arranger

ResultT = TypeVar("ResultT", bound=Result)


class View(QWidget, Generic[ResultT]):
    """Draws results, and edits the document when something on a plot is moved. `tools` go in the toolbar.

    `result` is what is drawn: while the truth is hidden, it has none.
    """

    reading_changed = Signal()
    # The name of the exporter's method, and the result that it is for.
    export_wanted = Signal(str, object)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.result: ResultT | None = None
        self.pinned: ResultT | None = None
        self.tools: list[QAction] = []
        self._whole: ResultT | None = None
        self._ghosts_of: Hashable = None
        self._before: Reading | None = None
        self._arranger = Arranger(self)
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 10, 4, 2)
        self.grid.setSpacing(4)
        # Axes that were held during the drag may now catch up.
        document.drag_ended.connect(self.redraw)
        theme.scaled.connect(self.redraw)

    def show_result(self, result: ResultT) -> None:
        self._whole = self.result = result
        self.redraw()

    def redraw(self) -> None:
        if self._whole is None or self.isHidden():
            return
        self._keep_ghosts()
        self.result = self._as_shown(self._whole)
        self.draw(self.result)
        plots, absent = self.plots(), self.absent_plots(self.result)
        hidden = absent | set(self.document.workspace.hidden_plots)
        self._arranger.show(
            {plot: name not in (hidden if plots.keys() - hidden else absent) for name, plot in plots.items()}
        )
        for plot in self.findChildren(Plot) if self._ghosts_of else ():
            plot.ghosts.show_if(plot.meaning)
        self.reading_changed.emit()

    def draw(self, result: ResultT) -> None:
        raise NotImplementedError

    def plots(self) -> dict[str, QWidget]:
        """Those that can be hidden or exported. Lessons store these names."""
        raise NotImplementedError

    def absent_plots(self, result: ResultT) -> set[str]:
        """Those that have nothing to show."""
        return set()

    def view_state(self) -> ViewState:
        return ViewState()

    def restore(self, view_state: ViewState) -> None:
        self.redraw()

    def reading(self) -> Reading | None:
        return self.result.reading if self.result else None

    def compared_reading(self) -> Reading | None:
        reading = self.reading()
        return compared(reading, self._before) if reading and self._before else reading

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

    def _keep_ghosts(self) -> None:
        """Draws the pinned result once, and has each plot keep a copy of its curves."""
        pinned = self.pinned and self._as_shown(self.pinned)
        wanted = pinned and (pinned, self.view_state().log)
        if wanted == self._ghosts_of:
            return
        self._ghosts_of, self._before = wanted, None
        if pinned:
            self.result = pinned
            self.draw(pinned)
            self._before = self.reading()
        for plot in self.findChildren(Plot):
            plot.ghosts.keep(plot.meaning) if pinned else plot.ghosts.show_if(None)


def subject_of(data: Data) -> Hashable:
    """What a plot is about: axes hold still for as long as this does."""
    return tuple(
        getattr(data, name, None) for name in ("kind", "f", "low", "high", "shape", "path", "target", "task")
    )
