"""The Reading dock: a lab's equation with live numbers, its sentences and its warnings."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from engine.labs.base.reading import Reading, Term
from engine.messages import Notice
from gui.panels.docks import Dock
from gui.panels.fixes import FixList, warnings_html
from gui.panels.text import LiveText
from gui.theme import font, px, theme, typeset

_PRESENTED_HEIGHT = 106


class ReadingDock(Dock):
    # Carries the changes of settings that a warning's button asks for.
    fix_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("Reading")
        self.reading: Reading | None = None
        self._is_presenting = False
        self._warnings: tuple[Notice, ...] = ()
        self.equation, self.words = LiveText("Equation", wraps=False), LiveText("What it means", wraps=True)
        self.words.setMinimumWidth(120)
        typeset(self.words, 1.07)
        self.fixes = FixList()
        self.fixes.chosen.connect(self.fix_chosen)
        # Warnings that can be acted on come first, where the dock need not be scrolled to reach them.
        column = QVBoxLayout()
        column.setSpacing(4)
        column.addWidget(self.fixes)
        column.addWidget(self.words, 1)
        row = self._row = QHBoxLayout(self.body)
        row.setContentsMargins(8, 6, 14, 2)
        row.setSpacing(20)
        row.addWidget(self.equation)
        row.addLayout(column, 1)
        row.addStretch()
        theme.changed.connect(self._restyle)
        self._restyle()

    def show_reading(self, reading: Reading | None, warnings: tuple[Notice, ...] = ()) -> None:
        self.reading, self._warnings = reading, warnings
        self._draw()

    def set_presenting(self, is_presenting: bool) -> None:
        """While presenting, only the equation shows, since the step's note does the explaining."""
        self._is_presenting = is_presenting
        self.setTitleBarWidget(QWidget(self) if is_presenting else None)  # type: ignore[arg-type]
        self.words.setVisible(not is_presenting)
        self._restyle()

    def _restyle(self) -> None:
        steady_digits = font()
        steady_digits.setFeature(QFont.Tag("tnum"), 1)
        self.equation.setFont(steady_digits)
        self.setMinimumHeight(px(_PRESENTED_HEIGHT) if self._is_presenting else 0)
        self.setMaximumHeight(px(_PRESENTED_HEIGHT) if self._is_presenting else 2**23)
        self._draw()

    def _draw(self) -> None:
        reading = self.reading or Reading((), ())
        self.equation.setText(equation_html(reading))
        # A guess is usually right, so it must not push the reading down. The preview offers its fix.
        urgent = tuple(
            n for n in self._warnings if not (self._is_presenting or n.code.startswith("assumed-"))
        )
        shown = set(urgent) - set(self.fixes.take(urgent))
        self.words.setText(_words_html(reading, tuple(n for n in self._warnings if n not in shown)))
        # Lay out now, or a wider equation would overlap the words for one frame.
        self._row.activate()


def reading_html(reading: Reading, warnings: tuple[Notice, ...]) -> str:
    return (
        f"<table><tr><td>{equation_html(reading)}</td><td>{_words_html(reading, warnings)}</td></tr></table>"
    )


def equation_html(reading: Reading, size: float = 1) -> str:
    return f"<table cellspacing=0><tr>{''.join(_cells(term, size) for term in reading.terms)}</tr></table>"


def _words_html(reading: Reading, warnings: tuple[Notice, ...]) -> str:
    return f"<div>{theme.span('test', ' '.join(reading.sentences))}</div><div>{warnings_html(warnings)}</div>"


def _cells(term: Term, size: float) -> str:
    def line(role: str, text: str, scale: float, weight: int = 400) -> str:
        style = f"font-size:{font(scale).pixelSize()}px; font-weight:{weight}"
        return f'<span style="{style}">{theme.span(role, text)}</span>'

    sign = (
        f'<td style="padding-right:{px(14 if term.sign else 6)}px">{line("test", term.sign, 2.1 * size)}</td>'
    )
    lines = [
        line(term.role, term.value, 2.1 * size, 600),
        line(term.role, term.caption, 1),
        *(line("muted", text, 0.9) for text in term.workings),
    ]
    return f'{sign}<td style="padding-right:{px(14)}px; white-space:nowrap">{"<br>".join(lines)}</td>'
