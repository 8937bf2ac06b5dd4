import subprocess
import sys
from pathlib import Path

import pytest

import engine


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_the_ends_of_each_labs_settings_are_answered_or_refused_in_2_gb():
    script = Path(__file__).parents[1] / "scripts" / "extremes.py"
    done = subprocess.run([sys.executable, script, "--quick"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(done.stdout.split()[0]) > 100


@pytest.mark.parametrize("lab", ["tradeoff", "learning-curve", "validation", "estimators", "classifier"])
def test_a_fit_that_would_take_hours_is_refused(lab):
    model = {"kind": "forest", "trees": 1000, "bags": 500}
    with pytest.raises(engine.SetupError, match=r"model\.bags: each fit to .* minutes"):
        next(engine.stream(lab, {"data.kind": "classes", "data.n": 2000, "model": model}))
