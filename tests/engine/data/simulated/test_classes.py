import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from engine.data.simulated.classes import ClassesData


@pytest.mark.parametrize(("separation", "prevalence"), [(2, 0.5), (1, 0.2), (4, 0.9)])
def test_gaussians_have_the_textbook_bayes_error_and_auc(separation, prevalence):
    data = ClassesData(separation=separation, prevalence=prevalence)
    cut = np.log((1 - prevalence) / prevalence) / separation
    error = prevalence * norm.cdf(cut - separation / 2) + (1 - prevalence) * norm.sf(cut + separation / 2)
    assert data.bayes_error() == approx(error, abs=5e-5)
    assert data.best_roc().auc == approx(norm.cdf(separation / 2**0.5), abs=1e-4)


@pytest.mark.parametrize("shape", ["gaussians", "moons", "rings"])
def test_samples_follow_the_stated_probability(shape):
    data = ClassesData(shape=shape, separation=1.5, prevalence=0.3)
    x, labels = data.sample(1, 0, 40_000)
    plane = data.plane()
    column, row = (
        np.minimum(axis.searchsorted(v), 399) for axis, v in ((plane.xs, x[:, 0]), (plane.ys, x[:, 1]))
    )
    probability = plane.probability[row * 400 + column]
    assert labels.mean() == approx(0.3, abs=0.01)
    assert ((probability > 0.5) != labels).mean() == approx(data.bayes_error(), abs=0.007)
