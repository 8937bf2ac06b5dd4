"""The user's own model, metric and split, in the window and on the command line."""

import csv
import json
import runpy
import shlex
import sys

import numpy as np
import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog
from pytest import approx

import main
from engine.data.tables.table import TableData
from engine.document.workspace import Workspace
from engine.messages import SetupError
from engine.models.families.linear import Linear
from engine.models.user.model import UserModel
from gui.panels.model_dock import OPEN_A_MODEL

pytestmark = pytest.mark.usefixtures("few_remedies")
MODEL = """
from pathlib import Path
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from beside import waves

Path(__file__).with_name("ran").touch()
print("chatter")
model = make_pipeline(FunctionTransformer(lambda rows: waves(rows[["size"]])), Ridge(alpha=2))
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "beside.py").write_text("import numpy\ndef waves(rows):\n    return numpy.sin(rows)\n")
    (tmp_path / "mine.py").write_text(MODEL)
    return tmp_path / "mine.py"


def open_model(app, file, monkeypatch):
    titles = []
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda _, title, *__: titles.append(title) or (str(file), "")
    )
    with app.qtbot.waitSignal(app.window.model_opener.opened):
        app.family(OPEN_A_MODEL)
    assert "runs the file's code" in titles[0]
    return app.settle()


def test_a_model_is_opened_tuned_saved_and_run_again_only_when_named(
    launch, mine, mixed_table, tmp_path, monkeypatch, capsys
):
    app, saved, ran = launch(), tmp_path / "saved.bvlab", tmp_path / "ran"
    app.open(mixed_table)
    app.go_to("validation")
    assert open_model(app, mine, monkeypatch).axis.key.name == "ridge__alpha"
    app.type("model.ridge__alpha", "30")
    estimate = app.settle().to_json()["estimate"]
    assert "A fit of your model" in app.window.status.text.text()
    app.window.exporter.command.trigger()
    command = QApplication.clipboard().text()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(saved), ""))
    app.shortcut(Qt.Key.Key_S)
    app.family("Linear")
    app.family("Ridge")
    assert app.setup.model.ridge__alpha == 2

    ran.unlink()
    other = launch()
    other.window.file_actions.open(str(saved))
    assert other.settle() is None and "mine.py:model" in other.window.stage.placeholder.text()
    assert main.main(["run", str(saved)]) == 2 and "--model" in capsys.readouterr().err
    assert not ran.exists()
    assert open_model(other, mine, monkeypatch).to_json()["estimate"] == estimate
    assert not other.window.document.is_modified
    if sys.platform != "win32":
        capsys.readouterr()
        assert main.main([*shlex.split(command)[1:], "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["estimate"] == estimate


def test_a_model_outlasts_the_example_that_diagnose_opens_on(mine, mixed_table):
    model, table = UserModel.build({"source": f"{mine}:model"}), TableData(path=mixed_table)
    visit = Workspace.opening().edited({"model": model}).in_lab("diagnose")
    assert visit.with_new_table(table, Linear(alpha=1), None).setup.model == model


def test_a_fit_that_fails_in_a_worker_shows_its_own_line(app, mine, monkeypatch):
    open_model(app, mine, monkeypatch)
    text = app.window.stage.banner_text.text()
    assert "IndexError" in text and "mine.py, line 11" in text and "memory" not in text


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = 1\ny = (", r"SyntaxError.*line 2"),
        ("raise SystemExit(3)", "SystemExit"),
        ("x = 1", "makes no estimator"),
        ("open('beside.py')", r"write Path\(__file__\).parent / 'beside.py'"),
        (
            "import catboost_plus.core",
            "needs catboost_plus, which this executable does not include",
        ),
    ],
)
def test_a_file_that_gives_no_model_says_why(mine, code, words, monkeypatch):
    mine.write_text(code)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(SetupError, match=words):
        UserModel.all_in(str(mine))


def test_the_script_of_a_users_model_gives_its_error(mine, mixed_table, tmp_path, capsys):
    script, predictions = tmp_path / "script.py", tmp_path / "predictions.csv"
    words = [
        "diagnose",
        mixed_table,
        "--target",
        "price",
        "--model",
        f"{mine}:model",
        "model.ridge__alpha=9",
        "--json",
    ]
    assert main.main([*words, "--script", str(mine)]) == 2 and mine.read_text() == MODEL
    assert main.main([*words, "--script", str(script), "--predictions", str(predictions)]) == 0
    error = json.loads(capsys.readouterr().out)["error"]
    runpy.run_path(str(script))
    assert float(capsys.readouterr().out.split()[-1]) == approx(error, rel=1e-4)
    rows = list(csv.DictReader(predictions.read_text("utf-8-sig").splitlines()))
    assert np.mean([float(row["squared_error"]) for row in rows]) == approx(error)


@pytest.fixture
def in_order(write_table):
    rng, day = np.random.default_rng(0), np.arange(80)
    x = rng.normal(size=80)
    return write_table(day=day, x=x, y=np.exp(x / 3 + day / 40 + rng.normal(0, 0.1, 80)))


def test_one_click_takes_back_training_on_the_past(app, in_order, fits_started):
    app.open(in_order)
    app.family("Linear")
    before = app.go_to("diagnose")
    row = app.window.reading_dock.fixes.rows[0]
    assert "trains on the past" in row.text.text()
    app.press(row.button)
    assert app.settle().source.times is None and app.settle().findings.error < before.findings.error / 2
    fits_started.clear()
    app.press(app.view.where)
    result = app.settle()
    assert app.view.worst_rows.isVisible() and not app.view.remedies.isVisible() and not fits_started
    assert app.view.worst_rows.axes["left"].tickStrings([0], 1, None) == [result.hotspots.rows[0].text]


def test_a_score_is_drawn_upright_in_each_lab(app, fits_started):
    app.source("Wine")
    app.window.document.edit({"runs": 3})
    app.go_to("diagnose")
    fits_started.clear()
    app.choose("metric", "AUC")
    found = app.settle().to_json()["in_metric"]
    assert app.view.curve.test.getData()[1] == approx([point["test"] for point in found["curve"]])
    assert "test AUC" in app.reading() and not fits_started
    app.go_to("learning-curve")
    app.choose("metric", "AUC")
    found = app.settle().to_json()
    assert app.view.curves.lines["test_error"].getData()[1] == approx(
        [p["test_error"] for p in found["curve"]]
    )
    app.view.plot.setFocus()
    QTest.keyClick(app.view.plot, Qt.Key.Key_Down)
    assert 0.5 < app.setup.tolerance < found["tolerance"]
    app.go_to("validation")
    app.window.document.edit({"metric": "auc", "sweep.values": [1, 5, 9]})
    best = max(point["estimate"] for point in app.settle().to_json()["sweep"])
    assert app.view.sweep.star.getData()[1] == approx([best])


def test_the_preview_sets_the_time_the_logarithm_and_a_test_file(app, in_order, write_table, monkeypatch):
    app.open(in_order)
    app.go_to("validation")
    dialog, later = (
        app.window.opener.dialog,
        write_table("later.csv", y=[9, 8, 7], x=[0, 1, 2], day=[90, 91, 92]),
    )
    app.press(app.window.data_dock.columns)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (later, ""))
    choices = (
        (dialog.editors["time"].field, "day", "time"),
        (dialog.editors["transform"].field, "Its logarithm", "transform"),
        (dialog.test_file, "Choose a file…", "test"),
    )
    for combo, text, name in choices:
        app.qtbot.waitUntil(lambda: bool(dialog.preview.columns))
        app.choose(combo, text)
        app.qtbot.waitUntil(lambda name=name: getattr(app.setup.data, name) is not None)
    assert (
        len(app.settle().found.pictured[0].split.test) == 3 and dialog.test_file.currentText() == "later.csv"
    )


@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), 15)", "os._exit(0)"])
def test_a_file_that_crashes_on_import_leaves_the_window_working(app, tmp_path, ending):
    (tmp_path / "crash.py").write_text(f"import os\n{ending}")
    app.window.model_opener.open([str(tmp_path / "crash.py")])
    app.qtbot.waitUntil(lambda: "crash.py crashed" in app.window.offers.text.text())
    app.type("model.degree", "2")
    assert app.settle().setup.model.degree == 2


def test_stop_ends_a_file_that_never_returns(app, tmp_path):
    pid = tmp_path / "pid"
    (tmp_path / "loop.py").write_text(
        f"import os\nopen({str(pid)!r}, 'x').write(str(os.getpid()))\nwhile True: pass"
    )
    app.window.model_opener.open([str(tmp_path / "loop.py")])
    app.qtbot.waitUntil(lambda: pid.exists() and bool(pid.read_text()))
    assert "loop.py" in app.window.status.text.text()
    QTest.mouseClick(app.window.status.button, Qt.MouseButton.LeftButton)
    app.qtbot.waitUntil(lambda: not psutil.pid_exists(int(pid.read_text())))


def test_an_empty_offer_asks_for_no_negative_height(app, qtlog):
    app.window.offers.text.fit()
    assert not [record for record in qtlog.records if "Negative" in record.message]


def test_a_refusal_is_shown_in_full_until_a_model_opens(app, mine, tmp_path, monkeypatch):
    (tmp_path / "bad.py").write_text("raise ValueError('many words ' * 40)")
    app.window.model_opener.open([str(tmp_path / "bad.py")])
    text = app.window.offers.text
    app.qtbot.waitUntil(lambda: text.isVisible() and text.height() > 2 * text.fontMetrics().height())
    app.qtbot.waitUntil(lambda: app.window.offers.height() >= text.heightForWidth(text.width()))
    open_model(app, mine, monkeypatch)
    assert not app.window.offers.isVisible()
