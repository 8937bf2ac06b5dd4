"""Sending an object of the user's to other processes, lambdas and notebook classes included."""

import pickle
import sys
from functools import lru_cache
from typing import Any
from uuid import uuid4


class Shipped:
    """Equal only to its own copies. Another process rebuilds it on first use, where a failure is reported.

    `folder` is where its sibling modules are, if it came from a file.
    """

    def __init__(self, value: Any, folder: str | None = None) -> None:
        self._value, self._folder, self._token = value, folder, uuid4().hex
        self._pickled: bytes | None = None

    @property
    def value(self) -> Any:
        if self._value is None:
            if self._folder and self._folder not in sys.path:
                sys.path.append(self._folder)
            self._value = _unpickled(self.pickled())
        return self._value

    def pickled(self) -> bytes:
        """Raises whatever its pickling does."""
        import cloudpickle

        self._pickled = self._pickled or cloudpickle.dumps(self._value)
        return self._pickled

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pickled": self.pickled(), "_value": None}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shipped) and self._token == other._token

    def __hash__(self) -> int:
        return hash(self._token)


# These bytes come from this program's own run, and never from a file.
_unpickled = lru_cache(maxsize=8)(pickle.loads)
