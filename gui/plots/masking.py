"""Keeps the figures that a plot would print or give on hover from answering an exercise."""

from PySide6.QtCore import QObject

MASK = "?"


class Masker:
    """A widget that decides for all the plots inside it. A plot that is in none masks nothing."""

    def masks_figures(self) -> bool:
        raise NotImplementedError

    def masks_hover(self) -> bool:
        raise NotImplementedError


def masked(part: QObject, figure: str) -> str:
    """A computed figure as `part` may print it. Settings, counts of rows and ticks need no mask."""
    masker = _masker_of(part)
    return MASK if masker and masker.masks_figures() else figure


def gives_hover_values(part: QObject) -> bool:
    masker = _masker_of(part)
    return not (masker and masker.masks_hover())


def _masker_of(part: QObject | None) -> Masker | None:
    while part is not None and not isinstance(part, Masker):
        part = part.parent()
    return part
