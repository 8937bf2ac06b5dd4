"""Finding the column that names the people or things that a table measures several times.

docs/checks.md has the rules, and how often each fires on real tables.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from engine.data.dataset import Dataset
from engine.data.tables.columns import Column
from engine.data.tables.identifiers import FEW_VALUES, has_identifier_name, is_identifier
from engine.data.tables.terms import group_means, linear_misses, targets_of, terms_of, values_in
from engine.data.tables.times import has_time_name
from engine.task import Integers

_PEOPLE = re.compile(
    r"(subj(ect)?|patient|participant|person|user|customer|client|student|animal|mouse|rat|speaker|household"
    r"|employee|individual|respondent)(?P<number>[ _.-]?(id|no\.?|nr\.?|num(ber)?|#|code|name))?",
    re.IGNORECASE,
)
_MIN_SUBJECTS, _MIN_NUMBERS, _MANY_SUBJECTS = 5, 20, 30
_MAX_COMPARED, _MAX_FITTED, _MAX_TRIED = 1_500, 5_000, 10
# The share of a line's error that the subjects must explain, and by how many standard errors.
_MATTERS, _BEYOND_CHANCE = 0.05, 4.5


@dataclass(frozen=True, eq=False)
class Subjects:
    """`codes` has one for each row of the data set. A row that names no subject is one of its own."""

    column: Column
    codes: Integers
    # It may as well be an ordinary category, such as a region.
    is_guess: bool = False
    # It tells the subjects apart, but is a measurement, such as a product's list price.
    is_measured: bool = False

    @classmethod
    def of(cls, column: Column, table: Dataset) -> "Subjects":
        values = values_in(table, column)
        return cls(column, np.unique(values, return_inverse=True, equal_nan=False)[1])

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def are_people(self) -> bool:
        """Or animals. A model is seldom for the ones that it was trained on, as it may be for shops."""
        return bool(_PEOPLE.fullmatch(self.column.name))


def find_subjects(columns: list[Column], table: Dataset) -> Subjects | None:
    """Of several, a sure one comes before a guess, and then people before things."""
    found, tried = dict[Subjects, tuple[float, ...]](), 0
    for column in (column for column in columns if not column.is_date):
        is_named = _PEOPLE.fullmatch(column.name) or has_identifier_name(column) or _is_coded(column)
        is_number = not is_named and tried < _MAX_TRIED and _is_serial(column)
        if not (is_named or is_number or len(column.categories or ()) >= _MANY_SUBJECTS):
            continue
        tried += is_number
        subjects = Subjects.of(column, table)
        sizes = np.bincount(subjects.codes)
        repeats = sizes[sizes > 1].sum() / table.rows >= (0.1 if is_named else 0.5)
        if len(sizes) < _MIN_SUBJECTS or not repeats or sizes.max() > table.rows / 4:
            continue
        if _is_plainly_named(subjects):
            strength = 1 / len(sizes)
        elif (strength := _likeness(subjects, table)) > (0.25 if is_named else 0.7 if is_number else 0.5):
            subjects = replace(subjects, is_measured=is_number and _follows_target(subjects, table))
        elif (
            is_named and (is_identifier(column) or column.name in table.features) and matters(subjects, table)
        ):
            subjects = replace(subjects, is_guess=not is_identifier(column))
        else:
            continue
        is_sure, is_label = not subjects.is_guess, not subjects.is_measured
        found[subjects] = is_sure, subjects.are_people, bool(is_named), is_label, strength
    return max(found, key=found.__getitem__, default=None)


def _is_plainly_named(subjects: Subjects) -> bool:
    """With few values, "subject" may be a school's, and "household" a size."""
    if people := _PEOPLE.fullmatch(subjects.column.name):
        return bool(subjects.count > FEW_VALUES or people["number"] or _is_coded(subjects.column))
    return subjects.count >= _MANY_SUBJECTS and has_identifier_name(subjects.column)


def _is_serial(column: Column) -> bool:
    """Whether it could number the subjects under any name: whole, and of many values."""
    first = column.present[:_MAX_FITTED]
    is_whole = column.categories is None and not np.any(first % 1) and not has_time_name(column)
    return is_whole and len(np.unique(first)) >= _MIN_NUMBERS and bool(first.min() >= 0)


def _is_coded(column: Column) -> bool:
    """Whether its values are one word and a number, such as P017."""
    stems = {re.sub(r"(?<=\D)\d+$", "#", name) for name in (column.categories or ())[:200]}
    return len(stems) == 1 and stems.pop().endswith("#")


def _likeness(subjects: Subjects, table: Dataset) -> float:
    """How much more often than by chance a row's nearest neighbour is of its own subject."""
    rng, rows = np.random.default_rng(0), _without_copies(table)
    rows = rows[rng.permutation(subjects.count)[subjects.codes[rows]].argsort()[:_MAX_COMPARED]]
    rows = rng.permutation(rows)
    x, codes = terms_of(table, rows, {subjects.column.name}), subjects.codes[rows]
    distances = np.vecdot(x, x) - 2 * x @ x.T
    np.fill_diagonal(distances, np.inf)
    return float(
        np.mean(codes[distances.argmin(axis=1)] == codes) - np.square(np.bincount(codes) / len(rows)).sum()
    )


def matters(subjects: Subjects, table: Dataset) -> bool:
    """Whether the rows of a subject share what a line misses, by an analysis of variance."""
    rows = np.random.default_rng(0).permutation(_without_copies(table))[:_MAX_FITTED]
    misses, _ = linear_misses(terms_of(table, rows, {subjects.column.name}), targets_of(table, rows))
    _, codes = np.unique(subjects.codes[rows], return_inverse=True)
    between, within = codes.max(), len(rows) - codes.max() - 1
    total, left = np.square(misses).sum(), np.square(misses - group_means(misses, codes)[codes]).sum()
    if not (between and within and total):
        return False
    ratio = (total - left) / between / max(left / within, 1e-12 * total)
    is_real = ratio - 1 > _BEYOND_CHANCE * np.sqrt(2 / between + 2 / within)
    return bool(is_real and left / within < (1 - _MATTERS) * total / (len(rows) - 1))


def _follows_target(subjects: Subjects, table: Dataset) -> bool:
    """Whether subjects with higher values have other targets, as those with higher numbers do not."""
    means = group_means(targets_of(table, np.arange(table.rows)), subjects.codes)
    order, means = (v - v.mean(axis=0) for v in (np.arange(subjects.count, dtype=float), means))
    return bool(
        np.any((order @ means) ** 2 * len(order) > 4 * (order @ order) * np.square(means).sum(axis=0))
    )


def _without_copies(table: Dataset) -> Integers:
    if table.duplicates is None:
        return np.arange(table.rows)
    return np.unique(table.duplicates, return_index=True)[1]
