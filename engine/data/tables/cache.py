"""Keeping recent tables in memory, so that an edit does not read its file again."""

from collections.abc import Callable, Hashable
from copy import copy
from threading import Condition
from typing import Generic, TypeVar

from cachetools import LRUCache, cached

from engine.data.readers.rows import MAX_CELLS
from engine.messages import SetupError

T = TypeVar("T")
# Room for two tables at the size limit, or for this many small ones.
_CELLS, _MAX_TABLES = 2 * MAX_CELLS, 16


class TableCache(Generic[T]):
    """Refusals are kept too. A thread that asks for what another is making waits for it."""

    def __init__(self, count_cells: Callable[[T], int]) -> None:
        def size(kept: T | SetupError) -> int:
            return max(0 if isinstance(kept, SetupError) else count_cells(kept), _CELLS // _MAX_TABLES)

        remember = cached(LRUCache(_CELLS, size), lambda key, _: key, condition=Condition())
        self._made_or_refused = remember(self._attempt)

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        kept = self._made_or_refused(key, make)
        if isinstance(kept, SetupError):
            raise copy(kept)
        return kept

    def clear(self) -> None:
        self._made_or_refused.cache_clear()

    @staticmethod
    def _attempt(_: Hashable, make: Callable[[], T]) -> T | SetupError:
        try:
            return make()
        except SetupError as refusal:
            # A copy has no traceback, which would keep the half-read table alive.
            return copy(refusal)
