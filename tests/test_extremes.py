import subprocess
import sys

import pytest

import bvlab
from engine.labs import LABS
from engine.messages import SetupError
from paths import ROOT


@pytest.mark.thorough
@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_the_ends_of_each_labs_settings_are_answered_or_refused_in_2_gb():
    script = ROOT / "scripts" / "extremes.py"
    done = subprocess.run([sys.executable, script, "--quick"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(done.stdout.split()[0]) > 100


@pytest.mark.parametrize("lab", ["tradeoff", "learning-curve", "validation", "estimators", "classifier"])
def test_a_fit_that_would_take_hours_is_refused(lab):
    model = {"kind": "forest", "trees": 1000, "bags": 500}
    with pytest.raises(SetupError, match=r"model\.bags: each fit to .* minutes"):
        next(bvlab.stream(lab, {"data.kind": "classes", "data.n": 2000, "model": model}))


LARGE = {"data.kind": "classes", "data.n": 10_000}
BOOSTED = [{"kind": "boosting", "stages": 2000, "depth": depth} for depth in range(20, 28)]


@pytest.mark.parametrize(
    ("lab", "settings", "cure"),
    [
        ("estimators", LARGE | {"model.kind": "forest", "model.trees": 1000}, r"hours.*fewer splits"),
        ("tradeoff", LARGE | {"model.kind": "knn", "model.k": 2000, "model.bags": 500}, "fewer bags"),
        ("validation", LARGE | {"model.kind": "forest", "method": "nested", "folds": 1000}, "sweep values"),
        ("compare", LARGE | {"models": BOOSTED}, "fewer models"),
        ("classifier", {"model": {"kind": "forest", "trees": 1000, "bags": 500}}, "fewer bags"),
    ],
)
def test_fits_that_are_each_affordable_are_refused_if_there_are_too_many(lab, settings, cure):
    with pytest.raises(SetupError, match=f"each run would take about .*{cure}"):
        LABS[lab].plan(LABS[lab].setup.build(settings))


def test_a_sweep_that_shares_one_fit_is_costed_as_one():
    sweep = {"sweep.parameter": "trees", "sweep.values": list(range(900, 1001))}
    setup = LABS["tradeoff"].setup.build(LARGE | {"model.kind": "forest"} | sweep)
    assert len(LABS["tradeoff"].plan(setup).cases) == 102
