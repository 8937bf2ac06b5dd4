"""Giving a lesson, and writing one."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from engine.document.controls import settings_of
from engine.document.lesson_file import BUILT_IN
from engine.document.notes import filled
from gui.lessons.note import Page
from gui.theme import theme

Key, Modifier = Qt.Key, Qt.KeyboardModifier
CTRL_SHIFT = Modifier.ControlModifier | Modifier.ShiftModifier


def key(app, which, modifier=Modifier.NoModifier):
    app.qtbot.waitUntil(lambda: QApplication.activeWindow() is app.window)
    QTest.keyClick(QApplication.focusWidget() or app.window, which, modifier)


def open_lesson(app, number):
    lessons = app.window.menus.lessons
    lessons.aboutToShow.emit()
    lessons.actions()[number].trigger()
    app.window.activateWindow()


def note(app):
    return app.window.lesson_dock.note.toPlainText()


@pytest.mark.parametrize("number", range(len(BUILT_IN)), ids=BUILT_IN)
def test_every_step_can_be_given_with_the_keyboard(app, number):
    window, dock = app.window, app.window.lesson_dock
    open_lesson(app, number)
    key(app, Key.Key_F5)
    assert window.isFullScreen() and not any(
        part.isVisible() for part in (window.tabs, *window.settings_docks)
    )
    for place, step in enumerate(window.document.state.lesson.steps):
        if step.question:
            assert dock.title.text() == step.asking_title != step.title and dock.question.isVisible()
            assert dock.question.toPlainText()[:3] == step.question[:3]
            key(app, Key.Key_Right)
        app.qtbot.waitUntil(lambda: window.session.result is not None, timeout=300_000)
        is_final = window.session.result.is_final
        view, names = (
            window.view,
            {tool.objectName() for tool in (*window.view.tools, *window.teaching.moves)},
        )
        assert (window.document.state.place, dock.title.text()) == (place, step.title)
        assert window.stage.currentWidget() is view and view.result.setup == step.setup
        shown = {name for name, plot in view.plots().items() if plot.isVisible()}
        assert shown and set(step.hidden_plots) <= view.plots().keys() - shown
        assert set(step.controls) <= names | settings_of(step.lab, step.setup).keys()
        assert sum(button.isVisible() for button in dock.controls.buttons) == len(names & set(step.controls))
        assert not [mark for mark in ("$", "\\", "**", "|", "no such number") if mark in note(app)]
        assert "…" not in note(app) or not is_final
        assert not window.document.is_modified
        key(app, Key.Key_PageDown)
    key(app, Key.Key_PageUp)
    assert window.document.state.place == place - 1
    key(app, Key.Key_Escape)
    assert not window.isFullScreen() and window.page.is_on and window.menuBar().isVisible()
    app.qtbot.waitUntil(lambda: theme.scale == 1)


def test_b_blanks_and_the_next_step_is_ready_before_it_is_wanted(app, fits_started):
    prepared, window = [], app.window
    window.session.runner.prepared.connect(prepared.append)
    open_lesson(app, 0)
    key(app, Key.Key_F5)
    key(app, Key.Key_B)
    assert window.presenter.curtain.isVisible() and window.presenter.curtain.size() == window.size()
    key(app, Key.Key_Space)
    assert not window.presenter.curtain.isVisible() and "**" not in note(app) and "cross" in note(app)
    ahead = window.document.state.lesson.steps[1].setup
    app.qtbot.waitUntil(lambda: ahead in prepared)
    known = list(fits_started)
    key(app, Key.Key_Down)
    assert app.settle().setup == ahead and not set(known) & set(fits_started[len(known) :])


def test_a_steps_control_moves_the_numbers_in_its_note(app):
    open_lesson(app, 0)
    app.choose(app.window.lesson_dock.steps, "6. The average model")
    assert f"{app.settle().to_json()['bias2']:.3f}" in note(app)
    slider = app.window.lesson_dock.controls.form.editor("model.degree").slider
    QTest.keyClick(slider, Key.Key_Right)
    assert app.settle().setup.model.degree == 4 and "bias² is 0.286 (now 0.018)" in note(app)
    app.press(app.window.lesson_dock.reset)
    assert app.setup.model.degree == 3 and not app.window.document.is_modified


def test_a_lecturer_writes_reorders_and_deletes_steps(app):
    window, editor = app.window, app.window.teaching.editor

    def add(title, text):
        app.shortcut(Key.Key_N, CTRL_SHIFT)
        QTest.keyClicks(editor.title, title)
        QTest.keyClicks(editor.note, text)
        preview = editor.preview.toPlainText()
        editor.plots.item(1).setCheckState(Qt.CheckState.Unchecked)
        QTest.mouseClick(editor.buttons.button(QDialogButtonBox.StandardButton.Ok), Qt.MouseButton.LeftButton)
        app.settle()
        return preview

    def steps():
        return [(step.title, step.setup.model.degree) for step in window.document.state.lesson.steps]

    assert add("<b>One</b>", "Noise is *{{noise}}*.") == note(app) == "Noise is 0.250."
    assert not app.view.plots()["error-sources"].isVisible()
    app.type("model.degree", "9")
    app.settle()
    add("Two", "")
    assert steps() == [("<b>One</b>", 4), ("Two", 9)]
    app.shortcut(Key.Key_PageUp, CTRL_SHIFT)
    app.type("model.degree", "7")
    app.press(window.lesson_dock.keep)
    assert steps() == [("Two", 7), ("<b>One</b>", 4)]
    window.teaching.delete.trigger()
    assert steps() == [("<b>One</b>", 4)] and app.setup.model.degree == 4
    app.shortcut(Key.Key_Z)
    assert len(steps()) == 2


def test_only_the_first_launch_offers_the_lessons(launch):
    first = launch()
    first.window.make_offers()
    offers = first.window.offers
    assert offers.isVisible() and QApplication.activeModalWidget() is None
    first.press(offers.widgetForAction(offers.actions()[1]))
    assert first.window.document.state.lesson.title == "Bias and variance" and not offers.isVisible()
    first.shut()
    second = launch().window
    second.make_offers()
    assert not second.offers.isVisible()


def test_the_invitation_goes_once_any_lesson_is_open(app):
    app.window.make_offers()
    assert app.window.offers.isVisible()
    app.window.file_actions.open_built_in("remedies")
    assert not app.window.offers.isVisible()


def test_text_scales_everywhere(app):
    labels = (
        app.window.tabs,
        app.window.reading_dock.words,
        app.view.complexity.title,
        app.editor("data.n").field,
    )
    before = [label.fontMetrics().height() for label in labels]
    for _ in range(3):
        app.shortcut(Key.Key_Equal)
    assert all(label.fontMetrics().height() > 1.15 * old for label, old in zip(labels, before, strict=True))
    for _ in range(3):
        app.shortcut(Key.Key_Minus)
    assert [label.fontMetrics().height() for label in labels] == before


@pytest.mark.parametrize(
    "text",
    [
        "![a]({file})",
        '<img src="{file}">',
        "[a](file://{file}) <file://{file}>",
        '<table background="{file}"><tr><td>a</td></tr></table>',
        "$\\input{{{file}}}$ $\\includegraphics{{{file}}}$",
        '$\\text{{"/><image href="{file}"/>}}$ $\\color{{url({file})}} x$',
        "$\\def\\a{{\\a\\a}}\\a$ $" + "{{" * 200 + "x" + "}}" * 200 + "$",
    ],
)
def test_a_note_reaches_no_file(app, tmp_path, text):
    picture = app.window.grab().scaled(64, 64)
    picture.fill(Qt.GlobalColor.green)
    picture.save(str(tmp_path / "secret.png"))
    view = app.window.lesson_dock.note
    view.resize(400, 300)
    view.show_note(text.format(file=tmp_path / "secret.png"))
    image, html = view.grab().toImage(), view.toHtml()
    across, down = range(0, image.width(), 4), range(0, image.height(), 4)
    assert not any(image.pixelColor(x, y).name() == "#00ff00" for x in across for y in down)
    assert "<a " not in html and html.count("<img") == html.count('<img src="picture:')


def test_maths_is_typeset_and_bad_maths_is_shown_as_typed(shared_pool):
    page = Page(1)
    page.start(1, 400)
    page.setHtml(page.note("$\\frac{a}{b}$ costs $5 and $\\frac{$"))
    assert page.toPlainText() == "\ufffc costs $5 and \\frac{"


def test_a_note_has_tables_and_shows_its_mistakes_in_red(shared_pool):
    page = Page(1)
    page.start(1, 400)
    page.setHtml(page.note(filled("| a | b |\n|---|---|\n| {{recall|%}} | {{recal|%}} |", {"recall": 0.5})))
    table = page.rootFrame().childFrames()[0]
    assert (table.rows(), table.columns()) == (2, 2) and "50.0%" in page.toPlainText()
    mistake = page.find("[recal: no such number. Did you mean recall?]")
    assert mistake.charFormat().foreground().color() == theme.colour("error")
