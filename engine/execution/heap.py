"""Handing freed memory back to the system."""

import ctypes
import platform
import threading
import time

_SECONDS = 1


def keep_trimmed() -> None:
    """Once for each long-lived process. The GNU C library would keep what its largest batches took."""
    if platform.libc_ver()[0] == "glibc":
        threading.Thread(target=_trim_for_ever, daemon=True).start()


def _trim_for_ever() -> None:
    trim = ctypes.CDLL(None).malloc_trim
    while True:
        time.sleep(_SECONDS)
        trim(0)
