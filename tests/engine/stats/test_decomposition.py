import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine.stats.decomposition import SquaredDecomposition, VoteDecomposition, pair_decomposition
from engine.stats.moments import HeavyTail, Moments


@given(st.integers(0, 2**31), st.integers(1, 50))
def test_the_split_follows_its_definition_however_runs_are_chunked(seed, chunk):
    rng = np.random.default_rng(seed)
    truth, weights, fits = rng.normal(size=7), rng.dirichlet(np.ones(7)), rng.normal(1, 2, (2, 50, 7))
    decomposition, moments = SquaredDecomposition(truth, weights, 2, 50), Moments()
    for start in range(0, 50, chunk):
        moments.add(decomposition.add(fits[:, start : start + chunk]))
    variance = fits.var(axis=1, ddof=1)
    own_errors = (fits - truth) ** 2 @ weights
    assert decomposition.estimates()["variance"][0] == approx(variance @ weights)
    assert decomposition.estimates()["bias2"][0] == approx(
        ((fits.mean(axis=1) - truth) ** 2 - variance / 50) @ weights
    )
    assert moments.mean == approx(own_errors.mean(axis=1))
    assert moments.standard_error == approx(own_errors.std(axis=1, ddof=1) / 50**0.5)


def test_standard_errors_match_the_spread_between_repeats():
    fits = np.random.default_rng(0).normal(1, 1, (600, 200, 3))
    decomposition = SquaredDecomposition(np.zeros(3), np.full(3, 1 / 3), 600, 200)
    decomposition.add(fits)
    for value, error in decomposition.estimates().values():
        assert value.mean() == approx(1, abs=0.01)
        assert error.mean() == approx(value.std(), rel=0.1)


def test_variance_helps_where_the_vote_is_wrong():
    decomposition = VoteDecomposition(np.array([0.9, 0.8]), np.array([0.5, 0.5]), 1, 4)
    excess = decomposition.add(np.array([[[1, 0], [1, 0], [1, 0], [1, 1]]], dtype=bool))
    figures = {name: value[0] for name, (value, _) in decomposition.estimates().items()}
    assert figures == approx({"bias_effect": 0.3, "variance_effect": -0.075, "variance": 0.125})
    assert excess.mean() == approx(0.3 - 0.075)


def test_a_pair_splits_its_mean_error_exactly():
    first, second, target = np.random.default_rng(0).random((3, 20, 4))
    variance, rest = pair_decomposition(first, second, target)
    assert variance + rest == approx(((first - target) ** 2 + (second - target) ** 2).sum(axis=1) / 2)


def test_only_a_heavy_tail_is_flagged():
    rng = np.random.default_rng(0)
    tail = HeavyTail(2, 1000)
    tail.add(np.array([rng.normal(size=1000), rng.standard_cauchy(1000)]) ** 2)
    assert tail.flags(0).tolist() == [False, True]
