import numpy as np
import pytest
from pytest import approx
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_score

from engine import api
from engine.evaluation.splitters import METHOD_NAMES
from engine.messages import SetupError
from engine.models.fitting import predict

SCORING = "neg_mean_squared_error"


def run(**settings):
    return api.run("validation", settings)


def folds_of(splits):
    return [(split.train, split.test) for split in splits]


@pytest.mark.parametrize("model", [{"degree": 3}, {"k": 3}, {"kind": "tree"}, {"kind": "spline"}])
@pytest.mark.parametrize("method", ["holdout", "subsampling", "kfold", "loo"])
def test_estimates_equal_scikit_learns_on_the_same_splits(model, method):
    result = run(data={"n": 23}, model=model, method=method)
    table = result.found.resampled.table
    cv = folds_of(pictured.split for pictured in result.found.pictured)
    scores = cross_val_score(
        result.setup.model.estimator(table.task, 0), table.x, table.y, cv=cv, scoring=SCORING
    )
    assert result.estimate[0] == approx(-scores.mean())


def test_repeated_splits_get_the_nadeau_bengio_error():
    result = run(method="subsampling", repeats=10, holdout=0.25)
    errors = result.assessment.split_errors[result.axis.current]
    assert result.estimate[1] == approx(np.sqrt((1 / 10 + 5 / 15) * errors.var(ddof=1)))


def test_nested_folds_equal_a_grid_search_inside_each():
    result = run(data={"n": 40}, model={"k": 1}, sweep={"values": [1, 3, 9]}, method="nested", folds=4)
    table, errors = result.found.resampled.table, []
    for split in (pictured.split for pictured in result.found.pictured):
        estimator, grid = (
            result.setup.model.estimator(table.task, 0),
            {"kneighborsregressor__n_neighbors": [1, 3, 9]},
        )
        search = GridSearchCV(estimator, grid, cv=folds_of(split.inner), scoring=SCORING, refit=False).fit(
            table.x, table.y
        )
        fitted = estimator.set_params(**search.best_params_).fit(table.x[split.train], table.y[split.train])
        errors.append(np.mean((fitted.predict(table.x[split.test]) - table.y[split.test]) ** 2))
    assert result.estimate[0] == approx(np.mean(errors))


def test_three_way_reports_the_test_error_of_the_model_that_validation_chose():
    result = run(data={"n": 60}, method="three-way")
    (chosen,) = result.assessment.choices
    assert chosen == result.assessment.curve.argmin()
    assert result.estimate[0] == approx(result.found.pictured[0].losses[chosen].mean())
    assert result.estimate[0] != approx(result.assessment.curve[chosen])


def test_the_leave_one_out_shortcut_is_exact_even_for_a_lone_category(write_table):
    rng = np.random.default_rng(0)
    x, kind = rng.gamma(2, 30, 80), np.array(["a", "b"] * 39 + ["a", "lone"])
    y = np.sqrt(x) + rng.normal(size=80)
    data = {"path": write_table(x=x, kind=kind, y=y), "target": "y"}
    result = run(data=data, model={"degree": 4}, sweep={"values": [0, 4]}, method="loo")
    table, everyone = result.found.resampled.table, np.arange(80)
    refitted = [
        predict(
            result.axis.models, table.task, table.x[everyone != row], y[everyone != row], table.x[[row]], 0
        )
        for row in everyone
    ]
    assert result.runs < 80
    assert result.assessment.curve == approx(np.mean((np.squeeze(refitted).T - y) ** 2, axis=1))
    numeric = run(data=data | {"features": ["x"]}, model={"degree": 4}, sweep={"values": [4]}, method="loo")
    estimator = numeric.setup.model.estimator(numeric.found.resampled.table.task, 0)
    assert numeric.estimate[0] == approx(
        -cross_val_score(estimator, x[:, None], y, cv=LeaveOneOut(), scoring=SCORING).mean()
    )


@pytest.mark.parametrize(("method", "expected"), [("oob", 0.5), ("632", 0.316), ("632plus", 0.5)])
def test_one_neighbour_on_random_labels(write_table, method, expected):
    rng = np.random.default_rng(0)
    data = {"path": write_table(x=rng.normal(size=800), y=rng.permutation(["a", "b"] * 400)), "target": "y"}
    assert run(data=data, model={"k": 1}, sweep={"values": [1]}, method=method).estimate[0] == approx(
        expected, abs=0.05
    )


@pytest.mark.parametrize("model", [{"degree": 1}, {"k": 1}])
def test_the_one_standard_error_rule_picks_the_simplest_near_the_minimum(model):
    result = run(data={"n": 60}, model=model)
    curve, at = result.assessment.curve, result.one_standard_error
    limit = curve.min() + result.assessment.split_errors[curve.argmin()].std(ddof=1) / np.sqrt(5)
    simpler = curve[at + 1 :] if "k" in model else curve[:at]
    assert curve[at] <= limit < simpler.min()


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_a_lone_class_and_a_constant_column_still_give_an_answer(write_table, method):
    data = {"path": write_table(x=range(16), same=[1] * 16, y=["a"] * 15 + ["b"]), "target": "y"}
    result = run(
        data=data, model={"kind": "linear"}, sweep={"values": [0, 1]}, method=method, repeats=3
    ).to_json()
    assert 0 <= result["estimate"] <= 0.3
    assert result["warnings"][0]["code"] == "rare-class"


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"folds": 21}, "folds"),
        ({"data.n": 1, "method": "loo"}, "data.n"),
        ({"data.n": 2, "method": "three-way"}, "data.n"),
        ({"model.k": 20}, "model.k"),
        ({"folds": 20, "repeats": 10_000}, "repeats"),
    ],
)
def test_impossible_splits_are_named(settings, key):
    with pytest.raises(SetupError) as refusal:
        api.run("validation", settings)
    assert refusal.value.key == key
