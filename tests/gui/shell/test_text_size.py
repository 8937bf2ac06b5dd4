"""Nothing is clipped at any text size, or in the smallest window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from engine.labs import TABS
from gui.plots.plot import Plot
from gui.theme import px, theme


def shrink(app):
    """Each resize may allow smaller text, and so a smaller window."""
    for _ in range(3):
        app.window.resize(1, 1)
        app.qtbot.wait(20)


def clipped(app):
    window, reading = app.window, app.window.reading_dock.scroller
    faults = ["reading"] * bool(
        reading.verticalScrollBar().maximum() or reading.horizontalScrollBar().maximum()
    )
    faults += ["tabs"] * (window.tabs.isVisible() and window.tabs.width() < window.tabs.sizeHint().width())
    buttons = [window.toolbar.widgetForAction(tool) for tool in app.view.tools if not window.page.is_on]
    faults += [button.text() for button in buttons if not button.isVisible()]
    faults += [
        dock.objectName()
        for dock in window.settings_docks
        if dock.isVisible() and dock.body.width() > dock.scroller.viewport().width()
    ]
    faults += [
        button.text()
        for button in window.lesson_dock.findChildren(QToolButton)
        if button.isVisible() and button.width() < button.sizeHint().width()
    ]
    for plot in filter(Plot.isVisible, app.view.findChildren(Plot)):
        is_whole = plot.title.isHidden() or plot.title.fitted_font() is not None
        is_whole &= plot.rect().contains(plot.canvas.geometry())
        if not is_whole or min(plot.box.width(), plot.box.height()) < px(45):
            faults.append(plot.title.text())
    return faults


def assert_whole(app):
    def check():
        assert clipped(app) == [], app.window.document.workspace.lab

    app.qtbot.waitUntil(check)


@pytest.mark.parametrize("is_smallest", [False, True], ids=["largest text", "smallest window"])
def test_every_lab_is_whole(few_remedies, app, is_smallest):
    app.shorten()
    theme.set_scale(zoom=2)
    if is_smallest:
        shrink(app)
    size = app.window.size()
    assert theme.scale == (0.7 if is_smallest else 1.3)
    for lab in TABS.values():
        app.choose(app.window.toolbar.list, lab.title)
        app.settle()
        assert_whole(app)
    assert app.window.size() == size


def test_the_text_stops_at_what_fits_says_so_and_comes_back_with_the_room(app):
    window = app.window
    for _ in range(2):
        app.shortcut(Qt.Key.Key_Plus)
    assert theme.scale == 1.2 and window.tabs.isVisible()
    assert_whole(app)
    for _ in range(2):
        QTest.keyClick(window, Qt.Key.Key_Plus, Qt.KeyboardModifier.ControlModifier)
    assert theme.zoom == 1.3 and "as large as this window can hold" in window.stage.banner_text.text()

    shrink(app)
    assert window.status.text.text() == "Text is at 70%, to fit the window"
    window.resize(1366, 768)
    app.qtbot.waitUntil(lambda: theme.scale == 1.3)
    assert_whole(app)

    theme.set_scale(zoom=2)
    for dock in window.docks.closable:
        dock.close()
    app.qtbot.waitUntil(lambda: theme.scale == 1.6)
    window.text_size.smaller.trigger()
    assert theme.scale == 1.5


def test_a_lesson_is_whole_in_the_smallest_window_and_an_export_keeps_its_own_size(app):
    app.window.file_actions.open_built_in("bias-variance")
    app.window.document.turn(lambda state: state.at(12, asks=False))
    app.settle()
    shrink(app)
    assert_whole(app)
    app.press(app.window.lesson_dock.to_lab)
    shrink(app)
    assert_whole(app)
    with theme.printing(scale=1):
        assert theme.scale == 1
    assert theme.scale == 0.7
