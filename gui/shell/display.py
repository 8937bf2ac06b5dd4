"""Finding out whether a window can open, before Qt aborts the process over it."""

import os
import sys


def display_fault() -> str | None:
    if fault := missing_display():
        return fault
    # Before PySide, which reads the source of every later module to see whether that uses it.
    from engine import api  # noqa: F401

    return qt_fault()


def missing_display() -> str | None:
    has_display = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform.startswith("linux") and not has_display:
        return "there is no display to open the window on."
    return None


def qt_fault() -> str | None:
    try:
        import PySide6.QtWidgets  # noqa: F401
    except ImportError as error:
        return f"Qt cannot load ({error}). scripts/run installs the libraries that it needs."
    return None
