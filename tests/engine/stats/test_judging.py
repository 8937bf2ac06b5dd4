import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score

from engine.stats.auc import delong_p
from engine.stats.judging import Calibration, PrecisionRecall, mcnemar_p
from engine.stats.roc import roc_curve

TRUTH = np.arange(60) < 25


@given(st.integers(0, 2**31))
def test_precision_and_calibration_agree_with_scikit_learn(seed):
    scores = stats.norm.cdf(TRUTH + np.random.default_rng(seed).normal(size=60)).round(2)
    curve = PrecisionRecall.of(roc_curve(scores, TRUTH), TRUTH.mean())
    assert curve.average_precision == approx(average_precision_score(TRUTH, scores))
    bins = Calibration.of(scores, TRUTH)
    share, score = calibration_curve(TRUTH, scores, n_bins=10, strategy="uniform")
    assert (bins.share, bins.score) == (approx(share), approx(score))


def test_delongs_test_follows_its_definition():
    first, second = (TRUTH * [[2], [0.7]] + np.random.default_rng(0).normal(size=(2, 60))).round(1)
    one, two = (0.5 + np.sign(scores[TRUTH, None] - scores[~TRUTH]) / 2 for scores in (first, second))
    covariance = (
        np.cov(one.mean(axis=1), two.mean(axis=1)) / 25 + np.cov(one.mean(axis=0), two.mean(axis=0)) / 35
    )
    z = (one.mean() - two.mean()) / np.sqrt([1, -1] @ covariance @ [1, -1])
    assert delong_p(first, second, TRUTH) == approx(2 * stats.norm.sf(abs(z)))


def test_delongs_test_with_nothing_to_go_on():
    scores = np.arange(60.0)
    assert delong_p(scores, 2 * scores, TRUTH) == 1
    assert delong_p(scores, -scores, TRUTH) is None


@given(st.integers(0, 30), st.integers(0, 30))
def test_mcnemar_is_the_exact_binomial_test(only_first, only_second):
    first, second = (
        np.repeat(pattern, [only_first, only_second, 9]) for pattern in np.array([[1, 0, 1], [0, 1, 1]], bool)
    )
    total = only_first + only_second
    assert mcnemar_p(first, second) == approx(stats.binomtest(only_first, total).pvalue if total else 1)
