import numpy as np
import pytest
from pytest import approx

from engine.evaluation.forecast import Trend
from engine.stats.means import Means

SIZES = [100, 200, 400]


def trend(test, train=0, has_fixed_form=False, level_error=0):
    test = np.array(test, float)
    # The slope has a standard error of 0.01.
    shares = (level_error / (test[-1] or 1)) ** 2 + np.diag([(0.01 * np.log(4)) ** 2, 0, 0])
    means = Means(tuple(SIZES), test, np.outer(test, test) * shares)
    return Trend.of(SIZES, means, np.broadcast_to(train, 3), 1 if has_fixed_form else None, 1)


@pytest.mark.parametrize("slope", [0.15, 0.3, 0.5])
@pytest.mark.parametrize("times", [2, 10])
def test_a_straight_log_log_line_is_continued(slope, times):
    ahead, truth = trend([n**-slope for n in SIZES]).forecast(400 * times, 400), times**-slope - 1
    assert ahead.change == approx(truth, rel=0.25)
    assert ahead.change_interval[0] < truth < ahead.change_interval[1]


def test_least_squares_falls_as_one_over_n():
    # With p weights and unit noise, the test error is near 1/(1 - p/n) and the training error is 1 - p/n.
    ahead = trend([1 / (1 - 80 / n) for n in SIZES], 1 - 80 / 400, True).forecast(4000, 400)
    assert ahead.error == approx(1 / (1 - 80 / 4000))


@pytest.mark.parametrize("test", [[1, 1, 1], [1.1, 1.2, 1.3], [0, 0, 0], [1e12, 1.5, 1.2], [0, 1, 1]])
@pytest.mark.parametrize("has_fixed_form", [False, True])
def test_a_forecast_never_rises_or_goes_below_zero(test, has_fixed_form):
    ahead = trend(test, 0.5, has_fixed_form, 0.1).forecast(4000, 400)
    assert 0 <= ahead.interval[0] <= ahead.error <= min(test[-1], ahead.interval[1])


def test_the_rows_needed_are_where_the_forecast_meets_the_goal():
    falling = trend([n**-0.3 for n in SIZES], level_error=0.005)
    likely, fewest, most = falling.rows_needed(falling.forecast(1500, 400).error, 40_000)
    assert fewest < likely == approx(1500, rel=0.04) and most > 1500
    assert falling.rows_needed(1e-4, 40_000) == [None] * 3
    assert falling.rows_needed(1, 40_000) == [400] * 3


def test_a_rising_training_error_shortens_the_fall():
    test = np.array([1 + 100 / n for n in SIZES])
    limited, free = (trend(test, train).forecast(4000, 400) for train in (2 - test, 0.2 * test))
    truth = (1 + 100 / 4000) / test[-1] - 1
    assert limited.change_interval[0] < truth < limited.change_interval[1]
    assert free.change < 2 * truth < limited.change < truth / 2
