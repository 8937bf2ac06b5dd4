"""A step's question, in the centre of the stage: above the plots, or alone if there are none."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget

from gui.lessons.note import NoteView, Page
from gui.theme import px, theme

_SIZES = 1.3, 1.7
_WIDEST, _MARGIN = 820, 16
# The largest share of the stage's height that it takes.
_SHARES = 0.36, 0.9


class Question(NoteView):
    """It stays after Reveal, so that the plots do not move."""

    def __init__(self, stage: QWidget) -> None:
        super().__init__(_SIZES[False])
        self.setParent(stage)
        self.setAccessibleName("Question")
        self._stage, self._asked = stage, ("", False)
        stage.installEventFilter(self)
        theme.scaled.connect(self._place)
        self.hide()

    def ask(self, text: str, is_alone: bool) -> None:
        if (text, is_alone) != self._asked:
            self._asked, self.scale = (text, is_alone), _SIZES[is_alone]
            self._place()
            self.show_note(text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.parent() and event.type() == QEvent.Type.Resize:
            self._place()
        return super().eventFilter(watched, event)

    def _place(self) -> None:
        stage, (text, is_alone), margin = self._stage, self._asked, px(_MARGIN)
        self.setVisible(bool(text))
        top = 0
        if text:
            page = Page(1)
            page.start(self.scale, min(stage.width() - 2 * margin, px(_WIDEST)) - px(4))
            page.setHtml(page.note(text))
            width, whole = int(page.idealWidth()) + px(4), int(page.size().height()) + 2
            height = min(whole, int(_SHARES[is_alone] * stage.height()))
            # A scroll bar that is there takes room from the text, and so would keep itself needed.
            policy = Qt.ScrollBarPolicy
            self.setVerticalScrollBarPolicy(
                policy.ScrollBarAlwaysOff if height == whole else policy.ScrollBarAsNeeded
            )
            y = (stage.height() - height) // 2 if is_alone else margin
            self.setGeometry((stage.width() - width) // 2, y, width, height)
            top = 0 if is_alone else y + height
        stage.setContentsMargins(0, top, 0, 0)
