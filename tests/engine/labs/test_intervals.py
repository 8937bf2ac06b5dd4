import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from engine import api
from engine.messages import SetupError
from engine.stats.proportions import METHODS, cases_needed, exact_coverage, half_width, interval


def run(**settings):
    return api.run("intervals", settings).to_json()


def test_it_opens_on_80_of_100():
    result = run()
    assert result["wald"] == approx([0.7216, 0.8784], abs=1e-4)
    assert result["wilson"] == approx([0.7112, 0.8666], abs=1e-4)
    assert result["clopper_pearson"] == approx([0.7082, 0.8733], abs=1e-4)
    assert result["cases_needed"]["wald"] == np.ceil(1.959964**2 * 0.16 / 0.01**2)


@given(st.integers(1, 500), st.floats(0, 1), st.floats(0.5, 0.999))
def test_intervals_agree_with_scipy(total, share, level):
    correct = round(share * total)
    for ours, theirs in (("wilson", "wilson"), ("clopper_pearson", "exact")):
        expected = stats.binomtest(correct, total).proportion_ci(level, theirs)
        assert interval(ours, correct, total, level) == approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize("method", METHODS)
@given(total=st.integers(1, 60), truth=st.floats(0, 1).map(lambda p: round(p, 4)))
def test_coverage_is_the_sum_over_every_count(method, total, truth):
    counts = np.arange(total + 1)
    low, high = METHODS[method](counts, total, 0.9)
    expected = stats.binom.pmf(counts, total, truth) @ ((low <= truth) & (truth <= high))
    assert exact_coverage(method, total, 0.9, np.array([truth])) == approx([expected])


@pytest.mark.parametrize("method", METHODS)
def test_the_cases_needed_are_the_fewest_that_do(method):
    needed = cases_needed(method, 0.93, 0.02, 0.9)
    assert half_width(method, 0.93, needed, 0.9) <= 0.02 < half_width(method, 0.93, needed - 1, 0.9)


def test_repeats_cover_as_often_as_the_exact_figure_says():
    result = run(total=20, correct=5, method="wald", true_accuracy=0.95, runs=20_000)
    assert result["repeats_covering"] == approx(result["exact_coverage"]["wald"], abs=0.01)
    assert result["repeats_covering"] < 0.7


@pytest.mark.parametrize(
    ("other", "words"), [(140, "cannot tell"), (100, "This model is"), (195, "The other model is")]
)
def test_the_verdict_follows_the_interval_for_the_difference(other, words):
    result = run(other={"correct": other, "total": 200})
    error = 1 - other / 200
    margin = 1.959964 * np.sqrt(0.16 / 100 + error * (1 - error) / 200)
    assert result["difference"]["interval"] == approx([0.2 - error - margin, 0.2 - error + margin], abs=1e-6)
    assert words in result["reading"][0]


@pytest.mark.parametrize(
    ("settings", "key"),
    [({"correct": 101}, "correct"), ({"other.correct": 3}, "other.total"), ({"level": 95}, "level")],
)
def test_impossible_counts_are_named(settings, key):
    with pytest.raises(SetupError) as refusal:
        api.run("intervals", settings)
    assert refusal.value.key == key
