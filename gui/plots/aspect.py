"""Giving both axes of a plot the same scale."""

from PySide6.QtCore import QSizeF

from gui.plots.zoom import AXES, Span, Zoom


def spare_room(room: QSizeF, x: Span, y: Span) -> tuple[float, float]:
    """The width and the height that are left over, once these spans fill the room at one scale."""
    across, up = x[1] - x[0], y[1] - y[0]
    scale = max(min(room.width() / across, room.height() / up), 0)
    return max(room.width() - scale * across, 0), max(room.height() - scale * up, 0)


def at_one_scale(zoom: Zoom) -> tuple[Span, Span]:
    """The zoomed spans in the shape of the automatic ones, with all that was chosen still in view."""
    sizes = {axis: high - low for axis, (low, high) in zoom.automatic.items()}
    shown = {axis: zoom.shown(axis) for axis in AXES}
    share = max((shown[axis][1] - shown[axis][0]) / sizes[axis] for axis in zoom.chosen)
    x, y = (
        ((low + high - share * sizes[axis]) / 2, (low + high + share * sizes[axis]) / 2)
        for axis, (low, high) in shown.items()
    )
    return x, y
