"""The Reading dock: under a lab's question, its equation with live numbers, sentences and warnings."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFont, QPalette, QResizeEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from engine.labs.base.reading import Reading, Term
from engine.messages import Notice, folded
from gui.glossary import Entry, about_word, define, explained, lab_of, mentioned
from gui.panels.docks import Dock
from gui.panels.fixes import FixList, warnings_html
from gui.panels.text import LiveText
from gui.theme import font, named, px, theme, typeset

_PAGE_HEIGHT = 96
_LEAST_HEIGHT = 112
_LEAST_WORDS_WIDTH = 120
_GAP = 20
# The sizes of the big numbers and of the other text, each pair tried in turn until the reading fits.
_SIZES = ((1.0, 1.0), (0.8, 0.93), (0.66, 0.86), (0.6, 0.8))
_WORDS_SIZE = 1.07


class ReadingDock(Dock):
    # Carries the changes of settings that a warning's button asks for.
    fix_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("Reading")
        self.reading: Reading | None = None
        self._is_page = False
        self._warnings: tuple[Notice, ...] = ()
        self.equation, self.words = LiveText("Equation", wraps=False), LiveText("What it means", wraps=True)
        self.words.setMinimumWidth(_LEAST_WORDS_WIDTH)
        typeset(self.words, _WORDS_SIZE)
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
        row.addSpacing(_GAP)
        row.addLayout(column, 1)
        row.addStretch()
        row.addWidget(self.explain, 0, Qt.AlignmentFlag.AlignTop)
        self._sizes = _SIZES[0]
        # Fitting waits for a sign that it is needed, so that a drag does not pay for it.
        self._refit = QTimer(self, singleShot=True, interval=40)
        self._refit.timeout.connect(self._fit)
        for bar in (self.scroller.horizontalScrollBar(), self.scroller.verticalScrollBar()):
            bar.rangeChanged.connect(lambda *_: self._refit.start())
        theme.changed.connect(self._restyle)
        self._restyle()

    def show_reading(self, reading: Reading | None, warnings: tuple[Notice, ...] = ()) -> None:
        if len(folded(warnings)) < len(self._warnings) or self.reading is None:
            self._refit.start()
        self.reading, self._warnings = reading, folded(warnings)
        self._draw()

    def show_question(self, question: str) -> None:
        """As the title, where it takes no room. The View menu goes on calling the dock by its name."""
        self.setWindowTitle(question)
        self.toggleViewAction().setText(self.objectName())
        self._refit.start()

    def equation_terms(self) -> list[Entry]:
        terms = self.reading.terms if self.reading else ()
        return [entry for term in terms for entry in about_term(term, lab_of(self))]

    def word_terms(self) -> list[Entry]:
        return mentioned(self.words.toPlainText(), lab_of(self))

    def set_page(self, is_page: bool) -> None:
        """A page shows only the equation and any warnings, since the step's note does the explaining."""
        self._is_page = is_page
        self.setTitleBarWidget(QWidget(self) if is_page else None)  # type: ignore[arg-type]
        self.explain.setVisible(not is_page)
        self.body.setBackgroundRole(QPalette.ColorRole.Base if is_page else QPalette.ColorRole.Window)
        self._restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._refit.start()

    def _fit(self) -> None:
        sizes = next(filter(self._has_room_for, _SIZES), _SIZES[-1])
        if sizes != self._sizes:
            self._sizes = sizes
            typeset(self.words, _WORDS_SIZE * sizes[1])
            self._draw()

    def _has_room_for(self, sizes: tuple[float, float]) -> bool:
        room = self.scroller.size().shrunkBy(self._row.contentsMargins())
        page = QTextDocument(defaultFont=self.equation.font(), documentMargin=0)
        page.setHtml(equation_html(self.reading or Reading((), ()), *sizes))
        beside, height = room.width() - page.idealWidth() - _GAP - 1, page.size().height()
        if self.words.isHidden():
            return beside >= 0 and height <= room.height()
        # It must fit beside the scroll bar, or one that has come would stay.
        beside -= self.explain.width() + self.scroller.verticalScrollBar().sizeHint().width()
        page.setDefaultFont(font(_WORDS_SIZE * sizes[1]))
        page.setHtml(self.words.text())
        page.setTextWidth(beside)
        above = 0 if self.fixes.isHidden() else self.fixes.minimumSizeHint().height() + 4
        return beside >= _LEAST_WORDS_WIDTH and max(height, above + page.size().height()) <= room.height()

    def _about_number(self, cursor: QTextCursor) -> str:
        table = cursor.currentTable()
        if not (table and self.reading):
            return ""
        # Each term has two cells: its sign and its value.
        return explained(about_term(self.reading.terms[table.cellAt(cursor).column() // 2], lab_of(self)))

    def _about_word(self, cursor: QTextCursor) -> str:
        return about_word(cursor, lab_of(self))

    def _restyle(self) -> None:
        steady_digits = font()
        steady_digits.setFeature(QFont.Tag("tnum"), 1)
        self.equation.setFont(steady_digits)
        self.setMinimumHeight(px(_PAGE_HEIGHT if self._is_page else _LEAST_HEIGHT))
        self.setMaximumHeight(px(_PAGE_HEIGHT) if self._is_page else 2**23)
        self._refit.start()
        self._draw()

    def _draw(self) -> None:
        reading = self.reading or Reading((), ())
        self.equation.setText(equation_html(reading, *self._sizes))
        # A guess is usually right, so it must not push the reading down. The preview offers its fix.
        urgent = tuple(n for n in self._warnings if not (self._is_page or n.code.startswith("assumed-")))
        shown = set(urgent) - set(self.fixes.take(urgent))
        rest = tuple(
            n for n in self._warnings if n not in shown and not (self._is_page and n.code == "not-converged")
        )
        self.words.setVisible(bool(rest) or not self._is_page)
        self.words.setText(_words_html(Reading((), ()) if self._is_page else reading, rest))
        # Lay out now, or a wider equation would overlap the words for one frame.
        self._row.activate()


def about_term(term: Term, lab: str) -> list[Entry]:
    """The entry for a big number, then those for the measure that it is in and for the ± below it."""
    caption = term.about or term.caption
    errors = [define(line, lab) for line in term.workings if line.startswith("±")]
    return [entry for entry in (define(caption, lab), *mentioned(caption, lab), *errors) if entry]


def reading_html(reading: Reading, warnings: tuple[Notice, ...]) -> str:
    words = _words_html(reading, folded(warnings))
    return f"<table><tr><td>{equation_html(reading)}</td><td>{words}</td></tr></table>"


def equation_html(reading: Reading, size: float = 1, text_size: float = 1) -> str:
    cells = "".join(_cells(term, size, text_size) for term in reading.terms)
    return f"<table cellspacing=0><tr>{cells}</tr></table>"


def _words_html(reading: Reading, warnings: tuple[Notice, ...]) -> str:
    return f"<div>{theme.span('test', ' '.join(reading.sentences))}</div><div>{warnings_html(warnings)}</div>"


def _cells(term: Term, size: float, text_size: float) -> str:
    def line(role: str, text: str, scale: float, weight: int = 400) -> str:
        style = f"font-size:{font(scale).pixelSize()}px; font-weight:{weight}"
        return f'<span style="{style}">{theme.span(role, text)}</span>'

    gap = px(14 * text_size**2)
    after_sign = gap if term.sign else px(6)
    sign = f'<td style="padding-right:{after_sign}px">{line("test", term.sign, 2.1 * size)}</td>'
    lines = [
        line(term.role, term.value, 2.1 * size, 600),
        line(term.role, term.caption, text_size),
        *(line("muted", text, 0.9 * text_size) for text in term.workings),
    ]
    return f'{sign}<td style="padding-right:{gap}px; white-space:nowrap">{"<br>".join(lines)}</td>'
