"""Random use of the window. MONKEY_ACTIONS and MONKEY_SEED change its length and its course."""

import gc
import logging
import os
import random

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QSlider,
)

from engine.document.lesson_file import BUILT_IN, load_lesson
from gui.plots.plot import Plot
from gui.theme import theme
from paths import SAMPLES

ACTIONS = int(os.environ.get("MONKEY_ACTIONS", "250"))
SEED = int(os.environ.get("MONKEY_SEED", "0"))
SAMPLE = SAMPLES / "version-1.bvlab"
Key, Mouse, Area = Qt.Key, Qt.MouseButton, Qt.DockWidgetArea
TYPED = (
    "",
    "0",
    "1",
    "2",
    "7",
    "30",
    "-1",
    "0.5",
    "1e-9",
    "1e99",
    "nan",
    "1, 2",
    "x",
    "1/x",
    "exp(9*x)",
    "<b>",
    "null",
)
KEYS = [
    getattr(Key, f"Key_{name}")
    for name in (
        "Left",
        "Right",
        "Up",
        "Down",
        "Escape",
        "Period",
        "Insert",
        "Delete",
        "B",
        "Tab",
        "Plus",
        "Minus",
    )
]
# Each of these ends the window, or takes minutes.
SKIPPED = {"quit", "export-a-handout"}


class Monkey:
    def __init__(self, launch, rng, files):
        self.launch, self.rng, self.files = launch, rng, files
        self.app = launch()

    @property
    def window(self):
        return self.app.window

    def pick(self, kind, within=None):
        found = [
            widget
            for widget in (within or self.window).findChildren(kind)
            if widget.isVisible() and widget.isEnabled()
        ]
        return self.rng.choice(found) if found else None

    def slide(self):
        if slider := self.pick(QSlider):
            slider.setSliderDown(True)
            for _ in range(self.rng.randint(1, 4)):
                slider.setValue(self.rng.randint(0, slider.maximum() * 2 // 3))
                self.app.qtbot.wait(5)
            slider.setSliderDown(False)

    def type(self):
        if field := self.pick(QLineEdit):
            field.selectAll()
            QTest.keyClick(field, Key.Key_Backspace)
            QTest.keyClicks(field, self.rng.choice(TYPED))
            QTest.keyClick(field, Key.Key_Return)

    def choose(self):
        if (combo := self.pick(QComboBox)) and combo.count():
            place = self.rng.randrange(combo.count())
            combo.setCurrentIndex(place)
            combo.activated.emit(place)

    def press(self):
        # A button with a menu would wait for a choice.
        if (button := self.pick(QAbstractButton)) and not getattr(button, "menu", lambda: None)():
            button.click()

    def command(self):
        actions = [*self.window.actions(), *self.app.view.tools]
        self.rng.choice(
            [action for action in actions if action.isEnabled() and action.objectName() not in SKIPPED]
        ).trigger()

    def menu(self):
        menus, exporter = self.window.menus, self.window.exporter
        menu = self.rng.choice(
            [menus.plots, menus.plots, menus.recent, exporter.save_menu, exporter.copy_menu]
        )
        if menu.isEnabled():
            menu.aboutToShow.emit()
            if menu.actions():
                self.rng.choice(menu.actions()).trigger()

    def change_lab(self):
        self.window.tabs.setCurrentIndex(self.rng.randrange(self.window.tabs.count()))

    def undo(self):
        self.rng.choice([self.window.menus.undo] * 2 + [self.window.menus.redo]).trigger()

    def touch_a_plot(self):
        if plot := self.pick(Plot):
            canvas = plot.canvas.viewport()
            start, end = (
                QPoint(self.rng.randrange(canvas.width()), self.rng.randrange(canvas.height())) for _ in "ab"
            )
            if self.rng.random() < 0.3:
                self.app.drag_pixels(canvas, QPointF(start), QPointF(end))
            else:
                QTest.mouseClick(canvas, self.rng.choice([Mouse.LeftButton, Mouse.RightButton]), pos=start)
            # The click may have led to another lab, and a hidden plot has no focus.
            if plot.isVisible():
                QTest.keyClick(plot, self.rng.choice(KEYS))

    def open(self):
        if self.rng.random() < 0.3:
            self.window.file_actions.open_built_in(self.rng.choice(BUILT_IN))
            self.window.document.turn(lambda state: state.at(self.rng.randrange(9)))
        else:
            self.window.file_actions.open(str(self.rng.choice(self.files)))

    def rearrange(self):
        dock = self.rng.choice(self.window.docks.closable)
        self.rng.choice(
            [
                lambda: dock.setFloating(not dock.isFloating()),
                dock.toggleViewAction().trigger,
                lambda: self.window.addDockWidget(
                    self.rng.choice([Area.LeftDockWidgetArea, Area.RightDockWidgetArea]), dock
                ),
                lambda: self.window.resize(self.rng.randint(900, 1600), self.rng.randint(600, 1000)),
                lambda: theme.set_mode(self.rng.choice(["light", "dark"])),
                self.window.docking.reset,
                self.window.presenter.leave,
            ]
        )()

    def close_in_mid_run(self):
        self.window.session.restart()
        self.app.dispose()
        gc.collect()
        self.app = self.launch()
        self.window.make_offers()

    def await_a_result(self):
        session = self.window.session
        for _ in range(100):
            if session.result or not session.is_running:
                break
            self.app.qtbot.wait(20)

    def check_the_screen(self):
        """Once the engine has answered, what is drawn is the setup that the forms show."""
        window, session = self.window, self.window.session
        if session.result:
            assert session.result.setup == window.document.setup
            if not window.document.state.cover:
                assert window.stage.currentWidget() is window.view
                assert window.view.result.setup == window.document.setup


WEIGHTS = {
    Monkey.slide: 16,
    Monkey.type: 10,
    Monkey.choose: 14,
    Monkey.press: 8,
    Monkey.command: 16,
    Monkey.menu: 2,
    Monkey.change_lab: 8,
    Monkey.undo: 5,
    Monkey.touch_a_plot: 12,
    Monkey.open: 3,
    Monkey.rearrange: 5,
    Monkey.close_in_mid_run: 0.4,
}


@pytest.mark.usefixtures("few_folds")
@pytest.mark.parametrize(
    "actions", [60, pytest.param(ACTIONS, marks=pytest.mark.thorough)], ids=["short", "long"]
)
def test_nothing_a_user_does_crashes_the_window_or_leaves_a_stale_result(
    launch, mixed_table, tmp_path, monkeypatch, caplog, actions
):
    rng, saved = random.Random(SEED), tmp_path / "saved.bvlab"
    files = [mixed_table, SAMPLE, saved, __file__]
    answers = [
        QMessageBox.StandardButton.Save,
        QMessageBox.StandardButton.Discard,
        QMessageBox.StandardButton.Cancel,
    ]
    monkeypatch.setattr(QMessageBox, "exec", lambda _: rng.choice(answers))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(rng.choice(files)), ""))
    monkeypatch.setattr(
        QFileDialog,
        "getSaveFileName",
        lambda *args: (str(saved.with_suffix(rng.choice(args[3].split(";;")).partition("*")[2][:-1])), ""),
    )
    monkey = Monkey(launch, rng, files)
    for count, act in enumerate(rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=actions)):
        print(count, act.__name__, monkey.window.document.workspace.lab, flush=True)
        with monkey.app.qtbot.capture_exceptions() as escaped:
            act(monkey)
            if dialog := QApplication.activeModalWidget():
                dialog.buttons.accepted.emit()
            monkey.app.qtbot.wait(1)
            is_checked = rng.random() < 0.4
            if is_checked:
                monkey.await_a_result()
        for _, error, _ in escaped:
            raise error
        if is_checked:
            monkey.check_the_screen()
        assert not [record.exc_text for record in caplog.records if record.levelno >= logging.ERROR]
    assert not saved.exists() or load_lesson(saved).steps
