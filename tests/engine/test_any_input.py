"""Whatever the readers are given, they answer with a result or a plain refusal."""

import copy
import io
import json
import zipfile
from contextlib import contextmanager
from functools import reduce
from operator import getitem

import numpy as np
import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.data.readers.delimited import SEPARATORS
from engine.data.simulated.formula import FormulaData
from engine.data.tables.opening import guess_data
from engine.data.tables.preview import preview
from engine.data.tables.table import TableData
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import BUILT_IN, find_lesson, load_lesson, save_lesson
from engine.labs import LABS
from engine.messages import SetupError

many = settings(max_examples=3 * settings.default.max_examples)

NUMBERS = ["0", "1", "-1", "2.5", "1e308", "1e999", "1e-320", "9" * 40, "0x" + "f" * 270]
formulas = st.recursive(
    st.sampled_from(["x", "x", "pi", "1j", "None", "'a'", "__import__", *NUMBERS]),
    lambda inner: st.one_of(
        st.builds(
            "({}{}{})".format, inner, st.sampled_from([*"+-*/^%<>,.@&", "//", "==", " if x else "]), inner
        ),
        st.builds(
            "{}({})".format, st.sampled_from(["sin", "exp", "log", "sqrt", "round", "max", "-", ""]), inner
        ),
    ),
    max_leaves=6,
)
CELLS = [
    *NUMBERS,
    *("", " ", "NA", "nan", "inf", "-inf", "1,5", "1.234,5", "(3)", "5%", "$4", "3 kg", "٣", "²", "Total"),
    *("yes", "no", "x", "y", "2024-02-30", "01/02/2024", "0000-00-00", "25:61", '"', "\0", "\r", "\ufeff"),
]
cells = st.sampled_from(CELLS) | st.integers(-9, 9).map(str) | st.text(max_size=4)
scalars = st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5)
values = st.recursive(
    scalars | st.sampled_from([10**400, "\0", "\ud800", "embedded:", "example:", "table", "knn", *NUMBERS]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["kind", "n", "a.b"]), inner),
    max_leaves=4,
)
damage = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4)), min_size=1, max_size=4
)


@contextmanager
def may_be_refused():
    try:
        yield
    except SetupError as refusal:
        assert refusal.key and refusal.reason


def damaged(content, changes):
    for where, lost, gained in changes:
        place = int(where * len(content))
        content = content[:place] + gained + content[place + lost :]
    return content


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Each file has a new name, because tables are remembered by name and time."""

    def write(name, content):
        path = tmp_path_factory.mktemp("any") / name
        path.write_bytes(content)
        return path

    return write


@many
@given(formulas | st.text(max_size=30), st.sampled_from(["f", "low", "high"]))
@example("-" * 299 + "x", "f")
@example("0x" + "f" * 270, "f")
@example("0x" + "f" * 270, "low")
def test_a_formula(text, key):
    with may_be_refused():
        assert np.isfinite(FormulaData.build({key: text}).grid().truth).all()


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, item in inner for place in ((*path, key), *places(item, (*path, key)))]


@pytest.fixture(scope="module")
def saved_files(write):
    """A saved file for each lab, and one that carries a table."""
    table = {"data.path": str(write("table.csv", b"x,y\n" + b"1,2\n2,5\n3,3\n4,9\n" * 5)), "data.target": "y"}
    steps = [Step(name, lab.setup.build({})) for name, lab in LABS.items()]
    steps.append(Step("tradeoff", LABS["tradeoff"].setup.build(table), pinned=steps[1].setup))
    paths = [write("saved.bvlab", b"") for _ in steps]
    for step, path in zip(steps, paths, strict=True):
        save_lesson(Lesson(steps=(step,)), path)
    return [json.loads(path.read_bytes()) for path in paths]


@settings(max_examples=10 * settings.default.max_examples)
@given(data=st.data(), value=values)
def test_a_lesson_with_any_value_in_any_place(saved_files, write, data, value):
    stored = copy.deepcopy(data.draw(st.sampled_from(saved_files)))
    *path, last = data.draw(st.sampled_from(places(stored)))
    reduce(getitem, path, stored)[last] = value
    with may_be_refused():
        (step,) = load_lesson(write("any.bvlab", json.dumps(stored).encode())).steps
        LABS[step.lab].hints(step.setup)
        assert LABS[step.lab].plan(step.setup).runs > 0


@given(name=st.sampled_from(BUILT_IN), changes=damage)
def test_a_lesson_with_damaged_bytes(write, name, changes):
    with may_be_refused():
        assert load_lesson(write("any.bvlab", damaged(find_lesson(name).read_bytes(), changes))).steps


def read_table(path):
    with may_be_refused():
        assert preview(TableData(path=str(path)), is_reread=True).data.path == str(path)
    with may_be_refused():
        data = guess_data(str(path))
        table = data.load()
        assert not isinstance(data, TableData) or (np.isfinite(table.y).all() and not np.isinf(table.x).any())


@many
@given(
    odd=st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2), cells), max_size=12),
    whole_column=st.none() | st.lists(cells, min_size=1, max_size=3),
    separator=st.sampled_from(list(SEPARATORS.values())),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_a_table_with_any_cells(write, odd, whole_column, separator, encoding):
    rows = [["a", "b", "y"], *([str(row), str(row % 3), str(row * 7 % 5 + 0.5)] for row in range(12))]
    for place, row in enumerate(rows[1:] if whole_column else ()):
        row[1] = whole_column[place % len(whole_column)]
    for row, column, cell in odd:
        rows[row][column] = cell
    read_table(write("any.csv", "\n".join(map(separator.join, rows)).encode(encoding, "replace")))


@many
@given(
    start=st.sampled_from([b"", b"\xff\xfe", b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"]),
    content=st.binary(max_size=600),
    suffix=st.sampled_from([".csv", ".xlsx", ".xls", ".ods"]),
)
def test_a_table_of_any_bytes(write, start, content, suffix):
    read_table(write("any" + suffix, start + content))


@pytest.fixture(scope="module")
def workbook_parts():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (("x", "town", "y"), *((x, "ab"[x % 2], x * 7 % 5 + 0.5) for x in range(12))):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(content)
    with zipfile.ZipFile(content) as parts:
        return {name: parts.read(name) for name in parts.namelist() if not name.startswith("docProps")}


@many
@given(part=st.sampled_from(["", "sheet1.xml", "workbook.xml", "Strings.xml", "styles.xml"]), changes=damage)
def test_a_damaged_workbook(write, workbook_parts, part, changes):
    """With no `part`, the archive itself is damaged."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as book:
        for name, xml in workbook_parts.items():
            xml = damaged(xml, changes) if part and name.endswith(part) else xml
            book.writestr(zipfile.ZipInfo(name), xml, zipfile.ZIP_DEFLATED)
    read_table(write("any.xlsx", content.getvalue() if part else damaged(content.getvalue(), changes)))
