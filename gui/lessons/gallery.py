"""The gallery of classic experiments: a card for each, which opens its step of a lesson."""

from collections.abc import Callable
from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QGridLayout, QLabel, QPushButton, QScrollArea, QVBoxLayout, QWidget

from engine.document.gallery import GALLERY, Experiment
from gui.theme import px, theme, typeset

THUMBNAIL = 280, 112
_COLUMNS, _PADDING, _WORDS_HEIGHT = 4, 8, 92


class Gallery(QDialog):
    def __init__(self, parent: QWidget, open_step: Callable[[str, int], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Classic experiments")
        self._open_step, page = open_step, QWidget()
        self.cards = [_Card(experiment) for experiment in GALLERY]
        grid = QGridLayout(page)
        for place, card in enumerate(self.cards):
            grid.addWidget(card, *divmod(place, _COLUMNS))
            card.clicked.connect(partial(self._open, card.experiment))
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setWidget(page)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(scroller)
        self.resize(page.sizeHint().boundedTo(parent.size()))

    def _open(self, experiment: Experiment) -> None:
        self.hide()
        self._open_step(experiment.lesson, experiment.place)


class _Card(QPushButton):
    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self.experiment = experiment
        self.setAccessibleName(experiment.title)
        self.setAccessibleDescription(experiment.sentence)
        self.setToolTip(f"Open this experiment. After {experiment.source}")
        self.picture, self.words = QLabel(), typeset(QLabel(wordWrap=True), 0.93)
        self.words.setAlignment(Qt.AlignmentFlag.AlignTop)
        column = QVBoxLayout(self)
        column.setContentsMargins(_PADDING, _PADDING, _PADDING, 0)
        for label in (self.picture, self.words):
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            column.addWidget(label, label is self.words)
        theme.changed.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        experiment, (width, height) = self.experiment, map(px, THUMBNAIL)
        self.setFixedSize(width + 2 * _PADDING, height + px(_WORDS_HEIGHT) + 2 * _PADDING)
        sharpness = self.devicePixelRatioF()
        picture = QPixmap(experiment.thumbnail(theme.is_dark)).scaledToWidth(
            round(width * sharpness), Qt.TransformationMode.SmoothTransformation
        )
        picture.setDevicePixelRatio(sharpness)
        self.picture.setPixmap(picture)
        self.words.setText(
            f'<span style="font-weight:600">{escape(experiment.title)}</span><br>'
            f"{escape(experiment.sentence)}"
            f"<br><small>{theme.span('muted', experiment.source)}</small>"
        )
