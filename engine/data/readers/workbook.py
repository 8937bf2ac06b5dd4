"""The rows of one sheet of an Excel or OpenDocument workbook. Formulas give their stored values."""

import io
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from typing import Any

from engine.data.readers.progress import Interrupted, report_progress
from engine.data.readers.rows import Dialect, RawTable, Row, refusal, tidy
from engine.data.readers.unpacking import check_unpacked_size
from engine.messages import SetupError, quoted, suggestion

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# A sheet this short is taken for a cover or a codebook, if a longer one follows.
_COVER_ROWS = 12


def is_workbook(content: bytes) -> bool:
    """By content: programs often write text and call it .xls."""
    return content.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(content: bytes, given: Dialect) -> RawTable:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _refusing_damage(), io.BytesIO(content) as file:
        if content.startswith(_ZIP):
            check_unpacked_size(content)
        book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        names = tuple(sheet.name for sheet in sheets)
        candidates = map(
            book.get_sheet_by_name, names if given.sheet is None else [_find(given.sheet, names)]
        )
        chosen = None
        for sheet in candidates:
            if chosen is None or sheet.height * sheet.width > chosen.height * chosen.width:
                chosen = sheet
            if sheet.width > 1 and sheet.height > _COVER_ROWS:
                chosen = sheet
                break
    if chosen is None:
        raise refusal("the workbook has no sheet of cells.")
    return RawTable(
        _rows(chosen, "," if given.decimal == "comma" else "."), Dialect(sheet=chosen.name), names
    )


@contextmanager
def _refusing_damage() -> Iterator[None]:
    from python_calamine import PasswordError

    try:
        yield
    except (SetupError, KeyboardInterrupt, Interrupted):
        raise
    except PasswordError:
        raise refusal("the workbook has a password. Save a copy without one.") from None
    except BaseException:  # A panic in the reader is no Exception.
        raise refusal("the file is damaged, or is not a workbook. Save it as .xlsx, .ods or CSV.") from None


def _find(wanted: str, names: tuple[str, ...]) -> str:
    for name in names:
        if tidy(name).casefold() == tidy(wanted).casefold():
            return name
    raise SetupError("data.sheet", f"there is no sheet {quoted(wanted)}. {suggestion(wanted, names)}")


def _rows(sheet: Any, decimal_mark: str) -> Iterator[Row]:
    """A cell that is merged downwards counts in each of its rows. One merged across is a title."""
    from python_calamine import CalamineError

    if not sheet.height:
        return
    merged = defaultdict(list)
    # It cannot find the merged cells of an ODS file, and from version 0.12 says so.
    with suppress(CalamineError):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            merged[top].append((left - sheet.start[1], bottom))
    carried: list[tuple[int, int, str]] = []
    for row, values in enumerate(sheet.iter_rows()):
        report_progress(row / (sheet.end[0] + 1))
        cells = [_text(value, decimal_mark) for value in values]
        carried = [merge for merge in carried if merge[1] >= row]
        for place, _, text in carried if any(cells) else ():
            cells[place] = text
        carried += (
            (place, last, cells[place]) for place, last in merged.get(row, ()) if 0 <= place < len(cells)
        )
        yield row + 1, cells


def _text(value: Any, decimal_mark: str) -> str:
    if isinstance(value, float):
        # Long whole numbers may be identifiers, of which no digit should be lost.
        text = f"{value:.15g}" if abs(value) < 1e15 else repr(value).removesuffix(".0")
        # With a fourth decimal, 1.234 cannot be taken for a thousand and more.
        return (text + "0" * (text[-4:-3] == "." and "e" not in text)).replace(".", decimal_mark)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return "-" * (value < timedelta(0)) + clock
    if isinstance(value, bool):
        return str(value).upper()
    return value.isoformat() if isinstance(value, date) else str(value)
