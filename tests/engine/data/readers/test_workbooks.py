import zipfile
from datetime import date, datetime

import numpy as np
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P
from openpyxl import Workbook
from openpyxl.styles import Font

from engine.data.readers import unpacking
from engine.data.tables.preview import preview
from engine.data.tables.table import TableData
from engine.messages import SetupError

HEADER = ["size", "town", "day", "price"]
ROWS = [[1.125 + i, ("Köln", "None", "=1+1")[i % 3], date(2024, 1, 1 + i), i * 1000] for i in range(15)]


def excel(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(path)
    return str(path)


def open_document(path, repeats=1, **sheets):
    book = OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        table = Table(name=name)
        for values in rows:
            row = TableRow(numberrowsrepeated=repeats)
            for value in values:
                typed = {str: {"valuetype": "string"}, date: {"valuetype": "date", "datevalue": value}}
                kind = typed.get(type(value), {"valuetype": "float", "value": value})
                cell = TableCell(numbercolumnsrepeated=min(repeats, 1000), **kind)
                cell.addElement(P(text=str(value)))
                row.addElement(cell)
            table.addElement(row)
        book.spreadsheet.addElement(table)
    book.save(str(path))
    return str(path)


def load(path, **settings):
    return TableData(**{"path": path, "target": "price", **settings}).load()


@pytest.mark.parametrize(("write", "name"), [(excel, "a.xlsx"), (excel, "a.csv"), (open_document, "a.ods")])
@pytest.mark.parametrize("decimal", [None, "comma"])
def test_a_workbook_reads_like_its_csv(tmp_path, write_table, write, name, decimal):
    clean = load(write_table(**dict(zip(HEADER, zip(*ROWS, strict=True), strict=True))))
    table = load(write(tmp_path / name, Homes=[["Homes sold"], [""], HEADER, *ROWS]), decimal=decimal)
    assert (table.x.tolist(), table.y.tolist()) == (clean.x.tolist(), clean.y.tolist())
    assert table.categories == (None, None, ("=1+1", "Köln", "None"))
    assert table.x[:, 1].tolist() == [1.125 + i for i in range(15)]


def test_the_first_sheet_with_a_table_is_read_and_another_can_be_named(tmp_path):
    path = excel(
        tmp_path / "a.xlsx", Notes=[["About", "these"]] * 5, All=[HEADER, *ROWS], Few=[HEADER, *ROWS[:5]]
    )
    assert (load(path).rows, load(path).notices[0].code) == (15, "assumed-sheet")
    assert (load(path, sheet="few").rows, load(path, sheet="few").notices) == (5, ())
    with pytest.raises(SetupError, match='Did you mean "Few"'):
        load(path, sheet="Fw")


def test_other_sheets_are_offered_when_one_cannot_be_read(tmp_path):
    path = excel(tmp_path / "a.xlsx", Raw=[[1, 2, 4]] * 19, All=[HEADER, *ROWS])
    found = preview(TableData(path=path))
    assert 'sheet "Raw"' in found.fault.reason and list(found.hints.options["data.sheet"]) == ["Raw", "All"]


def test_a_stray_word_is_reported_with_its_row_in_the_sheet(tmp_path):
    rows = [[], [], [None, *HEADER], *([None, *row] for row in ROWS), [None, "big", "Köln", ROWS[0][2], 1]]
    with pytest.raises(SetupError, match='line 19 has "big"'):
        load(excel(tmp_path / "a.xlsx", Homes=rows))


def test_errors_are_missing_and_times_of_day_count(tmp_path):
    rows = [["#N/A" if i == 2 else i, datetime(2023, 1, 1, i), i / 7] for i in range(13)]
    table = load(excel(tmp_path / "a.xlsx", S=[["size", "at", "price"], *rows]))
    assert np.isnan(table.x[:, 1]).nonzero()[0].tolist() == [2]
    assert (table.x[:, 0] - 2023) * 365 * 24 == pytest.approx(range(13), abs=1e-6)


def test_a_far_value_is_refused_but_far_formatting_is_not(tmp_path):
    book = Workbook()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.active["XFD1048576"].font = Font(bold=True)
    book.save(tmp_path / "formatted.xlsx")
    book.active["XFD1048576"] = 1
    book.save(tmp_path / "far.xlsx")
    assert load(str(tmp_path / "formatted.xlsx")).rows == 15
    with pytest.raises(SetupError, match="limit"):
        load(str(tmp_path / "far.xlsx"))


def test_repeated_cells_count_towards_the_limit(tmp_path):
    with pytest.raises(SetupError, match="limit"):
        load(open_document(tmp_path / "a.ods", 1_000_000, S=[[1.0]]))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    path = excel(tmp_path / "a.xlsx", S=[HEADER, *ROWS])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2_000_000)
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(SetupError, match="unpacks to more"):
        load(path)


def test_a_cut_off_workbook_is_refused(tmp_path):
    path = tmp_path / "a.xlsx"
    excel(path, S=[HEADER, *ROWS])
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(SetupError, match="damaged"):
        load(str(path))


def test_a_cell_merged_downwards_counts_in_each_row(tmp_path):
    book = Workbook()
    for row in [[None, "town", "price"], *([None, "AB"[i // 4], i / 7] for i in range(8))]:
        book.active.append(row)
    for cells in ("B2:B5", "B6:B9"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert load(str(tmp_path / "a.xlsx")).x[:, 0].tolist() == [0] * 4 + [1] * 4


@pytest.mark.parametrize(
    ("style", "seconds"),
    [
        ("mm:ss.0", [82.6, 59, 3599.9]),
        ("[mm]:ss.00", [82.25, 59.99, 4500.5]),
        ("[h]:mm:ss", [-5400, -1, 108000]),
        ("h:mm", [108000, 3600, 86400]),
        ("h:mm", [108000, 90000, 200000]),
        ("h:mm:ss", [0, 70 * 86400, 60]),
    ],
)
def test_times_are_read_in_seconds(tmp_path, style, seconds):
    book = Workbook()
    book.active.append(["time", "price"])
    for row, value in enumerate(seconds):
        book.active.append([value / 86400, row / 7])
        book.active.cell(row + 2, 1).number_format = style
    book.save(tmp_path / "a.xlsx")
    assert load(str(tmp_path / "a.xlsx")).x[:, 0].tolist() == seconds


def test_times_in_an_open_document(tmp_path):
    book, table = OpenDocumentSpreadsheet(), Table(name="S")
    periods = ["PT30H00M00S", "PT00H01M22.6S", "-PT01H30M00S", "PT08H00M00S"]
    table.addElement(row := TableRow())
    for name in ("time", "price"):
        row.addElement(TableCell(valuetype="string", stringvalue=name))
    for place, period in enumerate(periods):
        table.addElement(row := TableRow())
        row.addElement(TableCell(valuetype="time", timevalue=period))
        row.addElement(TableCell(valuetype="float", value=place / 7))
    book.spreadsheet.addElement(table)
    book.save(str(tmp_path / "a.ods"))
    assert load(str(tmp_path / "a.ods")).x[:, 0].tolist() == [108000, 82.6, -5400, 28800]


def test_identifiers_of_sixteen_digits_stay_apart(tmp_path):
    rows = [[4 * 10**15 + i // 2, i, i / 7] for i in range(14)]
    assert load(excel(tmp_path / "a.xlsx", S=[["card", "x", "price"], *rows]), group="card").groups.max() == 6
