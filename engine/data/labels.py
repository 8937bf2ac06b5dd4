"""Class labels, and the choice of the positive class."""

from dataclasses import dataclass

import numpy as np

from engine.data.readers.rows import tidy
from engine.messages import SetupError, quoted, suggestion
from engine.task import Integers

_POSITIVE_WORDS = ("1", "true", "yes", "y", "positive", "pos")


@dataclass(frozen=True, eq=False)
class Labels:
    codes: Integers
    names: tuple[str, ...]

    def positive(self, wanted: str | None) -> int:
        """The class named; without a name, one called 1, true or yes, and failing that the rarest."""
        folded = [name.casefold() for name in self.names]
        if wanted is None:
            if self.has_evident_positive:
                return next(folded.index(word) for word in _POSITIVE_WORDS if word in folded)
            counts = np.bincount(self.codes)
            # Among many classes, a tiny one would leave nothing to judge.
            is_tiny = (counts < min(100, counts.mean() / 2)) & (len(counts) > 2)
            return len(folded) - 1 - int(np.where(is_tiny, np.inf, counts)[::-1].argmin())
        for spelling in (tidy(wanted).casefold(), _as_number(wanted)):
            if spelling in folded:
                return folded.index(spelling)
        raise SetupError(
            "data.positive", f"there is no class {quoted(wanted)}. {suggestion(wanted, self.names)}"
        )

    @property
    def has_evident_positive(self) -> bool:
        folded = {name.casefold() for name in self.names}
        # In a coding of 1 and 2, either could be the positive one.
        return len(folded) == 2 and "2" not in folded and not folded.isdisjoint(_POSITIVE_WORDS)


def _as_number(text: str) -> str:
    try:
        return f"{float(text):.15g}"
    except ValueError:
        return text
