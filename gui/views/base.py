"""What every lab's view has in common."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.data import Data
from engine.labs.base import Result
from engine.labs.reading import Reading
from engine.messages import Notice
from gui.document import Document

ResultT = TypeVar("ResultT", bound=Result)


class View(QWidget, Generic[ResultT]):
    """Draws results, and edits the document when something on a plot is moved. `tools` go in the toolbar."""

    reading_changed = Signal()
    # That a tool worked, and that it did not.
    told = Signal(str)
    warned = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.result: ResultT | None = None
        self.tools: list[QAction] = []
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 10, 4, 2)
        self.grid.setSpacing(4)
        # Axes that were held during the drag may now catch up.
        document.drag_ended.connect(self.redraw)

    def show_result(self, result: ResultT) -> None:
        self.result = result
        self.redraw()

    def redraw(self) -> None:
        if self.result is not None and not self.isHidden():
            self.draw(self.result)
            self.reading_changed.emit()

    def draw(self, result: ResultT) -> None:
        raise NotImplementedError

    def reading(self) -> Reading | None:
        return self.result.reading if self.result else None

    def warnings(self) -> tuple[Notice, ...]:
        return self.result.warnings if self.result else ()

    def add_tool(
        self, text: str, help: str, shortcut: str, slot: Callable[[], Any], checkable: bool = False
    ) -> QAction:
        tool = QAction(text, self, checkable=checkable)
        tool.setShortcut(shortcut)
        tool.setToolTip(f"{help} ({shortcut})")
        tool.triggered.connect(lambda: slot())
        self.tools.append(tool)
        return tool


def subject_of(data: Data) -> Hashable:
    """What a plot is about: axes hold still for as long as this does."""
    return tuple(
        getattr(data, name, None) for name in ("kind", "f", "low", "high", "shape", "path", "target", "task")
    )
