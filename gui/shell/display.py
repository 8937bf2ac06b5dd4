"""Finding out whether a window can open, before Qt aborts the process over it."""

import builtins
import os
import sys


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
    # For a feature that we do not use, PySide would read the source of every module imported from now on.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    return None
