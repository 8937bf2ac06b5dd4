import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine.evaluation.estimates import bootstrap_estimate
from engine.evaluation.rows import Rows
from engine.evaluation.splitters import METHOD_NAMES, ResamplingPlan


def test_strata_keep_their_shares():
    labels = np.repeat([0, 1, 2], [100, 20, 2])
    rows, rng = Rows(122, labels), np.random.default_rng(0)
    train, held = rows.holdout(0.3, rng)
    assert sorted([*train, *held]) == list(range(122))
    assert np.bincount(labels[held]).tolist() == [30, 6, 1]
    folds = rows.folds(5, rng)
    assert [np.bincount(folds[labels == label]).tolist() for label in (0, 1)] == [[20] * 5, [4] * 5]


@given(st.integers(0, 2**31))
def test_groups_are_stratified(seed):
    groups, rng = np.repeat(np.arange(20), 4), np.random.default_rng(seed)
    labels = ((groups < 5) & (np.arange(80) % 2 == 0)).astype(int)
    rows = Rows(80, labels, groups)
    assert [labels[part].sum() for part in rows.holdout(0.2, rng)] == [8, 2]
    assert np.bincount(rows.folds(5, rng), labels).tolist() == [2] * 5


def test_groups_that_each_hold_their_own_class_can_still_be_split():
    groups = np.repeat(np.arange(4), 3)
    assert list(map(len, Rows(12, groups, groups).holdout(0.25, np.random.default_rng(0)))) == [9, 3]


@pytest.mark.parametrize("method", METHOD_NAMES)
@given(seed=st.integers(0, 2**31), is_grouped=st.booleans())
def test_no_row_or_group_is_on_both_sides_of_any_split(method, seed, is_grouped):
    units = np.random.default_rng(seed).permutation(np.arange(60) % 15) if is_grouped else np.arange(60)
    rows, resampling = (
        Rows(60, np.arange(60) % 2, units if is_grouped else None),
        ResamplingPlan(method, 3, 2, 0.3),
    )
    splits = list(resampling.splits(rows, (seed,), range(resampling.count(rows))))
    for split in splits:
        assert len(split.train) and len(split.test) and not {*units[split.train]} & {*units[split.test]}
        for inner in split.inner:
            assert not {*units[inner.train]} & {*units[inner.test]}
            assert not {*units[split.test]} & {*units[inner.train], *units[inner.test]}
    if method in ("kfold", "nested", "loo"):
        assert set(np.bincount(np.concatenate([split.test for split in splits]))) == {
            1 if method == "loo" else 2
        }
    assert np.array_equal(next(resampling.splits(rows, (seed,), range(1, 2))).test, splits[1].test)


@pytest.mark.parametrize(
    ("out_of_bag", "train", "chance", "expected"),
    [
        (0.5, 0, 0.5, 0.5),
        (0.2, 0.2, 0.5, 0.2),
        (0.1, 0.3, 0.3, 0.1736),
        (0.3, 0.1, 0.5, 0.1 + 0.2 * 0.632 / 0.816),
    ],
)
def test_632_plus_weighs_by_the_rate_of_overfitting(out_of_bag, train, chance, expected):
    assert bootstrap_estimate("632plus", *np.array([[out_of_bag], [train], [chance]])) == approx([expected])
