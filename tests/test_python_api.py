"""The user's own model and rows, from a script or a notebook."""

import json
import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMRegressor
from nbclient import NotebookClient
from pytest import approx
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeRegressor

import bvlab
from engine.document.lesson_file import load_lesson
from engine.models.user.model import UserModel
from paths import ROOT
from small import SMALL

pytestmark = pytest.mark.usefixtures("few_remedies")
RNG = np.random.default_rng(0)
X = RNG.normal(size=(90, 2))
Y = X[:, 0] ** 2 + X[:, 1] + RNG.normal(0, 0.3, 90)
CV = KFold(3, shuffle=True, random_state=0)
FRAME = pd.DataFrame(
    {
        "z text": [f"word{i % 7} row{i}" for i in range(90)],
        "size": pd.Categorical(RNG.choice(["S", "M", None], 90), categories=["S", "M", "L"], ordered=True),
        7: X[:, 0].astype(np.float32),
        "count": pd.array([None, *range(89)], dtype="Int64"),
        "id": 2**60 + np.arange(90),
        " when ": pd.date_range("2024-02-27", periods=90, freq="7h", tz="Europe/Oslo"),
        "flag": X[:, 1] > 0,
        "mixed": [[1, "a", None][i % 3] for i in range(90)],
    },
    index=np.arange(90)[::-1] * 2,
)


class Spy(RegressorMixin, BaseEstimator):
    seen = ()

    def fit(self, X, y):
        Spy.seen += ((X, y),)
        return self

    def predict(self, X):
        return np.zeros(len(X))


def estimate(model, X, y, settings=None, **options):
    settings = {"sweep.parameter": "bags", "sweep.values": [0]} | (settings or {})
    return bvlab.run("validation", settings, model=model, X=X, y=y, **{"cv": CV} | options).to_json()[
        "estimate"
    ]


@pytest.mark.parametrize("form", ["pandas", "polars", "array"])
def test_the_model_gets_the_columns_as_they_were_given(form, monkeypatch):
    monkeypatch.setattr(Spy, "seen", ())
    plain = {"b": ["x", None, "y"] * 30, "a": [None, *range(89)], "c": X[:, 0]}
    given = {
        "pandas": FRAME,
        "polars": pl.DataFrame(plain).cast({"b": pl.Categorical}),
        "array": X.astype(np.float32),
    }[form]
    estimate(Spy(), given, Y)
    train, (got, y) = next(CV.split(X))[0], Spy.seen[1]
    assert y == approx(Y[train])
    if form == "pandas":
        pd.testing.assert_frame_equal(got, FRAME.iloc[train])
    elif form == "polars":
        assert got.equals(given[train]) and got.schema == given.schema
    else:
        assert got.dtype == np.float32 and (got == given[train]).all()


def test_from_a_file_it_gets_what_pandas_would_read(write_table, monkeypatch):
    monkeypatch.setattr(Spy, "seen", ())
    path = write_table(
        z=["b", "", "a"] * 30,
        y=Y,
        n=range(90),
        ref=[f"R{i}" for i in range(90)],
        on=[True, False] * 45,
        x=["", *X[1:, 0]],
    )
    result = bvlab.run("validation", {"data.path": path, "data.target": "y"}, model=Spy())
    pd.testing.assert_frame_equal(Spy.seen[0][0], pd.read_csv(path).drop(columns="y"))
    assert "kept-identifier" in [notice.code for notice in result.warnings]


def test_text_categories_and_gaps_score_as_in_scikit_learn():
    words = make_pipeline(make_column_transformer((CountVectorizer(), "z text")), Ridge())
    boosted = LGBMRegressor(n_estimators=5, min_child_samples=5, verbose=-1, n_jobs=1)
    named = FRAME.rename(columns=str)
    for model, given in (
        (words, named),
        (boosted, named[["size", "7", "count"]]),
        (make_pipeline(CountVectorizer(), Ridge()), named["z text"]),
    ):
        theirs = -cross_val_score(model, given, Y, cv=CV, scoring="neg_mean_squared_error").mean()
        assert estimate(model, given, Y) == approx(theirs)


def test_xgboost_takes_classes_by_name_and_shows_its_defaults():
    xgboost = pytest.importorskip("xgboost")
    iris, model = load_iris(), xgboost.XGBClassifier(n_estimators=3, n_jobs=1)
    result = bvlab.run(
        "validation", {"sweep.values": [1]}, model=model, X=iris.data, y=iris.target_names[iris.target], cv=CV
    )
    assert result.to_json()["estimate"] == approx(
        1 - cross_val_score(model, iris.data, iris.target, cv=CV).mean()
    )
    assert (result.axis.key.name, result.axis.values) == ("max_depth", (1, 6))


@pytest.mark.parametrize(
    "lab",
    [
        "dartboard",
        "tradeoff",
        "compare",
        "learning-curve",
        "validation",
        "estimators",
        "classifier",
        "diagnose",
    ],
)
def test_it_works_in_every_lab_that_fits_and_is_never_changed(lab):
    model = make_pipeline(StandardScaler(), SVC() if lab == "classifier" else KNeighborsRegressor(3))
    before, settings = repr(model), {k: v for k, v in SMALL.get(lab, {}).items() if k != "data"}
    rows = {} if lab in ("dartboard", "estimators") else {"X": X, "y": Y > 1 if lab == "classifier" else Y}
    result = bvlab.run(lab, settings, model=model, **rows)
    assert '"kind": "user"' in json.dumps(result.to_json()) and not result.warnings
    assert repr(model) == before and not hasattr(model[0], "mean_")
    assert 2 < len(repr(result).splitlines()) < 11 and "A fit of your model takes" in result.status_with_cost


@pytest.mark.parametrize(
    ("model", "name", "values"),
    [
        (make_pipeline(StandardScaler(), Ridge(1)), "ridge__alpha", [0.5, 50]),
        (DecisionTreeRegressor(random_state=0), "max_depth", [2, None]),
        (DecisionTreeRegressor(random_state=0), "min_samples_leaf", [5, 0.2]),
        (make_pipeline(SVR()), "svr__gamma", [0.1, 2]),
    ],
)
def test_any_numeric_parameter_is_swept(model, name, values):
    found = bvlab.run(
        "validation", {"sweep.parameter": name, "sweep.values": values}, model=model, X=X, y=Y, cv=CV
    )
    variants = (clone(model).set_params(**{name: value}) for value in values)
    theirs = [
        -cross_val_score(each, X, Y, cv=CV, scoring="neg_mean_squared_error").mean() for each in variants
    ]
    assert [point["estimate"] for point in found.to_json()["sweep"]] == approx(theirs)


@pytest.mark.parametrize(
    "scoring",
    ["accuracy", "roc_auc", "neg_log_loss", "neg_brier_score", make_scorer(f1_score, pos_label="low")],
)
def test_a_scorer_and_a_splitter_give_scikit_learns_score(scoring):
    y, groups, model = (
        np.where(Y > 1, "up", "low"),
        np.arange(90) // 5,
        LogisticRegression(class_weight={"up": 2, "low": 1}),
    )
    if scoring == "neg_brier_score":
        y, model = (Y > 1).astype(int), LogisticRegression()
    theirs = cross_val_score(model, X, y, groups=groups, cv=GroupKFold(3), scoring=scoring).mean()
    assert estimate(model, X, y, {"metric": scoring}, cv=GroupKFold(3), groups=groups) == approx(abs(theirs))


def test_a_diagnosis_speaks_in_a_scorer_and_needs_no_probabilities():
    result = bvlab.diagnose(SVC(), X, Y > 1, metric="f1", tolerance=0.1, cv=CV)
    found = result.to_json()
    assert found["in_metric"]["value"] == approx(cross_val_score(SVC(), X, Y > 1, cv=CV, scoring="f1").mean())
    assert found["outlook"] == "met" and "no-probabilities" in [w["code"] for w in found["warnings"]]
    ranked = bvlab.diagnose(SVC(), X, Y > 1, metric="auc", cv=CV).to_json()["in_metric"]["value"]
    assert ranked == approx(cross_val_score(SVC(), X, Y > 1, cv=CV, scoring="roc_auc").mean())
    with pytest.raises(bvlab.SetupError, match="needs probabilities"):
        bvlab.diagnose(SVC(), X, Y > 1, metric="log-loss")


def test_a_failure_shows_its_own_error_and_line():
    def faulty(rows):
        return rows["price"]

    with pytest.raises(
        bvlab.SimulationError,
        match=r"KeyError: 'price' \(test_python_api.py, line \d+, in faulty: return rows",
    ):
        bvlab.diagnose(make_pipeline(FunctionTransformer(faulty), Ridge()), FRAME.rename(columns=str), Y)


def test_a_curve_starts_where_the_model_has_enough_rows():
    class Choosy(Ridge):
        def fit(self, X, y):
            assert len(y) >= 25, "too few"
            return super().fit(X, y)

    curve = bvlab.run(
        "learning-curve", {"runs": 2, "sizes": [10, 30, 60]}, model=Choosy(), X=X, y=Y
    ).to_json()
    assert [point["n"] for point in curve["curve"]] == [30, 60] and "too few" in curve["warnings"][0]["text"]
    assert [point["n"] for point in bvlab.diagnose(Choosy(), X, Y).to_json()["curve"]] == [40, 81]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((Ridge, X, Y), "is a class"),
        ((object(), X, Y), "no estimator"),
        ((Ridge(), X, Y[:5]), "one value for each of the 90 rows"),
        ((Ridge(), X, np.where(Y > 1, "a", "b")), "holds text"),
        ((Ridge(), np.where(X > 2, np.inf, X), Y), "infinite"),
        ((Ridge(), FRAME, pd.Series(Y, FRAME.index).sort_index()), "another order"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(bvlab.SetupError, match=words):
        bvlab.diagnose(*arguments)


def test_a_result_saves_its_numbers_and_its_rows(tmp_path):
    result = bvlab.diagnose(Ridge(), X, Y, time=np.arange(90)[::-1])
    for suffix in ("json", "csv", "bvlab"):
        result.save(tmp_path / f"result.{suffix}")
    assert json.loads((tmp_path / "result.json").read_text())["error"] == result.to_json()["error"]
    (step,) = load_lesson(tmp_path / "result.bvlab").steps
    assert step.setup.data.load().x == approx(X[::-1]) and step.setup.model.blueprint is None
    assert [record["row"] for record in result.predictions()] == list(range(1, 76))


def test_every_executor_gives_the_same_numbers():
    from distributed import Client

    def numbers(**options):
        model = make_pipeline(
            FunctionTransformer(lambda rows: rows**2), DecisionTreeRegressor(max_features=1)
        )
        return bvlab.diagnose(model, X, Y, **options).to_json() | {"setup": None}

    with (
        ThreadPoolExecutor(2) as threads,
        Client(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster,
    ):
        assert numbers() == numbers(executor=threads) == numbers(executor=cluster.get_executor())


def script(folder, text):
    (folder / "analysis.py").write_text(textwrap.dedent(text))
    env = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    return subprocess.run(
        [sys.executable, "analysis.py"], cwd=folder, env=env, capture_output=True, text=True
    )


@pytest.mark.skipif(sys.platform == "win32", reason="the script interrupts itself with a POSIX signal")
def test_workers_need_no_main_guard_and_an_interrupt_stops_them(tmp_path):
    (tmp_path / "main.py").write_text("raise SystemExit('theirs')")
    done = script(
        tmp_path,
        """
        import os, signal, time, bvlab, psutil
        from sklearn.linear_model import Ridge

        SCRIPT = os.getpid()

        class Mine(Ridge):
            def fit(self, X, y):
                if self.alpha == 7:
                    os.kill(SCRIPT, signal.SIGINT) if len(y) == 40 else None
                    time.sleep(600)
                return super().fit(X, y)

        settings = {"data.n": 40, "sweep.values": [1]}
        numbers = [bvlab.run("validation", settings, model=Mine(), n_jobs=n).to_json() for n in (None, 2)]
        try:
            bvlab.run("validation", settings, model=Mine(7), n_jobs=2)
        except KeyboardInterrupt:
            left = [child for child in psutil.Process().children() if "spawn_main" in str(child.cmdline())]
            print(numbers[0] == numbers[1], left)
        """,
    )
    assert done.stdout == "True []\n", done.stderr


def test_a_fit_that_exits_is_reported_and_does_not_hang():
    class Quitter(Ridge):
        def fit(self, X, y):
            os._exit(0)

    with pytest.raises(bvlab.SimulationError, match="exit"):
        bvlab.run("validation", model=Quitter(), X=X, y=Y, n_jobs=2)


@pytest.mark.skipif(sys.platform == "win32", reason="the script kills itself with a POSIX signal")
def test_workers_end_with_a_killed_script(tmp_path):
    done = script(
        tmp_path,
        """
        import os, signal, time, bvlab
        from sklearn.linear_model import Ridge

        SCRIPT = os.getpid()

        class Mine(Ridge):
            def fit(self, X, y):
                print(os.getpid(), flush=True)
                os.kill(SCRIPT, signal.SIGKILL)
                time.sleep(600)

        bvlab.run("validation", {"sweep.parameter": "bags"}, model=Mine(), n_jobs=2)
        """,
    )
    # The pipes close, and so the script returns, only when the workers have ended.
    assert done.returncode == -9 and done.stderr.split()[0].isdigit()


def test_each_model_file_has_its_own_helper_and_an_edit_is_seen(tmp_path):
    def neighbours(folder, k):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "helper.py").write_text(f"K = {k}")
        (tmp_path / folder / "mine.py").write_text(
            "from helper import K\nfrom sklearn.neighbors import *\nmodel = KNeighborsRegressor(K)"
        )
        return UserModel.all_in(f"{tmp_path / folder / 'mine.py'}:model")[0].n_neighbors

    assert [neighbours("a", 1), neighbours("b", 7), neighbours("a", 3)] == [1, 7, 3]
    assert "helper" not in sys.modules


def test_the_example_notebook_runs_and_shows_plots(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.get("data", {}).get("text/html", "")
        for cell in notebook.cells
        for output in cell.get("outputs", ())
    ]
    assert any(page.count("<img") == 3 and "<h3>" in page and "<th>remedy" in page for page in shown)
    assert any(page.count("<img") == 1 and "<td>best remedy" in page for page in shown)
    assert (tmp_path / "diagnosis.pdf").read_bytes().startswith(b"%PDF")
