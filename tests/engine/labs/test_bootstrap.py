import numpy as np
import pytest
from pytest import approx
from scipy import stats

from engine import api
from engine.messages import SetupError

VALUES = np.random.default_rng(0).exponential(size=(2, 30)).cumsum(axis=0)
REFERENCE = {
    "mean": lambda a, b, axis: a.mean(axis),
    "median": lambda a, b, axis: np.median(a, axis),
    "sd": lambda a, b, axis: a.std(axis, ddof=1),
    "correlation": lambda a, b, axis: stats.pearsonr(a, b, axis=axis).statistic,
}


def run(**settings):
    return api.run("bootstrap", settings)


@pytest.mark.parametrize("statistic", REFERENCE)
def test_intervals_equal_scipys_from_the_same_resamples(write_table, statistic):
    result = run(data={"path": write_table(a=VALUES[0], b=VALUES[1])}, statistic=statistic, level=0.9)
    given = type("Given", (), {"bootstrap_distribution": result.replicates})
    for ours, theirs in (("basic", "basic"), ("percentile", "percentile"), ("bca", "BCa")):
        options = {"paired": True, "n_resamples": 0, "bootstrap_result": given, "confidence_level": 0.9}
        expected = stats.bootstrap(tuple(VALUES), REFERENCE[statistic], method=theirs, **options)
        assert result.intervals[ours] == approx(tuple(expected.confidence_interval))
    assert result.to_json()["se"] == approx(result.replicates.std())


def test_the_standard_error_of_a_mean_nears_its_closed_form(write_table):
    result = run(data={"path": write_table(a=VALUES[0])}, resamples=50_000)
    assert result.to_json()["se"] == approx(VALUES[0].std() / 30**0.5, rel=0.01)
    for resample in (0, 49_999):
        assert VALUES[0, result.study.rows_of(resample)].mean() == approx(result.replicates[resample])


def test_coverage_is_near_the_level_for_a_normal_mean():
    result = run(data={"shape": "normal", "n": 100}, level=0.8, runs=1000, resamples=500).to_json()
    assert list(result["coverage"].values()) == approx([0.8] * 4, abs=0.04)
    assert result["true_se"] == approx(0.1, rel=0.02)


def test_the_bootstrap_fails_for_the_maximum():
    result = run(data={"shape": "uniform"}, statistic="maximum", runs=50)
    assert result.coverage["percentile"] == result.coverage["bca"] == 0
    assert (result.replicates == result.estimate).mean() == approx(1 - (24 / 25) ** 25, abs=0.03)
    assert [notice.code for notice in run(statistic="maximum").warnings] == ["no-true-value"]


def test_degenerate_columns_get_an_answer_or_a_message(write_table):
    data = {"path": write_table(same=[7] * 5, a=[1, 1, 1, 1, 2], b=range(5), word=list("vwxyz"))}
    constant = run(data=data, columns=["same"]).to_json()
    assert constant["se"] == 0 and set(map(tuple, constant["intervals"].values())) == {(7, 7)}
    assert (
        run(data=data, columns=["a", "b"], statistic="correlation").warnings[0].code == "undefined-resamples"
    )
    for columns, statistic in ((["same", "b"], "correlation"), (["word"], "mean"), (["a", "b"], "mean")):
        with pytest.raises(SetupError, match="columns"):
            run(data=data, columns=columns, statistic=statistic)
