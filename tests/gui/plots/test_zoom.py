"""Zooming, panning and typing a range."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx

from engine.document.lesson_file import load_lesson
from engine.labs import LABS
from gui.export.offscreen import staged_view
from gui.plots.plot import Plot

Key, CONTROL, NO_KEYS = Qt.Key, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.NoModifier
# Between them they have boards, shared panels, named rows, a plane and fixed ranges.
QUICK_LABS = "dartboard", "compare", "classifier"
RESET = CONTROL | Qt.KeyboardModifier.ShiftModifier


def ranges(plot):
    return np.array(plot.box.viewRange())


def turn_wheel(plot, place, notches, keys=CONTROL):
    turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(place, place, QPoint(), turn, Qt.MouseButton.NoButton, keys, phase, False)
    QApplication.sendEvent(plot.canvas.viewport(), event)


def type_range(app, axis, *texts):
    dialog = app.view.zooming.dialog
    for field, text in zip(dialog.rows[axis].fields, texts, strict=True):
        field.clear()
        QTest.keyClicks(field, text)
    QTest.keyClick(field, Key.Key_Return)
    return dialog


def test_the_wheel_zooms_only_with_ctrl_and_is_undone_without_a_run(app):
    plot, result = app.view.complexity, app.settle()
    before, place = ranges(plot), plot.pixel_at(4, 0.3)
    turn_wheel(plot, place, 2, NO_KEYS)
    assert ranges(plot) == approx(before) and not plot.zoom.badge.isVisible()
    turn_wheel(plot, place, 2)
    assert ranges(plot) - [[4], [0.3]] == approx((before - [[4], [0.3]]) / 1.25**2)
    assert plot.zoom.badge.isVisible() and not app.view.fits.plot.zoom.badge.isVisible()
    app.shortcut(Key.Key_Z)
    assert ranges(plot) == approx(before) and app.window.session.result is result

    on_axis = plot.pixel_at(before[0, 0] - 0.5, 0.3)
    turn_wheel(plot, on_axis, 1)
    assert list(plot.zoom.chosen) == ["y"]
    turn_wheel(plot, plot.pixel_at(before[0, 0] - 0.5, 0.3), -1)
    assert not app.window.document.workspace.ranges and not app.window.document.is_modified


def test_a_box_zooms_and_a_drag_pans_but_points_and_handles_come_first(app):
    fits, setup = app.view.fits, app.setup
    plot, before = fits.plot, ranges(fits.plot)
    app.drag(plot, (4.5, 1.8), (3.5, 1.8))
    assert ranges(plot) == approx(before)
    x, y = (values[12] for values in fits.shown_set()[:2])
    app.drag(plot, (x, y), (5, 2), CONTROL)
    assert ranges(plot) == approx(np.array([[x, 5], [y, 2]]), abs=0.06) and app.setup == setup
    assert ranges(fits.below)[0] == approx(ranges(plot)[0])

    zoomed = ranges(plot)
    app.drag(plot, (4.5, 1.8), (3.5, 1.8))
    assert ranges(plot) - zoomed == approx(np.array([[1, 1], [0, 0]]), abs=0.05)
    app.shortcut(Key.Key_Z)
    assert ranges(plot) == approx(zoomed)
    x, y = (values[17] for values in fits.shown_set()[:2])
    app.drag(plot, (x, y), (x, 1.9))
    assert app.setup.points[17][1] == approx(1.9, abs=0.05) and ranges(plot) == approx(zoomed)

    app.press(plot.zoom.badge)
    assert ranges(plot)[0] == approx(before[0]) and ranges(fits.below)[0] == approx(before[0])
    sweep = app.view.complexity
    QTest.keyClick(sweep, Key.Key_Plus)
    zoomed = ranges(sweep)
    app.drag(sweep, (4, 0.45), (6, 0.45))
    assert app.settle().setup.model.degree == 6 and ranges(sweep) == approx(zoomed)


def test_a_typed_range_is_checked_and_holds_only_for_its_own_quantity(app):
    plot = app.view.complexity
    QTest.mouseClick(plot.canvas.viewport(), Qt.MouseButton.RightButton, pos=plot.pixel_at(6, 0.5).toPoint())
    QTest.keyClick(app.view.zooming.menu, Key.Key_A)
    for texts, reason in ((("a", "1"), "not a number"), (("2", "1"), "below"), (("0", "1e9"), "nearest")):
        dialog = type_range(app, "y", *texts)
        assert dialog.isVisible() and reason in dialog.fault.text()
    app.choose(dialog.rows["x"].choices[0], "2")
    assert not type_range(app, "y", "0.2", "0.4").isVisible()
    assert ranges(plot) == approx(np.array([[1.5, plot.zoom.automatic["x"][1]], [0.2, 0.4]]))

    app.press(plot.log)
    assert list(plot.zoom.chosen) == ["x"] and ranges(plot)[1, 0] < -1
    app.press(plot.log)
    app.family("Nearest neighbours")
    app.settle()
    assert list(plot.zoom.chosen) == ["y"] and ranges(plot)[1] == approx([0.2, 0.4])
    app.source("Chirp")
    assert not app.window.document.workspace.ranges


def test_a_step_keeps_its_ranges_for_recovery_and_figures(app):
    window, plot = app.window, app.view.complexity
    window.document.turn(lambda state: state.with_new_step(window.stage.view_state()))
    app.settle()
    app.press(plot.log)
    app.shortcut(Key.Key_L)
    app.choose(app.view.zooming.dialog.chooser, "Complexity")
    assert "above 0" in type_range(app, "y", "0", "1").fault.text()
    type_range(app, "y", "0.01", "1")
    assert window.lesson_dock.strayed.isVisible()
    app.shortcut(Key.Key_U)
    result = app.settle()
    assert window.recovery.write()
    (step,) = load_lesson(window.recovery.file).steps
    assert (step.ranges[0].low, step.ranges[0].high) == approx((0.01, 1))
    assert ranges(staged_view(step, result, None).complexity)[1] == approx([-2, 0])

    app.shortcut(Key.Key_L, RESET)
    assert not plot.zoom.chosen
    app.press(window.lesson_dock.reset)
    app.settle()
    assert ranges(plot)[1] == approx([-2, 0])


@pytest.mark.usefixtures("few_remedies")
@pytest.mark.parametrize(
    "lab", [pytest.param(lab, marks=() if lab in QUICK_LABS else pytest.mark.thorough) for lab in LABS]
)
def test_every_plot_zooms_and_pans_by_key_and_is_reset(app, lab):
    app.shorten()
    app.go_to(lab)
    plots = [plot for plot in app.view.findChildren(Plot) if plot.isVisible()]
    before = [ranges(plot) for plot in plots]
    for plot in plots:
        start = ranges(plot)[0]
        QTest.keyClick(plot, Key.Key_Plus)
        QTest.keyClick(plot, Key.Key_Right, CONTROL)
        assert np.ptp(ranges(plot)[0]) == approx(np.ptp(start) / 1.25, rel=0.03), (lab, plot.title.text())
        assert ranges(plot)[0].mean() == approx(start.mean() + 0.08 * np.ptp(start), abs=0.01 * np.ptp(start))
    app.shortcut(Key.Key_L, RESET)
    app.qtbot.wait(1)
    assert plots and np.array([ranges(plot) for plot in plots]) == approx(np.array(before)), lab
