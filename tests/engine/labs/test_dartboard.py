import numpy as np
import pytest
from pytest import approx

from engine import api
from engine.messages import SetupError


def run(**settings):
    return api.run("dartboard", settings).to_json()


def test_squared_error_is_offset_squared_plus_twice_the_spread_squared():
    result = run(offset=[3, 4], spread=2, runs=20_000)
    for name, exact in (("bias2", 25), ("variance", 8), ("squared_error", 33)):
        assert abs(result[name] - exact) < 3.5 * result["standard_error"][name] < 0.04 * exact


def test_a_little_bias_buys_a_lower_error():
    settings = {"offset": [0, 0], "spread": 1, "prior": [1, 1], "runs": 50_000}
    assert run(**settings)["best_shrinkage"] == approx(2 / (2 + 2), abs=0.011)
    shrunk = api.run("dartboard", {**settings, "shrinkage": 0.5})
    assert shrunk.board.value == approx({"bias2": 0.5, "variance": 0.5, "squared_error": 1}, rel=0.02)
    assert {name: values[50] for name, values in shrunk.shrinkage_curve.items()} == approx(shrunk.board.value)
    assert "more bias" in shrunk.reading.sentences[-1]


def test_the_four_cases_are_what_they_are_called():
    for case in run(mode="corners")["corners"]:
        assert (case["bias2"] > 1, case["variance"] > 1) == (
            "high bias" in case["name"],
            "high variance" in case["name"],
        )


def test_a_models_darts_are_its_predictions_at_the_two_inputs():
    data = {"f": "x", "low": 0, "high": 4, "sigma": 1, "n": 10, "design": "even"}
    result = api.run(
        "dartboard", {"mode": "model", "data": data, "model.degree": 0, "inputs": [3.5, 1], "runs": 5000}
    )
    assert result.board.truth.tolist() == [3.5, 1]
    assert result.board.darts[:, 0] == approx(result.setup.data.sample(2025, range(5000), 10)[1].mean(axis=1))
    assert (result.board.value["bias2"], result.board.value["variance"]) == approx(
        (1.5**2 + 1, 0.2), rel=0.05
    )
    assert np.ptp(result.throws.fits, axis=1).max() < 1e-12


@pytest.mark.parametrize(
    ("settings", "key"), [({"offset": [1]}, "offset"), ({"mode": "model", "inputs": [0, 99]}, "inputs")]
)
def test_bad_positions_are_named(settings, key):
    with pytest.raises(SetupError) as refusal:
        run(**settings)
    assert refusal.value.key == key
