import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QStyle, QStyleOptionSlider

from engine import api
from engine.execution import runner
from gui import prefetch

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(prefetch, "usable_cores", lambda: 2)


@pytest.fixture
def no_rest(app):
    """On a busy machine, the wait between two moves would count as a rest."""
    app.window.session._rest.setInterval(600_000)


def grip(app, key):
    """Presses the slider's handle, and waits for its neighbours to be fitted."""
    slider, option = app.editor(key).slider, QStyleOptionSlider()
    slider.initStyleOption(option)
    handle = slider.style().subControlRect(
        QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, slider
    )
    QTest.mousePress(slider, LEFT, pos=handle.center())
    lookahead = app.window.session.prefetcher.lookahead
    app.qtbot.waitUntil(lambda: not lookahead.is_working)
    return slider, handle.center()


def test_a_drag_draws_each_notch_without_fitting_and_ends_on_the_full_result(app, no_rest, fits_started):
    slider, start = grip(app, "data.n")
    drawn = set()
    for pixels in (2, 4, 6):
        QTest.mouseMove(slider, start + QPoint(pixels, 0))
        assert app.view.result.setup == app.setup
        drawn.add(len(app.view.fits.points.getData()[0]))
    assert len(drawn) == 3 and max(drawn) == app.setup.data.n and not fits_started
    QTest.mouseRelease(slider, LEFT, pos=start + QPoint(6, 0))
    result = app.settle()
    expected = api.run("tradeoff", {"data": dict(app.setup.data), "model": dict(app.setup.model)})
    assert result.is_final and result.reading == expected.reading


def test_a_hand_that_rests_gets_the_full_result_before_it_lets_go(app):
    slider, start = grip(app, "data.sigma")
    QTest.mouseMove(slider, start + QPoint(5, 0))
    result = app.settle()
    assert slider.isSliderDown() and result.is_final and result.setup == app.setup
    app.qtbot.waitUntil(lambda: app.window.reading_dock.reading == result.reading)
    QTest.mouseRelease(slider, LEFT, pos=start + QPoint(5, 0))


def test_a_drag_goes_on_when_the_process_is_gone(app):
    slider, start = grip(app, "data.n")
    before = app.setup.data.n
    app.window.session.prefetcher.lookahead._process.kill()
    QTest.mouseMove(slider, start + QPoint(40, 0))
    QTest.mouseRelease(slider, LEFT, pos=start + QPoint(40, 0))
    assert app.settle().setup.data.n == app.setup.data.n > before


def test_undo_may_change_the_kind_of_data_while_its_slider_is_held(app):
    app.window.document.edit({"data": {"kind": "multivariate"}, "runs": 2, "sweep.values": [1]})
    app.settle()
    slider, start = grip(app, "data.p")
    QTest.mouseMove(slider, start + QPoint(6, 0))
    for _ in range(2):
        app.window.document.undo()
    slider.setSliderDown(False)
    assert app.settle().setup.data.kind == "formula"


def test_the_process_is_let_go_while_the_fits_are_left_to_the_workers(app):
    lookahead = app.window.session.prefetcher.lookahead
    for kind, is_kept in (("knn", True), ("svm", False), ("tree", True)):
        app.window.document.edit({"model": {"kind": kind}, "runs": 2})
        app.settle()
        app.editor("data.n").slider.entered.emit()
        assert lookahead.is_started == is_kept


def test_a_slider_of_the_last_lab_is_not_fitted_ahead(app):
    app.window.document.touched.emit("spread", [1.0, 1.5])
    assert not app.window.session.prefetcher.lookahead.is_started


def test_a_table_is_never_read_ahead(app, mixed_table):
    app.open(mixed_table)
    app.go_to("tradeoff")
    app.window.session.prefetcher.close()
    app.editor("runs").slider.entered.emit()
    assert not app.window.session.prefetcher.lookahead.is_started


def test_idle_processes_are_let_go(launch, monkeypatch):
    monkeypatch.setattr(prefetch, "IDLE_SECONDS", 0.2)
    monkeypatch.setattr(runner, "IDLE_SECONDS", 0.2)
    app = launch()
    session = app.window.session
    session.runner.pool = pool = app.first_pool
    starts, start = [], pool.start
    monkeypatch.setattr(pool, "start", lambda: (start(), starts.append(pool._executor)))
    session.warm_up()
    assert session.prefetcher.lookahead.is_started
    app.qtbot.waitUntil(lambda: bool(starts) and not starts[0].active)
    app.qtbot.waitUntil(lambda: not session.prefetcher.lookahead.is_started)
