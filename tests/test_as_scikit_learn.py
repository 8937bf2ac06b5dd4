"""On the same splits, every lab gives the user's model the score that `cross_validate` gives it."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from allpairspy import AllPairs
from lightgbm import LGBMClassifier, LGBMRegressor
from pytest import approx
from sklearn import linear_model, metrics
from sklearn import model_selection as selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.impute import KNNImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

import bvlab

pytestmark = pytest.mark.usefixtures("few_families")
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(120, 3)), columns=["a", "b", "c"], index=np.arange(120) + 500)
COUNTS = RNG.poisson(np.exp(0.5 + 0.6 * X.a)).astype(float)
CLASSES = np.where(X.a + RNG.normal(size=120) > 0.3, 2, 1)
GROUPS, WEIGHTS = np.arange(120) // 4, RNG.integers(0, 4, 120).astype(float)
FOLDS = selection.KFold(3, shuffle=True, random_state=0)
LAGGED = FunctionTransformer(lambda rows: rows.assign(before=rows.a.shift(1).fillna(0)))


def reads_features(model, rows, y):
    return -np.mean(rows.b.abs() * (model.predict(rows) != y) * np.abs(model.predict(rows) - y))


def r2_score(y, predicted):
    """It has the name of another metric."""
    return 1 - np.square(y - predicted).sum() / np.square(y).sum()


SPLITTERS = {
    "a number": 4,
    "shuffled": FOLDS,
    "groups": selection.GroupKFold(3),
    "forward": selection.TimeSeriesSplit(3),
    "subsamples": selection.ShuffleSplit(3, test_size=0.3, random_state=1),
}
REGRESSORS = {
    "poisson": linear_model.PoissonRegressor(alpha=0.1),
    "neighbours": make_pipeline(StandardScaler(), KNeighborsRegressor(15)),
    "forest": RandomForestRegressor(5, min_samples_leaf=10, random_state=0),
    "lag": make_pipeline(LAGGED, linear_model.PoissonRegressor()),
    "log target": TransformedTargetRegressor(SVR(C=0.1), func=np.log1p, inverse_func=np.expm1),
    "lightgbm": LGBMRegressor(objective="poisson", n_estimators=5, min_child_samples=5, verbose=-1, n_jobs=1),
}
REGRESSION_SCORERS = {
    name: name for name in ("r2", "neg_root_mean_squared_error", "neg_mean_poisson_deviance")
} | {
    "median": "neg_median_absolute_error",
    "namesake": metrics.make_scorer(r2_score),
    "features": reads_features,
}
CLASSIFIERS = {
    "logistic": linear_model.LogisticRegression(),
    "threshold": selection.FixedThresholdClassifier(linear_model.LogisticRegression(), threshold=0.2),
    "margins": SVC(),
    "neighbours": KNeighborsClassifier(4),
    "forest": RandomForestClassifier(5, random_state=0),
    "bayes": make_pipeline(LAGGED, GaussianNB()),
    "lightgbm": LGBMClassifier(n_estimators=5, min_child_samples=5, verbose=-1, n_jobs=1),
}
CLASS_SCORERS = {
    name: name for name in ("accuracy", "recall", "f1_macro", "roc_auc", "average_precision", "neg_log_loss")
} | {
    "hinge": metrics.make_scorer(
        metrics.hinge_loss, greater_is_better=False, response_method="decision_function"
    ),
    "features": reads_features,
}


def can_score(model, scorer="", _splitter=""):
    needed = {"hinge": "decision_function", "neg_log_loss": "predict_proba"}.get(scorer, "predict")
    return hasattr(CLASSIFIERS[model], needed)


def in_each_lab(model, y, metric, settings=None, **given):
    settings = {"metric": metric} | (settings or {})
    given |= {"model": model, "X": X, "y": y}
    one = {"sweep.parameter": "bags", "sweep.values": [0]}
    return {
        "validation": bvlab.run("validation", settings | one, **given).to_json()["estimate"],
        "diagnose": bvlab.run("diagnose", settings, **given).to_json()["in_metric"]["value"],
    }


def theirs(model, y, metric, **given):
    scores = selection.cross_validate(model, X, y, scoring=metric, error_score="raise", **given)
    return scores["test_score"].mean()


@pytest.fixture
def score_alone(monkeypatch):
    """No remedies, and a rough standard error."""
    monkeypatch.setattr("engine.labs.diagnose.lab.remedies_for", lambda *_: [])
    monkeypatch.setattr("engine.evaluation.scorers._BLOCKS", 3)


def check(model, y, metric, cv):
    given = {"cv": cv} | ({"groups": GROUPS} if isinstance(cv, selection.GroupKFold) else {})
    expected = abs(theirs(model, y, metric, **given))
    for lab, score in in_each_lab(model, y, metric, **given).items():
        assert abs(score) == approx(expected, rel=1e-6), lab


@pytest.mark.parametrize(
    ("model", "scorer", "splitter"),
    [tuple(case) for case in AllPairs([[*REGRESSORS], [*REGRESSION_SCORERS], [*SPLITTERS]])],
)
def test_a_regressor(model, scorer, splitter, score_alone):
    check(REGRESSORS[model], COUNTS, REGRESSION_SCORERS[scorer], SPLITTERS[splitter])


@pytest.mark.parametrize(
    ("model", "scorer", "splitter"),
    [tuple(c) for c in AllPairs([[*CLASSIFIERS], [*CLASS_SCORERS], [*SPLITTERS]], lambda c: can_score(*c))],
)
def test_a_classifier(model, scorer, splitter, score_alone):
    check(CLASSIFIERS[model], CLASSES, CLASS_SCORERS[scorer], SPLITTERS[splitter])


@pytest.mark.parametrize(
    ("model", "y", "metric"),
    [
        (REGRESSORS["lag"], COUNTS, "r2"),
        (REGRESSORS["forest"], COUNTS, reads_features),
        (CLASSIFIERS["threshold"], CLASSES, "recall"),
        (CLASSIFIERS["margins"], CLASSES, "roc_auc"),
    ],
)
def test_a_learning_curve_ends_at_the_score(model, y, metric):
    found = bvlab.run("learning-curve", {"metric": metric, "runs": 3}, model=model, X=X, y=y, cv=FOLDS)
    assert found.to_json()["measured_at_n"] == 80
    assert abs(found.to_json()["test_error"]) == approx(abs(theirs(model, y, metric, cv=FOLDS)))


def test_the_classifier_lab_counts_the_models_own_predictions():
    model = CLASSIFIERS["threshold"]
    found = bvlab.run("classifier", {"method": "kfold"}, model=model, X=X, y=CLASSES, cv=FOLDS)
    predicted = selection.cross_val_predict(model, X, CLASSES, cv=FOLDS)
    assert found.to_json()["recall"] == approx(metrics.recall_score(CLASSES, predicted, pos_label=2))


def test_the_positive_class_is_the_scorers_own_unless_it_is_set():
    model = CLASSIFIERS["logistic"]
    of_two = theirs(model, CLASSES, metrics.make_scorer(metrics.recall_score, pos_label=2), cv=FOLDS)
    assert of_two != approx(theirs(model, CLASSES, "recall", cv=FOLDS), abs=0.05)
    scores = in_each_lab(model, CLASSES, "recall", {"data.positive": "2"}, cv=FOLDS)
    assert list(scores.values()) == approx([of_two] * 2)


@pytest.mark.parametrize(
    ("ours", "name", "y"),
    [
        ("mse", "neg_mean_squared_error", COUNTS),
        ("r2", "r2", COUNTS),
        ("poisson-deviance", "neg_mean_poisson_deviance", COUNTS),
        ("neg_median_absolute_error", "neg_median_absolute_error", COUNTS),
        ("auc", "roc_auc", CLASSES),
        ("log-loss", "neg_log_loss", CLASSES),
    ],
)
def test_weights_count_in_the_fit_and_in_the_score(ours, name, y):
    model = linear_model.PoissonRegressor() if y is COUNTS else linear_model.LogisticRegression()
    scores = in_each_lab(model, y, ours, cv=FOLDS, sample_weight=WEIGHTS)
    with sklearn.config_context(enable_metadata_routing=True):
        scorer = metrics.get_scorer(name).set_score_request(sample_weight=True)
        asking = sklearn.clone(model).set_fit_request(sample_weight=True)
        expected = theirs(asking, y, scorer, cv=FOLDS, params={"sample_weight": WEIGHTS})
    assert list(scores.values()) == approx([abs(expected)] * 2)


def test_fit_parameters_are_split_with_the_rows():
    model, params = make_pipeline(StandardScaler(), linear_model.Ridge()), {"ridge__sample_weight": WEIGHTS}
    expected = theirs(model, COUNTS, "r2", cv=FOLDS, params=params)
    assert expected != approx(theirs(model, COUNTS, "r2", cv=FOLDS), abs=1e-3)
    assert list(in_each_lab(model, COUNTS, "r2", cv=FOLDS, params=params).values()) == approx([expected] * 2)


def test_groups_reach_an_inner_search():
    model = selection.GridSearchCV(linear_model.Ridge(), {"alpha": [1, 30, 100]}, cv=selection.GroupKFold(3))
    given = {"cv": selection.GroupKFold(3), "groups": GROUPS}
    expected = theirs(model, COUNTS, "r2", params={"groups": GROUPS}, **given)
    assert list(in_each_lab(model, COUNTS, "r2", **given).values()) == approx([expected] * 2)


def test_an_inner_shuffle_is_seeded():
    model = linear_model.LassoCV(cv=selection.KFold(3, shuffle=True))
    assert in_each_lab(model, COUNTS, "mse", cv=FOLDS) == in_each_lab(model, COUNTS, "mse", cv=FOLDS)


def test_a_part_that_stays_fitted_is_refused():
    model = CalibratedClassifierCV(FrozenEstimator(DecisionTreeClassifier().fit(X, CLASSES)))
    with pytest.raises(bvlab.SetupError, match="FrozenEstimator"):
        bvlab.run("validation", model=model, X=X, y=CLASSES)


def test_an_imputers_neighbours_are_not_the_complexity():
    found = bvlab.run("validation", model=make_pipeline(KNNImputer(), linear_model.Ridge()), X=X, y=COUNTS)
    assert found.to_json()["parameter"] == "ridge__alpha"
