import runpy

import numpy as np
import pytest
from pytest import approx

import bvlab
from engine.export.script import save_script
from engine.models import MODELS

pytestmark = [pytest.mark.usefixtures("few_remedies"), pytest.mark.filterwarnings("ignore::UserWarning")]
EXACT = ("linear", "polynomial", "knn", "spline", "kernel", "lasso", "stepwise", "svm")


def run_script(tmp_path, settings):
    # The script needs only the model as set, which comes before the remedies.
    result = next(bvlab.stream("diagnose", settings))
    save_script(result, tmp_path / "model.py")
    assert "engine" not in (tmp_path / "model.py").read_text(encoding="utf-8").split()
    return result, runpy.run_path(str(tmp_path / "model.py"))


@pytest.mark.parametrize("target", ["price", "sold"])
@pytest.mark.parametrize(
    "model",
    [
        *({"kind": kind} for kind in MODELS),
        {"kind": "boosting", "binned": True},
        {"kind": "kernel", "bags": 3},
        {"kind": "polynomial", "select": 2},
        {"kind": "kernel", "select": 3},
    ],
)
def test_the_script_runs_and_reproduces_the_error(tmp_path, mixed_table, target, model):
    settings = {"data.path": mixed_table, "data.target": target, "model": model}
    if model["kind"] in ("linear", "polynomial"):
        settings["model"] = {**model, "alpha": 1}
    result, script = run_script(tmp_path, settings)
    if model["kind"] in EXACT and "bags" not in model:
        assert np.mean(script["losses"]) == approx(result.findings.error, rel=1e-3)
    assert np.isfinite(script["losses"]).all() and len(script["pipeline"].predict(script["X"])) == 90


def test_names_from_the_table_stay_text(tmp_path, write_table):
    names = ['"""\nraise SystemExit', "a'b\\", "{pipeline}"]
    x = np.random.default_rng(0).normal(size=(3, 40))
    path = write_table(**dict(zip(names, x, strict=True)))
    _, script = run_script(tmp_path, {"data.path": path, "data.target": names[2]})
    assert (script["NUMBERS"], script["TARGET"]) == (['""" raise SystemExit', "a'b\\"], "{pipeline}")


def test_the_script_breaks_ties_between_neighbours_as_the_diagnosis_did(tmp_path, write_table):
    a, b = np.random.default_rng(0).choice(["x", "Y", "10", "9"], (2, 200))
    path = write_table(a=a, b=b, y=["yes"] * 90 + ["no"] * 110)
    result, script = run_script(tmp_path, {"data.path": path, "data.target": "y", "model.k": 5, "seed": 4})
    assert np.mean(script["losses"]) == approx(result.findings.error)
