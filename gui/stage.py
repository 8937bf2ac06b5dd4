"""The centre of the window: the current lab's view, or the reason why there is none."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPixmapCache, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QStackedWidget, QToolButton, QWidget

from engine.document.lesson import ViewState
from gui.document import Document
from gui.theme import named, px, typeset
from gui.views import VIEWS

if TYPE_CHECKING:
    from gui.views.base.view import View

_LEAST_SIZE = 480, 380


class Stage(QStackedWidget):
    """Views are built on first use and kept, because freeing plot widgets can crash Qt."""

    # The signals of all its views, so that a listener need not know when a view is built.
    reading_changed = Signal()
    report_wanted = Signal(object)
    script_wanted = Signal(object)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("stage")
        self._document = document
        self.views: dict[str, View] = {}
        # True from the arrival at a step until its view has been given the step's view state.
        self._expects_step = False
        self.placeholder = named(_plain_label(), "muted")
        typeset(self.placeholder, 1.3)
        self.placeholder.setMargin(60)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.placeholder)

        # The banner floats over the plots, so that they do not move when it comes and goes.
        self.banner = named(QFrame(self), "banner")
        self.banner_text = _plain_label()
        dismiss = QToolButton()
        dismiss.setText("Dismiss")
        dismiss.setToolTip("Hide this message")
        dismiss.clicked.connect(self.banner.hide)
        row = QHBoxLayout(self.banner)
        row.setContentsMargins(12, 4, 4, 4)
        row.addWidget(self.banner_text, 1)
        row.addWidget(dismiss)
        self.banner.hide()

    @property
    def current_view(self) -> "View":
        """The view of the document's lab, even while the placeholder is shown in its place."""
        return self.view(self._document.workspace.lab)

    @property
    def shows_current_view(self) -> bool:
        return self.currentWidget() is self.current_view

    @property
    def shows_placeholder(self) -> bool:
        return self.currentWidget() is self.placeholder

    def view(self, lab: str) -> "View":
        if lab not in self.views:
            self.views[lab] = view = resolve_name(VIEWS[lab])(self._document)
            view.reading_changed.connect(self.reading_changed)
            view.report_wanted.connect(self.report_wanted)
            view.script_wanted.connect(self.script_wanted)
            self.addWidget(view)
        return self.views[lab]

    def view_state(self) -> ViewState:
        """What the view shows or, if a step's first result is still to come, what it will show."""
        return self._document.state.view_state if self._expects_step else self.current_view.view_state()

    def expect_step(self) -> None:
        self._expects_step = True

    def restore_step(self) -> None:
        """Gives the view the step's view state, once after each `expect_step`."""
        if self._expects_step:
            self._expects_step = False
            self.current_view.restore(self._document.state.view_state)

    def show_view(self, lab: str) -> None:
        self._show(self.view(lab))

    def show_placeholder(self, text: str) -> None:
        self.placeholder.setText(text)
        self._show(self.placeholder)

    def show_banner(self, text: str) -> None:
        self.banner_text.setText(text)
        self._place_banner()
        self.banner.show()
        self.banner.raise_()

    def minimumSizeHint(self) -> QSize:
        """Room for a lab's plots with their labels. Larger type adds none, or the window might not fit."""
        return super().minimumSizeHint().expandedTo(QSize(*(min(side, px(side)) for side in _LEAST_SIZE)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_banner()

    def _show(self, page: QWidget) -> None:
        if page is not self.currentWidget():
            # The cached axes and curves are those of the lab that is being left.
            QPixmapCache.clear()
        self.setCurrentWidget(page)
        # Below the banner and a step's question.
        page.lower()

    def _place_banner(self) -> None:
        self.banner.setGeometry(0, 0, self.width(), self.banner.heightForWidth(self.width()))


def _plain_label() -> QLabel:
    label = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
