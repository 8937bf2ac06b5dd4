"""The keyboard's way to the glossary: a list of the terms that are on screen now."""

from collections.abc import Iterator
from html import escape

from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDialog, QLabel, QTextBrowser, QVBoxLayout, QWidget

from engine.labs import TABS
from gui.actions import action
from gui.document import Document
from gui.glossary import LAB_PROPERTY, Entry, Prose, explained, lab_of, mentioned
from gui.shell.docks import Docks
from gui.stage import Stage
from gui.theme import px, typeset


class Explainer(QDialog):
    """It also tells the window which lab's meanings apply, and the Reading dock which question it answers."""

    def __init__(self, window: QWidget, document: Document, stage: Stage, docks: Docks) -> None:
        super().__init__(window)
        self._window, self._document, self._stage, self._docks = window, document, stage, docks
        self.setWindowTitle("What is on screen")
        self.page = typeset(QTextBrowser(openLinks=False))
        self.page.setAccessibleName("Meanings")
        QVBoxLayout(self).addWidget(self.page)
        self.explain = action(window, "&Explain this screen", self._open, "Shift+F1")
        docks.reading.explain.clicked.connect(self._open)
        document.changed.connect(self._follow_lab)
        self._follow_lab()

    def _follow_lab(self) -> None:
        lab = TABS[self._document.workspace.lab]
        if lab.title != lab_of(self._window):
            self._window.setProperty(LAB_PROPERTY, lab.title)
            self._docks.reading.show_question(lab.question)
            self.hide()

    def _open(self) -> None:
        html = f"<h2>{escape(TABS[self._document.workspace.lab].question)}</h2>{self._about_focus()}"
        seen: set[Entry] = set()
        for heading, found in self._sections():
            if new := [entry for entry in found if entry not in seen]:
                html += f"<h3>{escape(heading)}</h3>{explained(new)}"
                seen.update(new)
        self.page.document().setDocumentMargin(px(12))
        self.page.document().setDefaultStyleSheet("h2, h3 { font-weight: 600 } p { margin: 5px 0 }")
        self.page.setHtml(html)
        self.resize(min(px(620), self._window.width()), round(0.8 * self._window.height()))
        self.show()
        self.activateWindow()
        self.page.setFocus()

    def _about_focus(self) -> str:
        """The tooltip of the control in focus, which the keyboard cannot otherwise reach."""
        control = self._window.focusWidget()
        if control is None or not (control.toolTip() and control.accessibleName()):
            return ""
        help = QTextDocumentFragment.fromHtml(control.toolTip()).toPlainText()
        return f"<h3>{escape(control.accessibleName())}</h3><p>{escape(help)}</p>"

    def _sections(self) -> Iterator[tuple[str, list[Entry]]]:
        """A plot that has the focus comes first."""
        # Imported here because pyqtgraph is slow to load.
        from gui.plots.headings import Legend, Title
        from gui.plots.plot import Plot
        from gui.plots.terms import terms_on

        lab, reading = lab_of(self._window), self._docks.reading

        def about(plot: Plot) -> tuple[str, list[Entry]]:
            title = plot.title.text()
            return title, [*plot.legend.terms(), *mentioned(title, lab), *terms_on(plot.canvas)]

        if isinstance(focus := self._window.focusWidget(), Plot):
            yield about(focus)
        if (lesson := self._docks.lesson).isVisible():
            yield "The lesson", [*mentioned(lesson.title.text(), lab), *lesson.note.terms()]
        lines = [*self._stage.findChildren(Title), *self._stage.findChildren(Prose)]
        beside = [line.text() for line in lines if line.isVisible() and not isinstance(line.parent(), Plot)]
        yield "Beside the plots", mentioned("\n".join(beside), lab)
        yield "The big numbers", reading.equation_terms()
        yield "The reading", reading.word_terms()
        yield from (about(plot) for plot in self._stage.findChildren(Plot) if plot.isVisible())
        legends = [legend for legend in self._stage.findChildren(Legend) if legend.isVisible()]
        yield "The legend", [entry for legend in legends for entry in legend.terms()]
        labels = [label for dock in self._docks.settings for label in _labels(dock)]
        yield "The settings", [entry for label in labels for entry in mentioned(label, lab)]


def _labels(dock: QWidget) -> Iterator[str]:
    for widget in dock.findChildren(QWidget):
        if widget.isVisible() and isinstance(widget, QLabel | QAbstractButton | QComboBox):
            yield widget.currentText() if isinstance(widget, QComboBox) else widget.text()
