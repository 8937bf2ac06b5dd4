"""Keeping a long-lived process small."""

import ctypes
import platform
import sys
import threading
import time
import traceback
from importlib.abc import MetaPathFinder

_SECONDS = 0.5
_M_ARENA_MAX, _PR_SET_THP_DISABLE = -8, 41
# They ask whether pandas is there, or whether a value is its NA, which none can be before it is loaded.
_ONLY_ASKING = {f"sklearn.utils.{name}" for name in ("fixes", "_mask", "_missing", "_param_validation")}


def keep_memory_low() -> None:
    """Once for each process of our own, before its threads."""
    sys.meta_path.insert(0, _PandasWhenNeeded())
    if platform.libc_ver()[0] == "glibc":
        # glibc would keep what large batches took. Only its first heap can be trimmed in full, so new
        # threads get none of their own.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        # Huge pages would fill the gaps that trimming has made.
        ctypes.CDLL(None).prctl(_PR_SET_THP_DISABLE, 1, 0, 0, 0)
        threading.Thread(target=_trim_for_ever, daemon=True).start()


class _PandasWhenNeeded(MetaPathFinder):
    """Keeps pandas, of 35 MB, from being loaded by those parts of scikit-learn that do as well without it."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            modules = (
                frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe(1))
            )
            if next((each for each in modules if not each.startswith("importlib")), "") in _ONLY_ASKING:
                raise ImportError(name)


def _trim_for_ever() -> None:
    trim = ctypes.CDLL(None).malloc_trim
    while True:
        time.sleep(_SECONDS)
        trim(0)
