import pytest
from pytest import approx

from engine import api

FLAT = {"f": "0", "sigma": 1, "n": 20}


def by_method(**settings):
    return {entry["method"]: entry for entry in api.run("estimators", settings).to_json()["estimators"]}


def test_the_biases_for_a_mean_have_closed_forms():
    """A mean of m points has error 1 + 1/m, and its training error is 1 − 1/m."""
    found = by_method(
        data=FLAT, model={"degree": 0}, methods=["train", "holdout", "loo"], holdout=0.75, runs=3000
    )
    for method, bias in {"train": -2 / 20, "holdout": 1 / 5 - 1 / 20, "loo": 1 / 19 - 1 / 20}.items():
        entry = found[method]
        assert abs(entry["bias"] - bias) < 3.5 * entry["standard_error"]["bias"] < 0.04
        assert entry["rmse"] ** 2 == approx(entry["bias"] ** 2 + entry["sd"] ** 2, rel=1e-9)


def test_k_runs_from_two_to_n():
    found = api.run("estimators", {"data": FLAT, "model.degree": 1, "show": "folds", "runs": 300}).to_json()
    assert [entry["folds"] for entry in found["estimators"]] == [2, 3, 5, 10, 20]
    assert found["estimators"][0]["bias"] > 0.1 > abs(found["estimators"][-1]["bias"])


def test_the_score_that_chose_is_optimistic_and_the_nested_one_is_not():
    found = by_method(data=FLAT, model={"k": 3}, show="tuning", runs=400)
    best, nested = found["best-score"], found["nested"]
    assert best["bias"] < -3 * best["standard_error"]["bias"]
    assert abs(nested["bias"]) < 3 * nested["standard_error"]["bias"]


@pytest.mark.parametrize("design", ["even", "random"])
def test_against_the_tested_fits_only_the_score_that_chose_is_biased(design):
    settings = {
        "data": {"n": 40, "sigma": 0.5, "design": design},
        "model.k": 3,
        "show": "tuning",
        "runs": 200,
    }
    found, usual = by_method(**settings, truth="tested-fits"), by_method(**settings)
    errors = {method: entry["bias"] / entry["standard_error"]["bias"] for method, entry in found.items()}
    assert errors["best-score"] < -3 and abs(errors["nested"]) < 3 and abs(errors["kfold"]) < 3
    assert (
        usual["nested"]["bias"] > usual["nested"]["bias_for_tested_fits"] == approx(found["nested"]["bias"])
    )


@pytest.mark.parametrize("data", [{"kind": "classes", "n": 30}, {"kind": "formula"}])
def test_for_a_constant_the_two_true_errors_agree(data):
    model = {"kind": "lasso", "alpha": 100} if data["kind"] == "formula" else {"degree": 0}
    settings = {
        "data": data,
        "model": model,
        "sweep.values": [[*model.values()][-1]],
        "show": "tuning",
        "runs": 30,
    }
    result = api.run("estimators", settings)
    assert result.of_tested_fits.mean() == approx(result.of_final_fit.mean(), rel=0.1)


def test_one_data_set_is_what_validation_sees():
    shared = {"model.k": 3, "seed": 4}
    many = api.run("estimators", shared | {"methods": ["kfold"], "runs": 2})
    one = api.run("validation", shared).to_json()
    assert (many.estimates[0, 0], many.truths[0, 0]) == approx((one["estimate"], one["true_error"]))
