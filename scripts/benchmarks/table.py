"""What a module of rows provides. Build a Table in it, and add that to TABLES in __main__."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    """A cell for each column, and whether the row's target is met."""

    cells: Sequence[str]
    holds: bool


@dataclass(frozen=True)
class Table:
    """`note` says how the rows are measured. `rows` measure themselves, and are named on the command line."""

    note: str
    columns: Sequence[str]
    rows: Mapping[str, Callable[[], Line]]

    def show(self, wanted: Sequence[str]) -> bool:
        """Prints the wanted rows as they are measured. Returns whether all of them hold."""
        names = [name for name in self.rows if name in wanted]
        if names:
            print(f"\n{self.note}\n")
            _print_cells(("Row", *self.columns, "Holds"))
            print("|---" * (len(self.columns) + 2) + "|")
        verdicts = []
        for name in names:
            line = self.rows[name]()
            _print_cells((f"`{name}`", *line.cells, "yes" if line.holds else "NO"))
            verdicts.append(line.holds)
        return all(verdicts)


def _print_cells(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
