import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.data.readers import delimited, rows
from engine.data.readers import rows as limits
from engine.data.readers.cells import read_cells
from engine.data.tables.opening import guess_data
from engine.data.tables.scores import ScoresData
from engine.data.tables.table import TableData
from engine.messages import SetupError

HEADER = ["größe", "town", "price"]
ROWS = [[f"{1000 + 137.5 * i}", ("Köln", "None", "Zürich")[i % 3], f"{i * 1.25}"] for i in range(15)]


def text_of(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def load(tmp_path, content, **settings):
    path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return TableData(**{"path": str(path), "target": "price", **settings}).load()


def with_cell(row, column, text):
    rows = [list(cells) for cells in ROWS]
    rows[row][column] = text
    return text_of([HEADER, *rows])


CLEAN = text_of([HEADER, *ROWS])
SAME_TABLE = {
    "semicolons": text_of([HEADER, *ROWS], ";"),
    "tabs": text_of([HEADER, *ROWS], "\t"),
    "spaces after commas": text_of([HEADER, *ROWS], ", "),
    "decimal commas": text_of([HEADER, *ROWS], ";").replace(".", ","),
    "thousands points": text_of(
        [HEADER, *([f"{a[0]}.{a[1:].replace('.', ',')}", b, c.replace(".", ",")] for a, b, c in ROWS)], ";"
    ),
    "thousands commas": text_of([HEADER, *([f'"{float(a):,}"', b, c] for a, b, c in ROWS)]),
    "currency": text_of([HEADER, *([a, b, f"${c}"] for a, b, c in ROWS)]),
    "old Mac line ends": text_of([HEADER, *ROWS], end="\r"),
    "Windows": text_of([HEADER, *ROWS], end="\r\n").encode("cp1252"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "title": "Homes, by town\n\n" + CLEAN,
    "padded title": "Homes,,\n,,\n" + CLEAN,
    "sep line": "sep=;\n" + text_of([HEADER, *ROWS], ";"),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "column order": text_of(row[::-1] for row in [HEADER, *ROWS]),
    "header case": CLEAN.replace("price", " PRICE "),
    "category case": CLEAN.replace("Köln", "KÖLN", 1),
    "row numbers": text_of([["", *HEADER], *([str(i), *row] for i, row in enumerate(ROWS))]),
    "summary rows and a note": CLEAN + "Summe,,131.25\nAverage,,8.75\nSource: the town hall\n",
    "unlabelled sums": CLEAN + "29437.5,,131.25\n",
    "repeated header": text_of([HEADER, *ROWS[:7], HEADER, *ROWS[7:]]),
    "title with commas": "Homes,2024\n" + CLEAN,
    "R's row names": text_of([HEADER, *([str(i), *row] for i, row in enumerate(ROWS, 1))], "\t"),
    "total row": CLEAN + "Total,,131.25\n",
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, name):
    table = load(tmp_path, SAME_TABLE[name])
    assert table.x.tolist() == [[1000 + 137.5 * i, i % 3] for i in range(15)]
    assert table.y.tolist() == [i * 1.25 for i in range(15)]
    assert table.categories == (None, ("Köln", "None", "Zürich"))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "empty"),
        (text_of([HEADER]), "no rows"),
        (text_of(ROWS), "line 1 holds data"),
        (with_cell(4, 0, "about 12"), 'line 6 has "about 12"'),
        (text_of([a, b] for a, b, _ in ROWS), "line 1 holds data"),
        (with_cell(4, 0, "10²"), "line 6"),
        (with_cell(4, 0, "21%"), "line 6"),
        (text_of([HEADER, *ROWS, *[["1", "Köln", "<0.5"]] * 20]), 'line 17 has "<0.5"'),
        (with_cell(4, 0, "inf"), 'line 6 has "inf"'),
        (with_cell(4, 0, "1e999"), "line 6"),
        (with_cell(4, 2, "1,2"), "line 6 has 4 cells"),
        (with_cell(4, 1, '"Köln'), "line 6 has a stray or unclosed quotation mark"),
        (CLEAN + "1,2\n", "line 17 has 2 cells"),
        (CLEAN.replace("town", "price"), "2 times"),
        (text_of([HEADER, *ROWS[:2]]), "3 usable rows"),
        (b"PK\x03\x04\x00\x00\xff\xfe\x00\x81" * 20, "not a workbook"),
        (b"\x89PNG\x00\x00\xff\xfe\x00\x81" * 20, "not a text table"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, content, reason):
    with pytest.raises(SetupError) as refusal:
        load(tmp_path, content)
    assert reason in refusal.value.reason


def test_a_number_that_reads_both_ways_needs_the_decimal_mark(tmp_path):
    content = text_of([["x", "price"], *([str(i), f"{i + 1},250"] for i in range(12))], ";")
    with pytest.raises(SetupError, match=r"data\.decimal"):
        load(tmp_path, content)
    assert load(tmp_path, content, decimal="comma").y[0] == 1.25
    assert load(tmp_path, content, decimal="point").y[0] == 1250


def test_a_faulty_column_may_be_left_out(tmp_path):
    assert load(tmp_path, with_cell(4, 0, "about 12"), features=("town",)).rows == 15


@pytest.mark.parametrize("marker", ["", "NA", "?", "#N/A", "nan", "None"])
def test_missing_numbers_are_filled_or_dropped_as_asked(tmp_path, marker):
    assert np.isnan(load(tmp_path, with_cell(2, 0, marker)).x[2, 0])
    assert load(tmp_path, with_cell(2, 0, marker), missing="drop").rows == 14
    without_target = load(tmp_path, with_cell(2, 2, marker))
    assert (without_target.rows, without_target.notices[0].code) == (14, "dropped-rows")


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_BYTES", 100), ("MAX_ROWS", 10), ("MAX_COLUMNS", 2), ("MAX_CELLS", 40)]
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(SetupError, match="limit"):
        load(tmp_path, CLEAN)


@given(st.text('ab12.,;"\n\t -', max_size=120))
def test_any_text_gives_a_guess_or_a_refusal(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("any") / "table.csv"
    path.write_text(text)
    try:
        assert guess_data(str(path)).load().notices is not None
    except SetupError as refusal:
        assert refusal.reason


def test_an_identifier_is_left_out_and_named(mixed_table):
    table = TableData(path=mixed_table, target="price").load()
    assert table.features == ("age", "size", "sold", "town")
    assert [(n.code, n.column) for n in table.notices] == [
        ("identifier-column", "ref"),
        *[("imputed-values", None)] * 2,
    ]


def test_a_misspelt_column_or_class_gets_a_suggestion(mixed_table):
    with pytest.raises(SetupError, match='Did you mean "price"'):
        TableData(path=mixed_table, target="prize").load()
    with pytest.raises(SetupError, match='Did you mean "yes"'):
        TableData(path=mixed_table, target="sold", positive="yess").load()


def test_few_whole_values_are_classes_until_told_otherwise(write_table):
    path = write_table(x=np.arange(30) / 7, grade=np.arange(30) % 3)
    assumed = TableData(path=path, target="grade").load()
    assert (assumed.task.classes, assumed.notices[0].code) == (3, "assumed-task")
    assert TableData(path=path, target="grade", task="regression").load().task.classes == 0


def test_a_changed_file_is_read_again(write_table):
    data = TableData(path=write_table(x=range(12), y=range(12)), target="y")
    assert data.load().rows == 12
    write_table(x=range(13), y=range(13))
    assert data.load().rows == 13


@pytest.mark.parametrize(
    ("name", "rows", "features", "classes"),
    [("diabetes", 442, 10, 0), ("breast-cancer", 569, 30, 2), ("wine", 178, 13, 3), ("iris", 150, 4, 3)],
)
def test_the_examples_load(name, rows, features, classes):
    table = TableData(path=f"example:{name}").load()
    assert (table.x.shape, table.task.classes) == ((rows, features), classes)


def test_opening_guesses_the_target_and_recognises_scores(write_table, mixed_table):
    assert guess_data(mixed_table) == TableData(path=mixed_table, target="price").with_snapshot()
    names_last = write_table(
        "cars.csv", mpg=range(20), weight=range(20), name=[f"car {i}" for i in range(20)]
    )
    assert guess_data(names_last).target == "mpg"
    scores = write_table("scores.csv", score=[0.1, 0.9, 0.4], label=[0, 1, 1])
    assert guess_data(scores) == ScoresData(path=scores, target="label", scores=("score",)).with_snapshot()


@pytest.mark.parametrize("cell", ["-$5.85", "$-5.85", "(5.85)", "(₹5.85)", "−5.85 €"])
def test_negative_money(tmp_path, cell):
    assert load(tmp_path, with_cell(0, 2, cell)).y[0] == -5.85


def test_years_may_name_columns(tmp_path):
    assert load(tmp_path, text_of([["2019", "2020", "price"], *([c, a, c] for a, _, c in ROWS)])).rows == 15


def test_merging_categories_by_case_is_said_and_never_erases_a_column(tmp_path, write_table):
    assert [notice.code for notice in load(tmp_path, SAME_TABLE["category case"]).notices] == [
        "merged-categories"
    ]
    genes = TableData(path=write_table(g=["AA", "Aa", "aa"] * 5, y=np.arange(15) / 7), target="y").load()
    assert genes.categories == (("AA", "Aa", "aa"),)


def test_codes_that_mix_numbers_and_words_are_text(write_table):
    tickets = [f"PC {i}" if i % 3 == 0 else str(1000 + i) for i in range(60)]
    assert TableData(path=write_table(t=tickets, x=range(60), y=range(60)), target="y").load().features == (
        "x",
    )


def test_opening_scores_picks_the_probability_of_the_positive_class(write_table):
    path = write_table(y_true=[0, 1, 1], y_pred=[0, 1, 0], prob_0=[0.9, 0.2, 0.6], prob_1=[0.1, 0.8, 0.4])
    assert guess_data(path).scores == ("prob_1",)


def test_the_separator_is_found_when_every_line_is_very_long(monkeypatch):
    monkeypatch.setattr(delimited, "_SAMPLE_SIZE", 200)
    lines = [";".join(f"x{place}" for place in range(100)), *[";".join(["1.25"] * 100)] * 3]
    assert (
        delimited.read_delimited("\n".join(lines).encode(), rows.Dialect()).dialect.separator == "semicolon"
    )


def test_ten_thousand_features_fit_beside_a_target():
    names, cells = [*(f"x{place}" for place in range(10_000)), "y"], ["1"] * 10_001
    assert read_cells(iter([(1, names), (2, cells)]), 1).names[-1] == "y"
