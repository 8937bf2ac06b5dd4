"""Handing freed memory back to the system."""

import ctypes
import platform
import threading
import time

_SECONDS = 0.5
_M_ARENA_MAX = -8


def keep_trimmed() -> None:
    """Once for each long-lived process, before its threads. glibc would keep what large batches took."""
    if platform.libc_ver()[0] == "glibc":
        # Only the first heap can be trimmed in full, so new threads get none of their own.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        threading.Thread(target=_trim_for_ever, daemon=True).start()


def _trim_for_ever() -> None:
    trim = ctypes.CDLL(None).malloc_trim
    while True:
        time.sleep(_SECONDS)
        trim(0)
