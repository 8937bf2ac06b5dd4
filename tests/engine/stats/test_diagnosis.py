import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from engine.stats.forecast import forecast
from engine.stats.means import Means
from engine.stats.verdict import judge

SIZES = [50, 100, 200, 400]


def means(spread, **values):
    return Means(tuple(values), np.array(list(values.values()), float), spread**2 * np.eye(len(values)))


def curve(values, spread=1e-4):
    return Means(tuple(SIZES), np.array(values, float), spread**2 * np.eye(4))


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


@pytest.mark.parametrize("power", [0.3, 0.5, 1])
def test_a_power_law_is_continued(power):
    ahead = forecast(SIZES, curve([1 + (n / 50) ** -power for n in SIZES]), 900)
    truth = 1 + 18**-power
    assert ahead.error == approx(truth, rel=0.01) and ahead.interval[0] < truth < ahead.interval[1]


@pytest.mark.parametrize("values", [[1, 1, 1, 1], [1, 1.1, 1.2, 1.3], [0, 0, 0, 0], [1e12, 3, 1.5, 1.2]])
def test_a_forecast_never_rises_or_goes_below_zero(values):
    ahead = forecast(SIZES, curve(values), 900)
    assert 0 <= ahead.interval[0] <= ahead.error <= min(values[-1], ahead.interval[1])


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
