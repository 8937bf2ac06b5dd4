import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx


def position(knob):
    return knob.dot.pos().x(), knob.dot.pos().y()


def test_offset_spread_and_shrinkage_are_dragged_on_the_plots(app, fits_started):
    app.go_to("dartboard")
    page = app.view.pages["gps"]
    fits_started.clear()
    app.drag(page.board, position(page.knobs["offset"]), (-2, 0))
    assert app.settle().board.value["bias2"] == approx(4, abs=0.5)
    assert np.ravel(page.board.mean.getData()) == approx([-2, 0], abs=0.15)
    app.drag(page.board, position(page.knobs["spread"]), (-2, -1))
    assert app.settle().board.spread == approx(1, abs=0.1)
    assert np.ptp(page.board.ring.getData()[0]) == approx(2 * app.view.result.board.spread)
    before = app.view.result.board.value["variance"]
    app.drag(page.plot, (0, 1), (0.5, 1))
    assert app.settle().board.value["variance"] == approx(before / 4, rel=0.05)
    QTest.keyClick(page.board, Qt.Key.Key_Up)
    assert app.settle().setup.offset[1] == approx(0.1, abs=0.04)
    assert fits_started == []


def test_darts_land_one_at_a_time_and_the_reading_follows(app):
    darts = app.go_to("dartboard").board.darts
    board = app.view.pages["gps"].board
    app.press(app.view.player.draw_one)
    assert "One dart" in app.reading()
    for _ in range(3):
        app.press(app.view.player.draw_one)
    assert np.transpose(board.darts.getData()) == approx(darts[:4])
    assert f"{darts[:4].var(axis=0, ddof=1).sum():.2f}"[:3] in app.reading() and "4 darts" in app.reading()


def test_the_four_cases_and_the_models_darts(app):
    app.go_to("dartboard")
    assert not app.window.model_dock.family.isVisible()
    app.choose("mode", "Four cases")
    app.settle()
    assert [board.arrow.isVisible() for board in app.view.pages["corners"].boards] == [
        False,
        False,
        True,
        True,
    ]
    app.choose("mode", "Model's predictions")
    page = app.view.pages["model"]
    app.drag(page.plot, (app.settle().inputs[0], 1.8), (-np.pi / 2, 1.8))
    assert app.settle().board.truth[0] == approx(-1, abs=0.01)
    app.type("model.degree", "0")
    assert app.settle().board.value["bias2"] > 1
