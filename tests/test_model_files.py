"""Model files at the command line, with the habits that real ones have."""

import json
import sys

import pytest
from pytest import approx

from bvlab.cli import main

VALIDATION = ["run", "validation", "data.path=example:diabetes", "folds=3", "--json"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import os\nos._exit(0)", "mine.py crashed, with exit code 0"),
        ("from sklearn.svm import SVR\na, b = SVR(), SVR()", "several estimators (a, b)"),
    ],
)
def test_a_file_that_gives_no_one_model_is_an_error(tmp_path, capsys, code, words):
    (tmp_path / "mine.py").write_text(code)
    assert main([*VALIDATION, "--model", str(tmp_path / "mine.py")]) == 2
    assert words in capsys.readouterr().err


@pytest.mark.parametrize(
    ("module", "adding"),
    [("far_away", "append("), ("sched", "insert(0, ")],
    ids=["last", "before a module of that name"],
)
def test_what_a_file_adds_to_the_import_path_and_the_environment_reaches_its_fits(
    tmp_path, capsys, monkeypatch, module, adding
):
    monkeypatch.setitem(sys.modules, module, None)
    del sys.modules[module]
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / f"{module}.py").write_text(
        "import os\nfrom sklearn.linear_model import Ridge\n"
        "PENALTY = os.environ['BVLAB_TEST_PENALTY']\nclass Mine(Ridge): ..."
    )
    (tmp_path / "mine.py").write_text(
        f"import os, sys\nsys.path.{adding}{str(tmp_path / 'src')!r})\n"
        "os.environ['BVLAB_TEST_PENALTY'] = '0'\n"
        f"from {module} import PENALTY, Mine\nmodel = Mine(float(PENALTY))"
    )
    estimates = []
    for model in (["--model", str(tmp_path / "mine.py")], ["model.kind=linear", "model.alpha=0"]):
        assert main([*VALIDATION, *model]) == 0
        estimates.append(json.loads(capsys.readouterr().out)["estimate"])
    assert estimates[0] == approx(estimates[1])
