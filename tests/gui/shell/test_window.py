import multiprocessing
import os
import subprocess
import sys

import psutil
import pytest
from PySide6.QtCore import QMimeData, QPointF, QSize, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QSlider,
)

from engine import api
from engine.labs import LABS
from engine.studies.curves import CurveProblem
from gui.shell.layout import first_zoom, is_cramped
from gui.theme import theme
from paths import ROOT


def faults(app):
    return [label.text() for label in app.window.findChildren(QLabel, "fault") if label.isVisible()]


def test_the_newest_edit_wins_and_equals_the_headless_result(app):
    app.type("runs", "100000")
    for n in ("15", "90", "25"):
        app.type("data.n", n)
    app.type("runs", "300")
    assert app.settle().to_json() == api.run("tradeoff", app.setup.model_dump()).to_json()
    assert (app.view.result.setup.data.n, app.window.status.text.text()) == (25, "300 of 300 training sets")


def test_a_whole_drag_is_one_step_to_undo(app):
    slider = app.editor("data.sigma").slider
    middle = slider.height() / 2
    app.drag_pixels(slider, QPointF(slider.width() * 0.28, middle), QPointF(slider.width() * 0.8, middle))
    dragged = app.settle().setup.data.sigma
    assert dragged > 1.3
    app.shortcut(Qt.Key.Key_Z)
    assert app.settle().setup.data.sigma == 0.5 and app.editor("data.sigma").field.text() == "0.5"
    assert not app.window.menus.undo.isEnabled()
    app.shortcut(Qt.Key.Key_Y)
    assert app.settle().setup.data.sigma == dragged


def test_each_move_of_a_quick_drag_is_drawn_before_the_next_is_taken(app, monkeypatch):
    monkeypatch.setattr("engine.execution.runner._SECONDS_FOR_FIRST_RESULT", 60)
    slider = app.editor("data.n").slider
    slider.setSliderDown(True)
    for _ in range(3):
        slider.setValue(slider.value() + 1)
        assert app.view.result.setup == app.setup
        assert len(app.view.fits.points.getData()[0]) == app.setup.data.n
    slider.setSliderDown(False)
    assert app.settle().done == 500


def test_a_drag_does_not_wait_for_fits_in_the_workers(app, monkeypatch):
    app.type("runs", "20")
    app.family("Neural network")
    before = app.settle()
    monkeypatch.setattr("engine.execution.runner._SECONDS_FOR_FIRST_RESULT", 60)
    slider = app.editor("data.n").slider
    slider.setSliderDown(True)
    slider.setValue(slider.value() + 1)
    assert app.view.result is before and before.setup != app.setup
    slider.setSliderDown(False)
    assert app.settle().setup == app.setup


def test_the_reading_shows_its_equation_and_its_words_whole_and_side_by_side(app):
    equation, words = app.window.reading_dock.equation, app.window.reading_dock.words
    for width in (1366, 1000):
        app.window.resize(width, 768)
        app.qtbot.wait(50)
        assert equation.geometry().right() < words.geometry().left()
        for text in (equation, words):
            assert text.verticalScrollBar().maximum() == text.horizontalScrollBar().maximum() == 0


def test_a_slider_answers_the_keyboard_and_ends_at_unlimited(app):
    app.family("Decision tree")
    QTest.keyClick(app.editor("model.depth").slider, Qt.Key.Key_End)
    assert app.settle().setup.model.depth is None
    assert app.editor("model.depth").field.text() == "∞"


@pytest.mark.parametrize(
    ("key", "bad", "reason", "good"),
    [
        ("data.f", "sin(x", "bracket", "x"),
        ("data.f", "log(x)", "undefined", "x"),
        ("data.n", "-4", "from 1", "40"),
    ],
)
def test_bad_input_is_marked_and_the_picture_stays(app, key, bad, reason, good):
    before = app.view.result
    app.type(key, bad)
    app.settle()
    assert reason in faults(app)[0]
    assert app.view.isVisible() and app.view.result is before
    app.type(key, good)
    assert app.settle() and not faults(app) and not app.window.stage.banner.isVisible()


def test_a_formula_applies_after_a_pause_in_typing(app):
    field = app.editor("data.f").field
    QTest.keyClick(field, Qt.Key.Key_End)
    QTest.keyClicks(field, " + x")
    app.qtbot.waitUntil(lambda: app.setup.data.f == "sin(x) + x")
    assert app.window.data_dock.source.currentText() == "Your formula"


def test_results_sharpen_and_stop_keeps_the_last(app):
    seen = []
    app.window.session.result_ready.connect(lambda result: seen.append(result.done))
    app.type("runs", "100000")
    app.qtbot.waitUntil(lambda: len(seen) >= 2)
    app.press(app.window.status.button)
    stopped_at = app.view.result.done
    app.qtbot.wait(300)
    assert seen[0] < seen[-1] == stopped_at == app.view.result.done < 100_000
    assert app.window.status.text.text().startswith("Stopped at")


def test_a_failed_fit_gives_a_message_and_the_next_edit_works(app, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(CurveProblem, "trial", lambda *_: 1 / 0)
        app.type("data.n", "21")
        app.settle()
    assert "could not be fitted" in app.window.stage.banner_text.text()
    app.type("data.n", "22")
    assert app.settle().setup.data.n == 22 and not app.window.stage.banner.isVisible()


def test_a_dead_worker_gives_a_message_and_the_next_edit_works(app):
    app.window.document.edit({"data": {"kind": "classes"}, "model": {"kind": "svm"}})
    app.type("runs", "100000")
    app.qtbot.waitUntil(lambda: app.view.result.setup == app.setup and app.view.result.done > 100)
    for worker in multiprocessing.active_children():
        worker.kill()
    app.settle()
    assert "worker process stopped" in app.window.stage.banner_text.text()
    app.type("runs", "4")
    assert app.settle().done == 4


def test_layout_and_theme_are_remembered_until_reset(launch):
    first = launch().window
    first.model_dock.close()
    first.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, first.data_dock)
    first.menus.themes["dark"].trigger()
    assert first.view.complexity.canvas.backgroundBrush().color().lightness() < 60
    first.close()
    theme.set_mode("light")
    second = launch().window
    assert theme.is_dark and not second.model_dock.isVisible()
    assert second.dockWidgetArea(second.data_dock) == Qt.DockWidgetArea.RightDockWidgetArea
    second.menus.reset_layout.trigger()
    assert second.model_dock.isVisible()
    assert second.dockWidgetArea(second.data_dock) == Qt.DockWidgetArea.LeftDockWidgetArea


def test_a_file_opens_from_the_menu_and_its_columns_can_be_chosen(app, mixed_table, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (mixed_table, ""))
    app.shortcut(Qt.Key.Key_O)
    app.qtbot.waitUntil(lambda: app.setup.data.kind == "table")
    app.type("runs", "4")
    assert app.settle().problem.table.target == "price"
    assert "bias² + noise" in app.reading() and "left out" in app.reading()
    app.choose("data.target", "sold")
    assert app.settle().problem.loss == "Brier score"
    features = app.editor("data.features").list
    features.setCurrentItem(features.findItems("price", Qt.MatchFlag.MatchExactly)[0])
    QTest.keyClick(features, Qt.Key.Key_Space)
    assert app.settle().problem.table.features == ("age", "size", "town")
    app.choose("along", "town")
    assert app.settle().errors.picture.x_names == {0: "north", 1: "south"}


def test_a_dropped_file_of_scores_opens_in_the_classifier(app, write_table):
    dropped = QMimeData()
    dropped.setUrls(
        [QUrl.fromLocalFile(write_table(label=["<b>a", "<b>a", "b", "b", "b"], score=[4, 2, 3, 1, 0]))]
    )
    drop = (
        QPointF(600, 300),
        Qt.DropAction.CopyAction,
        dropped,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(app.window, QDragEnterEvent(*drop))
    QApplication.sendEvent(app.window, QDropEvent(*drop))
    app.qtbot.waitUntil(lambda: app.setup.data.kind == "scores")
    assert app.settle().scored.roc.auc == pytest.approx(5 / 6)
    assert "&lt;b&gt;a" in app.reading() and "&lt;b&gt;a" in app.view.confusion.cells[0, 2].text()
    assert not app.window.model_dock.family.isVisible()


def test_a_bad_file_loses_nothing(app, tmp_path):
    before = app.window.document.workspace
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n3,4\n5,6,7\n")
    app.window.opener.open(str(tmp_path / "bad.csv"))
    app.qtbot.waitUntil(app.window.stage.banner.isVisible)
    assert "line 4" in app.window.stage.banner_text.text()
    assert app.window.document.workspace is before


@pytest.mark.parametrize("lab", LABS)
def test_every_control_has_a_tooltip_a_name_and_room(few_remedies, app, lab):
    app.shorten()
    app.go_to(lab)
    app.qtbot.waitUntil(
        lambda: not any(dock.scroller.verticalScrollBar().maximum() for dock in app.window.docks.closable)
    )
    kinds = (QLineEdit, QSlider, QComboBox, QAbstractButton)
    controls = [c for kind in kinds for c in app.window.findChildren(kind) if c.isVisible()]
    for control in (c for c in controls if not c.objectName().startswith("qt_")):
        assert control.toolTip(), control
        assert control.accessibleName() or control.text(), control
    assert app.window.width() == 1366 and app.window.height() == 768


CLOSING = """
import sys
from PySide6.QtCore import QTimer
import gui.shell.app

class Closing(gui.shell.app.MainWindow):
    def show(self):
        super().show()
        self.document.edit({"data": {"kind": "classes"}, "runs": 100000})
        self.document.mark_saved()
        self.session.result_ready.connect(self.once_running)

    def once_running(self, result):
        # The first few fits are made in a thread, before any worker has started.
        if result.done > 100:
            print("running", flush=True)
            sys.stdin.readline()
            QTimer.singleShot(0, self.close)

if __name__ == "__main__":
    gui.shell.app.MainWindow = Closing
    sys.exit(gui.shell.app.launch(None))
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("is_killed", [False, True])
def test_ending_in_mid_run_leaves_no_process(qtbot, tmp_path, is_killed):
    (tmp_path / "closing.py").write_text(CLOSING)
    environment = os.environ | {
        "XDG_CONFIG_HOME": str(tmp_path),
        "XDG_DATA_HOME": str(tmp_path),
        "PYTHONPATH": str(ROOT),
    }
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, tmp_path / "closing.py"], env=environment, text=True, **pipes
    ) as program:
        assert program.stdout.readline() == "running\n"
        children = psutil.Process(program.pid).children(recursive=True)
        has_worker = any("--multiprocessing-fork" in child.cmdline() for child in children)
        if is_killed:
            program.kill()
        _, errors = program.communicate(timeout=60)
    assert is_killed or (program.returncode == 0 and "Traceback" not in errors)
    assert has_worker
    qtbot.waitUntil(lambda: all(map(has_ended, children)))


@pytest.mark.parametrize(("screen", "zoom"), [((1366, 768), 100), ((3840, 2160), 100), ((960, 540), 70)])
def test_only_a_small_screen_starts_with_smaller_type(screen, zoom):
    assert first_zoom(QSize(*screen)) == zoom


@pytest.mark.parametrize(
    ("screen", "fills"), [((1366, 768), True), ((1600, 900), True), ((1920, 1040), False)]
)
def test_the_first_window_is_maximised_where_it_would_not_fit(screen, fills):
    assert is_cramped(QSize(*screen)) == fills


def test_a_new_reading_is_arranged_before_it_is_painted(app):
    dock = app.window.reading_dock
    reading = dock.reading
    dock.show_reading(None)
    app.qtbot.wait(10)
    dock.show_reading(reading)
    assert dock.equation.width() > 300 and dock.words.x() > dock.equation.geometry().right()
