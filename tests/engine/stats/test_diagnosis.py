import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from engine.stats.means import Means
from engine.stats.verdict import judge


def means(spread, **values):
    return Means(tuple(values), np.array(list(values.values()), float), spread**2 * np.eye(len(values)))


def test_the_spread_over_folds_is_nadeau_and_bengios():
    rows = np.random.default_rng(0).normal(5, 2, (400, 50))
    found = Means.over_folds({"a": rows, "b": rows + 1}, [np.arange(50)] * 400, 1 / 9)
    assert found["a"] == approx(rows.mean())
    assert found.error("a") == approx(np.sqrt((1 / 400 + 1 / 9) * 4 / 50), rel=0.05)
    assert found.of(["b"], less="a").errors[0] == approx(0, abs=1e-7)


def test_rows_of_one_unit_count_once():
    rows = np.random.default_rng(0).normal(size=(2, 50))
    single = Means.over_folds({"a": rows}, [np.arange(50)] * 2, 1)
    copied = Means.over_folds({"a": rows.repeat(4, axis=1)}, [np.arange(200) // 4] * 2, 1)
    assert copied.error("a") == approx(single.error("a"))


def test_joint_intervals_widen_as_sidak_says():
    independent = means(1, **dict.fromkeys("abcdefghij", 0))
    assert independent.joint_margins() == approx(norm.ppf((1 + 0.9**0.1) / 2), rel=0.02)
    assert Means(("a", "b"), np.zeros(2), np.ones((2, 2))).joint_margins() == approx(1.645, rel=0.03)


def test_the_lowest_of_equals_is_raised_by_its_luck():
    assert means(1, a=3, b=3).lowest() == approx(3 + 1 / np.sqrt(np.pi), abs=0.03)
    assert means(1, a=3, b=30).lowest() == approx(3, abs=0.03)


@pytest.mark.parametrize(
    ("variance", "rest", "other", "baseline", "spread", "verdict"),
    [
        (1, 1, 1, 5, 0.01, "high-variance"),
        (0.05, 2, 1, 5, 0.01, "high-bias"),
        (1, 2, 1, 5, 0.01, "both"),
        (0.05, 1, 1, 5, 0.01, "near-floor"),
        (1, 1, 1, 1, 0.01, "no-signal"),
        (1, 1.5, 1, 5, 0.1, "unclear"),
        (0.05, 1, 1, 1.3, 0.15, "unclear"),
    ],
)
def test_each_verdict(variance, rest, other, baseline, spread, verdict):
    measured = means(
        spread, variance=variance, bias2_plus_noise=rest, own=variance + rest, other=other, baseline=baseline
    )
    found = judge(measured, ["own", "other"], 0, 0, 500)
    assert found.name == verdict
    assert found.bias2_floor == approx(max(rest - 1, 0), abs=spread)
    assert judge(measured, ["own", "other"], 0, 0, 20).name == "unclear"


def test_variance_that_halves_with_the_rows_is_judged_at_the_full_size():
    def verdict(earlier):
        figures = {"variance": 0.16, "earlier_variance": earlier, "bias2_plus_noise": 1, "own": 1.08}
        return judge(means(0.001, baseline=5, **figures), ["own"], 0, 0, 500)

    assert (verdict(0.32).name, verdict(0.32).carried_variance) == ("near-floor", approx(0.08))
    assert (verdict(0.16).name, verdict(0.16).carried_variance) == ("high-variance", approx(0.16))


def test_a_lead_in_nearly_every_fold_outweighs_a_few_wild_rows():
    rng = np.random.default_rng(0)
    old = rng.chisquare(1, (20, 30))
    old[[2, 9, 15], 0] = 900
    new = old * rng.uniform(0.55, 0.75, old.shape)
    new[2, 0] = 1400
    found = Means.over_folds({"old": old, "new": new}, [np.arange(30)] * 20, 1 / 9)
    paired = found.of(["new"], less="old")
    assert paired.values[0] + paired.joint_margins()[0] > 0
    assert found.wins("new", "old", 1 / 9, 10) == (19, 20)


def test_equal_models_seldom_win_in_nearly_every_fold():
    losses = np.random.default_rng(0).chisquare(1, (300, 2, 10, 30))
    tables = (Means.over_folds({"old": a, "new": b}, [np.arange(30)] * 10, 1 / 9) for a, b in losses)
    assert sum(found.wins("new", "old", 1 / 9, 1) is not None for found in tables) <= 9
