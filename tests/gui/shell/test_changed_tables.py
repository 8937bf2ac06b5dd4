"""An open table's file is renamed or overwritten."""

from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from engine.document.lesson_tables import tables_of
from engine.settings import parse_settings
from lecturer import CTRL_SHIFT, Key, add_step, offered, save, take_offer, will_save_to
from shells import shell_words


@pytest.fixture
def write_rows(write_table):
    def write(count, columns=("a", "b", "y")):
        return Path(
            write_table(
                **{name: [(i * (7 + n)) % 23 + i / 3 for i in range(count)] for n, name in enumerate(columns)}
            )
        )

    return write


@pytest.fixture
def table(app, write_rows, monkeypatch, tmp_path):
    """Open in Validation, with 30 rows."""
    app.window.watcher.timer.setInterval(5)
    will_save_to(monkeypatch, tmp_path / "mine.bvlab")
    app.window.document.edit({"sweep.values": [1], "model.degree": 1})
    app.go_to("validation")
    path = write_rows(30)
    app.open(str(path))
    return path


def rows(app):
    return app.settle().to_json()["rows"]


def contents(lesson):
    return [cells(data) for data in tables_of(lesson)]


def cells(data):
    table = data.load()
    return table.x.tolist(), table.y.tolist()


def await_offer(app, words):
    app.qtbot.waitUntil(lambda: words in offered(app))


def reload(app, label):
    await_offer(app, "changed on disk")
    with app.qtbot.waitSignal(app.window.document.changed):
        take_offer(app, label)


def test_a_saved_lesson_keeps_its_rows_through_a_rename_and_an_overwrite(app, table, write_rows):
    original, raw = cells(app.setup.data), table.read_bytes()
    save(app)
    table.rename(table.with_name("moved.csv"))
    await_offer(app, "moved or deleted")
    app.type("seed", "1")
    assert contents(save(app)) == [original]
    write_rows(40)
    await_offer(app, "changed on disk")
    take_offer(app, "Keep these rows")
    app.type("seed", "2")
    lesson = save(app)
    assert (contents(lesson), lesson.steps[0].setup.seed, rows(app)) == ([original], 2, 30)
    app.shortcut(Key.Key_M, CTRL_SHIFT)
    settings = parse_settings(shell_words(QApplication.clipboard().text())[3:])
    assert Path(settings["data.path"]).read_bytes() == raw


def test_a_reload_keeps_the_columns_that_remain_and_can_be_undone(app, table, write_rows):
    app.window.document.edit({"data.target": "a", "data.features": ["b", "y"]})
    save(app)
    before = app.setup
    write_rows(40, ("a", "c", "y"))
    reload(app, "Reload")
    assert (rows(app), app.setup.data.target, app.setup.data.features) == (40, "a", ("y",))
    assert '"b" is gone' in offered(app) and "replace the rows kept in mine.bvlab" in offered(app)
    assert app.window.isWindowModified()
    app.shortcut(Key.Key_Z)
    assert (app.setup, rows(app)) == (before, 30) and not app.window.isWindowModified()
    await_offer(app, "changed on disk")


def test_a_lessons_steps_take_new_rows_only_when_told_to(app, table, write_rows):
    original = cells(app.setup.data)
    for title in ("One", "Two"):
        add_step(app, title)
    save(app)
    write_rows(40)
    reload(app, "Reload on screen")
    assert rows(app) == 40 and contents(save(app, "Save without them")) == [original]
    app.shortcut(Key.Key_Z)
    reload(app, "Reload in every step")
    assert rows(app) == 40 and contents(save(app)) == [cells(app.setup.data)] != [original]


def test_an_audience_sees_no_offer_and_a_broken_file_is_not_reloaded(app, table):
    before, offers = app.setup, app.window.offers
    app.window.presenter.present.trigger()
    table.write_bytes(b"")
    app.qtbot.waitUntil(lambda: "changed on disk" in offers.text.text())
    assert not offers.isVisible() and QApplication.activeModalWidget() is None
    app.window.presenter.leave()
    take_offer(app, "Reload")
    app.qtbot.waitUntil(app.window.stage.banner.isVisible)
    assert "table.csv was not reloaded" in app.window.stage.banner_text.text() and app.setup == before


def test_a_crash_gives_back_the_very_rows(app, launch, table, write_rows, tmp_path):
    app.type("seed", "5")
    before = app.setup
    app.shut()
    write_rows(40)
    second = launch()
    second.window.watcher.timer.setInterval(5)
    second.window.make_offers()
    take_offer(second, "Restore it")
    assert (second.setup, rows(second)) == (before, 30)
    await_offer(second, "changed on disk")
    save(second)
    assert second.window.close() and not list((tmp_path / "bvlab").glob("unsaved-*"))
