"""Moves on the plots: handles and points, zooming, panning, typed ranges and pins."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit

from gui.plots.plot import Plot
from gui.views.base.pin_strip import PinStrip
from monkey.controls import slide
from monkey.user import Key, Keys, Mouse

_ARROWS = (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down)
_KEYS = (
    *_ARROWS,
    *(Key.Key_Escape, Key.Key_Period, Key.Key_Comma, Key.Key_Insert, Key.Key_Delete, Key.Key_B, Key.Key_Tab),
    *(Key.Key_Plus, Key.Key_Minus, Key.Key_0),
)
_ENDS = ("", "", "0", "-1", "0.01", "0.5", "1", "3", "20", "1e-9", "1e99", "x")


def touch_a_plot(monkey):
    if not (plot := monkey.pick(Plot)):
        return False
    canvas = plot.canvas.viewport()
    if monkey.chance(0.3):
        monkey.drag(canvas)
    else:
        button = monkey.rng.choice([Mouse.LeftButton, Mouse.RightButton])
        QTest.mouseClick(canvas, button, pos=monkey.point_in(canvas))
    # The click may have led to another lab, and a hidden plot has no focus.
    if plot.isVisible() and not QApplication.activePopupWidget():
        QTest.keyClick(
            plot, monkey.rng.choice(_KEYS), monkey.rng.choice([Keys.NoModifier, Keys.ShiftModifier])
        )
    return True


def hover(monkey):
    if not (plot := monkey.pick(Plot)):
        return False
    canvas = plot.canvas.viewport()
    place = monkey.point_in(canvas)
    QTest.mouseMove(canvas, place)
    QApplication.sendEvent(canvas, QHelpEvent(QHelpEvent.Type.ToolTip, place, canvas.mapToGlobal(place)))
    return True


def zoom(monkey):
    """By the wheel, a box or the plot's menu, and then perhaps a pan."""
    if not (plot := monkey.pick(Plot)):
        return False
    canvas, way = plot.canvas.viewport(), monkey.rng.choice(["wheel", "wheel", "box", "menu"])
    place = monkey.point_in(canvas)
    if way == "menu":
        event = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, place, canvas.mapToGlobal(place))
        QApplication.sendEvent(plot, event)
        return True
    if way == "box":
        monkey.drag(canvas, keys=Keys.ControlModifier)
    else:
        turn = QPoint(0, 120 * monkey.rng.choice([-5, -1, 1, 2, 5]))
        places = QPointF(place), QPointF(canvas.mapToGlobal(place))
        held = Mouse.NoButton, Keys.ControlModifier, Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(canvas, QWheelEvent(*places, QPoint(), turn, *held, False))
    monkey.seen["zoomed"] += bool(plot.zoom.chosen)
    if monkey.chance(0.3):
        monkey.drag(canvas)
    elif monkey.chance(0.5):
        QTest.keyClick(plot, monkey.rng.choice(_ARROWS), Keys.ControlModifier)
    return True


def type_a_range(monkey):
    monkey.trigger(monkey.window.menus.axis_ranges)
    dialog = monkey.window.view.zooming.dialog
    if not (dialog and dialog.isVisible()):
        return False
    monkey.choose(monkey.pick(QComboBox, dialog))
    for _ in range(2):
        monkey.write(monkey.pick(QLineEdit, dialog), monkey.rng.choice(_ENDS), enters=False)
    QTest.keyClick(dialog, Key.Key_Return)
    return True


def pin(monkey):
    strip = monkey.pick(PinStrip)
    if strip and monkey.chance(0.3):
        return monkey.click(monkey.one_of(strip.removers))
    is_pinned = monkey.trigger(monkey.window.teaching.pin_another)
    monkey.seen["several pins"] += len(monkey.document.workspace.pins) > 1
    return slide(monkey) or is_pinned
