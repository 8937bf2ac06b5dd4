import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error

import bvlab
from engine import api
from engine.messages import SetupError
from engine.models import MODELS
from engine.models.families.knn import Neighbours
from engine.models.families.tree import Tree
from engine.models.remedies import remedies_for
from engine.task import Task

A, B, C, NOISE = np.random.default_rng(0).normal(size=(4, 700))
FULL_TREE = {"kind": "tree", "depth": None}


@pytest.fixture
def diagnose(write_table):
    def run(y, model="linear", columns=None, **settings):
        path = write_table(**(columns or {"a": A, "b": B, "c": C}), y=y)
        family = {"kind": model} if isinstance(model, str) else model
        return api.run("diagnose", {"data.path": path, "data.target": "y", "model": family, **settings})

    return run


def codes(result):
    return [notice.code for notice in result.warnings]


def test_least_squares_on_a_plane_is_near_the_floor_with_the_known_figures(diagnose):
    result = diagnose(A + B + NOISE)
    found, folds = result.to_json(), result.findings.study.folds
    assert (found["verdict"], found["rows"], found["measured_at_n"]) == ("near-floor", 700, 315)
    assert found["variance"] == approx(4 / 315, rel=0.5)
    assert found["bias2_plus_noise"] == approx(NOISE.var(), rel=0.02)
    assert found["baseline"] == approx((A + B + NOISE).var(), rel=0.01)
    ahead = result.findings.doubled(result.findings.curve)
    assert found["forecasts"][0]["n"] == 1400 and ahead.interval[0] < 1.003 < ahead.interval[1]
    assert abs(found["forecast_check"]["miss"]) < 0.02
    assert not any(remedy["is_gain"] for remedy in found["remedies"] if remedy["model"])
    x, y = folds.table.x, folds.table.y
    fits = [(LinearRegression().fit(x[f.train], y[f.train]), f.test) for f in folds.each]
    assert found["error"] == approx(np.mean([mean_squared_error(y[t], fit.predict(x[t])) for fit, t in fits]))
    assert (result.headline, found["advice"]) == ("Keep this model", "keep")


@pytest.mark.parametrize(
    ("y", "model", "verdict"),
    [
        (2 * A * B + NOISE, "linear", "high-bias"),
        (A + NOISE, FULL_TREE, "high-variance"),
        (NOISE, FULL_TREE, "no-signal"),
        (np.where(A * B + NOISE / 4 > 0, "up", "down"), "linear", "high-bias"),
    ],
)
def test_the_verdict_and_the_ranking(few_families, diagnose, y, model, verdict):
    found = diagnose(y, model).to_json()
    changes = [remedy["change"] for remedy in found["remedies"]]
    assert found["verdict"] == verdict and changes == sorted(changes)
    assert found["remedies"][0]["is_gain"] and found["remedies"][0]["change"] < -0.3 * found["error"]


def test_applying_a_remedy_gives_the_error_that_it_promised(few_remedies, diagnose):
    found = diagnose(A * B + NOISE).to_json()
    for remedy in [each for each in found["remedies"] if each["model"]][:3]:
        assert diagnose(A * B + NOISE, remedy["model"]).to_json()["error"] == approx(
            found["error"] + remedy["change"]
        )


def test_a_tolerance_is_judged_in_its_metric(few_remedies, diagnose):
    result = diagnose(3 * A * B + NOISE, tolerance=0.5, metric="rmse")
    assert result.to_json()["outlook"] == "out-of-reach" and "out of reach" in result.details[0]
    best = (result.findings.error + result.findings.changes[0].change) ** 0.5
    outlooks = [result.findings.outlook(rmse)[0] for rmse in (6, 1.8, best)]
    assert outlooks == ["met", "with-remedy", "borderline"]
    with pytest.raises(SetupError, match="mse, rmse"):
        diagnose(A + NOISE, metric="error")


def test_copies_and_subjects_stay_on_one_side(few_remedies, diagnose):
    rows = np.arange(600) % 150
    copied = diagnose(NOISE[rows], {"kind": "knn", "k": 1}, {"a": A[rows], "b": B[rows]})
    assert "duplicate-rows" in codes(copied) and copied.to_json()["error"] > 1
    columns = {"patient": rows, "a": A[rows] + C[:600] / 1e4, "b": B[rows]}
    flattered = diagnose(
        NOISE[rows], {"kind": "knn", "k": 1}, columns, **{"data.ignore_checks": ["repeated-subjects"]}
    )
    assert "ignored-check" in codes(flattered) and flattered.to_json()["error"] < 0.1
    grouped = diagnose(NOISE[rows], {"kind": "knn", "k": 1}, columns)
    assert "repeated-subjects" in codes(grouped) and grouped.to_json()["error"] > 1
    for folds in (copied.findings.study.folds, grouped.findings.study.folds):
        for fold in folds.each:
            parts = [
                set(folds.units[part])
                for part in (*(half.train for half in fold.pair(len(fold.train) // 2)), fold.test)
            ]
            assert sum(map(len, parts)) == len(set.union(*parts))


def test_a_large_table_is_sampled_and_says_so(few_remedies, diagnose):
    result = diagnose(A + NOISE, sample=200)
    found = result.to_json()
    assert (found["rows"], found["rows_used"], found["forecasts"][0]["n"]) == (700, 200, 1400)
    assert codes(result) == ["subsample"]


@pytest.mark.parametrize(
    ("y", "columns"),
    [
        (2 * A[:60], {"a": A[:60]}),
        (A[:60], {"same": np.ones(60)}),
        (np.where(A[:60] > 0, "a", "b"), {"a": np.sign(A[:60])}),
        (["rare", *["usual"] * 59], {"a": A[:60]}),
        (A[:60] * 1e-40, {"a": B[:60] * 1e40, "gaps": ["1.5", *[""] * 59]}),
        (A[:12], {"a": B[:12]}),
    ],
)
def test_a_degenerate_table_gets_finite_figures(few_folds, diagnose, y, columns):
    found = diagnose(y, FULL_TREE, columns).to_json()
    figures = [found["error"], found["variance"], *found["forecasts"][0]["interval"]]
    assert None not in figures + [end for remedy in found["remedies"] for end in remedy["interval"]]
    assert "nan" not in " ".join(found["reading"])


def test_too_few_rows_or_groups_are_refused(diagnose):
    with pytest.raises(SetupError, match="needs 12 usable rows"):
        diagnose(A[:11], columns={"b": B[:11]})
    with pytest.raises(SetupError, match="needs 4 groups"):
        diagnose(A, columns={"b": B, "g": C > 0}, **{"data.group": "g"})


def test_the_picture_comes_before_the_verdict(write_table, few_folds):
    results = bvlab.stream("diagnose", {"data.path": write_table(a=A, y=A + NOISE), "data.target": "y"})
    first = next(results).to_json()
    results.close()
    assert first["verdict"] is None and first["error"] > 0 and len(first["curve"]) == 5


@pytest.mark.parametrize("kind", MODELS)
def test_every_family_has_every_kind_of_remedy(kind):
    remedies = remedies_for(MODELS[kind](), Task(3), 500)
    assert {"Regularised", "Bagged", "Boosted", "Added features"} <= {remedy.kind for remedy in remedies}
    assert len({remedy.model for remedy in remedies} | {MODELS[kind]()}) == len(remedies) + 1


def test_simpler_and_more_flexible_go_the_right_way():
    def steps(model):
        return {
            r.kind: r.model
            for r in remedies_for(model, Task(3), 500)
            if r.kind in ("Simpler", "More flexible")
        }

    assert steps(Neighbours(k=6)) == {"Simpler": Neighbours(k=18), "More flexible": Neighbours(k=2)}
    assert steps(Tree(depth=6)) == {"Simpler": Tree(depth=4), "More flexible": Tree(depth=9)}


def test_a_signal_hidden_by_a_few_huge_targets_is_not_called_absent(few_families, diagnose):
    result = diagnose(np.exp(3 * A + NOISE))
    assert result.to_json()["verdict"] == "unclear" and "extreme-targets" in codes(result)
