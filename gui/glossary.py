"""Finds what a label or a word means. The entries are the rows of the manual's glossary."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from html import escape

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QHelpEvent, QTextCursor
from PySide6.QtWidgets import QLabel, QToolTip, QWidget

from engine.labs import TABS
from resources import MANUAL

# The window holds its lab's title under this property, since a word can mean something else in each lab.
LAB_PROPERTY = "lab"
_ANY = "…"
_MARKS = re.compile(r"^(?:[-+—╌┈·●○■□◆★▲×|¦┌↑↓→⊢⊣ ]+|I )")
# These are terms as a whole label, and everyday words in a sentence.
_EVERYDAY = re.compile(
    "test|train|model|fit|mean|average|best|perfect|true|truth|wrong|minimum|maximum|prediction|drawn|"
    "misses|normal|basic|positive|negative|spread"
)


@dataclass(frozen=True)
class Entry:
    term: str
    meaning: str
    # The term and its other forms, in lower case.
    forms: tuple[str, ...]
    section: str


@cache
def entries() -> tuple[Entry, ...]:
    found, section = [], ""
    for line in (MANUAL / "glossary.md").read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            section = line.removeprefix("## ")
        elif line.startswith("| ") and not line.startswith("| Term |"):
            term, meaning, others = (cell.strip() for cell in line.strip("|").split("|"))
            forms = tuple(form.lower() for form in (term, *others.split("; ")) if form)
            found.append(Entry(term, meaning, forms, section))
    return tuple(found)


def lab_of(part: QObject | None) -> str:
    """The title of the lab in the window that holds `part`."""
    while part is not None and not part.property(LAB_PROPERTY):
        part = part.parent()
    return "" if part is None else str(part.property(LAB_PROPERTY))


def without_mark(label: str) -> str:
    return _MARKS.sub("", label)


def define(label: str, lab: str) -> Entry | None:
    """The entry for a whole label. An exact form wins, and then the lab's own, and then the longest."""
    words = " ".join(without_mark(label).lower().split())
    forms = _forms(lab)
    if words in forms:
        return forms[words]
    return next((entry for pattern, entry in _open_forms(lab) if pattern.fullmatch(words)), None)


def mentions(text: str, lab: str) -> Iterator[tuple[range, Entry]]:
    """The terms in running text, with their places."""
    for found in _prose(lab).finditer(text):
        if entry := _forms(lab).get(found[0].lower()):
            yield range(*found.span()), entry


def mentioned(text: str, lab: str) -> list[Entry]:
    return [entry for _, entry in mentions(text, lab)]


def about_label(label: str, lab: str) -> list[Entry]:
    """For a label on a plot, which may hold a user's words beside a term."""
    words = " ".join(label.lower().split())
    # At the end of a curve it is an error, even in a lab whose legends use it for rows.
    words = "training error" if words == "train" else words
    return [_forms(lab)[words]] if words in _forms(lab) else mentioned(words, lab)


def about_legend(role: str, text: str, lab: str) -> list[Entry]:
    """Models and classes have names of the user's choosing, so those are known by their colour or mark."""
    is_scorer = (lab, role) == ("Classifier", "positive") and text.startswith("—") and text != "— this model"
    # Intervals borrows the models' colours for its methods.
    if is_scorer or (role.startswith("model ") and lab != "Intervals"):
        return [_forms(lab)["model"], *mentioned(text, lab)]
    if (role == "negative" and not text.startswith("■")) or text.startswith("▲"):
        return [_forms(lab)["positive class"]]
    entry = define("colours of the map" if role.startswith("#") else text, lab)
    return [entry] if entry else []


def explained(found: Iterable[Entry]) -> str:
    """As rich text, a paragraph each."""
    return "".join(
        f'<p><span style="font-weight:600">{escape(entry.term)}.</span> {escape(entry.meaning)}</p>'
        for entry in dict.fromkeys(found)
    )


def about_word(cursor: QTextCursor, lab: str) -> str:
    """The tooltip for a place in running text."""
    found = mentions(cursor.block().text(), lab)
    return explained(entry for span, entry in found if cursor.positionInBlock() in span)


def show_tip(widget: QWidget, event: QHelpEvent, label: str) -> None:
    """The widget's own tooltip, and below it the meanings of the terms in `label`."""
    meanings = explained(mentioned(label, lab_of(widget)))
    own = widget.toolTip()
    own = own.removeprefix("<qt>").removesuffix("</qt>") if own.startswith("<qt>") else escape(own)
    QToolTip.showText(event.globalPos(), (own or meanings) and f"<qt>{own}{meanings}</qt>", widget)


class Prose(QLabel):
    """A sentence or two of plain text, whose tooltip explains all its terms."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            show_tip(self, event, self.text())
            return True
        return super().event(event)


@cache
def _forms(lab: str) -> dict[str, Entry]:
    titles = {each.title for each in TABS.values()}
    general = [entry for entry in entries() if entry.section not in titles]
    own = [entry for entry in entries() if entry.section == lab]
    return {form: entry for entry in (*general, *own) for form in entry.forms}


@cache
def _open_forms(lab: str) -> list[tuple[re.Pattern[str], Entry]]:
    forms = sorted(_forms(lab).items(), key=lambda item: (item[1].section != lab, -len(item[0])))
    return [
        (re.compile(".+".join(map(re.escape, form.split(_ANY)))), entry)
        for form, entry in forms
        if _ANY in form
    ]


@cache
def _prose(lab: str) -> re.Pattern[str]:
    forms = [form for form in _forms(lab) if _ANY not in form and not _EVERYDAY.fullmatch(form)]
    choices = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)
