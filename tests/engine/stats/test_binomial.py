import numpy as np
import pytest
from scipy.stats import binom

from engine.stats.proportions import binomial_cdf, binomial_quantiles


@pytest.mark.parametrize("total", [1, 7, 100, 10**6])
@pytest.mark.parametrize("chance", [0, 0.003, 0.5, 0.8, 1])
def test_the_binomial_distribution_is_that_of_scipy(total, chance):
    shares = np.random.default_rng(total).uniform(size=300)
    quantiles = binomial_quantiles(shares, total, chance)
    assert np.array_equal(quantiles, binom.ppf(shares, total, chance))
    counts = np.r_[-1, 0, quantiles, total, total + 1]
    assert binomial_cdf(counts, total, chance) == pytest.approx(binom.cdf(counts, total, chance), abs=1e-12)
