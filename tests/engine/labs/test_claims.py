"""A lab says no more than it has measured."""

import numpy as np
import pytest
from pytest import approx

from engine import api
from engine.execution.simulation import Simulation
from engine.labs import LABS


def codes(result):
    return [notice.code for notice in result.warnings]


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "holdout"},
        {"method": "holdout", "metric": "r2"},
        {"method": "three-way"},
        {"method": "oob", "repeats": 10},
        {"method": "loo", "metric": "rmse"},
    ],
)
def test_copies_of_a_subject_leave_the_standard_error_as_it_is(write_table, settings):
    x, noise = np.random.default_rng(0).uniform(size=(2, 150))

    def result(visits):
        who = np.repeat(np.arange(150), visits)
        path = write_table(f"{visits}.csv", who=who, x=x[who], y=(x + noise)[who])
        data = {"path": path, "target": "y", "group": "who", "features": ["x"]}
        common = {"data": data, "model.kind": "linear", "sweep.values": [0]}
        return api.run("validation", common | settings).to_json()

    # Other subjects are held out, so the two agree only roughly. Counting rows would give a quarter.
    few, many = result(1), result(16)
    assert many["standard_error"] == approx(few["standard_error"], rel=0.35)
    assert many["standard_error_from"] == "groups"


def test_a_classifier_judged_on_few_groups_says_so(write_table):
    site = np.repeat(np.arange(8), 50)
    path = write_table(site=site, x=np.random.default_rng(0).normal(size=400), y=(site < 2) * 1)
    for seed in range(4):
        data = {"kind": "table", "path": path, "target": "y", "group": "site"}
        result = api.run("classifier", {"data": data, "seed": seed})
        assert "few-cases" in codes(result) and result.scored.auc_interval is None


def test_errors_that_linger_in_time_widen_a_holdouts_standard_error(write_table):
    rng, day = np.random.default_rng(0), np.arange(600)
    path = write_table(day=day, x=rng.normal(size=600), y=np.sin(day / 25) + rng.normal(0, 0.1, 600))
    common = {"data.path": path, "data.target": "y", "data.features": ["x"], "method": "holdout"}
    common |= {"model.kind": "linear", "sweep.values": [0]}
    shuffled, forward = (
        api.run("validation", common | more) for more in ({"data.ignore_checks": ["time-order"]}, {})
    )
    assert forward.estimate[1] > 3 * shuffled.estimate[1] and forward.assessment.error_kind == "time"
    assert forward.interval is None and "too slowly" in " ".join(forward.reading.sentences)


def test_a_partial_leave_one_out_is_a_fair_sample_and_gives_no_advice(write_table):
    x = np.linspace(0, 1, 400)
    path = write_table(x=x, z=x % 0.01, y=x**2 * np.random.default_rng(0).normal(size=400))
    lab, settings = LABS["validation"], {"data.path": path, "data.target": "y", "method": "loo"}
    setup = lab.setup.build(settings | {"model.degree": 1, "sweep.values": [0, 1]})
    simulation = Simulation(lab.plan(setup))
    while simulation.done < simulation.study.runs - 1:
        simulation.advance()
    partial = lab.report(setup, simulation.progress())
    simulation.advance()
    final = lab.report(setup, simulation.progress())
    assert (partial.share_done, final.share_done) == (50 / 400, 1)
    assert abs(partial.estimate[0] - final.estimate[0]) < 3 * partial.estimate[1]
    assert ["lowest" in result.reading.sentences[0] for result in (partial, final)] == [False, True]


def test_leave_one_out_explains_an_error_that_is_worse_than_chance(write_table):
    path = write_table(x=np.random.default_rng(0).normal(size=30), y=["a", "b"] * 15)
    common = {"data.path": path, "data.target": "y", "model.degree": 0, "sweep.values": [0]}
    loo, kfold = (api.run("validation", common | {"method": method}) for method in ("loo", "kfold"))
    assert (loo.estimate[0], codes(loo)) == (1, ["shifted-classes"])
    assert (kfold.estimate[0], codes(kfold)) == (0.5, [])


@pytest.mark.parametrize(
    ("view", "won"), [("fits", "Lowest test error: linear"), ("winner", "The winner is linear")]
)
@pytest.mark.parametrize("slope", [0.15, 1.5])
def test_a_winner_on_a_table_must_beat_the_luck_of_its_rows(write_table, slope, view, won):
    x, noise = np.random.default_rng(3).normal(size=(2, 80))
    data = {"path": write_table(x=x, y=slope * x + noise), "target": "y"}
    result = api.run(
        "compare", {"data": data, "models": [{"kind": "linear"}, {"degree": 0}], "runs": 60, "view": view}
    )
    assert result.reading.sentences[0].startswith(won if slope > 1 else "No clear winner")


def test_bias_is_unmeasured_where_variance_swamps_it():
    for seed in range(5):
        result = api.run("tradeoff", {"sweep.values": [1, 3, 9, 10], "model.degree": 10, "seed": seed})
        assert result.errors.is_unmeasured("bias2").tolist() == [False, False, True, True]
        assert "cannot be measured" in result.reading.sentences[1]


def test_less_penalty_never_fits_a_kernel_worse():
    sweep = {"parameter": "alpha", "values": [0, 1e-12, 1e-7, 1e-4]}
    result = api.run("tradeoff", {"model": {"kind": "kernel", "alpha": 0}, "sweep": sweep, "runs": 10})
    assert (np.diff(result.errors.value["train_error"]) >= 0).all() and "least-penalty" in codes(result)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"statistic": "median"}, ["tied-resamples"]),
        ({}, []),
        ({"resamples": 50}, ["few-resamples"]),
        ({"statistic": "sd"}, ["few-cases"]),
    ],
)
def test_a_doubtful_bootstrap_interval_has_a_warning(write_table, settings, expected):
    path = write_table(stars=np.repeat([2, 3, 4, 5], [10, 20, 120, 50]), x=np.arange(200) / 7)
    assert codes(api.run("bootstrap", {"data.path": path, "columns": ["stars"], **settings})) == expected


@pytest.mark.parametrize(("total", "is_better"), [(2, False), (30, True)])
def test_a_few_cases_name_no_better_model(total, is_better):
    counts = {"correct": total, "total": total, "other": {"correct": 0, "total": total}}
    assert ("is better" in api.run("intervals", counts).reading.sentences[0]) == is_better


def test_a_learning_curve_claims_nothing_beyond_its_last_size():
    common = {"model.k": 5, "data.n": 10, "runs": 50}
    short = api.run("learning-curve", common | {"sizes": [10, 15]})
    long = api.run("learning-curve", common | {"sizes": [10, 1000]})
    assert "No size tried reaches ε: at the largest, n = 15" in " ".join(short.reading.sentences)
    assert "reaches ε, at n = 1,000" in " ".join(long.reading.sentences)
