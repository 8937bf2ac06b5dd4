from datetime import date, timedelta
from typing import get_args

import numpy as np
import pytest

from engine.data.tables.checks import extreme_targets, rare_classes
from engine.data.tables.duplicates import find_duplicates
from engine.data.tables.file import Check
from engine.data.tables.sheet import EXAMPLE_TARGETS
from engine.data.tables.table import TableData

RNG = np.random.default_rng(0)
N = 300
X, Z, NOISE = RNG.normal(size=(3, N))
Y = X + NOISE
ILL = np.where(Y > 0, "ill", "well")
DAYS = [date(2020, 1, 1) + timedelta(i) for i in range(N)]
PEOPLE = RNG.permutation(np.arange(N) // 5)
TOWNS = np.sort(RNG.integers(3, size=N))
MIXED = np.random.default_rng(1).permutation(N)
CODED = [f"p{i}" for i in PEOPLE]
TRAITS = {f"t{i}": trait[PEOPLE] for i, trait in enumerate(np.random.default_rng(2).normal(size=(6, 60)))}

CASES = {
    "other units": ({"cents": 100 * Y, "y": Y}, {("leaking-column", "cents")}),
    "a logarithm": ({"log": Y, "y": np.exp(Y / 3)}, {("leaking-column", "log")}),
    "a sum": ({"tax": NOISE / 2, "y": X + NOISE / 2}, {("leaking-column", "x")}),
    "a cut-off": ({"score": Y, "y": ILL}, {("leaking-column", "score")}),
    "another name": ({"ward": np.where(Y > 0, "A", "B"), "y": ILL}, {("leaking-column", "ward")}),
    "filled in for one class": ({"dose": np.where(Y > 0, Z, np.nan), "y": ILL}, {("leaking-column", "dose")}),
    "a strong predictor": ({"y": X + 0.2 * NOISE}, set()),
    "sorted by class": ({"flag": Z > 0, "y": np.sort(ILL)}, set()),
    "sorted by target": ({"y": np.sort(Y)}, set()),
    "sorted by a category": ({"town": np.array(list("CAB"))[TOWNS], "y": 5 * TOWNS + Y}, set()),
    "numbered patients": ({"patient": PEOPLE, "y": Y}, {("repeated-subjects", "patient")}),
    "record numbers": (
        {"MRN": 4_000_000 + 37 * PEOPLE, **TRAITS, "y": Y},
        {("repeated-subjects", "MRN")},
    ),
    "prices that repeat": ({"price": 5000 + 100 * PEOPLE, "y": Y}, set()),
    "a spreadsheet's days": ({"date": 43_000 + MIXED, "y": Y + Z.cumsum()[MIXED]}, {("time-order", "date")}),
    "small record numbers": ({"PATNO": PEOPLE + 1, **TRAITS, "y": Y}, {("repeated-subjects", "PATNO")}),
    "coded people": ({"who": CODED, **TRAITS, "y": Y}, {("repeated-subjects", "who")}),
    "codes that matter": ({"who": CODED, "y": Y + 2 * Z[PEOPLE]}, {("repeated-subjects", "who")}),
    "codes that do not": ({"who": CODED, "y": Y}, set()),
    "a name in camel case": (
        {"OrderDate": 43_000 + MIXED, "y": Y + Z.cumsum()[MIXED]},
        {("time-order", "OrderDate")},
    ),
    "ten years": ({"YrSold": 2010 + np.arange(N) // 30, "y": Y + Z.cumsum()}, {("time-order", "YrSold")}),
    "shuffled years": ({"year": 1995 + MIXED // 12, "y": Y + MIXED / 50}, {("time-order", "year")}),
    "a car's year": ({"model_year": 1995 + MIXED // 12, "y": Y + MIXED / 50}, set()),
    "the prices of plans": ({"price": np.take([9.99, 19.99, 99.99], MIXED % 3), "y": Y}, set()),
    "dates that do not matter": ({"seen": DAYS, "y": Y}, set()),
    "a drift, newest first": ({"seen": DAYS[::-1], "y": Y + Z.cumsum() / 3}, {("time-order", "seen")}),
    "a shuffled drift": (
        {"seen": np.take(DAYS, MIXED), "y": Y + Z.cumsum()[MIXED]},
        {("time-order", "seen")},
    ),
    "a drifting slope": ({"seen": DAYS, "y": X * np.linspace(-2, 2, N) + NOISE}, {("time-order", "seen")}),
    "a date of birth": ({"born": np.take(DAYS, MIXED), "y": Y + MIXED / 50}, set()),
    "a plain code": ({"age": np.where(Z > 1.5, -999, 50 + 9 * Z), "y": Y}, {("suspect-code", "age")}),
    "a code in the target": ({"y": np.where(Z > 1.5, -999, Y)}, {("suspect-code", "y")}),
    "dates in no order": ({"seen": RNG.permutation(DAYS), "y": Y}, set()),
    "a drifting target": ({"y": NOISE.cumsum()}, {("time-order", None)}),
    "a slipped decimal mark": ({"y": [*Y[:-1], 500]}, {("extreme-targets", "y")}),
    "a rare class": ({"y": [*ILL[:-4], *["odd"] * 4]}, {("rare-class", "y")}),
}


def found_in(data):
    table = data.load()
    notices = *table.notices, *rare_classes(table), *extreme_targets(table)
    return [
        notice for notice in notices if notice.code in (*get_args(Check), "rare-class", "extreme-targets")
    ]


@pytest.mark.parametrize("name", CASES)
def test_a_fault_is_named_once_and_a_harmless_table_is_not(write_table, name):
    columns, expected = CASES[name]
    data = TableData(path=write_table(x=X, z=Z, **columns), target="y")
    assert {(notice.code, notice.column) for notice in found_in(data)} == expected
    for fix in filter(None, (fix for notice in found_in(data) for fix in (notice.fix, notice.dismissal))):
        answered = data.changed(**{key.removeprefix("data."): value for key, value in fix.changes.items()})
        assert not {(notice.code, notice.column) for notice in found_in(answered)} & expected


def test_no_check_fires_on_independent_rows_with_a_date(write_table):
    for seed in range(40):
        x, noise = np.random.default_rng(seed).standard_t(4, size=(2, N))
        assert TableData(path=write_table(seen=DAYS, x=x, y=x**2 + noise), target="y").load().times is None


@pytest.mark.parametrize("name", EXAMPLE_TARGETS)
def test_no_check_fires_on_an_example(name):
    assert not TableData(path=f"example:{name}").load().notices


@pytest.mark.parametrize(
    ("name", "cells", "effect"),
    [
        ("Subject", np.take(["Maths", "Art", "Law", "Music", "Latin", "Dance"], MIXED % 6), MIXED % 6),
        ("household", 1 + MIXED % 6, MIXED % 2),
        ("region", [f"Region {i}" for i in PEOPLE], Z[PEOPLE]),
        ("year", 1995 + MIXED // 12, MIXED / 100),
        ("price", np.take([100, 250, 999], MIXED % 3), MIXED % 3),
    ],
)
def test_a_guess_is_a_question_and_changes_no_number(write_table, name, cells, effect):
    table = TableData(path=write_table(x=X, **{name: cells}, y=Y + 2 * effect), target="y").load()
    assert [notice.column for notice in table.notices if notice.question] == [name]
    assert table.units is table.times is None and name in table.features and not np.isnan(table.x).any()


def test_a_measurement_that_tells_subjects_apart_stays_a_feature(write_table):
    path = write_table(price=5000 + 100 * PEOPLE, **TRAITS, y=PEOPLE / 10 + NOISE)
    table = TableData(path=path, target="y").load()
    assert table.group_name == "price" and "price" in table.features


def test_the_form_shows_the_features_that_the_checks_leave(write_table):
    data = TableData(path=write_table(PATNO=PEOPLE, **TRAITS, y=Y), target="y")
    assert data.hints().automatic["data.features"] == list(TRAITS)


def test_copies_make_no_subjects_of_a_column_of_whole_numbers(write_table):
    rows = np.r_[:N, :N, :N]
    path = write_table(age=20 + PEOPLE[rows], x=X[rows], z=Z[rows], y=Y[rows])
    assert [notice.code for notice in TableData(path=path, target="y").load().notices] == ["duplicate-rows"]


def test_a_code_among_signed_values_is_known_by_how_common_it_is(write_table):
    depth, is_gap = (500 * X).round(), MIXED < 15
    table = TableData(path=write_table(depth=np.where(is_gap, -999, depth), y=Y), target="y").load()
    assert depth.min() < -999 and (np.isnan(table.x[:, 0]) == is_gap).all()


def test_what_the_user_set_wins(write_table):
    path = write_table(seen=DAYS, patient=PEOPLE, site=MIXED % 20, x=X, y=Y + Z.cumsum())
    grouped = TableData(path=path, target="y", group="site").load()
    assert (grouped.group_name, grouped.times) == ("site", None)
    assert TableData(path=path, target="y").for_random_splits().load().times is None


def test_a_users_model_gets_a_code_as_it_is_and_ours_a_gap(write_table):
    data = TableData(path=write_table(age=np.where(Z > 1.5, -999, 50 + 9 * X), y=Y), target="y")
    assert np.isnan(data.load().x).sum() == (data.for_user_model(False).load().x == -999).sum() > 0


def test_subject_numbers_and_free_text_are_not_features(write_table):
    remarks = [f"the customer said that it was {i % 30} times too slow" for i in range(N)]
    table = TableData(
        path=write_table(x=X, user_id=PEOPLE, remark=remarks, shop_id=TOWNS, y=Y), target="y"
    ).load()
    assert table.features == ("x", "shop_id")


def test_copies_are_told_from_rows_that_agree_by_chance():
    twice = np.r_[:N, :40]
    codes = find_duplicates([X[twice], Z[twice], Y[twice]])
    assert codes[N:].tolist() == codes[:40].tolist() and len(set(codes)) == N
    assert find_duplicates([X, Z, Y]) is None
    assert find_duplicates(list(np.random.default_rng(1).integers(3, size=(6, N)).astype(float))) is None
    assert find_duplicates([X.round(1), (X + Z / 10).round(1)]) is None


@pytest.mark.parametrize("copies", [0, 15])
def test_rows_that_agree_only_in_their_gaps_are_no_copies(copies):
    rng = np.random.default_rng(0)
    table = np.column_stack(
        [rng.normal(size=(600, 3)), rng.integers(10, size=600), rng.integers(3, size=600)]
    )
    table[:200, :3] = np.nan
    codes = find_duplicates(list(np.vstack([table, table[300 : 300 + copies]]).T))
    assert len(set(codes)) == 600 and (codes[600:] == codes[300:315]).all() if copies else codes is None
