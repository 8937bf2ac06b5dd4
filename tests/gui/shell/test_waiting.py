"""Neither a slow file nor a slow fit holds up the window's other work."""

from threading import Event
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.data.readers.progress import Interrupted, report_progress
from engine.data.tables import file
from engine.studies.edited_fit import EditedFitStudy


@pytest.fixture
def slow_file(monkeypatch):
    """Reading any file stays at 40% until `may_end` is set."""
    gate, read_sheet = SimpleNamespace(may_end=Event(), interrupted=Event()), file.read_sheet

    def slowly(*arguments):
        try:
            while not gate.may_end.wait(0.01):
                report_progress(0.4)
        except Interrupted:
            gate.interrupted.set()
            raise
        return read_sheet(*arguments)

    monkeypatch.setattr(file, "read_sheet", slowly)
    yield gate
    gate.may_end.set()


def test_results_come_while_a_file_is_read(app, mixed_table, slow_file, fits_started):
    app.window.opener.open(mixed_table)
    app.qtbot.waitUntil(lambda: app.window.status.bar.value() == 40)
    app.type("data.n", "50")
    assert app.settle().setup.data.n == 50
    app.shortcut(Qt.Key.Key_Z)
    assert app.settle().setup.data.n == 40 and len(fits_started) == 1
    assert app.window.status.text.text() == "Reading homes.csv…"
    slow_file.may_end.set()
    app.qtbot.waitUntil(lambda: app.setup.data.kind == "table")


def test_stop_interrupts_the_reading_and_keeps_the_result(app, mixed_table, slow_file):
    before, status = app.view.result, app.window.status
    app.window.opener.open(mixed_table)
    app.qtbot.waitUntil(lambda: status.bar.value() == 40)
    app.press(status.button)
    app.qtbot.waitUntil(slow_file.interrupted.is_set)
    app.qtbot.wait(50)
    assert app.view.result is before and app.setup == before.setup
    assert status.text.text() == "500 of 500 training sets" and not status.bar.isVisible()


def test_a_point_moved_under_a_slow_model_blocks_neither_stop_nor_the_next_edit(app, fits_started):
    app.window.document.edit({"runs": 2, "model": {"kind": "network"}, "sweep.values": [2]})
    app.settle()
    plot = app.view.fits.plot
    plot.setFocus()
    QTest.keyClick(plot, Qt.Key.Key_Period)
    QTest.keyClick(plot, Qt.Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
    assert app.settle().edited_fit and isinstance(fits_started[-1], EditedFitStudy)

    app.window.document.edit({"model": {"kind": "network", "bags": 500, "epochs": 2000}})
    app.qtbot.waitUntil(lambda: isinstance(fits_started[-1], EditedFitStudy) and len(fits_started) > 3)
    assert not fits_started[-1].pace.is_quick
    app.press(app.window.status.button)
    assert app.window.status.text.text() == "Stopped before the first result"
    app.family("Linear")
    assert app.settle().edited_fit
