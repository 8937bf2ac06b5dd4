from datetime import date, timedelta

import numpy as np
import pytest

from engine.data.tables.checks import check_table
from engine.data.tables.duplicates import find_duplicates
from engine.data.tables.table import TableData

RNG = np.random.default_rng(0)
N = 300
X, Z, NOISE = RNG.normal(size=(3, N))
Y = X + NOISE
ILL = np.where(Y > 0, "ill", "well")
DAYS = [date(2020, 1, 1) + timedelta(i) for i in range(N)]
PEOPLE = RNG.permutation(np.arange(N) // 5)
TOWNS = np.sort(RNG.integers(3, size=N))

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
    "coded people": ({"who": [f"p{i}" for i in PEOPLE], "y": Y}, {("repeated-subjects", "who")}),
    "dates in order": ({"seen": DAYS, "y": Y}, {("time-order", "seen")}),
    "newest first": ({"seen": DAYS[::-1], "y": Y}, {("time-order", "seen")}),
    "dates in no order": ({"seen": RNG.permutation(DAYS), "y": Y}, set()),
    "a drifting target": ({"y": NOISE.cumsum()}, {("time-order", None)}),
    "a slipped decimal mark": ({"y": [*Y[:-1], 500]}, {("extreme-targets", "y")}),
    "a rare class": ({"y": [*ILL[:-4], *["odd"] * 4]}, {("rare-class", "y")}),
}


def failed_checks_of(data):
    return check_table(data)


@pytest.mark.parametrize("name", CASES)
def test_a_failed_check_is_named_and_a_harmless_table_is_not(write_table, name):
    columns, expected = CASES[name]
    data = TableData(path=write_table(x=X, z=Z, **columns), target="y")
    assert {
        (failed_check.notice.code, failed_check.notice.column) for failed_check in failed_checks_of(data)
    } == expected
    for edit in (failed_check.edit for failed_check in failed_checks_of(data) if failed_check.edit):
        assert not failed_checks_of(
            data.changed(**{key.removeprefix("data."): value for key, value in edit.items()})
        )


def test_subject_numbers_and_free_text_are_not_features(write_table):
    remarks = [f"the customer said that it was {i % 30} times too slow" for i in range(N)]
    table = TableData(
        path=write_table(x=X, user_id=PEOPLE, remark=remarks, shop_id=TOWNS, y=Y), target="y"
    ).load()
    assert table.features == ("shop_id", "x")


def test_copies_are_told_from_rows_that_agree_by_chance():
    twice = np.r_[:N, :40]
    codes = find_duplicates([X[twice], Z[twice], Y[twice]])
    assert codes[N:].tolist() == codes[:40].tolist() and len(set(codes)) == N
    assert find_duplicates([X, Z, Y]) is None
    assert find_duplicates(list(np.random.default_rng(1).integers(3, size=(6, N)).astype(float))) is None
    assert find_duplicates([X.round(1), (X + Z / 10).round(1)]) is None
