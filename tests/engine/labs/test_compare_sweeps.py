"""Compare's curves: each is the sweep that Trade-off makes of that model."""

import pytest
from pytest import approx

from engine import api
from engine.execution.work import Plan, Work
from engine.labs import LABS
from engine.messages import SetupError

MODELS = [{"kind": "linear"}, {"kind": "knn"}]
CURSE = {
    "data": {"kind": "multivariate", "f": "sin(3*x1)", "distribution": "uniform", "n": 100, "sigma": 0.2},
    "sweep": {"parameter": "data.p", "values": [1, 20]},
    "runs": 5,
}


def test_noise_inputs_turn_the_lead_from_neighbours_to_the_line():
    found = api.run("compare", {**CURSE, "models": MODELS}).to_json()
    plain = api.run("compare", {**CURSE, "sweep": {}, "models": MODELS}).to_json()
    assert [m["test_error"] for m in found["models"]] == approx([m["test_error"] for m in plain["models"]])
    assert found["reading"][-1].startswith("Clearly lowest: 5-NN at p = 1; linear at p = ")
    alone = api.run("tradeoff", {**CURSE, "model": MODELS[1]}).to_json()
    for name in ("value", "bias2", "variance"):
        assert [p[name] for p in found["models"][1]["sweep"]] == approx([p[name] for p in alone["sweep"]])


def test_families_share_an_axis_of_degrees_of_freedom():
    models = [{"kind": "polynomial", "degree": 3}, {"kind": "knn", "k": 1}]
    result = api.run("compare", {"models": models, "show": "freedom", "runs": 50})
    cubic, nearest = result.to_json()["models"]
    assert (cubic["degrees_of_freedom"], nearest["degrees_of_freedom"]) == approx((4, 20))
    assert all(point["degrees_of_freedom"] == approx(point["value"] + 1) for point in cubic["sweep"])
    assert len(result.table()) == 1 + len(cubic["sweep"]) + len(nearest["sweep"])


def test_a_model_that_is_left_out_leaves_the_other_curves():
    lab, work = LABS["compare"], Work()
    settings = {"models": [{"kind": "knn", "k": 90}, MODELS[0]], "sweep.parameter": "data.sigma", "runs": 3}
    work.begin(Plan.of(lab, lab.setup.build(settings), allows_gaps=True), None)
    while work.is_busy:
        work.advance()
    left_out, line = work.result().to_json()["models"]
    assert left_out["test_error"] is None and line["sweep"][-1]["noise"] == 4


@pytest.mark.parametrize("sweep", [{"parameter": "k"}, {"values": [1, 2]}])
def test_only_the_data_can_be_named(sweep):
    with pytest.raises(SetupError) as refusal:
        api.run("compare", {"sweep": sweep})
    assert refusal.value.key == "sweep.parameter"
