"""How many threads the numerical libraries use in this program's own processes."""

import os


def use_one_thread() -> None:
    """Before numpy is imported.

    The matrices are small: more threads only take cores from the window and the workers. And to count the
    cores, scikit-learn would start another program, which flashes a console on Windows.
    """
    for threads in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(threads, "1")
