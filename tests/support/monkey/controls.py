"""Moves on whatever control is in reach, and on the window itself. A move says whether it found work."""

import gc

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabWidget,
)

from engine.document.lesson_file import BUILT_IN
from monkey.menus import use_the_menus
from monkey.user import Key, Keys, Mouse

Area = Qt.DockWidgetArea
# The shortcuts that the other hand may press while a slider is held.
_WHILE_HELD = ("undo", "redo", "next", "back", "pin", "pin-another", "hide-truth", "stop", "reset-axes")


def slide(monkey):
    if not (slider := monkey.pick(QSlider)):
        return False
    slider.setSliderDown(True)
    for _ in range(monkey.rng.randint(1, 3)):
        slider.setValue(monkey.rng.randint(0, slider.maximum() * 2 // 3))
        monkey.wait(1)
    slider.setSliderDown(False)
    return True


def hold_a_slider(monkey):
    """Rests on the handle, creeps a notch at a time, and perhaps presses a shortcut before letting go."""
    if not (slider := monkey.pick(QSlider)):
        return False
    slider.setSliderDown(True)
    monkey.wait(monkey.rng.choice([1, 60]))
    for _ in range(monkey.rng.randint(0, 4)):
        slider.setValue(slider.value() + monkey.rng.choice([-1, 1, 1]))
        monkey.wait(1)
        if monkey.chance(0.2):
            change_lab(monkey) if monkey.chance(0.2) else use_the_menus(monkey, _WHILE_HELD)
    slider.setSliderDown(False)
    return True


def type_a_value(monkey):
    return monkey.write(monkey.pick(QLineEdit))


def type_a_text(monkey):
    return monkey.write(monkey.pick(QPlainTextEdit))


def choose(monkey):
    return monkey.choose(monkey.pick(QComboBox))


def press(monkey):
    button = monkey.pick(QAbstractButton)
    # A button with a menu would wait for a choice.
    return not getattr(button, "menu", lambda: None)() and monkey.click(button)


def click_a_row(monkey, within=None):
    if not (rows := monkey.pick(QAbstractItemView, within)):
        return False
    QTest.mouseClick(rows.viewport(), Mouse.LeftButton, pos=monkey.point_in(rows.viewport()))
    if not QApplication.activePopupWidget():
        QTest.keyClick(rows, Key.Key_Space)
    return True


def change_lab(monkey):
    return monkey.trigger(monkey.one_of(monkey.window.menus.labs))


def use_a_tool(monkey):
    return monkey.trigger(monkey.one_of(monkey.window.view.tools))


def undo(monkey):
    return monkey.trigger(monkey.window.menus.undo if monkey.chance(0.7) else monkey.window.menus.redo)


def open_a_lesson(monkey):
    monkey.window.file_actions.open_built_in(monkey.rng.choice(BUILT_IN))
    monkey.document.turn(lambda state: state.at(monkey.rng.randrange(max(len(state.lesson.steps), 1))))
    return True


def open_an_experiment(monkey):
    menus = monkey.window.menus
    return monkey.trigger(menus.experiments) and monkey.click(monkey.one_of(menus.gallery.cards))


def explain(monkey):
    if control := monkey.pick(monkey.rng.choice([QSlider, QLineEdit, QComboBox])):
        control.setFocus()
    return monkey.trigger(monkey.window.explainer.explain)


def leave_a_dialog(monkey):
    if not (dialog := QApplication.activeModalWidget() or monkey.pick(QDialog)):
        return False
    if tabs := monkey.pick(QTabWidget, dialog):
        tabs.setCurrentIndex(monkey.rng.randrange(tabs.count()))
    QTest.keyClick(
        dialog, monkey.rng.choice([Key.Key_Escape, Key.Key_Escape, Key.Key_Return]), Keys.NoModifier
    )
    return True


def rearrange(monkey):
    window, rng = monkey.window, monkey.rng
    dock = rng.choice(window.docks.closable)
    rng.choice(
        [
            lambda: dock.setFloating(not dock.isFloating()),
            lambda: window.addDockWidget(
                rng.choice([Area.LeftDockWidgetArea, Area.RightDockWidgetArea]), dock
            ),
            lambda: window.resize(rng.randint(900, 1600), rng.randint(600, 1000)),
            window.docking.reset,
            window.presenter.leave,
        ]
    )()
    return True


def close_in_mid_run(monkey):
    monkey.window.session.restart()
    monkey.app.dispose()
    gc.collect()
    monkey.app = monkey.launch()
    monkey.window.make_offers()
    return True
