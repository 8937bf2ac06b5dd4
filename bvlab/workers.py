"""Where the fits of a call run: here, in processes of its own, or on the caller's executor."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from numbers import Integral
from typing import Any

from engine.execution.pool import Pool, Workers, usable_cores
from engine.messages import SetupError

# An executor need not tell its size. This many fits at a time keep a modest cluster busy.
_UNKNOWN_SIZE = 16


@contextmanager
def workers_for(n_jobs: int | None, executor: Any) -> Iterator[Workers | None]:
    """None is this process. `n_jobs` counts as in scikit-learn."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise SetupError("n_jobs", "must be a number of processes, or -1 for every core.")
    size = n_jobs if n_jobs is None or n_jobs > 0 else max(usable_cores() + 1 + n_jobs, 1)
    if executor is not None:
        # A Dask client is accepted as it is.
        executor = executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor
        if not hasattr(executor, "submit"):
            raise SetupError("executor", "must be a concurrent.futures.Executor.")
        yield Workers(executor, size or getattr(executor, "_max_workers", _UNKNOWN_SIZE))
    elif size is None or size == 1:
        yield None
    else:
        with closing(Pool(size)) as pool:
            yield pool
