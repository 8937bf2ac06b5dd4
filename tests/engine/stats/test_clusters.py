import itertools

import numpy as np
import pytest
from pytest import approx

from engine.evaluation.rows import Rows
from engine.stats.auc import delong_p, delong_variance, placements
from engine.stats.clusters import ClusterSums, standard_error
from engine.stats.judging import Calibration, mcnemar_p, share_interval

TRUTH = np.arange(60) % 2 == 0
FIRST, SECOND = TRUTH * np.array([[1.5], [0.5]]) + np.random.default_rng(0).normal(size=(2, 60))
COPY = np.repeat(np.arange(60), 7)


def test_copies_change_no_standard_error():
    assert standard_error(FIRST[None, COPY], COPY) == approx([FIRST.std(ddof=1) / 60**0.5])
    variances = (
        delong_variance(placements(FIRST[rows], TRUTH[rows]), TRUTH[rows], clusters)
        for rows, clusters in ((COPY, COPY), (slice(None), None))
    )
    assert next(variances) == approx(next(variances))


def test_copies_make_no_test_or_interval_surer():
    right = (FIRST > 0.5) == TRUTH, (SECOND > 0.5) == TRUTH
    assert mcnemar_p(right[0][COPY], right[1][COPY], COPY) == approx(mcnemar_p(*right))
    assert delong_p(FIRST[COPY], SECOND[COPY], TRUTH[COPY], COPY) >= delong_p(FIRST, SECOND, TRUTH)
    for hits in (right[0], np.ones(60, dtype=bool)):
        assert share_interval(hits[COPY], COPY) == approx(share_interval(hits))
    chances = 1 / (1 + np.exp(-FIRST))
    assert np.array(Calibration.of(chances[COPY], TRUTH[COPY], COPY).intervals) == approx(
        np.array(Calibration.of(chances, TRUTH).intervals)
    )


def test_mcnemar_by_cluster_counts_every_way_to_flip_the_signs():
    leads = np.array([3, 1, 2, -1, 4, 2, -2])
    clusters = np.repeat(np.arange(7), np.abs(leads))
    first = leads[clusters] > 0
    totals = np.array(list(itertools.product([-1, 1], repeat=7))) @ leads
    assert mcnemar_p(first, ~first, clusters) == approx(np.mean(np.abs(totals) >= leads.sum()))


def test_stretches_of_time_keep_instants_and_groups_whole():
    everyone = np.arange(200)
    assert Rows(200, times=everyone // 2).clusters(everyone[100:]).tolist() == (everyone[:100] // 10).tolist()
    groups = everyone // 30
    stretches = Rows(200, groups=groups, times=everyone).clusters(everyone)
    assert stretches.tolist() == groups.tolist()


@pytest.mark.parametrize("visits", [1, 9])
def test_testing_the_same_rows_again_adds_no_certainty(visits):
    sums = ClusterSums(np.arange(60), 1)
    for _ in range(visits):
        sums.add(np.arange(60), FIRST[None])
    assert np.linalg.norm(sums.influence()) == approx(standard_error(FIRST[None]).item())
