import pytest
from pytest import approx
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine import api
from engine.labs import LABS
from engine.messages import SetupError


def test_logistic_regression_nears_the_best_roc_of_two_gaussians():
    result = api.run("classifier", {"data.n": 10_000, "model.kind": "linear"}).to_json()
    assert result["best_auc"] == approx(norm.cdf(2**0.5), abs=1e-4)
    assert result["auc_interval"][0] < result["best_auc"] < result["auc_interval"][1]
    assert result["misclassification"] == approx(norm.cdf(-1), abs=0.015)


def test_one_class_against_the_rest_matches_scikit_learn():
    settings = {"data.path": "example:iris", "data.positive": "Versicolor", "model.k": 25}
    table, labels, [(train, held)] = (
        LABS["classifier"].plan(LABS["classifier"].setup.build(settings)).splits()
    )
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(25)).fit(table.x[train], labels.codes[train])
    result = api.run("classifier", settings)
    assert result.scored.roc.auc == approx(
        roc_auc_score(table.y[held] == 1, model.predict_proba(table.x[held])[:, 1])
    )
    assert (result.scored.negative, result.confusion.total) == ("not versicolor", 45)


def test_a_score_equal_to_the_threshold_is_positive(write_table):
    path = write_table(y=["ill"] * 3 + ["well"] * 4, s=[0.9, 0.5, 0.2, 0.5, 0.1, 0.1, 0.1])
    result = api.run("classifier", {"data": {"kind": "scores", "path": path, "target": "y"}})
    assert result.to_json()["confusion"] == {"tp": 2, "fp": 1, "fn": 1, "tn": 3}
    assert [notice.code for notice in result.warnings] == ["few-cases", "assumed-positive"]
    assert result.reading.terms[1].workings == ("TP / (TP + FN)", "2 / (2 + 1)")


@pytest.mark.parametrize("labels", [[1, 0, 0], ["1.0", "0.0", "0.0"]])
def test_scores_that_barely_differ_stay_distinct(write_table, labels):
    data = {"kind": "scores", "path": write_table(y=labels, s=[1e-10, 0, 0]), "target": "y", "positive": 1}
    result = api.run("classifier", {"data": data, "threshold": 2})
    assert (result.to_json()["auc"], result.to_json()["precision"]) == (1, None)
    assert result.reading.terms[3].value == "–"


def test_too_few_positives_are_refused():
    with pytest.raises(SetupError, match=r"data\.n"):
        api.run("classifier", {"data.n": 20, "data.prevalence": 0.001, "model.k": 1})


def test_several_models_are_judged_on_the_same_rows():
    models = [{"kind": "linear"}, {"kind": "knn", "k": 1}]
    both = api.run("classifier", {"data.n": 2000, "models": models}).to_json()
    alone = [api.run("classifier", {"data.n": 2000, "model": model}).to_json()["auc"] for model in models]
    assert [entry["auc"] for entry in both["classifiers"]] == alone and both["auc"] == alone[0]
    assert both["comparison"]["delong_p"] < 1e-6 and "higher" in " ".join(both["reading"])


@pytest.mark.parametrize(
    ("settings", "threshold"), [({}, 0.5), ({"miss_cost": 4}, 0.2), ({"prevalence": 0.2}, 0.8)]
)
def test_the_cheapest_threshold_is_near_the_bayes_rule(settings, threshold):
    common = {"data.n": 10_000, "holdout": 0.9, "model.kind": "linear"}
    assert api.run("classifier", common | settings).best_threshold == approx(threshold, abs=0.07)


def test_the_full_matrix_has_predictions_in_rows():
    result = api.run("classifier", {"data.path": "example:wine", "model": {"degree": 0}}).to_json()
    assert result["class_confusion"]["counts"] == [[0, 0, 0], [18, 21, 14], [0, 0, 0]]


def test_a_tiny_class_is_not_the_default_and_is_flagged_if_chosen(write_table):
    data = {"path": write_table(x=range(130), y=["a"] * 70 + ["b"] * 54 + ["c"] * 6), "target": "y"}
    assert api.run("classifier", {"data": data}).scored.positive == "b"
    chosen = api.run("classifier", {"data": data | {"positive": "c"}})
    assert chosen.warnings[0].code == "few-cases" and "interval" not in chosen.reading.sentences[0]
