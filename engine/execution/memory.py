"""Keeping a long-lived process small."""

import ctypes
import platform
import sys
import threading
import time
import traceback
from importlib.abc import MetaPathFinder

_SECONDS = 0.5
_M_ARENA_MAX = -8


def keep_memory_low() -> None:
    """Once for each process of our own, before its threads."""
    sys.meta_path.insert(0, _PandasWhenNeeded())
    if platform.libc_ver()[0] == "glibc":
        # glibc would keep what large batches took. Only its first heap can be trimmed in full, so new
        # threads get none of their own.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        threading.Thread(target=_trim_for_ever, daemon=True).start()


class _PandasWhenNeeded(MetaPathFinder):
    """On being imported, scikit-learn tries to import pandas, and does nothing with it. That takes 35 MB."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            importers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
            if "sklearn.utils.fixes" in importers:
                raise ImportError(name)


def _trim_for_ever() -> None:
    trim = ctypes.CDLL(None).malloc_trim
    while True:
        time.sleep(_SECONDS)
        trim(0)
