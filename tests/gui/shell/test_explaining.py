"""The window explains itself, to the pointer and to the keyboard."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from engine.labs import TABS
from gui.glossary import about_legend, define, entries, mentioned
from gui.plots.plot import Plot
from resources import MANUAL


def tip(widget, place):
    """What shows when the pointer rests there."""
    QToolTip.showText(QPoint(), "nothing")
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, place, widget.mapToGlobal(place)))
    return QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()


def tip_on_word(text, word):
    cursor = text.document().find(word)
    cursor.setPosition(cursor.selectionStart() + 2)
    return tip(text.viewport(), text.cursorRect(cursor).center())


def plot_named(app, name):
    return next(p for p in app.view.findChildren(Plot) if p.isVisible() and p.title.text().startswith(name))


def test_a_word_means_what_it_does_in_its_lab():
    assert define("bias", "Estimators").term == "Bias of an estimate"
    assert define("→ bias", "Trade-off").term == "Bias²"
    assert define("● training set 12", "Trade-off").term == "Training set"
    assert [entry.term for entry in mentioned("Its Bias² + noise is best.", "")] == ["Bias² + noise"]
    assert [entry.term for entry in about_legend("negative", "● noise", "Classifier")] == ["Positive class"]


def test_no_form_has_two_meanings_in_one_section_and_help_opens_with_the_question():
    forms = [(entry.section, form) for entry in entries() for form in set(entry.forms)]
    assert len(forms) == len(set(forms))
    page = (MANUAL / "labs.md").read_text(encoding="utf-8")
    assert [lab.title for lab in TABS.values() if f"## {lab.title}\n\n**{lab.question}**" not in page] == []


def test_hovering_explains_numbers_words_legends_and_labels(app):
    dock = app.window.reading_dock
    assert dock.windowTitle() == TABS["tradeoff"].question and dock.toggleViewAction().text() == "Reading"
    assert tip_on_word(dock.equation, "test error").startswith("Test error. How far")
    variance = tip_on_word(dock.equation, "variance")
    assert variance.startswith("Variance. ") and "Standard error. " in variance
    assert tip_on_word(dock.words, "noise").startswith("Noise. ")

    legend = plot_named(app, "What the model learns").legend
    tips = [tip(legend, QPoint(x, legend.height() // 2)).partition(".")[0] for x in range(30, 400, 15)]
    named = [name for name in dict.fromkeys(tips) if name not in ("", "nothing")]
    assert named == ["True f", "Average fit", "Single fits", "Training set"]

    plot = plot_named(app, "Error against")
    place = plot.axes["left"].label.sceneBoundingRect().center().toPoint()
    for offset in (1, 0):
        QTest.mouseMove(plot.canvas.viewport(), place + QPoint(0, offset))
        app.qtbot.wait(20)
    assert "Mean squared error. " in QToolTip.text()


def test_the_keyboard_lists_what_is_on_screen_starting_at_the_focus(app):
    explainer = app.window.explainer
    app.go_to("bootstrap")
    app.shortcut(Qt.Key.Key_F1, Qt.KeyboardModifier.ShiftModifier)
    text = explainer.page.toPlainText()
    assert explainer.isVisible() and text.startswith(TABS["bootstrap"].question)
    assert text.index("Sample statistic.") < text.index("Left out.") < text.index("Basic interval.")
    QTest.keyClick(explainer.page, Qt.Key.Key_Escape)
    assert not explainer.isVisible()

    for control, first in ((plot_named(app, "95%"), "95% intervals"), (app.editor("level").field, "Level")):
        control.setFocus()
        app.press(app.window.reading_dock.explain)
        assert explainer.page.toPlainText().splitlines()[1].startswith(first)
        explainer.close()


def test_a_note_explains_its_terms_unless_it_is_an_exercise(app):
    window, note = app.window, app.window.lesson_dock.note
    window.file_actions.open_built_in("problem-set")
    window.document.turn(lambda state: state.at(7))
    app.settle()
    question = window.lesson_dock.question
    assert "Bagging. " not in tip_on_word(question, "bagging") and question.terms() == []
    app.press(window.lesson_dock.forward)
    app.settle()
    assert tip_on_word(question, "bagging").startswith("Bagging. ")
    assert tip_on_word(note, "variance").startswith("Variance. ")
    assert tip(window.lesson_dock.title, QPoint(5, 5)).startswith("Bagging. ")
    app.shortcut(Qt.Key.Key_F1, Qt.KeyboardModifier.ShiftModifier)
    assert "The lesson\nBagging. " in window.explainer.page.toPlainText()


def test_the_verdict_explains_its_terms(few_remedies, app):
    app.go_to("diagnose")
    app.view.headline.setText("High variance")
    app.view.advice.setText("The best tried (lasso, α 1) would cut the error.")
    assert tip(app.view.headline, QPoint(30, 5)).startswith("Overfitting. ")
    assert "Lasso. " in tip(app.view.advice, QPoint(30, 5))
    app.shortcut(Qt.Key.Key_F1, Qt.KeyboardModifier.ShiftModifier)
    listed = app.window.explainer.page.toPlainText().partition("Beside the plots")[2]
    assert listed.index("Overfitting. ") < listed.index("Lasso. ") < listed.index("The big numbers")


def test_unused_docks_step_aside_and_come_back_as_they_were(launch):
    app = launch()
    window = app.window

    def shown():
        return [dock.objectName() for dock in app.window.settings_docks if dock.isVisible()]

    window.resizeDocks(list(window.settings_docks), [250, 190, 230], Qt.Orientation.Vertical)
    app.qtbot.wait(10)
    places = [dock.geometry() for dock in window.settings_docks]
    app.go_to("intervals")
    assert shown() == ["Simulation"] and not window.data_dock.toggleViewAction().isEnabled()
    app.go_to("tradeoff")
    assert [dock.geometry() for dock in window.settings_docks] == places

    window.data_dock.close()
    app.go_to("intervals")
    window.presenter.enter()
    app.go_to("tradeoff")
    window.presenter.leave()
    assert shown() == ["Model", "Simulation"]

    app.go_to("intervals")
    app.dispose()
    app = launch()
    assert shown() == ["Model", "Simulation"]
