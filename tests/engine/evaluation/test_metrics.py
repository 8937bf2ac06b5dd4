from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as sk

from engine.evaluation.metrics import METRICS
from engine.stats.slices import worse_slices


def theirs(name, fitted, y, weights=None):
    several, options = fitted.shape[1] > 2, {"sample_weight": weights}
    truth, scores = (np.eye(3)[y.astype(int)], fitted) if several else (y, fitted[:, -1])
    return {
        "mse": lambda: sk.mean_squared_error(y, scores, **options),
        "rmse": lambda: sk.root_mean_squared_error(y, scores, **options),
        "mae": lambda: sk.mean_absolute_error(y, scores, **options),
        "r2": lambda: sk.r2_score(y, scores, **options),
        "poisson-deviance": lambda: sk.mean_poisson_deviance(y, scores, **options),
        "error": lambda: 1 - sk.accuracy_score(y, fitted.argmax(axis=1), **options),
        "balanced-error": lambda: 1 - sk.balanced_accuracy_score(y, fitted.argmax(axis=1), **options),
        "brier": lambda: sk.brier_score_loss(y, fitted, scale_by_half=False, **options),
        "log-loss": lambda: sk.log_loss(y, fitted, **options),
        "auc": lambda: sk.roc_auc_score(truth, scores, **options),
        "average-precision": lambda: sk.average_precision_score(truth, scores, **options),
    }[name]()


def drawn(rng, n, classes):
    """Class scores take few values, so that many are tied."""
    if not classes:
        means = rng.uniform(0.5, 4, n)
        return means[:, None], rng.poisson(means).astype(float)
    y = rng.choice(classes, n, p=[0.7, 0.3] if classes == 2 else [0.5, 0.3, 0.2])
    votes = rng.integers(1, 6, (n, classes)) + 2 * np.eye(classes)[y]
    return votes / votes.sum(axis=1, keepdims=True), y.astype(float)


CASES = [(name, k) for name, metric in METRICS.items() for k in ((2, 3) if metric.is_for_classes else (0,))]


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_a_metric_is_scikit_learns(name, classes):
    rng, metric = np.random.default_rng(0), METRICS[name]
    (fitted, y), weights = drawn(rng, 80, classes), rng.uniform(size=80)
    weights[::9] = 0
    for each in (None, weights):
        loss = metric.row_losses(fitted[None], y, each).mean()
        assert metric.shown(loss) == approx(theirs(name, fitted, y, each))


@pytest.mark.parametrize(("name", "classes"), CASES)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_spread_of_the_rows_gives_the_standard_error(name, classes, is_weighted):
    rng = np.random.default_rng(1)
    samples = ((*drawn(rng, 300, classes), rng.exponential(size=300)) for _ in range(500))
    losses = np.vstack(
        [METRICS[name].row_losses(f[None], y, w if is_weighted else None) for f, y, w in samples]
    )
    assert losses.std(axis=1).mean() / 300**0.5 == approx(losses.mean(axis=1).std(), rel=0.1)


def test_average_precision_is_of_the_positive_class():
    fitted, y = drawn(np.random.default_rng(2), 80, 2)
    loss = replace(METRICS["average-precision"], positive=0).row_losses(fitted[None], y).mean()
    assert 1 - loss == approx(sk.average_precision_score(y == 0, fitted[:, 0]))


def test_slices_are_found_where_they_are():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.uniform(size=(600, 5)), rng.integers(4, size=600)])
    scale = 1 + 2 * (x[:, 2] > 0.75) + 2 * (x[:, 5] == 1)
    found, searched = worse_slices(x, 5, np.square(scale * rng.normal(size=600)), np.arange(600))
    by_feature = {each.feature: each for each in found}
    assert by_feature.keys() == {2, 5} and searched > 100
    assert (by_feature[2].low, by_feature[5].low) == (approx(0.75, abs=0.05), 1)


@pytest.mark.parametrize("kind", ["heavy tails", "rare mistakes", "groups"])
def test_slices_are_rarely_found_where_there_are_none(kind):
    def finds_any(rng):
        units = np.arange(240) // (6 if kind == "groups" else 1)
        x = rng.normal(size=(240, 5))[units]
        losses = (
            rng.uniform(size=240) < 0.1 if kind == "rare mistakes" else rng.standard_t(2, 240)[units] ** 2
        )
        return bool(worse_slices(x, 5, losses.astype(float), units)[0])

    assert sum(finds_any(np.random.default_rng(seed)) for seed in range(100)) <= 8
