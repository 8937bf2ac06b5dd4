"""The Reading dock: a lab's equation with live numbers, its sentences and its warnings."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHBoxLayout, QLabel

from engine.labs.reading import Reading, Term
from engine.messages import Notice
from gui.panels.docks import Dock
from gui.theme import font, theme


class ReadingDock(Dock):
    def __init__(self) -> None:
        super().__init__("Reading")
        self.reading: Reading | None = None
        self._warnings: tuple[Notice, ...] = ()
        self.equation = QLabel(textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignTop)
        self.words = QLabel(
            textFormat=Qt.TextFormat.RichText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignTop
        )
        self.words.setMinimumWidth(120)
        steady_digits = font()
        steady_digits.setFeature(QFont.Tag("tnum"), 1)
        self.equation.setFont(steady_digits)
        self.words.setFont(font(1.07))
        row = QHBoxLayout(self.body)
        row.setContentsMargins(8, 6, 14, 2)
        row.setSpacing(20)
        for label, name, stretch in ((self.equation, "Equation", 0), (self.words, "What it means", 1)):
            label.setAccessibleName(name)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            row.addWidget(label, stretch)
        theme.changed.connect(self._draw)

    def show_reading(self, reading: Reading | None, warnings: tuple[Notice, ...] = ()) -> None:
        self.reading, self._warnings = reading, warnings
        self._draw()

    def _draw(self) -> None:
        reading = self.reading or Reading((), ())
        self.equation.setText(f"<table cellspacing=0><tr>{''.join(map(_cells, reading.terms))}</tr></table>")
        warnings = " ".join(theme.span("warning", f"⚠\u00a0{notice.text}") for notice in self._warnings)
        self.words.setText(f"<div>{escape(' '.join(reading.sentences))}</div><div>{warnings}</div>")


def _cells(term: Term) -> str:
    large = f"font-size:{font(2.1).pixelSize()}px"
    sign = f'<td style="{large}; padding-right:{14 if term.sign else 6}px">{term.sign}</td>'
    lines = [
        f'<span style="{large}; font-weight:600">{theme.span(term.role, term.value)}</span>',
        theme.span(term.role, term.caption),
        *(
            f'<span style="font-size:{font(0.9).pixelSize()}px">{theme.span("muted", line)}</span>'
            for line in term.workings
        ),
    ]
    return f'{sign}<td style="padding-right:14px">{"<br>".join(lines)}</td>'
