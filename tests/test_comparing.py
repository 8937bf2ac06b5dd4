"""Two models side by side, and models as they are deployed, from Python."""

import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from pytest import approx
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import bvlab
from engine import api
from engine.document.lesson_file import load_lesson
from engine.document.user_models import with_references_bound
from engine.evaluation.paired import Paired
from engine.export.pipeline import pipeline_of
from engine.models.user.model import UserModel
from engine.stats.means import Means
from engine.task import Task

X = np.random.default_rng(0).normal(size=(200, 4))
Y = X[:, 0] + X[:, 1] + np.random.default_rng(1).normal(size=200)
FIVE = KFold(5)


def compared(models, x=X, y=Y, **given):
    return bvlab.compare(models, x, y, settings={"runs": 2}, **given)


def on(column):
    return make_pipeline(make_column_transformer(("passthrough", [column])), Ridge())


@pytest.mark.parametrize(
    ("metric", "scoring", "sign"), [("mae", "neg_mean_absolute_error", -1), ("r2", "r2", 1)]
)
def test_values_are_scikit_learns_and_the_better_model_wins(metric, scoring, sign):
    models = {"in use": KNeighborsRegressor(1), "new": Ridge()}
    found = compared(models, metric=metric, cv=FIVE).to_json()
    old, new = (
        sign * cross_val_score(each, X, Y, cv=FIVE, scoring=scoring).mean() for each in models.values()
    )
    assert [(each["name"], each["value"]) for each in found["models"]] == [
        ("in use", approx(old)),
        ("new", approx(new)),
    ]
    (difference,) = found["differences"]
    assert difference["change"] == approx(new - old) and min(sign * np.array(difference["interval"])) > 0
    assert (found["winner"], found["rows_to_tell"]) == ("new", None)
    # 1-NN carries the whole noise of its neighbour.
    assert difference["variance_change"] == approx(-1.1, abs=0.35)


def test_compare_and_diagnose_agree(few_families):
    ours = compared([KNeighborsRegressor(), Ridge()]).to_json()["models"][0]
    theirs = bvlab.diagnose(KNeighborsRegressor(), X, Y).to_json()
    assert ours["value"] == approx(theirs["error"])
    assert [each["error"] for each in ours["forecasts"]] == approx(
        [each["error"] for each in theirs["forecasts"]]
    )


def test_equal_models_have_no_winner_and_the_rows_that_could_tell():
    found = compared({"a": on(0), "b": on(1)}).to_json()
    assert found["winner"] is None and found["rows_to_tell"] > 200
    same = compared({"a": Ridge(), "b": Ridge()}).to_json()
    assert (same["winner"], same["rows_to_tell"], same["differences"][0]["interval"]) == (None, None, [0, 0])


def test_the_rows_that_could_tell_are_a_power_calculation():
    paired = Paired(Means((0, 1), np.array([1, 1.1]), np.diag([0.005, 0.005])), 10_000, 0.1)
    assert paired.rows_to_tell(100) == approx(100 * (1.12 * 1.96 + 0.84) ** 2, rel=0.02)


def test_joint_intervals_have_dunnetts_critical_value_widened():
    paired = Paired(Means(tuple(range(5)), np.zeros(5), np.eye(5)), 10_000, 0.1)
    assert paired.reach == approx(1.12 * 2.44, abs=0.05)


def test_copies_in_a_group_do_not_narrow_the_interval():
    def width(**given):
        return np.ptp(compared([on(0), on(1)], **given).to_json()["differences"][0]["interval"])

    rows = np.repeat(np.arange(40), 5)
    jitter = np.random.default_rng(2).normal(0, 0.01, (200, 4))
    assert width(x=X[rows] + jitter, y=Y[rows], groups=rows) == approx(width(x=X[:40], y=Y[:40]), rel=0.3)


def test_a_flexible_model_closes_the_gap_as_rows_grow():
    y = Y + 0.2 * X[:, 0] * X[:, 1]
    result = compared(
        {"line": LinearRegression(), "curve": make_pipeline(PolynomialFeatures(3), Ridge())}, y=y
    )
    gaps = [np.diff([m["curve"][at]["test"] for m in result.to_json()["models"]])[0] for at in (0, -1)]
    assert gaps[0] > gaps[1] > 0 and result.to_json()["differences"][0]["variance_change"] > 0


def test_a_model_that_takes_no_weights_is_refused_by_name():
    with pytest.raises(bvlab.SetupError, match=r"plain.*sample_weight"):
        compared({"plain": KNeighborsRegressor(), "ridge": Ridge()}, sample_weight=np.arange(200) + 1)


def test_a_table_too_small_to_score_says_so():
    result = compared([Ridge(), Ridge(9)], X[:10], Y[:10])
    assert "winner" not in result.to_json() and "12 usable rows" in result.warnings[-1].text


@pytest.mark.parametrize("columns", [30, 3000])
def test_a_sparse_matrix_reaches_the_model_whole(columns):
    class OnlySparse(Ridge):
        def fit(self, x, y):
            assert scipy.sparse.issparse(x) and x.shape[1] == columns
            return super().fit(x, y)

    x = scipy.sparse.random(200, columns, density=0.2, random_state=0)
    y = x @ np.random.default_rng(0).normal(size=columns)
    ours = bvlab.run("validation", {"sweep.values": [1]}, model=OnlySparse(), X=x, y=y, cv=FIVE).to_json()
    theirs = -cross_val_score(Ridge(), x.tocsr(), y, cv=FIVE, scoring="neg_mean_squared_error").mean()
    assert ours["estimate"] == approx(theirs)


@pytest.mark.parametrize("is_in_time", [False, True])
def test_early_stopping_watches_rows_of_the_training_set_only(monkeypatch, is_in_time):
    fits, fit = [], lightgbm.LGBMRegressor.fit

    def watched(self, x, y, eval_X=None, eval_y=None, callbacks=None, sample_weight=None):
        fit(self, x, y, eval_X=eval_X, eval_y=eval_y, callbacks=callbacks)
        fits.append((set(y), set(eval_y), self.best_iteration_, abs(eval_X.mean())))
        return self

    monkeypatch.setattr(lightgbm.LGBMRegressor, "fit", watched)
    model = make_pipeline(StandardScaler(), lightgbm.LGBMRegressor(n_estimators=500))
    params = {
        "lgbmregressor__callbacks": [lightgbm.early_stopping(5, verbose=False)],
        "lgbmregressor__eval_set": [(X[150:], Y[150:])],
    }
    given = {"time": np.arange(200)} if is_in_time else {}
    cv = [(np.arange(150), np.arange(150, 200))]
    bvlab.run("validation", {"sweep.values": [31]}, model=model, X=X + 50, y=Y, params=params, cv=cv, **given)
    fitted, held, rounds, offset = min(fits, key=lambda each: len(each[0]))
    assert fitted | held == set(Y[:150]) and not fitted & held and 0 < rounds < 200 and offset < 1
    assert held == set(Y[128:150]) or not is_in_time


def test_xgboost_stops_early_on_named_classes():
    xgboost = pytest.importorskip("xgboost")
    model, y = xgboost.XGBClassifier(early_stopping_rounds=3), np.where(Y > 0, "up", "down")
    found = bvlab.run("validation", {"sweep.values": [2]}, model=model, X=X, y=y, cv=FIVE)
    assert found.to_json()["estimate"] < 0.3 and not found.warnings


def test_the_best_remedy_takes_the_frame_as_it_was_given(few_remedies):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.random.default_rng(3).permutation(200), "D")
    frame = pd.DataFrame(
        {"town": np.where(X[:, 2] > 0, "north", None), "a": X[:, 0], "day": days, "b": X[:, 1]}
    )
    y = Y + 3 * (X[:, 2] > 0)
    model = make_pipeline(make_column_transformer(("passthrough", ["a"])), KNeighborsRegressor(1))
    best = pickle.loads(pickle.dumps(bvlab.diagnose(model, frame, y).best_estimator()))
    assert -cross_val_score(best, frame, y, scoring="neg_mean_squared_error").mean() == approx(1, abs=0.3)
    assert best.fit(frame, y).predict(frame.iloc[[5], ::-1]) == approx(best.predict(frame)[5])


def test_a_bagged_pipeline_still_gets_its_frame():
    own = make_pipeline(make_column_transformer(("passthrough", ["a"])), LogisticRegression())
    frame, y = pd.DataFrame({"a": X[:, 0]}), np.where(Y > 0, "up", "down")
    bagged = pipeline_of(UserModel.of(own).changed(bags=20), own, Task(classes=2), 0)
    assert cross_val_score(bagged, frame, y, scoring="roc_auc") == approx(
        cross_val_score(own, frame, y, scoring="roc_auc")
    )
    assert bagged.fit(frame, y).predict_proba(frame) == approx(
        own.fit(frame, y).predict_proba(frame), abs=0.04
    )


# scikit-learn 1.10 replaces C with alpha, which 1.9 lacks.
@pytest.mark.filterwarnings("ignore:'C' was deprecated")
def test_a_risk_model_past_its_interpolation_threshold_has_about_its_true_spread(few_families):
    def drawn():
        x = rng.normal(size=(200, 30))
        return x, rng.random(200) < 1 / (1 + np.exp(-x[:, 0] - x[:, 1]))

    rng, model = np.random.default_rng(0), LogisticRegression(C=1e4, max_iter=1000)
    x, ill = drawn()
    truth = np.median(np.std([model.fit(*drawn()).predict_proba(x)[:, 1] for _ in range(40)], axis=0))
    assert bvlab.diagnose(model, x, ill).to_json()["stability"]["spread"] == approx(truth, rel=0.35)


def test_four_positives_give_no_winner():
    y = np.arange(200) % 50 == 0
    found = compared([LogisticRegression(), DummyClassifier()], X + 3 * y[:, None], y, metric="auc").to_json()
    assert (found["winner"], found["differences"][0]["interval"]) == (None, None)
    assert "only 4 rows of the rarest class" in " ".join(found["reading"])


def test_a_model_that_never_fits_is_named():
    with pytest.raises(bvlab.SimulationError, match="fitted: broken: "):
        compared({"fine": Ridge(), "broken": on("no such column")})


def test_a_saved_comparison_finds_each_model_by_its_name(tmp_path):
    result = compared({"In use": KNeighborsRegressor(), "new": Ridge()})
    result.save(tmp_path / "r.bvlab")
    (tmp_path / "m.py").write_text(
        "from sklearn import linear_model, neighbors\n"
        "new, in_use = linear_model.Ridge(), neighbors.KNeighborsRegressor()"
    )
    lesson, models = load_lesson(tmp_path / "r.bvlab"), UserModel.all_in(str(tmp_path / "m.py"))
    with pytest.raises(bvlab.SetupError, match="Call it in_use"):
        api.run("compare", dict(with_references_bound(lesson, models[:1]).steps[0].setup))
    again = api.run("compare", dict(with_references_bound(lesson, models).steps[0].setup)).to_json()
    assert [m["value"] for m in again["models"]] == approx([m["value"] for m in result.to_json()["models"]])
