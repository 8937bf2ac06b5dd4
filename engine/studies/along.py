"""The input over which fits to simulated data are drawn."""

from engine.data.simulated.base import Simulated
from engine.messages import SetupError, quoted

# The form lists no more inputs than this. A command may name any.
_LISTED = 100


class AlongInput:
    """For a problem whose fits are drawn along the input at the place `along`."""

    data: Simulated
    along: int

    @property
    def drawn_features(self) -> tuple[str, ...]:
        names = self.data.input_names
        return names[:_LISTED] if len(names) > 1 else ()

    @property
    def drawn_feature(self) -> str | None:
        return self.data.input_names[self.along]

    @property
    def x_label(self) -> str:
        names = self.data.input_names
        return names[self.along] + " (the other inputs at their medians)" * (len(names) > 1)


def input_place(data: Simulated, name: str | None) -> int:
    names = data.input_names
    if name is None or len(names) == 1:
        return 0
    if name not in names:
        raise SetupError("along", f"{quoted(name)} is not an input. They are {names[0]} to {names[-1]}.")
    return names.index(name)
