"""Selecting features inside and outside the splits."""

import numpy as np
import pytest
from pytest import approx
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline

from engine import api
from engine.labs import LABS
from engine.models.user.model import UserModel

NOISE = {"kind": "multivariate", "n": 60, "p": 100, "active": 0}


def codes(result):
    return [notice.code for notice in result.warnings]


def test_both_ways_are_scikit_learns_even_where_leave_one_out_has_a_shortcut():
    settings = {"data": NOISE, "model": {"kind": "linear", "select": 5}, "sweep.values": [0], "method": "loo"}
    result = api.run("validation", settings)
    table, select = result.found.resampled.table, SelectKBest(f_regression, k=5)

    def error(estimator, x):
        return -cross_val_score(
            estimator, x, table.y, cv=LeaveOneOut(), scoring="neg_mean_squared_error"
        ).mean()

    right = error(make_pipeline(select, LinearRegression()), table.x)
    wrong = error(LinearRegression(), select.fit_transform(table.x, table.y))
    assert [way["estimate"] for way in result.to_json()["selection"]] == approx([right, wrong])
    assert result.estimate[0] == approx(right) and wrong < right and not codes(result)


@pytest.mark.parametrize("model", [{"kind": "linear"}, {"kind": "polynomial", "degree": 1, "bags": 2}])
def test_the_mistake_is_reported_with_a_warning_on_a_table_with_gaps_and_categories(mixed_table, model):
    settings = {"data.path": mixed_table, "data.target": "price", "model": model, "sweep.parameter": "select"}
    right, wrong = (
        api.run("validation", settings | {"select_on": rows}) for rows in ("training-rows", "all-rows")
    )
    assert right.to_json()["selection"] == wrong.to_json()["selection"]
    assert wrong.assessment.curve == approx(right.other_way.curve)
    assert wrong.axis.values[-1] is None and wrong.assessment.curve[-1] == right.assessment.curve[-1]
    assert "selection-leak" in set(codes(wrong)) - set(codes(right))


@pytest.mark.parametrize("lab", ["validation", "estimators"])
@pytest.mark.parametrize(("select", "applies"), [(None, False), (100, False), (99, True)])
def test_select_on_is_offered_only_where_it_matters(lab, select, applies):
    setup = LABS[lab].setup.build({"data": NOISE, "model.select": select})
    assert ("select_on" not in LABS[lab].hints(setup).hidden) == applies


def test_estimators_reports_the_way_that_is_set_and_the_other_beside_it():
    settings = {"data": NOISE, "model.select": 10, "methods": ["train", "kfold"], "runs": 20}
    right, wrong = (
        api.run("estimators", settings | {"select_on": rows}) for rows in ("training-rows", "all-rows")
    )
    assert right.names == ["Training error", "5-fold, right way", "5-fold, wrong way"]
    assert right.to_json()["other_way"] == wrong.to_json()["estimators"][1:]
    assert wrong.to_json()["estimators"][1]["bias"] < -0.4 < -0.15 < right.to_json()["estimators"][1]["bias"]
    assert right.reading.sentences[0] == wrong.reading.sentences[0]
    assert right.reading.sentences[0].endswith("too low on average.")
    assert "selection-leak" in set(codes(wrong)) - set(codes(right))


def test_the_users_own_model_gets_the_selected_columns(mixed_table):
    def estimate(model):
        settings = {"data.path": mixed_table, "data.target": "price", "sweep.parameter": "select"}
        found = api.run("validation", settings | {"model": model, "sweep.values": [1, 2]})
        return np.array([way.curve for way in found.ways.values()])

    theirs = UserModel.of(LinearRegression()).changed(select=2)
    assert estimate(theirs) == approx(estimate({"kind": "linear", "select": 2}))
