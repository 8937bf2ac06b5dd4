"""A table whose file changes: noticing it, reloading it, and keeping its rows for recovery."""

import os
from pathlib import Path

import pytest

from engine.data.readers.snapshot import Snapshot
from engine.data.tables.scores import ScoresData
from engine.data.tables.table import TableData
from engine.document import reloading
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import load_lesson, save_lesson
from engine.document.lesson_tables import TableFolder
from engine.labs import LABS
from engine.messages import SetupError

COLUMNS = {"a": range(12), "b": [1, 5, 2] * 4, "g": list("pqrs") * 3, "y": ["no", "yes"] * 6}


def test_a_file_is_read_once_for_each_change_and_never_while_it_grows(write_table, monkeypatch):
    file, reads, digest = Path(write_table(**COLUMNS)), [], reloading.file_digest
    monkeypatch.setattr(reloading, "file_digest", lambda path: reads.append(path) or digest(path))
    watch = reloading.FileWatch(Snapshot.of_file(str(file)))
    os.utime(file, (0, 0))
    for _ in range(4):
        watch.look()
    assert (watch.change, len(reads)) == (None, 1)
    for _ in range(3):
        file.write_bytes(file.read_bytes() + b"1,2,p,no\n")
        watch.look()
    assert (watch.change, len(reads)) == (None, 1)
    watch.look()
    assert (watch.change, len(reads)) == (digest(file), 2)


@pytest.mark.parametrize(
    ("gone", "changes", "losses"),
    [
        ("", {}, ()),
        ("b", {"features": ("a",), "categorical": ()}, ('the column "b" is gone',)),
        ("g", {"group": None}, ('the column "g" is gone',)),
    ],
)
def test_a_reload_drops_only_the_choices_that_no_longer_apply(write_table, gone, changes, losses):
    choices = {"target": "y", "features": ("a", "b"), "categorical": ("b",), "group": "g", "positive": "no"}
    old = TableData(path=write_table(**COLUMNS), **choices).with_snapshot()
    write_table(**{name: [*cells, *cells] for name, cells in COLUMNS.items() if name != gone})
    reloaded = reloading.reload_tables([old])
    assert reloaded.tables[old] == TableData(path=old.path, **choices | changes).with_snapshot()
    assert reloaded.losses == losses


def test_a_reload_keeps_the_missing_codes_of_the_columns_that_remain(write_table):
    codes = {"*": (-9,), "a": (0,)}
    old = TableData(
        path=write_table(**COLUMNS), target="y", missing_values=codes | {"b": (5,)}
    ).with_snapshot()
    write_table(a=COLUMNS["a"], y=COLUMNS["y"])
    assert reloading.reload_tables([old]).tables[old].missing_values == codes


@pytest.mark.parametrize("source", [TableData, ScoresData])
def test_a_reload_names_a_lost_target_or_class(write_table, source):
    old = source(path=write_table(a=COLUMNS["a"], y=COLUMNS["y"]), target="y", positive="no").with_snapshot()
    write_table(a=COLUMNS["a"], y=["off", "on"] * 6)
    assert reloading.reload_tables([old]).losses == ('Positive is no longer "no"',)
    write_table(a=COLUMNS["a"], label=COLUMNS["y"])
    assert reloading.reload_tables([old]).losses[0] == 'the target is now "label"'


def test_a_recovery_copy_writes_a_table_once_and_outlives_it(write_table, tmp_path):
    data = TableData(path=write_table(**COLUMNS), target="y").with_snapshot()
    lesson = Lesson(steps=(Step("validation", LABS["validation"].setup.build({"data": data}), note="Mine"),))
    file, folder = tmp_path / "unsaved.bvlab", TableFolder(tmp_path / "unsaved.tables")
    save_lesson(lesson, file, folder)
    (kept,) = folder.path.iterdir()
    os.utime(kept, (0, 0))
    Path(data.path).unlink()
    save_lesson(lesson, file, folder)
    assert kept.stat().st_mtime == 0 and "base64" not in file.read_text()
    assert load_lesson(file, folder) == lesson
    with pytest.raises(SetupError, match="is not in the file"):
        load_lesson(file)
    kept.unlink()
    assert load_lesson(file, folder).steps[0].note == "Mine"
