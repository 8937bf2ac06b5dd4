import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import bvlab
from bvlab.cli import LABS, main
from engine import api
from paths import ROOT
from resources import VERSION


def python(*arguments, **environment):
    kept = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, capture_output=True, text=True, cwd=ROOT, env=kept | environment, check=False
    )


def test_run_prints_the_reading_and_a_table(capsys):
    assert main(["run", "tradeoff", "model.k=3", "sweep.values=[1,3]", "runs=20"]) == 0
    out, err = capsys.readouterr()
    assert "0.090  noise" in out and "as set" in out and "20 of 20 training sets" in out
    assert err == ""


def test_json_is_what_the_api_gives_whatever_the_order_of_keys(capsys):
    assert main(["run", "tradeoff", "model.depth=null", "--json", "runs=20", 'model={"kind":"tree"}']) == 0
    expected = api.run("tradeoff", {"model": {"kind": "tree", "depth": None}, "runs": 20}).to_json()
    assert json.loads(capsys.readouterr().out) == expected


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("tradeof", '"tradeoff"'),
        ("tradeoff modle.kind=knn", '"model"'),
        ("tradeoff model.kind=knn model.degree=2", "model.degree"),
        ("tradeoff model.kind=nearest", "model.kind"),
        ("tradeoff model.k=0", "model.k: must be a whole number from 1"),
        ("tradeoff model.k=2.5", "model.k"),
        ("tradeoff model.k=21", "model.k"),
        ("tradeoff model=knn", "model"),
        ("tradeoff data.sigma=nan", "data.sigma"),
        ("tradeoff data.low=x", "data.low"),
        ("tradeoff data.design=grid", "random, even"),
        ("tradeoff runs=100001", "runs"),
        ("tradeoff runs=5 runs=6", "twice"),
        ("tradeoff runs", "KEY=VALUE"),
        ("tradeoff runs.x=1", "runs"),
        ("tradeoff sweep.values=1,2", "sweep.values"),
        ("tradeoff sweep.values=[]", "sweep.values"),
        ("tradeoff sweep.values=[1.5]", "sweep.values"),
        ("tradeoff sweep.parameter=k", "sweep.parameter"),
        ("tradeoff data.path=nowhere.csv", "no such file"),
        ("tradeoff data.kind=table", "data.path"),
        ("tradeoff data.path=example:breast-cancer model.degree=4", "model.degree"),
    ],
)
def test_bad_input_exits_2_and_is_named(capsys, words, named):
    assert main(["run", *words.split()]) == 2
    out, err = capsys.readouterr()
    assert out == "" and named in err


def test_keys_lists_ranges_defaults_and_help(capsys):
    assert main(["keys", "tradeoff"]) == 0
    out = capsys.readouterr().out
    assert "model.k: integer from 1 to 2000; default 5" in out and "sweep.values: JSON list" in out


def test_version():
    assert python("main.py", "--version").stdout == f"bvlab {VERSION}\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("environment", [{}, {"DISPLAY": ":4093"}])
def test_without_a_display_it_points_to_run(environment):
    done = python("main.py", **environment)
    assert done.returncode == 2
    assert "display" in done.stderr and "bvlab run" in done.stderr


def test_the_engine_needs_no_qt_and_the_window_starts_without_scikit_learn():
    assert (
        python("-c", "import bvlab, sys; bvlab.run('tradeoff'); print('PySide6' in sys.modules)").stdout
        == "False\n"
    )
    later = {"sklearn", "scipy", "pyqtgraph", "engine.labs.diagnose", "engine.homework.marking"}
    code = "import gui.shell.app, gui.document, sys; gui.document.Document()"
    assert python("-c", f"{code}; print({later} & {{*sys.modules}})").stdout == "set()\n"


def test_qt_reads_no_source_of_the_modules_that_follow_it():
    code = "from gui.shell.display import qt_fault; qt_fault(); import linecache, engine.task as later"
    assert python("-c", f"{code}; print(later.__file__ in linecache.cache)").stdout == "False\n"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_the_way_to_the_window_imports_nothing_of_the_commands():
    code = "import main, sys; main.main([]); print({'argparse', 'bvlab.api', 'engine'} & {*sys.modules})"
    # With no display, it stops just before it would import the window.
    assert python("-c", code).stdout == "set()\n"


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
    assert all(f"`{name}" in manual for name in bvlab.__all__ if name != "__version__")


def test_the_help_names_every_lab():
    assert LABS.split(", ") == api.lab_names()


def test_diagnose_is_the_lab_and_writes_a_report_and_a_script_without_a_display(write_table, tmp_path):
    path = write_table(x=range(20), y=[(i * 7) % 20 + i / 3 for i in range(20)])
    report, script = tmp_path / "out.pdf", tmp_path / "out.py"
    done = python(
        *("main.py", "diagnose", path, "--target", "y", "model.kind=linear", "--json"),
        *("--report", str(report), "--script", str(script)),
    )
    assert (done.returncode, done.stderr) == (0, "")
    found = json.loads(done.stdout)
    assert (found["verdict"], found["rows"], found["setup"]["model"]["kind"]) == ("unclear", 20, "linear")
    assert report.read_bytes().startswith(b"%PDF")
    assert float(python(str(script)).stdout.split()[-1]) == pytest.approx(found["error"], rel=1e-5)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ([], "data.target: the target column is needed"),
        (["--target", "prize"], 'Did you mean "price"'),
        (["--target", "price", "data.target=sold"], "given twice"),
        (["--target", "price", "--report", "homes.csv"], "--report: the file's name must end in .pdf"),
        (["--target", "price", "--script", "no/such/folder.py"], "--script: there is no folder"),
    ],
)
def test_diagnose_refuses_before_it_works(capsys, mixed_table, words, named):
    assert main(["diagnose", mixed_table, *words]) == 2
    assert named in capsys.readouterr().err


def test_a_saved_setup_runs_again_with_other_keys(tmp_path, capsys):
    saved = str(tmp_path / "a.bvlab")
    assert main(["run", "tradeoff", "model.k=3", "runs=20", "--save", saved]) == 0
    capsys.readouterr()
    assert main(["run", saved, "model.kind=tree", "--json"]) == 0
    assert (
        json.loads(capsys.readouterr().out)
        == api.run("tradeoff", {"model.kind": "tree", "runs": 20}).to_json()
    )
    assert main(["run", saved, "--step", "2"]) == 2
    assert "has 1 step" in capsys.readouterr().err


def test_the_lessons_are_listed_and_a_misspelt_one_gets_a_suggestion(capsys, tmp_path):
    assert main(["lessons", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0] == {
        "name": "bias-variance",
        "title": "Bias and variance",
        "steps": 19,
    }
    assert main(["handout", "remedy", str(tmp_path / "a.pdf")]) == 2
    assert '"remedies"' in capsys.readouterr().err


def test_a_figure_needs_no_display_and_cannot_overwrite_a_table(tmp_path, mixed_table):
    assert python("main.py", "run", "intervals", "--figure", str(tmp_path / "a.svg")).stderr == ""
    assert "80 right of 100" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert (
        main(["run", "validation", f"data.path={mixed_table}", "data.target=price", "--csv", mixed_table])
        == 2
    )
    assert Path(mixed_table).read_text().startswith("ref,")
