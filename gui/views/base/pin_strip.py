"""The row above the plots that names each pin, and removes it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QToolButton, QWidget

from engine.document.pins import MAX_PINS, differences
from engine.labs.base.reading import Reading
from engine.labs.base.setup import Setup
from gui.document import Document
from gui.theme import named, px, rich, theme, typeset

_MAX_CHARACTERS = 70


class _Label(QLabel):
    """Takes one line if there is room, and more if not."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        typeset(self, 0.93)

    def show_text(self, text: str, *details: str) -> None:
        self.setText(text if len(text) <= _MAX_CHARACTERS else f"{text[: _MAX_CHARACTERS - 1]}…")
        # When room is short, the long labels are the ones to wrap.
        self.setMinimumWidth(min(self.sizeHint().width(), px(110)))
        self.setToolTip(rich("\n".join([text, *details])))

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.text()) + 4, self.fontMetrics().height())


class PinStrip(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: object = None
        self._shows_buttons = self._has_room = True
        self._pins: Sequence[Setup] = ()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(24, 4, 8, 0)
        self._row.setSpacing(2)
        self.labels: list[_Label] = []
        self.removers: list[QToolButton] = []
        self._chips = [self._add_chip(place) for place in range(MAX_PINS)]
        self.current = _Label()
        self._row.addWidget(self.current)
        self._row.addSpacing(8)
        self.another = typeset(named(QToolButton(), "more"), 0.93)
        self.another.setText("+ Pin this too")
        self.another.setToolTip("Keep these curves as well (Ctrl+Shift+K)")
        self.another.clicked.connect(lambda: document.apply(lambda workspace: workspace.with_another_pin()))
        self._row.addWidget(self.another)
        self._row.addStretch()
        self.hide()

    def show_pins(self, pins: Sequence[Setup], readings: Sequence[Reading], current: Setup) -> None:
        workspace = self._document.workspace
        self.setVisible(bool(pins))
        wanted = list(pins), list(readings), current, workspace.hide_truth, theme.scale
        if not pins or wanted == self._shown:
            return
        self._shown, self._pins = wanted, pins
        *texts, now = differences(pins, current, workspace.hide_truth)
        for place, chip in enumerate(self._chips):
            chip.setVisible(place < len(pins))
        for place, (label, text, reading) in enumerate(zip(self.labels, texts, readings, strict=False)):
            name = f"Pin {place + 1}" if len(pins) > 1 else "Pin"
            figures = (f"{term.caption}: {'−' * (term.sign == '−')}{term.value}" for term in reading.terms)
            label.show_text(f"{name}: {text or 'as now'}", *figures)
        self.current.show_text(f"Now: {now}" if now else "")
        self._has_room = current not in pins and len(pins) < MAX_PINS
        self.show_buttons(self._shows_buttons)

    def add_control(self, control: QWidget) -> None:
        self._row.insertWidget(self._row.count() - 1, control)

    def show_buttons(self, is_wanted: bool) -> None:
        self._shows_buttons = is_wanted
        self.another.setVisible(is_wanted and self._has_room)
        for remover in self.removers:
            remover.setVisible(is_wanted)

    def _add_chip(self, place: int) -> QWidget:
        chip, label, remover = QWidget(), _Label(), named(QToolButton(), "small")
        remover.setText("×")
        remover.setToolTip("Remove this pin")
        remover.setAccessibleName(f"Remove pin {place + 1}")
        remover.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        remover.clicked.connect(partial(self._remove, place))
        row = QHBoxLayout(chip)
        row.setContentsMargins(0, 0, 14, 0)
        row.setSpacing(0)
        row.addWidget(label)
        row.addWidget(remover)
        self._row.addWidget(chip)
        self.labels.append(label)
        self.removers.append(remover)
        return chip

    def _remove(self, place: int, *_: bool) -> None:
        pin = self._pins[place]
        self._document.apply(lambda now: now.with_pins([other for other in now.pins if other != pin]))
