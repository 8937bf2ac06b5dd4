"""The labs share one evaluation core, so they agree with each other, in every metric."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

import bvlab
from engine import api
from engine.evaluation.metrics import METRICS
from engine.labs import LABS
from small import SMALL

pytestmark = pytest.mark.usefixtures("few_families")
RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 2))
COUNTS = RNG.poisson(np.exp(1 + X[:, 0] / 2)) + 0.0
CLASSES = X[:, 0] + RNG.normal(size=120) > 0
FOLDS = KFold(3, shuffle=True, random_state=0)
WITH_A_METRIC = [name for name, lab in LABS.items() if {"metric", "model"} <= lab.setup.model_fields.keys()]


def value(lab, found):
    if lab == "diagnose":
        return found["in_metric"]["value"]
    return found["estimate" if lab == "validation" else "test_error"]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(
    "model", [{"k": 9}, {"kind": "forest", "trees": 3, "depth": 3}, {"kind": "tree", "depth": 6}]
)
def test_the_same_splits_give_the_same_value(metric, model, monkeypatch):
    monkeypatch.setattr("engine.labs.diagnose.lab.remedies_for", lambda *_: [])
    y = CLASSES if METRICS[metric].is_for_classes else COUNTS
    settings = {
        "metric": metric,
        "model": model,
        "data.task": "classification" if y is CLASSES else "regression",
    }
    # Learning curve seeds a tree afresh in each run.
    labs = {"validation": {}, "diagnose": {}} | ({"learning-curve": {"runs": 3}} if "k" in model else {})
    values = [
        value(lab, bvlab.run(lab, settings | own, X=X, y=y, cv=FOLDS).to_json()) for lab, own in labs.items()
    ]
    compared = {"models": [settings.pop("model")], "runs": 2}
    values.append(
        bvlab.run("compare", settings | compared, X=X, y=y, cv=FOLDS).to_json()["models"][0]["value"]
    )
    assert values == approx([values[0]] * len(values))


@pytest.mark.parametrize("lab", WITH_A_METRIC)
@pytest.mark.parametrize("source", ["table", "simulated"])
@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_works_in_every_lab(lab, source, metric, write_table, few_folds):
    is_for_classes = METRICS[metric].is_for_classes
    if source == "table" or lab == "diagnose":
        path = write_table(a=X[:, 0], b=X[:, 1], y=CLASSES if is_for_classes else COUNTS)
        data = {"path": path, "target": "y", "task": "classification" if is_for_classes else "regression"}
    else:
        data = {"kind": "classes", "n": 40} if is_for_classes else {"f": "5 + sin(x)"}
    found = api.run(lab, SMALL[lab] | {"data": data, "model": {"kind": "knn"}, "metric": metric})
    assert found.to_json()["metric"] == metric and np.isfinite(value(lab, found.to_json()))
    said = " ".join([*found.reading.sentences, *(term.caption for term in found.reading.terms)])
    assert METRICS[metric].is_error or METRICS[metric].short.lower() in said.lower()


def test_rows_entered_twice_flatter_no_lab(write_table):
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(200, 3)).repeat(2, axis=0), rng.normal(size=200).repeat(2)
    path = write_table(a=x[:, 0], b=x[:, 1], c=x[:, 2], y=y)
    for lab in ("validation", "learning-curve", "tradeoff", "diagnose"):
        found = api.run(lab, {"data.path": path, "data.target": "y", "model.k": 1}).to_json()
        # The nearest other row has independent noise of the same variance.
        assert value(lab, found) == approx(2 * y.var(), rel=0.3), lab


@pytest.mark.parametrize("lab", ["validation", "diagnose"])
@pytest.mark.parametrize("model", [{"kind": "linear", "alpha": 0}, {"kind": "tree", "depth": 2}])
def test_a_weight_of_two_is_a_row_entered_twice(lab, model):
    weights = RNG.integers(1, 4, 120)
    rows, splits = np.arange(120).repeat(weights), list(FOLDS.split(X))
    repeated = [tuple(np.flatnonzero(np.isin(rows, part)) for part in split) for split in splits]
    settings = {"model": model, "data.task": "regression"}
    weighted = bvlab.run(lab, settings, X=X, y=COUNTS, cv=splits, sample_weight=weights)
    copied = bvlab.run(lab, settings, X=X[rows], y=COUNTS[rows], cv=repeated)
    assert value(lab, weighted.to_json()) == approx(value(lab, copied.to_json()))


def test_a_built_in_family_and_its_estimator_agree():
    given = {"X": X / X.std(axis=0), "y": COUNTS + 0.5, "cv": FOLDS}
    ours = bvlab.run("validation", {"model": {"kind": "linear", "alpha": 0}}, **given)
    assert ours.to_json()["estimate"] == approx(
        bvlab.run("validation", model=Ridge(0), **given).to_json()["estimate"]
    )
