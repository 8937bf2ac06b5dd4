"""A new source or family is one class and one registry line."""

import json

import pytest
from pytest import approx
from sklearn.datasets import load_iris
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.svm import SVC

from engine import api
from engine.labs import LABS
from engine.messages import SetupError
from extensions import LABS_OF
from small import SMALL

pytestmark = pytest.mark.usefixtures("extended", "few_remedies")


@pytest.mark.parametrize("lab", LABS)
@pytest.mark.parametrize("kind", LABS_OF)
def test_a_new_source_works_in_every_lab_that_it_can(kind, lab):
    settings = SMALL.get(lab, {}) | {"data": {"kind": kind}}
    if lab == "compare":
        settings["models"] = [{"kind": "linear"}, {"kind": "knn"}]
    if lab not in LABS_OF[kind]:
        with pytest.raises(SetupError, match="does not apply"):
            api.run(lab, settings)
        return
    result = api.run(lab, settings)
    stored = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert result.blind.reading and result.blind.is_blind != LABS[lab].needs_truth
    assert api.run(lab, stored["setup"]).to_json() == stored


def test_a_line_through_gaussian_noise_has_no_bias_in_any_number_of_inputs():
    for kind, inputs in (("ramp", 1), ("slab", 3)):
        settings = {"data.kind": kind, "data.n": 200, "model.kind": "linear", "sweep.values": [0]}
        found = api.run("tradeoff", settings | {"runs": 300}).to_json()
        assert found["noise"] == approx(0.25) and found["bias2"] < 1e-4
        assert found["variance"] == approx(0.25 * (inputs + 1) / 200, rel=0.15)


def test_a_planes_bayes_error_and_a_populations_mean_are_known():
    assert api.run("tradeoff", {"data.kind": "halves", "runs": 2}).to_json()["noise"] == approx(0.1)
    assert api.run("bootstrap", {"data.kind": "counts", "runs": 5}).truth == 4


@pytest.mark.parametrize(
    ("lab", "source"),
    [(lab, kind) for kind in ("ramp", "halves") for lab in LABS_OF[kind]] + [("diagnose", "table")],
)
def test_a_new_family_works_in_every_lab_that_fits(lab, source):
    model = {"models": [{"kind": "margin"}, {"k": 2}]} if lab == "compare" else {"model.kind": "margin"}
    found = api.run(lab, {"data": {"kind": source}} | SMALL.get(lab, {}) | model).to_json()
    assert found["reading"] and "failed-fits" not in [warning["code"] for warning in found["warnings"]]


def test_a_setting_without_a_grid_is_swept_within_its_own_range():
    found = api.run("tradeoff", {"model.kind": "margin", "runs": 2}).to_json()
    values = [point["value"] for point in found["sweep"]]
    assert (min(values), max(values)) == (0.05, 5) and 0.5 in values


def test_a_classifier_without_probabilities_scores_as_in_scikit_learn():
    settings = {"data.path": "example:iris", "model.kind": "margin", "method": "loo", "sweep.values": [0.5]}
    theirs = cross_val_score(SVC(C=2), *load_iris(return_X_y=True), cv=LeaveOneOut()).mean()
    assert api.run("validation", settings).to_json()["estimate"] == approx(1 - theirs)


def test_margins_rank_the_rows_for_an_roc():
    settings = {"data.path": "example:breast-cancer", "model.kind": "margin"}
    roc = api.run("classifier", settings).scored.roc
    assert roc.auc > 0.95 and len(roc.thresholds) > 100
