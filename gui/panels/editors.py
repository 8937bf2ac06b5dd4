"""One editor for each type of setting."""

import json
import math
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QEnterEvent, QWheelEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QSlider,
    QWidget,
)

from engine.data.base import FormHints
from engine.document.controls import stops_of
from engine.settings import Key
from gui.theme import rich, text_width, theme

_TYPING_PAUSE_MS = 500


class Editor(QWidget):
    """`path` is the full key, such as "data.n". `field` is the control that its label leads to."""

    edited = Signal(object)
    dragged = Signal(object)
    released = Signal()
    # Carries the values that a drag could reach.
    touched = Signal(object)
    field: QWidget

    def __init__(self, path: str, key: Key) -> None:
        super().__init__()
        self.path = path
        self.key = key
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)

    def show_value(self, value: Any, hints: FormHints) -> None:
        raise NotImplementedError

    def mark(self, is_faulty: bool) -> None:
        if bool(self.field.property("faulty")) != is_faulty:
            self.field.setProperty("faulty", is_faulty)
            self.field.style().polish(self.field)

    def _add(self, control: QWidget) -> None:
        control.setAccessibleName(self.key.label)
        control.setToolTip(rich(self.key.help))
        self._row.addWidget(control)


class TextEditor(Editor):
    """A blank field means null, where the setting allows it."""

    field: QLineEdit

    def __init__(self, path: str, key: Key) -> None:
        super().__init__(path, key)
        self.field = QLineEdit(placeholderText=key.unset if key.nullable else "")
        self.field.editingFinished.connect(self._commit)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._commit)
        if key.type == "text":
            self.field.textEdited.connect(lambda: self._pause.start())
        self._add(self.field)

    def show_value(self, value: Any, hints: FormHints) -> None:
        if self.key.nullable:
            automatic = hints.automatic.get(self.path)
            self.field.setPlaceholderText(self.key.unset if automatic is None else self._text(automatic))
        is_being_typed = self.field.isModified() and self.field.hasFocus()
        if not is_being_typed and self.field.text() != self._text(value):
            self.field.setText(self._text(value))
            self.field.setCursorPosition(0)

    def _text(self, value: Any) -> str:
        if isinstance(value, tuple):
            return ", ".join(self._text(item) or json.dumps(None) for item in value)
        if isinstance(value, float):
            return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"
        return "" if value is None else str(value)

    def _commit(self) -> None:
        self._pause.stop()
        if not self.field.isModified():
            return
        self.field.setModified(False)
        text = self.field.text()
        if self.key.nullable and text.strip().lower() in ("", self.key.unset, "∞"):
            self.edited.emit(None)
        else:
            self.edited.emit(f"[{text.strip().strip('[]')}]" if self.key.type == "list" else text)


class _Slider(QSlider):
    entered = Signal()

    def enterEvent(self, event: QEnterEvent) -> None:
        super().enterEvent(event)
        if self.isEnabled():
            self.entered.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a panel must not change what passes under the pointer.
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class SliderEditor(TextEditor):
    """The slider covers the useful values; the field takes any that are allowed."""

    def __init__(self, path: str, key: Key) -> None:
        super().__init__(path, key)
        self.stops: list[Any] = []
        self._hints: FormHints | None = None
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.slider.valueChanged.connect(self._on_slide)
        self.slider.sliderReleased.connect(self.released)
        for touch in (self.slider.entered, self.slider.sliderPressed):
            touch.connect(lambda: self.touched.emit(self.stops))
        self._add(self.slider)
        self._add(self.field)
        self.setTabOrder(self.slider, self.field)
        self._fit_type()
        theme.scaled.connect(self._fit_type)
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)

    def show_value(self, value: Any, hints: FormHints) -> None:
        super().show_value(value, hints)
        if self.slider.isSliderDown():
            return
        if hints is not self._hints:
            self._hints, self._usual = hints, stops_of(self.path, self.key, hints)
        # Nothing stands for no limit or, if it is automatic, for that value or else one in the middle.
        # The data may allow none of the usual values.
        automatic = hints.automatic.get(self.path, self._usual[len(self._usual) // 2] if self._usual else 0)
        nothing = automatic if self.key.unset == "auto" else math.inf
        self.stops = sorted({value, *self._usual}, key=lambda stop: nothing if stop is None else stop)
        self.slider.blockSignals(True)
        self.slider.setRange(0, len(self.stops) - 1)
        self.slider.setPageStep(max(1, len(self.stops) // 10))
        self.slider.setValue(self.stops.index(value))
        self.slider.blockSignals(False)

    def _text(self, value: Any) -> str:
        return "∞" if value is None and self.key.unset != "auto" else super()._text(value)

    def _fit_type(self) -> None:
        self.field.setFixedWidth(text_width("0.00123") + 14)

    def _on_slide(self, place: int) -> None:
        (self.dragged if self.slider.isSliderDown() else self.edited).emit(self.stops[place])
