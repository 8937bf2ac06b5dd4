"""The Reading dock: under a lab's question, its equation with live numbers, sentences and warnings."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QTextCursor
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from engine.labs.base.reading import Reading, Term
from engine.messages import Notice
from gui.glossary import Entry, define, explained, lab_of, mentioned, mentions
from gui.panels.docks import Dock
from gui.panels.fixes import FixList, warnings_html
from gui.panels.text import LiveText
from gui.theme import font, named, px, theme, typeset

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
        self.equation.tip_at, self.words.tip_at = self._about_number, self._about_word
        self.explain = named(QToolButton(), "small")
        self.explain.setText("?")
        self.explain.setAccessibleName("Explain this screen")
        self.explain.setToolTip("Explain the numbers, legends and terms on this screen (Shift+F1)")
        self.explain.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.fixes = FixList()
        self.fixes.chosen.connect(self.fix_chosen)
        # Warnings that can be acted on come first, where the dock need not be scrolled to reach them.
        column = QVBoxLayout()
        column.setSpacing(4)
        column.addWidget(self.fixes)
        column.addWidget(self.words, 1)
        row = self._row = QHBoxLayout(self.body)
        row.setContentsMargins(8, 6, 2, 2)
        row.setSpacing(0)
        row.addWidget(self.equation)
        row.addSpacing(20)
        row.addLayout(column, 1)
        row.addStretch()
        row.addWidget(self.explain, 0, Qt.AlignmentFlag.AlignTop)
        theme.changed.connect(self._restyle)
        self._restyle()

    def show_reading(self, reading: Reading | None, warnings: tuple[Notice, ...] = ()) -> None:
        self.reading, self._warnings = reading, warnings
        self._draw()

    def show_question(self, question: str) -> None:
        """As the title, where it takes no room. The View menu goes on calling the dock by its name."""
        self.setWindowTitle(question)
        self.toggleViewAction().setText(self.objectName())

    def equation_terms(self) -> list[Entry]:
        terms = self.reading.terms if self.reading else ()
        return [entry for term in terms for entry in about_term(term, lab_of(self))]

    def word_terms(self) -> list[Entry]:
        return mentioned(self.words.toPlainText(), lab_of(self))

    def set_presenting(self, is_presenting: bool) -> None:
        """While presenting, only the equation shows, since the step's note does the explaining."""
        self._is_presenting = is_presenting
        self.setTitleBarWidget(QWidget(self) if is_presenting else None)  # type: ignore[arg-type]
        self.words.setVisible(not is_presenting)
        self.explain.setVisible(not is_presenting)
        self._restyle()

    def _about_number(self, cursor: QTextCursor) -> str:
        table = cursor.currentTable()
        if not (table and self.reading):
            return ""
        # Each term has two cells: its sign and its value.
        return explained(about_term(self.reading.terms[table.cellAt(cursor).column() // 2], lab_of(self)))

    def _about_word(self, cursor: QTextCursor) -> str:
        found = mentions(cursor.block().text(), lab_of(self))
        return explained(entry for span, entry in found if cursor.positionInBlock() in span)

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


def about_term(term: Term, lab: str) -> list[Entry]:
    """The entry for a big number, then those for the measure that it is in and for the ± below it."""
    caption = term.about or term.caption
    errors = [define(line, lab) for line in term.workings if line.startswith("±")]
    return [entry for entry in (define(caption, lab), *mentioned(caption, lab), *errors) if entry]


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
