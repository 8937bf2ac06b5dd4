"""Sending an object of the user's to other processes, lambdas and notebook classes included."""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import invalidate_caches
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4

from cachetools import LRUCache


class Folder:
    """The modules beside one reading of a model file. Nothing else in the process sees them.

    So two files can each have a helper.py, and a file that is opened again imports its helpers afresh. What
    the file adds to the import path or the environment goes with it to the processes that fit its model.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._is_open = path, False
        self._modules: dict[str, ModuleType] = {}
        # The folder is last on the path, so that it hides no installed module unless the file asks for that.
        self._first, self._last = list[str](), [f"{path}{os.sep}"]
        self._environment: dict[str, str] = {}
        invalidate_caches()

    def __reduce__(self) -> tuple[Any, ...]:
        return Folder, (self.path,), vars(self) | {"_modules": {}, "_is_open": False}

    @contextmanager
    def reading(self) -> Iterator[None]:
        """For running the file itself."""
        entries, environment = list(sys.path), dict(os.environ)
        with self.importable():
            yield
            first = list(takewhile(lambda each: each != entries[0], sys.path))
            last = [each for each in sys.path if each not in (*first, *entries)]
        self._first, self._last = ([str(Path(each).absolute()) for each in part] for part in (first, last))
        self._environment = dict(os.environ.items() - environment.items())

    @contextmanager
    def importable(self) -> Iterator[None]:
        if self._is_open:
            yield
            return
        os.environ.update(self._environment)
        before, entries, skips_bytecode = set(sys.modules), list(sys.path), sys.dont_write_bytecode
        sys.modules.update(self._modules)
        sys.path[:] = [*self._first, *entries, *self._last]
        # Cached bytecode is dated to the second, and would hide a quick edit.
        self._is_open = sys.dont_write_bytecode = True
        try:
            yield
        finally:
            self._is_open, sys.dont_write_bytecode, sys.path[:] = False, skips_bytecode, entries
            new = sys.modules.keys() - before
            tops = {name for name in new if self._holds(name)}
            self._modules |= {name: sys.modules.pop(name) for name in new if name.partition(".")[0] in tops}

    def _holds(self, name: str) -> bool:
        spec = getattr(sys.modules[name], "__spec__", None)
        places = (spec.submodule_search_locations or [spec.origin]) if spec and "." not in name else ()
        return any(place and Path(place).parent == self.path for place in places)


class Shipped:
    """Equal only to its own copies. Another process rebuilds it on first use, where a failure is reported."""

    def __init__(self, value: Any, folder: Folder | None = None) -> None:
        self._value, self._folder, self._token = value, folder, uuid4().hex
        self._pickled: bytes | None = None

    @contextmanager
    def opened(self) -> Iterator[Any]:
        """The object. The modules beside its file can be imported in this block."""
        if self._value is None:
            self._value, self._folder = _REBUILT.get(self._token, (None, self._folder))
        with self._folder.importable() if self._folder else nullcontext():
            if self._value is None:
                # These bytes come from this program's own run, and never from a file.
                self._value = pickle.loads(self.pickled())
                _REBUILT[self._token] = self._value, self._folder
            yield self._value

    def pickled(self) -> bytes:
        """Raises whatever its pickling does."""
        import cloudpickle

        if self._pickled is None:
            with self.opened() as value:
                self._pickled = cloudpickle.dumps(value)
        return self._pickled

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pickled": self.pickled(), "_value": None}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shipped) and self._token == other._token

    def __hash__(self) -> int:
        return hash(self._token)


_REBUILT: LRUCache[str, tuple[Any, Folder | None]] = LRUCache(8)
