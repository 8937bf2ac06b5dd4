"""Draw one, Play and Show all: letting an audience watch runs arrive one at a time."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer, Signal

from gui.views.base.view import View

_SLOWEST_MS, _FASTEST_MS = 800, 90


class Player(QObject):
    """`drawn` counts the runs shown so far, and is None while all are shown."""

    moved = Signal()

    def __init__(self, view: View, noun: str, available: Callable[[], int]) -> None:
        super().__init__(view)
        self._drawn: int | None = None
        self._available = available
        self.draw_one = view.add_tool("Draw one", f"Add one {noun}", "Ctrl+D", self._step)
        self.play = view.add_tool("Play", "Keep adding them", "Ctrl+Return", self._on_play, checkable=True)
        self.show_all = view.add_tool("Show all", "Show all of them again", "Ctrl+Shift+D", self.finish)
        self.show_all.setEnabled(False)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._on_play)
        view.installEventFilter(self)

    @property
    def drawn(self) -> int | None:
        return self.drawn_of(self._available())

    def drawn_of(self, available: int) -> int | None:
        """The count for a result with this many runs."""
        return self._drawn and min(self._drawn, available)

    def reset(self, drawn: int | None = None) -> None:
        self._drawn = drawn
        self.play.setChecked(False)
        self.show_all.setEnabled(drawn is not None)

    def finish(self) -> None:
        self.reset()
        self.moved.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:
            self.play.setChecked(False)
        return False

    def _step(self) -> None:
        if self._available():
            self._drawn = (self.drawn or 0) % self._available() + 1
            self.show_all.setEnabled(True)
            self.moved.emit()

    def _on_play(self) -> None:
        if not self.play.isChecked():
            self._timer.stop()
        elif (self.drawn or 0) >= self._available():
            self.finish()
        else:
            self._step()
            # Slow enough at first to follow each one, then fast enough to see the average settle.
            self._timer.start(max(_FASTEST_MS, round(_SLOWEST_MS * 0.88 ** (self.drawn or 0))))
