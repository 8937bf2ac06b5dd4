"""Pin, Hide truth, and editing the points by hand."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from engine.labs import LABS
from gui.panels.text import LiveText

Key = Qt.Key


def right_click(plot, x, y):
    QTest.mouseClick(plot.canvas.viewport(), Qt.MouseButton.RightButton, pos=plot.pixel_at(x, y).toPoint())


def ghosts(plot):
    return [
        ghost.getData()[1].tolist()
        for ghost in plot.ghosts.items
        if ghost.isVisible() and ghost.getData()[1].size
    ]


def test_pin_keeps_the_curves_and_the_reading_says_what_they_were(app):
    before = [point["test_error"] for point in app.settle().to_json()["sweep"]]
    app.press(app.window.menus.buttons[app.window.teaching.pin])
    app.type("data.sigma", "0.2")
    app.settle()
    assert "was 0.301" in app.reading() and "was 0.250" in app.reading()
    assert any(curve[:10] == pytest.approx(before[:10]) for curve in ghosts(app.view.complexity))
    app.family("Nearest neighbours")
    app.settle()
    assert not ghosts(app.view.complexity) and ghosts(app.view.fits.plot)
    app.shortcut(Key.Key_K)
    app.settle()
    assert "was" not in app.reading() and not ghosts(app.view.fits.plot)


@pytest.mark.parametrize("lab", [lab for lab in LABS if lab != "diagnose"])
def test_every_lab_compares_with_its_pin(app, lab):
    app.shorten()
    app.go_to(lab)
    app.shortcut(Key.Key_K)
    app.type(*(("correct", "70") if lab == "intervals" else ("seed", "1")))
    app.settle()
    assert "was " in app.reading()


@pytest.mark.parametrize("lab", [lab for lab in LABS if lab != "diagnose"])
def test_a_hidden_truth_is_in_no_legend_reading_or_form(app, lab):
    def giveaways():
        texts = app.window.findChildren(QLabel) + app.window.findChildren(LiveText)
        shown = [label.text() for label in texts if label.isVisible()]
        words = (
            "true f",
            "true error",
            "true sampling",
            "+ truth",
            "truth is 8",
            "bias²",
            "best possible",
            "Noise σ",
        )
        return [word for word in (*words, "Separation", "Offset") if word in " ".join(shown)]

    app.shorten()
    app.go_to(lab)
    before = giveaways()
    app.go_to("tradeoff")
    app.shortcut(Key.Key_H)
    app.go_to(lab)
    assert before and not giveaways()
    app.shortcut(Key.Key_H)
    app.settle()
    assert giveaways() == before


def test_the_fit_follows_a_dragged_added_or_deleted_point(app):
    def points_and_fit():
        result = app.settle()
        x, y = fits.points.getData()
        grid, drawn = fits.highlight.getData()
        assert drawn == pytest.approx(np.polyval(np.polyfit(x, y, 4), grid), abs=1e-6)
        assert result.to_json()["edited_fit"]["train_error"] == pytest.approx(
            np.polyfit(x, y, 4, full=True)[1][0] / len(x)
        )
        return x, y

    fits = app.view.fits
    x, y = (values.copy() for values in fits.points.getData())
    app.drag(fits.plot, (x[10], y[10]), (x[10], 2))
    assert points_and_fit()[1][10] == pytest.approx(2, abs=0.05)
    right_click(fits.plot, 4.5, 2)
    assert len(points_and_fit()[0]) == 41
    right_click(fits.plot, x[30], y[30])
    assert len(points_and_fit()[0]) == 40
    for _ in range(3):
        app.shortcut(Key.Key_Z)
    assert app.setup.points is None


def test_points_can_be_edited_with_the_keyboard(app):
    plot, first = app.view.fits.plot, app.view.fits.points.getData()[1][0]
    plot.setFocus()
    QTest.keyClick(plot, Key.Key_Period)
    QTest.keyClick(plot, Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
    assert app.setup.points[0][1] > first + 0.05
    QTest.keyClick(plot, Key.Key_Delete)
    assert len(app.setup.points) == 39
    app.type("seed", "3")
    assert app.setup.points is None


def test_an_added_outlier_moves_the_bootstraps_mean(app):
    before = app.go_to("bootstrap").to_json()
    right_click(app.view.plots()["resample"], 4.5, 3)
    after = app.settle().to_json()
    assert after["estimate"] == pytest.approx((25 * before["estimate"] + 4.5) / 26, abs=0.005)


def test_an_added_point_joins_the_validation(app):
    before = app.go_to("validation").to_json()
    right_click(app.view.plots()["one-split"], 4.5, 1.5)
    after = app.settle().to_json()
    assert after["rows"] == 41 and after["train_error"] > before["train_error"]
