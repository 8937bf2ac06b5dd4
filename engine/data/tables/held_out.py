"""Reading a separate test file in the terms of the training table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.readers.rows import ByColumn, Dialect
from engine.data.tables.categories import folded_name
from engine.data.tables.columns import Column
from engine.data.tables.missing import cells_by_place
from engine.data.tables.sheet import Sheet, read_sheet
from engine.data.tables.table_settings import TableSettings
from engine.messages import Notice, SetupError, counted, listed, quoted


def with_test_rows(data: TableSettings, sheet: Sheet, used: Sequence[Column]) -> dict[Column, Column]:
    """Each of the `used` columns, of which the target is first, with the test file's rows after its own."""
    try:
        test = _read(data, sheet, used)
        joined = {column: _joined(column, test.column(column.name, "").usable()) for column in used}
    except SetupError as error:
        raise SetupError("data.test", f"in the test file, {error.reason}") from None
    first, theirs = joined[used[0]], joined[used[0]].values[len(used[0].values) :]
    if np.isnan(theirs).all():
        raise SetupError(
            "data.test", f"in the test file, {quoted(first.name)} has no values to test against."
        )
    is_classes = used[0].categories or len(np.unique(used[0].present)) == 2
    if is_classes and not np.isin(theirs, used[0].values).any():
        raise SetupError(
            "data.test",
            f"in the test file, {quoted(first.name)} has none of the training table's classes. "
            "Spell them alike.",
        )
    joined[used[0]] = replace(first, notices=(*first.notices, *map(_of_the_test_file, test.notices)))
    return joined


def _read(data: TableSettings, sheet: Sheet, used: Sequence[Column]) -> Sheet:
    """Its layout is its own.

    Types, missing values and whatever it leaves ambiguous follow the training table.
    """
    assert data.test_snapshot is not None
    try:
        dialect = Dialect()
        plain = read_sheet(data.test_snapshot, dialect)
    except SetupError:
        dialect = Dialect(separator=data.separator, encoding=data.encoding, header=data.header)
        plain = read_sheet(data.test_snapshot, dialect)
    if used[0].name.casefold() not in map(str.casefold, plain.names):
        reason = (
            f"there is no column {quoted(used[0].name)}. A test file needs the true values of the target."
        )
        raise SetupError("", reason)
    theirs = {column: plain.column(column.name, "").name for column in used}
    missing, kept = (
        dict(zip(sheet.columns, cells_by_place(cells, sheet.names, ""), strict=True))
        for cells in (data.missing_values, data.not_missing)
    )
    # A word such as NA is a category here if it was one there.
    words = {
        c: tuple(word for word in plain.column(c.name, "").gap_words if word in (c.categories or ()))
        for c in used
    }
    # The training table says what is a code, here too.
    for column in (column for column in used if column.coded and not column.is_date):
        assert column.coded is not None
        missing[column] += tuple(np.setdiff1d(column.coded.present, column.present).tolist()) * (
            not data.is_as_given or column is used[0]
        )
    declared = {sheet.column(name, "").name for name in data.numeric}
    return read_sheet(
        data.test_snapshot,
        replace(
            dialect,
            keeps_codes=data.dialect.keeps_codes,
            encoding=dialect.encoding
            or (data.encoding if any(n.code == "assumed-encoding" for n in plain.notices) else None),
            decimal=plain.dialect.decimal or data.decimal or sheet.dialect.decimal,
            dates=plain.dialect.dates or data.dates or sheet.dialect.dates,
            categorical=tuple(name for column, name in theirs.items() if column.categories is not None),
            numeric=tuple(name for column, name in theirs.items() if column.name in declared),
            missing_values=ByColumn({name: missing[c] for c, name in theirs.items() if missing[c]}),
            not_missing=ByColumn(
                {name: (*kept[c], *words[c]) for c, name in theirs.items() if kept[c] or words[c]}
            ),
        ),
    )


def _joined(train: Column, test: Column) -> Column:
    notices = [_of_the_test_file(notice) for notice in test.notices if notice not in train.notices]
    if train.categories is None:
        if len(test.present) and (test.categories is not None or test.is_date != train.is_date):
            kind = "dates" if train.is_date else "numbers"
            raise SetupError(
                "", f"{quoted(test.name)} does not hold {kind}, as it does in the training table."
            )
        joined = replace(train, values=np.r_[train.values, test.values], notices=(*train.notices, *notices))
        if not (train.coded or test.coded):
            return joined
        coded = np.r_[(train.coded or train).values, (test.coded or test).values]
        return replace(joined, coded=replace(joined, values=coded, coded=None))
    codes = {folded_name(name): code for code, name in enumerate(train.categories)}
    codes |= {name: code for code, name in enumerate(train.categories)}
    new = [name for name in test.categories or () if name not in codes and folded_name(name) not in codes]
    codes |= {name: code for code, name in enumerate(new, len(train.categories))}
    recoded = np.array(
        [*(codes.get(name, codes.get(folded_name(name))) for name in test.categories or ()), np.nan]
    )
    values = recoded[np.nan_to_num(test.values, nan=-1).astype(np.intp)]
    if new:
        rows = counted(int((values >= len(train.categories)).sum()), "row")
        text = (
            f"In {rows} of the test file, {quoted(train.name)} has a value that no training row has: "
            f"{listed(map(quoted, new), 3)}."
        )
        notices.append(Notice("unseen-categories", text, train.name))
    return replace(
        train,
        values=np.r_[train.values, values],
        categories=(*train.categories, *new),
        notices=(*train.notices, *notices),
        original=None,
    )


def _of_the_test_file(notice: Notice) -> Notice:
    return replace(notice, text=f"Test file: {notice.text}", fix=None, question="", dismissal=None)
