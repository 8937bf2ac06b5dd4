import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

from engine.stats.roc import Confusion, auc_interval, roc_curve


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
    low, high = auc_interval(scores, np.arange(109) >= 58)
    assert ((low + high) / 2, (high - low) / 2 / 1.96) == approx((0.893, 0.0307), abs=3e-4)


def test_what_is_undefined_is_none():
    truth = np.array([False, False, True, True])
    assert auc_interval(np.arange(4.0), truth) is None
    assert Confusion.at(9, np.arange(4.0), truth).precision is None
