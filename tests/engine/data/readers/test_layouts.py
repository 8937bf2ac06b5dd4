"""Files as other programs write them give the same columns as a clean one."""

from datetime import date, timedelta

import numpy as np
import pandas
import pytest
from pytest import approx

import bvlab
from engine.data.tables.table import TableData
from engine.data.years import years_of
from engine.messages import SetupError

RNG = np.random.default_rng(0)
X, Y = RNG.uniform(10, 60, (2, 60)).round(3)
DAYS = [date(2021, 1, 3) + timedelta(6 * row) for row in range(60)]


@pytest.fixture
def read(tmp_path):
    def read(head, rows, **settings):
        (tmp_path / "t.txt").write_text("\n".join([head, *rows]), "utf-8")
        return TableData(path=str(tmp_path / "t.txt"), target="y", **settings).load()

    return read


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("x    y", "{x}   {y}"),
        ("  x\ty   name", '  {x}   {y}\t"car {i}, red"'),
        ('"x" "y"', '"{i}" {x} {y}'),
        ('"x" "y" "name"', '"row {i}" {x} {y} "a, {i}"'),
        ("x\ty\tfull name", "{x}\t{y}\tAnn Lee{i}"),
        ('x,y\n1. Age?,Score\n"{""Id"":1}","{""Id"":2}"', "{x},{y}"),
        ("x,y\nHow old?,Score\nyears,points", "{x},{y}"),
        ("...1,x,y", "{i},{x},{y}"),
        ("# x y", "{x} {y}"),
        ("# made by us, today\nx,y", "{x},{y}"),
        ("idx,x,y", "{i},{x},{y}"),
        ("Sr. No.,x,y", "{i},{x},{y}"),
    ],
)
def test_layouts(read, head, row):
    table = read(head, (row.format(i=i + 1, x=X[i], y=Y[i]) for i in range(60)))
    assert (table.features, table.x[:, 0].tolist(), table.y.tolist()) == (("x",), X.tolist(), Y.tolist())


def test_a_comma_among_decimal_points_is_named_and_real_thousands_are_read(read):
    with pytest.raises(SetupError, match=r'line 9 has "27\.557"'):
        read("x;y", (f"{'27.557' if i == 7 else f'{1000 * X[i]:,.0f}'};{Y[i]:.1f}" for i in range(60)))
    with pytest.raises(SetupError, match='line 9 has "27,557"'):
        read("x;y", (f"{'27,557' if i == 7 else X[i]};{Y[i]:.1f}" for i in range(60)))
    assert (
        read("x;y", (f"{'1,250' if i == 7 else round(15 * X[i], 1)};{Y[i]:.1f}" for i in range(60))).x[7]
        == 1250
    )


@pytest.mark.parametrize(
    "spelt",
    [
        lambda day: f"{day:%d/%m/%Y}" if day.day > 12 else f"{day:%Y-%d-%m}",
        lambda day: f"{day:%Y/%m/%d} 1:00:00 AM GMT+1",
        lambda day: f"{day:%d/%m/%Y}" if day.month > 6 else str(day),
    ],
    ids=["half converted", "a form's time stamp", "two spellings"],
)
def test_dates(read, spelt):
    table = read("seen,y", (f"{spelt(day)},{y}" for day, y in zip(DAYS, Y, strict=True)))
    assert table.x[:, 0] == approx(years_of(np.array(DAYS, "datetime64[D]")), abs=1e-6)


@pytest.mark.parametrize(
    ("start", "name"),
    [("<stata_dta><header>", "Stata"), ("$FL2@(#) IBM", "SPSS"), ("% a\n@RELATION b", "ARFF")],
)
def test_another_programs_format_is_named(read, start, name):
    with pytest.raises(SetupError, match=f"{name} files are not read. Convert"):
        read(start, ["1,2"])


def test_a_test_file_follows_the_tables_classes_and_needs_its_target(read, write_table):
    rows = [f"{x},{'high' if x > 35 else 'low'}" for x in X]
    table = read("x,y", rows, test=write_table(x=X, y=np.where(X > 35, "High.", "low.")))
    assert table.labels.names == ("high", "low") and table.y[:60].tolist() == table.y[60:].tolist()
    with pytest.raises(SetupError, match="none of the training table's classes"):
        read("x,y", rows, test=write_table(x=X, y=np.where(X > 35, "H", "L")))
    with pytest.raises(SetupError, match="true values of the target"):
        read("x,y", rows, test=write_table(x=X, z=Y))


def test_a_frames_index_is_no_feature_and_an_open_end_is_missing(tmp_path):
    import polars

    ends = [*DAYS[:57], *[date(9999, 12, 31)] * 3]
    frame = polars.DataFrame({"__index_level_0__": np.arange(60) % 45, "x": X, "end": ends, "y": Y})
    frame.write_parquet(tmp_path / "t.parquet")
    table = TableData(path=str(tmp_path / "t.parquet"), target="y").load()
    assert table.features == ("end", "x") and np.isnan(table.x[:, 0]).sum() == 3


@pytest.mark.parametrize("kind", ["tree", "forest", "boosting"])
def test_one_wild_cell_does_not_blind_trees(write_table, kind):
    ages = np.r_[RNG.integers(20, 40, 30), RNG.integers(50, 70, 29), 5551234567]
    data = {"path": write_table(age=ages, y=ages > 45), "target": "y"}
    assert bvlab.run("classifier", {"data": data, "model.kind": kind}).to_json()["auc"] == 1


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize(
    "time",
    [
        pandas.period_range("2015-01", periods=60, freq="M"),
        pandas.Categorical.from_codes(range(60), [f"week {k}" for k in range(60)], ordered=True),
    ],
    ids=["periods", "ordered categories"],
)
def test_pandas_own_kinds_of_time(time, is_named):
    frame = pandas.DataFrame({"x": X, "when": time})

    def estimate(time):
        settings = {"data.features": ["x"], "sweep.values": [3]}
        return bvlab.run("validation", settings, X=frame, y=Y, time=time).to_json()["estimate"]

    assert estimate("when" if is_named else time) == estimate(np.arange(60))


def test_a_frames_dated_index_is_its_time_where_the_target_drifts():
    order, walk = RNG.permutation(300), RNG.normal(size=300).cumsum()
    frame = pandas.DataFrame({"x": RNG.normal(size=300)}, pandas.date_range("2020", periods=300)).iloc[order]
    result = bvlab.run("validation", {"sweep.values": [3]}, X=frame, y=walk[order])
    assert [notice.code for notice in result.warnings] == ["time-order"]
