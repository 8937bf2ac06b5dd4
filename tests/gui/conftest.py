import gc
import math
from dataclasses import replace
from functools import partial

import pytest
from PySide6.QtCore import QPoint, QSettings, QStandardPaths, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.execution.pool import Pool
from engine.labs import LABS
from gui.panels.form import Row
from gui.shell.display import qt_fault
from gui.shell.window import MainWindow
from gui.theme import dress, theme

LEFT = Qt.MouseButton.LeftButton
NO_KEYS = Qt.KeyboardModifier.NoModifier


class Driver:
    """Works the window as a user does, with the mouse and the keyboard."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.first_pool = window.session.runner.pool

    def shut(self):
        self.window.session.runner.pool = self.first_pool
        self.window.shut()
        assert self.window.session.runner.wait(60_000)

    def dispose(self):
        """A closed window would go on following the theme, and slow every later change of it."""
        if self.window is not None:
            self.shut()
            # These have no parent, and their signals would keep each other and every result alive.
            session = self.window.session
            for part in (self.window, session, session.runner, session.prefetcher, self.window.document):
                part.deleteLater()
            # So have the rows of a form that was never shown.
            for widget in QApplication.topLevelWidgets():
                if isinstance(widget, Row):
                    widget.deleteLater()
            self.window = None
            self.qtbot.wait(10)

    @property
    def setup(self):
        return self.window.document.setup

    @property
    def view(self):
        return self.window.view

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.window.session.is_running)
        self.qtbot.wait(10)
        return self.window.session.result

    def shorten(self):
        """Few runs in every lab, for a test that is not about their precision."""

        def shortened(workspace):
            runs = {
                lab: setup.edited({"runs": 3})
                for lab, setup in workspace.every_setup.items()
                if hasattr(setup, "runs")
            }
            return replace(workspace, setups={**workspace.setups, **runs})

        self.window.document.apply(shortened)
        self.settle()

    def editor(self, key):
        return next(filter(None, (dock.editor(key) for dock in self.window.settings_docks)))

    def type(self, key, text):
        field = self.editor(key).field
        assert field.isVisible()
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def choose(self, combo, text):
        combo = self.editor(combo).field if isinstance(combo, str) else combo
        assert combo.isVisible() and combo.findText(text) >= 0
        combo.showPopup()
        combo.view().setCurrentIndex(combo.model().index(combo.findText(text), 0))
        QTest.keyClick(combo.view(), Qt.Key.Key_Return)

    def source(self, title):
        self.choose(self.window.data_dock.source, title)

    def family(self, title):
        self.choose(self.window.model_dock.family, title)

    def go_to(self, lab):
        tabs = self.window.tabs
        QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(list(LABS).index(lab)).center())
        return self.settle()

    def open(self, path):
        with self.qtbot.waitSignal(self.window.session.runner.opened):
            self.window.opener.open(path)
        self.qtbot.waitUntil(lambda: getattr(self.setup.data, "path", None) == path)
        self.window.opener.dialog.close()
        return self.settle()

    def press(self, button):
        """A widget, or the action behind a toolbar button."""
        widget = button if hasattr(button, "click") else self.window.toolbar.widgetForAction(button)
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))

    def shortcut(self, key, modifier=Qt.KeyboardModifier.ControlModifier):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        neutral = self.window.lesson_dock.body if self.window.page.is_on else self.window.tabs
        neutral.setFocus()
        QTest.keyClick(neutral, key, modifier)

    def click(self, plot, x, y):
        QTest.mouseClick(plot.canvas.viewport(), LEFT, pos=plot.pixel_at(x, y).toPoint())

    def drag(self, plot, start, end, keys=NO_KEYS):
        self.drag_pixels(plot.canvas.viewport(), plot.pixel_at(*start), plot.pixel_at(*end), keys)

    def drag_pixels(self, widget, start, end, keys=NO_KEYS):
        # pyqtgraph ignores moves that come faster than 100 a second.
        for place in (start + (end - start) / 50, start):
            QTest.mouseMove(widget, place.toPoint())
            self.qtbot.wait(20)
        QTest.mousePress(widget, LEFT, keys, pos=start.toPoint())
        for step in range(1, 5):
            self.qtbot.wait(20)
            QTest.mouseMove(widget, (start + (end - start) * step / 4).toPoint())
        self.qtbot.wait(20)
        QTest.mouseRelease(widget, LEFT, keys, pos=end.toPoint())

    def reading(self):
        dock = self.window.reading_dock
        return dock.equation.text() + dock.words.text()


@pytest.fixture
def qtbot(qtbot):
    """A busy machine can miss pytest-qt's five seconds, and no test is about speed."""
    for name in ("waitUntil", "waitSignal", "waitExposed"):
        setattr(qtbot, name, partial(getattr(qtbot, name), timeout=120_000))
    return qtbot


@pytest.fixture(scope="session")
def shared_pool(qapp):
    """Workers take seconds to start, so the windows of all tests borrow the same ones."""
    assert not qt_fault()
    dress(qapp)
    pool = Pool()
    yield pool
    pool.close()


@pytest.fixture
def launch(qtbot, tmp_path, shared_pool, monkeypatch):
    drivers = []
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path))

    def open_window():
        window = MainWindow(QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat))
        driver = Driver(qtbot, window)
        drivers.append(driver)
        window.session.runner.pool = shared_pool
        window.resize(1366, 768)
        window.show()
        qtbot.waitExposed(window)
        driver.settle()
        return driver

    gc.disable()
    yield open_window
    for driver in drivers:
        driver.dispose()
    theme.set_scale(zoom=1, magnification=1, ceiling=math.inf)
    gc.collect()
    # What is left is mostly modules, which would take a third of a second to go through after each test.
    gc.freeze()
    gc.enable()


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture
def fits_started(monkeypatch):
    """The studies that the runner begins from here on."""
    from engine.execution import work

    started, simulation = [], work.Simulation
    monkeypatch.setattr(
        work, "Simulation", lambda study, pool: started.append(study) or simulation(study, pool)
    )
    return started
