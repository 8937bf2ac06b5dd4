"""Values that hold arrays, and are equal when their content is."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np


class ByContent:
    """For a frozen dataclass with `eq=False`. It lets a study be found again, whenever its table was read."""

    @cached_property
    def digest(self) -> bytes:
        summary = sha256()
        for piece in _pieces(self):
            summary.update(piece)
        return summary.digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByContent) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


def _pieces(value: Any) -> Iterator[bytes | memoryview]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield np.ascontiguousarray(value).data
    elif is_dataclass(value):
        yield from _pieces({field.name: getattr(value, field.name) for field in fields(value)})
    elif isinstance(value, tuple) and value and isinstance(value[0], tuple | np.ndarray):
        yield from _pieces(dict(enumerate(value)))
    elif isinstance(value, Mapping):
        for name, inner in value.items():
            yield ascii(name).encode()
            yield from _pieces(inner)
    else:
        yield ascii(value).encode()
