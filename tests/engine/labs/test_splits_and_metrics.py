"""The user's metric, time, test file and log target, held to scikit-learn."""

import re
import runpy
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import LeaveOneOut, TimeSeriesSplit, cross_val_predict, cross_val_score

from engine import api
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import load_lesson, save_lesson
from engine.export.command import command_settings
from engine.export.script import save_script
from engine.labs import LABS
from engine.messages import SetupError
from engine.models.base import Model
from engine.settings import parse_settings
from small import SMALL

pytestmark = pytest.mark.usefixtures("few_remedies")
RNG = np.random.default_rng(0)
X, DAY = RNG.normal(size=120), np.arange(120)
Y = X + (DAY / 40) ** 2 + RNG.normal(0, 0.3, 120)
LINEAR = {"model.kind": "linear"}


@pytest.fixture
def drifting(write_table):
    """In shuffled order."""
    order = np.random.default_rng(1).permutation(120)
    path = write_table(
        day=DAY[order], x=X[order], y=Y[order], up=np.where(X + np.sin(DAY) > 0, "yes", "no")[order]
    )
    return {"data.path": path, "data.target": "y", "data.features": ["x"]}


def validated(settings):
    return api.run("validation", LINEAR | {"sweep.values": [0]} | settings)


@pytest.mark.parametrize(
    ("metric", "scoring", "sign"),
    [("rmse", "neg_root_mean_squared_error", -1), ("mae", "neg_mean_absolute_error", -1), ("r2", "r2", 1)],
)
def test_forward_folds_in_a_metric_are_scikit_learns(drifting, metric, scoring, sign):
    ours = validated(drifting | {"data.time": "day", "metric": metric}).to_json()["estimate"]
    assert ours == approx(
        sign
        * cross_val_score(LinearRegression(), X[:, None], Y, cv=TimeSeriesSplit(5), scoring=scoring).mean()
    )


def test_leave_one_out_pools_a_metric_that_one_row_cannot_give(drifting):
    pooled = r2_score(Y, cross_val_predict(LinearRegression(), X[:, None], Y, cv=LeaveOneOut()))
    assert validated(drifting | {"method": "loo", "metric": "r2"}).to_json()["estimate"] == approx(pooled)
    ranked = api.run(
        "validation", {"data.kind": "classes", "data.n": 20, "method": "loo", "metric": "auc", "model.k": 3}
    )
    assert "pooled-scores" in [notice.code for notice in ranked.warnings]


def test_the_best_value_of_a_score_is_its_highest():
    found = api.run(
        "validation", {"data.path": "example:wine", "metric": "auc", "sweep.values": [1, 9]}
    ).to_json()
    assert found["best_value"] == max(found["sweep"], key=lambda point: point["estimate"])["value"] == 9


@pytest.mark.parametrize(
    ("lab", "more"),
    [(lab, {}) for lab in ("tradeoff", "compare", "learning-curve", "diagnose")]
    + [("validation", {"method": method}) for method in ("holdout", "three-way", "kfold", "nested")]
    + [("classifier", {"data.target": "up", "method": method}) for method in ("holdout", "kfold")],
)
def test_no_fit_is_tested_on_its_own_past(lab, more, write_table, monkeypatch):
    """Three rows share each day, so a fit may be asked only about its own rows and later days."""
    path = write_table(day=DAY // 3, id=DAY + 0.5, y=Y, up=np.where(X > 0, "yes", "no"))
    fit_each, fits = Model.fit_each.__func__, []

    def watched(cls, models, sample):
        is_new = ~np.isin(sample.query[:, 1], sample.x[:, 1])
        fits.append((sample.x[:, 0], sample.query[is_new, 0]))
        return fit_each(cls, models, sample)

    monkeypatch.setattr(Model, "fit_each", classmethod(watched))
    # These draw each fit over the whole table, which scores nothing.
    monkeypatch.setattr("engine.studies.holdout._surface_axes", lambda *_: None)
    models = {"models": [{"kind": "linear"}]} if lab == "compare" else LINEAR
    data = {
        "data": {
            "path": path,
            "target": more.get("data.target", "y"),
            "features": ["day", "id"],
            "time": "day",
        }
    }
    setup = LABS[lab].setup.build(
        SMALL.get(lab, {}) | models | {k: v for k, v in more.items() if "." not in k} | data
    )
    study = LABS[lab].plan(setup)
    study = study.whole if lab == "compare" else study
    study = replace(study, is_pictured=False) if hasattr(study, "is_pictured") else study
    if lab == "diagnose":
        # The training rows that a bag leaves out are scored too, and would look like tested ones.
        study = replace(study, remedies=tuple(each for each in study.remedies if not each.model.bags))
    for run in range(study.runs):
        study.trial(range(run, run + 1))
    tested = [(trained, asked) for trained, asked in fits if len(asked)]
    assert tested and all(trained.max() < asked.min() for trained, asked in tested)
    if lab == "learning-curve":
        assert any(len(trained) == 15 and asked.min() - trained.min() == 5 for trained, asked in tested)


@pytest.mark.parametrize(
    ("settings", "key", "words"),
    [
        ({"data.time": "day", "method": "oob"}, "method", "future"),
        ({"data.time": "day", "repeats": 3}, "repeats", "always the same"),
        ({"data.time": "up"}, "data.time", "order is unknown"),
        ({"data.transform": "log"}, "data.transform", "0 or less"),
        ({"metric": "auc"}, "metric", "does not apply to regression"),
        ({"data.exclude": ["z"]}, "data.exclude", "no column"),
        ({"metric": "r2", "folds": 120}, "metric", "undefined"),
    ],
)
def test_a_conflict_is_refused_by_name(drifting, settings, key, words):
    with pytest.raises(SetupError, match=words) as refusal:
        validated(drifting | settings)
    assert refusal.value.key == key


def test_a_drifting_table_is_tested_on_its_future_until_the_button_takes_that_back(write_table):
    settings = LINEAR | {"data.path": write_table(day=DAY, x=X, y=Y), "data.target": "y", "metric": "rmse"}
    forward = api.run("diagnose", settings)
    assert forward.findings.value == api.run("diagnose", settings | {"data.time": "day"}).findings.value
    (notice,) = (notice for notice in forward.warnings if notice.code == "time-order")
    assert (
        forward.findings.value > 1.3 * api.run("diagnose", settings | dict(notice.fix.changes)).findings.value
    )


@pytest.fixture
def two_files(write_table, tmp_path):
    """The test file has another order of columns, another separator, and only one of the categories."""
    train = write_table(
        "train.csv", x=range(30), kind=["a", "b"] * 15, y=[2 * x + 5 * (x % 2) for x in range(30)]
    )
    (tmp_path / "test.csv").write_text("Y;kind;x\n" + "".join(f"{2 * x + 8},0;B;{x}\n" for x in range(12)))
    return LINEAR | {"data.path": train, "data.target": "y", "data.test": str(tmp_path / "test.csv")}


def test_a_test_file_is_the_hold_out_of_every_lab(two_files):
    assert validated(two_files | {"method": "holdout"}).to_json()["estimate"] == approx(9)
    assert api.run("diagnose", two_files).to_json()["error"] == approx(9)
    assert api.run("learning-curve", two_files | {"runs": 2}).to_json()["test_error"] == approx(9)
    folded = validated(two_files)
    assert folded.to_json()["rows"] == 30 and folded.warnings[0].code == "unused-test-file"


@pytest.mark.parametrize(
    ("text", "words"),
    [("x,y\n1,2\n3,4\n", 'no column "kind"'), ("x,kind,y\nlow,a,2\nhigh,a,4\n", "does not hold numbers")],
)
def test_a_test_file_that_does_not_match_is_refused(two_files, tmp_path, text, words):
    (tmp_path / "test.csv").write_text(text)
    with pytest.raises(SetupError, match=f"data.test: .*{words}"):
        validated(two_files)


def test_a_lesson_holds_its_test_file_and_reads_no_other(two_files, tmp_path):
    setup, saved = LABS["validation"].setup.build(two_files | {"method": "holdout"}), tmp_path / "two.bvlab"
    save_lesson(Lesson(steps=(Step("validation", setup),)), saved)
    text = saved.read_text()
    (tmp_path / "test.csv").rename(tmp_path / "private.csv")
    assert api.run("validation", dict(load_lesson(saved).steps[0].setup)).to_json()["estimate"] == approx(9)
    saved.write_text(re.sub(r'"test": "[^"]*"', '"test": "private.csv"', text))
    with pytest.raises(SetupError, match="no other file is read"):
        load_lesson(saved)


@pytest.mark.parametrize(
    "settings",
    [
        {"data.time": "day", "metric": "mae"},
        {"metric": "r2"},
        {"data.target": "day", "data.exclude": ["y"], "metric": "rmse"},
        *(
            {"data.target": "up", "metric": name}
            for name in ("auc", "average-precision", "log-loss", "balanced-error")
        ),
    ],
)
def test_the_script_and_the_command_follow_the_metric_and_the_split(drifting, settings, tmp_path, capsys):
    result = api.run("diagnose", LINEAR | drifting | settings)
    save_script(result, tmp_path / "script.py")
    runpy.run_path(str(tmp_path / "script.py"))
    assert float(capsys.readouterr().out.split()[-1]) == approx(
        result.to_json()["in_metric"]["value"], rel=1e-4
    )
    assert LABS["diagnose"].setup.build(parse_settings(command_settings(result.setup))) == result.setup


def test_a_log_target_is_scored_in_its_own_units(write_table, tmp_path, capsys):
    y = np.exp(2 * X + RNG.normal(0, 0.1, 120))
    settings = LINEAR | {"data.path": write_table(x=X, y=y), "data.target": "y", "data.transform": "log"}
    theirs = np.exp(cross_val_predict(LinearRegression(), X[:, None], np.log(y), cv=LeaveOneOut()))
    by_median = validated(settings | {"method": "loo", "metric": "mae"})
    assert by_median.to_json()["estimate"] == approx(np.mean(np.abs(theirs - y)))
    for row, (train, _) in enumerate(LeaveOneOut().split(X)):
        line = np.polyfit(X[train], np.log(y[train]), 1)
        theirs[row] *= np.mean(y[train] / np.exp(np.polyval(line, X[train])))
    assert validated(settings | {"method": "loo"}).to_json()["estimate"] == approx(np.mean((theirs - y) ** 2))
    result = api.run("diagnose", settings)
    save_script(result, tmp_path / "script.py")
    runpy.run_path(str(tmp_path / "script.py"))
    assert float(capsys.readouterr().out.split()[-1]) == approx(result.findings.error, rel=1e-4)


def test_true_values_in_other_metrics_have_their_closed_forms():
    line = {
        "data.f": "x",
        "data.low": 0,
        "data.high": 1,
        "data.sigma": 0.5,
        "runs": 20,
        "sizes": [1000],
        "data.n": 1000,
    }
    for metric, floor in (("mae", 0.5 * (2 / np.pi) ** 0.5), ("r2", (1 / 12) / (1 / 12 + 0.25))):
        found = api.run("learning-curve", LINEAR | line | {"metric": metric}).to_json()
        assert found["noise_floor"] == approx(floor, rel=1e-3)
        assert (found["test_error"], found["train_error"]) == approx((floor, floor), abs=0.015)
    classes = {"data.kind": "classes", "runs": 3, "sizes": [1000], "metric": "auc", "tolerance": 0.999}
    found = api.run("learning-curve", LINEAR | classes).to_json()
    assert found["noise_floor"] == approx(api.run("classifier").to_json()["best_auc"], abs=2e-3)
    assert (found["regime"], found["tolerance"]) == ("below-noise", 0.999)


def test_the_classifier_scores_every_row_out_of_fold():
    result = api.run(
        "classifier", LINEAR | {"model.alpha": 1, "data.path": "example:breast-cancer", "method": "kfold"}
    )
    assert result.confusion.total == 569 and 0.97 < result.scored.roc.auc < 1
    assert result.scored.roc.auc == approx(roc_auc_score(result.scored.is_positive, result.scored.scores))


def test_the_rows_that_hold_the_error_are_named_by_their_place_in_the_file(write_table, monkeypatch):
    monkeypatch.setattr("engine.evaluation.folds._ENOUGH_TESTED", 10_000)
    y = (X + RNG.normal(0, 0.1, 120)).astype(object)
    y[3], y[49], y[99] = "", y[49] + 3, y[99] - 2
    result = api.run("diagnose", LINEAR | {"data.path": write_table(x=X, y=y), "data.target": "y"})
    first, second = result.to_json()["worst_rows"][:2]
    assert (first["row"], second["row"], first["actual"]) == (50, 100, approx(y[49]))
    assert f"2 rows of 119 hold {first['share'] + second['share']:.0%}" in " ".join(result.reading.sentences)
    records = result.predictions()
    # The error is the mean over folds, of which one is a row short.
    pooled = np.mean([(r["actual"] - r["predicted"]) ** 2 for r in records])
    assert pooled == approx(result.findings.error, rel=0.01)


@pytest.mark.parametrize("lab", ["diagnose", "validation", "classifier", "learning-curve"])
def test_a_class_that_only_the_test_file_has_gets_a_warning(lab, write_table, few_remedies):
    x = np.random.default_rng(0).normal(size=160)
    y = np.where(x > 0, "a", "b")
    y[-5:] = "c"
    train, test = write_table(x=x[:100], y=y[:100]), write_table("test.csv", x=x[100:], y=y[100:])
    settings = LINEAR | {"data.path": train, "data.target": "y", "data.test": test}
    said = " ".join(warning.text for warning in api.run(lab, settings).warnings)
    assert 'no training row has: "c"' in said
    assert ('"c" (0 rows)' in said) == (lab == "diagnose")
