import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

from engine.stats.auc import auc_interval, delong_variance, placements
from engine.stats.roc import Confusion, roc_curve, threshold_text


@given(st.integers(0, 2**31), st.sampled_from([0, 1, 8]))
def test_roc_and_confusion_agree_with_scikit_learn(seed, decimals):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(40) < 15
    scores = (truth + rng.normal(size=40)).round(decimals)
    roc = roc_curve(scores, truth)
    fpr, tpr, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    assert (roc.fpr, roc.tpr) == (approx(fpr), approx(tpr))
    assert roc.auc == approx(metrics.roc_auc_score(truth, scores))
    for point in (0, len(fpr) // 2, len(fpr) - 1):
        c = Confusion.at(roc.threshold_at(point), scores, truth)
        assert (c.fpr, c.recall) == approx((fpr[point], tpr[point]))
        expected = metrics.confusion_matrix(truth, scores >= roc.threshold_at(point))
        called = scores >= roc.threshold_at(point)
        assert (c.f1, c.kappa) == approx(
            (metrics.f1_score(truth, called), metrics.cohen_kappa_score(truth, called))
        )
        assert [[c.tn, c.fp], [c.fn, c.tp]] == expected.tolist()


def test_delong_on_hanley_and_mcneils_ratings():
    """Their 1982 table of 109 images: the area is 0.893, and DeLong's standard error 0.0307."""
    scores = np.r_[np.repeat(range(5), [33, 6, 6, 11, 2]), np.repeat(range(5), [3, 2, 2, 11, 33])].astype(
        float
    )
    truth = np.arange(109) >= 58
    placed = placements(scores, truth)
    assert (placed.mean(), delong_variance(placed, truth) ** 0.5) == approx((0.893, 0.0307), abs=3e-4)
    # With many rows the interval is DeLong's.
    low, high = auc_interval(np.tile(scores, 100), np.tile(truth, 100))
    assert ((low + high) / 2, (high - low) / 2 / 1.96) == approx((0.893, 0.00304), abs=3e-4)


def test_the_interval_holds_a_high_auc_with_few_positives():
    rng, truth = np.random.default_rng(0), np.arange(150) < 14
    ends = np.array([auc_interval(2.326 * truth + rng.normal(size=150), truth) for _ in range(400)])
    assert np.mean((ends[:, 0] <= 0.95) & (ends[:, 1] >= 0.95)) > 0.93 and np.ptp(ends, axis=1).mean() < 0.2


def test_perfect_scores_on_few_rows_leave_doubt():
    low, high = auc_interval(np.arange(20.0), np.arange(20) >= 10)
    assert 0.7 < low < 0.9 and high == 1


@given(st.integers(0, 2**31), st.sampled_from([1, -1e-7, 1e9]))
def test_a_printed_threshold_calls_the_same_rows(seed, unit):
    scores = unit * (1 + np.random.default_rng(seed).random(50) ** 8)
    for threshold in scores[:5]:
        assert np.array_equal(scores >= float(threshold_text(threshold, scores)), scores >= threshold)
    assert threshold_text(0.4567, np.array([0.1, 0.4567])) == "0.456"


def test_what_is_undefined_is_none():
    truth = np.array([False, False, True, True])
    assert auc_interval(np.ones(4), truth) is None
    assert Confusion.at(9, np.arange(4.0), truth).precision is None
