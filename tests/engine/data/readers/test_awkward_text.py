"""Quotation marks, headers of two rows, long cells and guessed encodings."""

import pytest

from engine.data.readers.encodings import ENCODINGS
from engine.data.tables.table import TableData
from engine.messages import SetupError

HEADER = ["area", "note", "price"]


@pytest.fixture
def load(tmp_path):
    def load(header=(HEADER,), cells=None, separator=",", written="utf-8", **settings):
        rows = [[f"{40 + i}.5", "ab"[i % 2], str(i * 7 % 30)] for i in range(30)]
        for (row, place), cell in (cells or {}).items():
            rows[row][place] = cell
        path = tmp_path / "table.csv"
        path.write_text("".join(separator.join(row) + "\n" for row in (*header, *rows)), written)
        return TableData(**{"path": str(path), "target": "price", **settings}).load()

    return load


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "cells",
    [
        {(10, 1): '"', (20, 1): '"'},
        {(10, 1): '"', (11, 1): '"'},
        {(10, 0): '"', (11, 0): '"'},
        {(10, 2): '"', (11, 2): '"'},
        {(10, 1): '"big', (11, 1): 'pipe 5"'},
        {(10, 1): '"big', (29, 2): '5"'},
    ],
)
def test_rows_between_stray_quotation_marks_are_not_swallowed(load, cells, separator):
    with pytest.raises(SetupError, match="line 12 has a stray quotation mark"):
        load(cells=cells, separator=separator)


@pytest.mark.parametrize(
    "note",
    [
        '5" pipe',
        '"new roof,\nold, door"',
        '"\na, b, c\nd, e, f\n"',
        '"12 High St,\nLeeds, 4"',
        '"say\n""hi"""',
    ],
)
def test_inch_signs_and_real_cells_of_several_lines_are_read(load, note):
    assert load(cells={(0, 1): note, (20, 1): note}).y.tolist() == [i * 7 % 30 for i in range(30)]


@pytest.mark.parametrize("note", ["word " * 40_000, '"' + ("a, word " * 500 + "\n") * 50 + '"'], ids=len)
def test_a_cell_may_be_very_long(load, note):
    assert load(cells={(0, 1): note}, separator=";").rows == 30


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ([["Home", "Home", "Sale"], HEADER], HEADER),
        ([["Home", "", "Sale"], HEADER], HEADER),
        ([HEADER, ["m2", "", "EUR"]], HEADER),
        ([HEADER, ["", "", "(EUR)"]], HEADER),
        ([["Home", "", "price"], ["area", "note", ""]], HEADER),
        ([["Home", "Home", "Sale"], ["value", "note", "value"]], ["Home value", "Home note", "Sale value"]),
        ([["Home", "", "Sale"], ["value", "note", "value"]], ["Home value", "Home note", "Sale value"]),
    ],
)
def test_a_header_of_two_rows(load, header, names):
    table = load(header, target=names[2])
    assert (table.features, table.rows, table.x[0, 0]) == (tuple(names[:2]), 30, 40.5)


def test_words_in_the_first_row_of_data_are_no_second_header(load):
    assert load(cells={(0, 0): "NA", (0, 1): "c", (0, 2): "?"}).notices[0].code == "dropped-rows"
    with pytest.raises(SetupError, match='line 2 has "big"'):
        load(cells={(0, 0): "big", (0, 1): "c", (0, 2): ""})


@pytest.mark.parametrize(("written", "word"), [("cp1252", "café"), ("cp1250", "Łódź"), ("cp1253", "νερό")])
def test_a_guessed_encoding_is_shown_with_a_sample_until_one_is_chosen(load, written, word):
    header = [[word, "note", "price"]]
    guessed = load(header, written=written)
    (notice,) = guessed.notices
    assert notice.code == "assumed-encoding" and f'"{guessed.features[0]}"' in notice.text
    chosen = load(header, written=written, encoding=written)
    assert (chosen.features[0], chosen.notices) == (word, ())
    assert not load(header).notices


def test_a_name_that_the_guess_has_garbled_is_explained(load):
    with pytest.raises(SetupError, match=r"no column .*data\.encoding"):
        load([["area", "note", "Łódź"]], written="cp1250", target="Łódź")


def test_each_offered_encoding_has_the_name_that_the_setting_keeps():
    assert [TableData(encoding=name).encoding for name in ENCODINGS] == list(ENCODINGS)
