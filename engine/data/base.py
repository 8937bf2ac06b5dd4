"""What every kind of data offers."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from engine.settings import Settings


@dataclass(frozen=True)
class FormHints:
    """What a form cannot know from the settings classes alone, by full key ("data.target")."""

    options: dict[str, dict[str, str]] = field(default_factory=dict)
    automatic: dict[str, Any] = field(default_factory=dict)
    slider_tops: dict[str, float] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()
    slider_stops: dict[str, tuple[Any, ...]] = field(default_factory=dict)

    def __or__(self, other: "FormHints") -> "FormHints":
        return FormHints(
            self.options | other.options,
            self.automatic | other.automatic,
            self.slider_tops | other.slider_tops,
            self.hidden | other.hidden,
            self.slider_stops | other.slider_stops,
        )


class Data(Settings):
    kind: str
    noun: ClassVar[str]
    default_runs: ClassVar[int] = 100
    default_model: ClassVar[dict[str, Any]] = {"kind": "knn", "k": 5}

    def follow(self, old: "Data") -> Self:
        """These settings, less any that the edit from `old` has outdated."""
        return self

    def hints(self) -> FormHints:
        return FormHints()
