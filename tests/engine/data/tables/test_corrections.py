"""Dates, and what the user can say about a file that is read wrongly."""

from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.data.readers import cells
from engine.data.tables.dates import date_texts
from engine.data.tables.numbers import Numerals
from engine.data.tables.preview import preview
from engine.data.tables.table import TableData
from engine.messages import SetupError

DAYS = [date(2023, 11, 3) + timedelta(9 * i) for i in range(14)]


def data_of(tmp_path, content, **settings):
    path = tmp_path / "table.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return TableData.build({"path": str(path), "target": "y", **settings}, "data.")


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d-%b-%y"),
        *("%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y 12:00 AM"),
        "%Y-%m-%d 02:30:00+02:30",
    ],
)
def test_every_spelling_gives_the_same_dates(write_table, spelling):
    path = write_table(day=[day.strftime(spelling) for day in DAYS], y=np.arange(14) / 3)
    years = TableData(path=path, target="y").load().x[:, 0]
    assert date_texts(years) == [day.isoformat() for day in DAYS]
    assert years[0] == 2023 + 306 / 365


def test_dates_that_read_both_ways_need_their_order_unless_another_column_gives_it(write_table):
    days, y = [f"0{i}/02/2024" for i in range(1, 8)], np.arange(7) / 3
    data = TableData(path=write_table(day=days, y=y), target="y")
    with pytest.raises(SetupError, match=r'data\.dates: line 2 has "01/02/2024"'):
        data.load()
    assert date_texts(data.changed(dates="month-first").load().x[:1, 0]) == ["2024-01-02"]
    settled = write_table("settled.csv", day=days, end=["31/12/2024"] * 7, y=y)
    assert date_texts(TableData(path=settled, target="y").load().x[:1, 0]) == ["2024-02-01"]


def test_an_impossible_date_is_reported_with_its_line(write_table):
    with pytest.raises(SetupError, match='line 16 has "2024-02-30" in the date column'):
        TableData(path=write_table(day=[*DAYS, "2024-02-30"], y=range(15)), target="y").load()


@given(
    st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=20),
    st.sampled_from(["{!r}", "{:.2f}", "{:,.2f}", "{:.3e}", "${:,.0f}"]),
    st.booleans(),
)
def test_numbers_read_back_as_python_wrote_them(values, spelling, is_comma):
    written = [spelling.format(value) for value in values]
    column = "\n".join(written).translate(str.maketrans(".,", ",.") if is_comma else {})
    expected = [float(text.replace(",", "").replace("$", "")) for text in written]
    assert Numerals.of(column).read(column, "comma" if is_comma else "point").tolist() == expected


def test_a_leading_zero_rules_out_a_thousands_separator():
    assert [Numerals.of(cell).evident_style for cell in ("0,125", "$ 0,125", "10,125")] == [
        "comma",
        "comma",
        None,
    ]


def test_a_table_read_in_chunks_is_the_same_table(write_table, monkeypatch):
    monkeypatch.setattr(cells, "_CHUNK_CELLS", 1)
    x = np.random.default_rng(0).normal(size=500)
    table = TableData(path=write_table(x=[*x, "Total"], y=[*range(500), ""]), target="y").load()
    assert (table.x[:, 0].tolist(), table.y.tolist()) == (x.tolist(), list(range(500)))


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("x y\n1  2.5\n2 3.5\n4 7\n", {"separator": "space"}),
        ("x;y\n1;2,5\n2;3,5\n4;7\n", {"separator": ";"}),
        ("x\ty\n1\t2.5\n2\t3.5\n4\t7\n", {"separator": "\t"}),
        ("made,by\nsome,one\nx,y\n1,2.5\n2,3.5\n4,7\n", {"header": "3"}),
        ("1,2.5\n2,3.5\n4,7\n", {"header": "0", "target": "column 2", "features": ["column 1"]}),
        ("x,ψ\n1,2.5\n2,3.5\n4,7\n".encode("cp1253"), {"encoding": "Windows-1253", "target": "ψ"}),
    ],
)
def test_the_format_can_be_given(tmp_path, content, settings):
    table = data_of(tmp_path, content, **settings).load()
    assert (table.x[:, 0].tolist(), table.y.tolist()) == ([1, 2, 4], [2.5, 3.5, 7])


@pytest.mark.parametrize(
    "settings",
    [
        {"encoding": "klingon"},
        {"encoding": "zip"},
        {"encoding": "ascii"},
        {"header": 9},
        {"categorical": ["z"]},
        {"numeric": ["x"], "categorical": ["x"]},
    ],
)
def test_a_correction_that_does_not_fit_names_its_key(tmp_path, settings):
    with pytest.raises(SetupError) as refusal:
        data_of(tmp_path, "x,y,é\n1,2,3\n", **settings).load()
    assert refusal.value.key == f"data.{next(iter(settings))}"


def test_a_type_can_be_given(write_table):
    path = write_table(zip=["01067", "1067"] * 7, size=[*range(13), "big"], y=np.arange(14) / 3)
    table = TableData(path=path, target="y", categorical=("ZIP",), numeric=("size",)).load()
    assert table.categories == (None, ("01067", "1067"))
    assert np.isnan(table.x[:, 0]).nonzero()[0].tolist() == [13]
    assert any('line 15 has "big"' in notice.text for notice in table.notices)


def test_the_preview_gives_each_columns_type_role_and_gaps(mixed_table):
    found = preview(TableData(path=mixed_table, target="price"))
    assert [(c.name, c.type, c.role, c.missing) for c in found.columns][:3] == [
        ("ref", "category", "ignore", 0),
        ("size", "number", "feature", 0),
        ("age", "number", "feature", 6),
    ]
    swapped = preview(preview(found.with_role("sold", "target")).with_role("town", "group"))
    assert [c.role for c in swapped.columns] == ["ignore", "feature", "feature", "group", "target", "feature"]
    assert swapped.fault is None


def test_reading_a_file_anew_forgets_columns_that_are_gone(tmp_path):
    data = data_of(tmp_path, "a,b\nx,y\n1,2.5\n2,3.5\n4,7\n", target="b", features=["a"], categorical=["a"])
    found = preview(data.changed(header=2), is_reread=True)
    assert (found.data.target, found.fault, found.rows) == ("y", None, 3)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["R$ 460.50", "-R$ 2", "R$ 0"], [460.5, -2, 0]),
        (["1 650,5 kr", "-2 kr", "NA"], [1650.5, -2, np.nan]),
        (["453.5-", "$-", "$2"], [-453.5, 0, 2]),
        (["0:30", "1:00:05", "1:00 PM"], [1800, 3605, 46800]),
        (["1/1/62", "1/1/86", "1/1/20"], [1962, 1986, 2020]),
        (["01/2020", "1/2021", "01/1999"], [2020, 2021, 1999]),
    ],
)
def test_cell_formats_are_read_as_the_quantities_that_they_show(write_table, cells, values):
    table = TableData(path=write_table(x=cells, y=[0.5, 1, 2]), target="y").load()
    np.testing.assert_array_equal(table.x[:, 0], values)


@pytest.mark.parametrize("summary", [np.sum, np.mean])
def test_subtotals_are_left_out_but_a_firm_called_total_is_not(write_table, summary):
    x = np.random.default_rng(0).uniform(1, 9, (3, 6))
    rows = []
    for firm, own in zip(("Total", "Shell", "BP"), x, strict=True):
        rows += [*((firm, value) for value in own[: 1 if firm == "Total" else 6])]
    plain = TableData(
        path=write_table("plain.csv", firm=[r[0] for r in rows], y=[r[1] for r in rows]), target="y"
    )
    assert plain.load().rows == 13
    firms = [name for firm in "ABC" for name in [*[firm] * 6, f"{firm} Total"]]
    y = np.column_stack([x, summary(x, axis=1)]).ravel()
    table = TableData(path=write_table(firm=[*firms, "Std dev"], y=[*y, 2.1]), target="y").load()
    assert table.y.tolist() == x.ravel().tolist() and table.categories == (("A", "B", "C"),)


def test_what_a_model_will_not_see_is_said(write_table):
    towns = [f"{i % 300}th street" for i in range(900)]
    table = TableData(
        path=write_table(town=towns, void=[""] * 900, thin=["1", *[""] * 8] * 100, y=range(900)), target="y"
    ).load()
    said = {(notice.code, notice.column) for notice in table.notices}
    assert {("merged-categories", "town"), ("empty-column", "void"), ("mostly-missing", "thin")} <= said
