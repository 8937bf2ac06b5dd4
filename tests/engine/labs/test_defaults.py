"""With nothing set but the table and the model, the number and the advice are right."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

from engine import api
from engine.evaluation.folds import set_splits
from engine.stats.judging import cross_fitted_cost
from engine.stats.roc import roc_curve

LINE = {"model.kind": "linear"}


@pytest.fixture
def run(write_table):
    def run(lab, x, y, settings=LINE, **more):
        path = write_table(**more, **{f"x{place}": column for place, column in enumerate(x.T)}, y=y)
        return api.run(lab, {"data.path": path, "data.target": "y", **settings})

    return run


@pytest.mark.parametrize(
    ("lab", "field"),
    [
        ("validation", "estimate"),
        ("tradeoff", "test_error"),
        ("diagnose", "error"),
        ("learning-curve", "curve"),
    ],
)
def test_every_lab_scores_on_new_subjects(run, few_remedies, lab, field):
    rng, who = np.random.default_rng(3), np.arange(240) % 60
    x = rng.normal(size=(60, 3))[who] + rng.normal(0, 0.02, (240, 3))
    found = run(lab, x, rng.normal(size=60)[who], {"model.k": 1}, volunteer=[f"V{k}" for k in who]).to_json()
    # On pure noise, one neighbour has twice its variance.
    assert (found[field][-1]["test_error"] if field == "curve" else found[field]) > 1.2


def drifting(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(400, 3))
    y = x[:, 0] + rng.normal(0, 0.3, 400).cumsum() + rng.normal(0, 0.5, 400)
    return x, y, np.datetime64("2020-01-01") + np.arange(400)


@pytest.mark.parametrize("seed", range(3))
def test_drift_is_not_called_variance(run, few_families, seed):
    x, y, days = drifting(seed)
    found = run("diagnose", x, y, LINE | {"data.exclude": ["date"]}, date=days).to_json()
    assert (found["verdict"], found["advice"]) == ("drift", "new-data")
    assert found["forecasts"][0]["n"] == 800 and found["forecasts"][0]["change"] > -0.05


def test_drift_hides_no_model_that_looks_better(run, few_families):
    x, y, days = drifting(0)
    result = run("diagnose", x, y, {"data.exclude": ["date"]}, date=days)
    assert result.decision.code == "new-data" and result.headline.endswith("try another model")
    assert f"({result.decision.advised.title}) may" in result.advice


def test_rows_that_raise_the_error_are_not_said_to_make_no_difference(run, few_families):
    x, y, days = drifting(0)
    result = run("diagnose", x, y, {**LINE, "data.exclude": ["date"]}, date=days)
    assert result.to_json()["forecasts"][0]["interval"][1] > 0.1
    assert result.advice.endswith("should not help, and may do harm.")


def test_a_learning_curve_in_time_has_the_error_of_the_newest_rows(run):
    x, y, days = drifting(4)
    settings = {**LINE, "data.exclude": ["date"], "sizes": [40, 150]}
    result = run("learning-curve", x, y, settings, date=days)
    for point in result.to_json()["curve"]:
        splits = [(train[-point["n"] :], test) for train, test in set_splits(result.problem.table)]
        errors = -cross_val_score(LinearRegression(), x, y, cv=splits, scoring="neg_mean_squared_error")
        assert point["test_error"] == approx(np.mean(errors))
        assert point["variance"] + point["bias2_plus_noise"] == approx(point["test_error"])


def test_a_count_of_days_beside_a_date_does_not_break_a_line_in_a_leap_year(run):
    x, y, days = drifting(0)
    dates, line = days - np.timedelta64(200, "D"), {**LINE, "sweep.values": [0]}
    counted = run("validation", x, y, line, date=dates, instant=np.arange(400) + 7)
    assert counted.estimate == approx(run("validation", x, y, line, date=dates).estimate)


@pytest.mark.parametrize("name", [str, "S{}".format])
@pytest.mark.parametrize("time", [None, "date"])
def test_a_shop_that_is_tested_on_its_future_is_a_feature(run, name, time):
    rng, (week, shop) = np.random.default_rng(0), np.divmod(np.arange(500), 20)
    x = rng.normal(size=(500, 2))
    y = x[:, 0] + rng.normal(0, 2, 20)[shop] + week / 5 + rng.normal(0, 0.5, 500)
    columns = {"store_id": list(map(name, shop)), "date": np.datetime64("2021-03-01") + 7 * week}
    result = run("validation", x, y, {**LINE, "sweep.values": [0], "data.time": time}, **columns)
    assert result.to_json()["estimate"] == approx(0.25, abs=0.08)


def test_a_shifted_test_file_is_named(run, few_families, write_table):
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 900))
    later = write_table("later.csv", x0=x[600:], y=x[600:] + noise[600:] + 1.5)
    result = run("diagnose", x[:600, None], (x + noise)[:600], LINE | {"data.test": later})
    assert result.to_json()["verdict"] == "shift" and "test file" in result.headline


def test_a_wide_lines_forecast_is_least_squares_own(run, few_families):
    rng = np.random.default_rng(2)
    x = rng.normal(size=(150, 80))
    ahead = run("diagnose", x, x.sum(axis=1) + rng.normal(size=150)).to_json()["forecasts"][0]
    truth = (1 + 80 / 218) / (1 + 80 / 68) - 1
    assert ahead["interval"][0] < truth < ahead["interval"][1] and ahead["change"] == approx(truth, rel=0.3)


def test_balanced_weights_are_called_miscalibrated(run, few_families):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1200, 2))
    y = rng.random(1200) < 1 / (1 + np.exp(3 - x[:, 0]))
    found = run("diagnose", x, y, LINE | {"model.class_weight": "balanced"}).to_json()
    assert found["verdict"] == "miscalibrated"
    assert found["calibration"]["mean_predicted"] > 3 * found["calibration"]["mean_actual"]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in (1, 2))])
def test_an_unproven_gain_is_never_told_to_keep_its_model(seed):
    result = api.run("diagnose", {"data.path": "example:wine", "model.k": 5, "seed": seed})
    assert result.decision.code in ("change-model", "both", "unclear")
    assert result.decision.advised.title in result.advice


def test_the_headline_figures_add_up(run, few_remedies):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 3))
    terms = run("diagnose", x, 60 * (x[:, 0] + rng.normal(size=200)), {"model.k": 5}).reading.terms
    total, variance, rest = (float(term.value.replace(",", "")) for term in terms)
    assert total == variance + rest


def test_a_predictions_spread_is_least_squares_own(run, few_families):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 5))
    said = [row["spread"] for row in run("diagnose", x, x[:, 0] + rng.normal(size=400)).predictions()]
    truth = np.sqrt((1 + np.square(x).sum(axis=1)) / 400)
    assert np.median(said / truth) == approx(1, abs=0.2) and np.corrcoef(said, truth)[0, 1] > 0.7


@pytest.mark.parametrize(("method", "widest"), [("kfold", 1.4), ("holdout", 1.6), ("oob", 1.4)])
def test_validations_interval_covers(method, widest):
    setup = {"data.n": 100, "model.k": 5, "sweep.values": [5], "method": method}
    found = [api.run("validation", setup | {"seed": seed}).to_json() for seed in range(120)]
    low, high, truth = np.array([[*each["interval"], each["true_error"]] for each in found]).T
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9 and np.median((high - low) / truth) < widest


def test_a_scores_interval_stays_within_its_range():
    found = api.run(
        "validation", {"data.path": "example:breast-cancer", "metric": "auc", "sweep.values": [9]}
    )
    assert 0.9 < found.interval[0] < found.estimate[0] < found.interval[1] < 1


def test_the_cheapest_thresholds_cost_is_what_new_cases_cost():
    said, truth, is_positive = [], [], np.arange(60) % 2 == 1
    for seed in range(300):
        scores = np.random.default_rng(seed).normal(2 * is_positive)
        roc = roc_curve(scores, is_positive)
        threshold = roc.threshold_at(int((roc.fpr - roc.tpr).argmin()))
        said.append(cross_fitted_cost(scores, is_positive, None, 0.5, 0.5))
        truth.append((norm.sf(threshold) + norm.cdf(threshold - 2)) / 2)
    assert np.mean(said) == approx(np.mean(truth), rel=0.05)


def test_many_inputs_match_their_closed_forms():
    data = {"kind": "multivariate", "f": "x1 + x2^2", "p": 6, "n": 1000}
    found = api.run("tradeoff", {"data": data, "sweep.values": [0, 1000], "runs": 20} | LINE).to_json()
    assert found["bias2"] == approx(2, rel=0.03)
    # Each of six independent standardised inputs has a squared singular value near n.
    assert [each["degrees_of_freedom"] for each in found["sweep"]] == approx([7, 4], abs=0.02)


def test_a_wild_polynomial_shows_no_standard_error():
    def doubts(**data):
        result = api.run("tradeoff", {"model.degree": 5, "sweep.values": [5], "data": data})
        return result.errors.shown_error("test_error", 0)

    assert not doubts(n=20) and doubts(n=20, design="even") and doubts(n=200)
