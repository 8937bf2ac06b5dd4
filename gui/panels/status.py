"""The status bar: how far the simulation is, and Stop."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QProgressBar, QStatusBar, QToolButton

from gui.document import Document
from gui.session import Session


class Status(QStatusBar):
    def __init__(self, session: Session, document: Document) -> None:
        super().__init__()
        self._session, self._document = session, document
        self.stop = QAction("S&top", self)
        self.stop.setObjectName("stop")
        self.stop.setShortcut("Ctrl+.")
        self.stop.setToolTip("Stop the simulation and keep what it has found, or start it again (Ctrl+.)")
        self.stop.triggered.connect(self._stop_or_start)
        self.text = QLabel(textFormat=Qt.TextFormat.PlainText, indent=8)
        self.text.setMinimumWidth(1)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(200)
        self.button = QToolButton()
        self.button.setDefaultAction(self.stop)
        self.addWidget(self.text, 1)
        self.addPermanentWidget(self.bar)
        self.addPermanentWidget(self.button)
        session.state_changed.connect(self._show_state)

    def _stop_or_start(self) -> None:
        session = self._session
        session.stop() if session.is_running or session.reading else session.restart()

    def _show_state(self) -> None:
        session, result = self._session, self._session.result
        if session.is_following_a_drag and not result:
            return
        is_busy = session.is_running or session.reading is not None
        percent = int(100 * result.share_done) if result else 0
        if session.reading:
            text, percent = f"Reading {session.reading.name}…", session.reading.percent
        elif session.is_settled and self._document.state.shows_page:
            # The count of all the runs could contradict a step that has drawn only a few.
            text = ""
        elif session.is_running or session.is_settled:
            text = result.status_with_cost if result else "Fitting…"
        elif session.fault:
            text = "No result"
        else:
            text = f"Stopped at {result.status}" if result else "Stopped before the first result"
        self.text.setText(text)
        self.bar.setVisible(is_busy)
        if not session.is_following_a_drag:
            # The bar paints itself at once, outside the window's own frame.
            self.bar.setValue(percent)
        self.stop.setText("S&top" if is_busy or session.is_settled else "S&tart again")
        self.stop.setEnabled(is_busy or not session.is_settled)
