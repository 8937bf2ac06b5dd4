"""The families for many inputs, the selection step and the weights, each held to scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from sklearn import feature_selection, linear_model
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from engine import api
from engine.labs import LABS
from engine.models import MODELS
from engine.models.families.forest import Forest
from engine.models.families.knn import Neighbours
from engine.models.families.lasso import Lasso
from engine.models.families.linear import Linear
from engine.models.families.stepwise import Stepwise
from engine.models.families.svm import SupportVectors
from engine.models.fitting import predict, respond
from engine.models.inspection import has_weights, selected, selects, weights
from engine.models.sample import Sample
from engine.task import Task


def problem(n, p, classes=0):
    """The task, the training rows and targets, and more rows. The first three inputs matter."""
    draw = np.random.default_rng(1)
    z = draw.standard_normal((n + 20, p))
    y = (z[:, :3] @ [2, -1.5, 1] + draw.standard_normal(n + 20))[:n]
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / (classes + 0.5))).astype(float)
    x = z * draw.uniform(0.1, 10, p) + draw.uniform(-5, 5, p)
    return Task(p, classes=classes), x[:n], y, x[n:]


def answers(estimator, task, x, y, query):
    estimator.fit(x, y)
    return estimator.predict_proba(query) if task.classes else estimator.predict(query)[:, None]


SWEEPS = {
    "lasso": [Lasso(alpha=a, l1_ratio=r) for a, r in [(0.05, 1), (9, 1), (0.2, 1), (0.1, 0.5), (0.5, 0)]],
    "stepwise": [Stepwise(size=size) for size in (2, 1, 4)],
    "linear": [Linear(alpha=alpha) for alpha in (0, 3, 100)],
}


@pytest.mark.parametrize("kind", SWEEPS)
@pytest.mark.parametrize(
    ("n", "p", "classes"), [(60, 6, 0), (12, 150, 0), (60, 6, 2), (24, 50, 2), (60, 6, 3)]
)
def test_a_shared_sweep_is_its_estimators(kind, n, p, classes):
    task, *rows = problem(n, p, classes)
    for model, found in zip(SWEEPS[kind], predict(SWEEPS[kind], task, *rows, 0), strict=True):
        expected = answers(model.estimator(task, 0), task, *rows)
        assert found == approx(expected, abs=3e-3 if kind == "lasso" else 1e-6), model.name


def test_stepwise_adds_what_scikit_learns_forward_selection_adds():
    task, x, y, _ = problem(25, 9)
    x[:, 4] += x[:, 0]
    everything = [(np.arange(25), np.arange(25))]
    forward = feature_selection.SequentialFeatureSelector(
        linear_model.LinearRegression(), n_features_to_select=5, cv=everything
    )
    assert (selected([Stepwise(size=5)], task, x, y, 0)[0] == forward.fit(x, y).get_support()).all()


def test_stepwise_stops_when_it_runs_out_of_rows_or_of_new_inputs():
    task, x, y, _ = problem(8, 30)
    assert selected([Stepwise(size=20)], task, x, y, 0).sum() == 7
    assert selected([Stepwise(size=5)], Task(6), np.tile(x[:, :2], 3), y, 0).sum() == 2


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.filterwarnings("ignore")
def test_any_model_selects_as_select_k_best_does(kind, classes):
    task, x, y, query = problem(30, 12, classes)
    model = MODELS[kind]()
    model = model.changed(**{name: 5 for name in ("stages", "epochs") if name in model.settings()})
    score = feature_selection.f_classif if classes else feature_selection.f_regression
    kept = feature_selection.SelectKBest(score, k=2).fit(x, y).get_support()
    expected = predict([model], Task(2, classes=classes), x[:, kept], y, query[:, kept], 0)
    assert predict([model.changed(select=2)], task, x, y, query, 0) == approx(expected)


def test_each_bag_selects_for_itself():
    task, x, y, _ = problem(20, 200)
    alone, bagged = selected([Neighbours(select=4), Neighbours(select=4, bags=10)], task, x, y, 0).sum(axis=1)
    assert alone == 4 and 4 < bagged <= 40


def test_a_constant_column_is_selected_last():
    task, x, y, _ = problem(20, 4)
    x[:, 3] = 0.1
    assert selected([Linear(select=3)], task, x, y, 0).tolist() == [[True, True, True, False]]


@pytest.mark.parametrize("classes", [0, 2])
def test_weights_are_the_slopes_of_the_fit_in_the_inputs_units(classes):
    task, x, y, _ = problem(80, 8, classes)
    models = [Linear(alpha=2), Lasso(), Stepwise(size=2), Linear(alpha=1, select=3), Lasso(select=4)]
    models += [Lasso(bags=3, select=5)] * (not classes)
    fits = predict(models, task, x, y, np.vstack([np.zeros(8), np.eye(8)]), 7)
    fits = np.log(fits[..., 1] / fits[..., 0]) if classes else fits[..., 0]
    found = weights(models, task, x, y, 7)
    assert found == approx(fits[:, 1:] - fits[:, :1], abs=1e-8)
    assert (selected(models, task, x, y, 7) == (found != 0)).all()
    assert all(has_weights(model, task) for model in models)
    assert [selects(model) for model in models[:4]] == [False, True, True, True]


def test_models_without_one_weight_for_each_input():
    cases = [(Linear(products=True), 0), (Neighbours(), 0), (Lasso(), 3), (Lasso(bags=2), 2)]
    assert not any(has_weights(model, Task(4, classes=classes)) for model, classes in cases)


@pytest.mark.parametrize(("features", "tried"), [(None, 1.0), (2, 2), (99, 1.0)])
def test_features_a_split(features, tried):
    task, *rows = problem(30, 6)
    forest = make_pipeline(StandardScaler(), RandomForestRegressor(4, max_features=tried, random_state=3))
    found = predict([Forest(trees=4, features=features)], task, *rows, 3)[0]
    assert found == approx(answers(forest, task, *rows))


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("p", [4, 200])
def test_support_vectors_are_scikit_learns(kernel, p):
    task, x, y, query = problem(50, p, 2)
    machine = make_pipeline(StandardScaler(), SVC(C=3, kernel=kernel, gamma=2 / p, coef0=1)).fit(x, y)
    model = SupportVectors(cost=3, gamma=2, kernel=kernel)
    scores = respond([model], Sample(x, y, query, task, 0, is_for_ranking=True))["ranking"][0]
    assert (scores[:, 1].argsort() == machine.decision_function(query).argsort()).all()
    assert (scores.argmax(axis=1) == machine.predict(query)).all()
    task, *rows = problem(50, p)
    assert predict([model], task, *rows, 0)[0] == approx(
        answers(model.estimator(task, 0), task, *rows), abs=0.01
    )


def test_the_lassos_sweep_follows_the_scale_of_a_tables_target(write_table):
    _, x, y, _ = problem(40, 3)
    path = write_table(a=x[:, 0], b=x[:, 1], c=x[:, 2], y=1e5 * y)
    found = api.run("validation", {"data.path": path, "data.target": "y", "model.kind": "lasso"}).to_json()
    errors = [point["train_error"] for point in found["sweep"]]
    assert errors[0] == approx(found["train_error"], rel=0.01) and errors[-1] > 0.9 * np.var(1e5 * y)


def test_what_is_too_wide_to_fit_is_allowed_once_features_are_selected():
    for kind, options in {"polynomial": {}, "spline": {}, "linear": {"products": True}}.items():
        assert [MODELS[kind](select=k, **options).fits(Task(10_000), 100) for k in (None, 5)] == [False, True]


def test_a_shared_sweep_is_not_refused_as_if_each_value_were_a_fit():
    lab, data = LABS["validation"], {"kind": "multivariate", "n": 1000, "p": 10_000}
    assert len(lab.plan(lab.setup.build({"data": data, "model.kind": "linear"})).models) > 10


def test_models_that_differ_have_different_names():
    models = [*SWEEPS["lasso"], *SWEEPS["stepwise"], Lasso(select=2), Forest(), Forest(features=2)]
    models += [SupportVectors(**one) for one in ({}, {"cost": 2}, {"gamma": 2}, {"kernel": "linear"})]
    assert len({model.name for model in models}) == len(models)
