"""Measures the rows named on the command line, and prints a Markdown table for each module of rows."""

import argparse
import os
import platform
import sys
from importlib.metadata import version

from benchmarks import categories, dragging, memory, scaling, sweeps, tables, teaching, waits, window
from benchmarks.table import Table

TABLES: tuple[Table, ...] = (
    waits.TABLE,
    sweeps.TABLE,
    sweeps.STACKED_TABLE,
    categories.TABLE,
    scaling.TABLE,
    scaling.SIZE_TABLE,
    teaching.TABLE,
    tables.TABLE,
    window.TABLE,
    dragging.TABLE,
    memory.TABLE,
)


def main() -> int:
    names = [name for table in TABLES for name in table.rows]
    parser = argparse.ArgumentParser("scripts/benchmark", description="Exits with 1 if a row falls short.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help="the rows to measure; all if none is named")
    parser.add_argument("--list", action="store_true", help="name the rows")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in names]:
        parser.error(f"there is no row {unknown[0]}. Choose from {', '.join(names)}.")
    if arguments.list:
        print("\n".join(names))
        return 0
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn"))
    print(f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}, {libraries}")
    held = [table.show(arguments.rows or names) for table in TABLES]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
