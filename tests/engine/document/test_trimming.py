"""What is written for others holds only what it needs, and gives the same numbers."""

import base64
import json
import subprocess
import sys

import numpy as np
import pytest

import bvlab
from engine import api
from engine.data.tables.table import TableData
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import load_lesson, save_lesson
from engine.document.reloading import reload_tables
from engine.export.outputs import Outputs
from engine.files import write_whole
from engine.labs import LABS

RNG = np.random.default_rng(0)
WHO = RNG.permutation(np.arange(120) // 4)
X, NOISE = RNG.normal(size=(2, 120))
COLUMNS = {
    "name": [f"Zebra Quagga {chr(97 + k % 26)}{k}" for k in range(120)],
    "patient": [f"Okapi{k}" for k in WHO],
    "seen": np.datetime64("2020-01-01") + np.arange(120),
    "x": np.where(X > 1.5, -999, 50 + X.round(2)),
    "zip": RNG.choice([2134, 10001, 90210], 120),
    "secret": RNG.choice(["Tapir", "Dugong"], 120),
    "y": X + NOISE,
}
LINE = {"data.target": "y", "model.kind": "linear", "sweep.values": [0], "data.exclude": ["secret"]}


def saved(tmp_path, *steps):
    save_lesson(Lesson(steps=steps), tmp_path / "a.bvlab")
    text = (tmp_path / "a.bvlab").read_text()
    tables = [base64.b64decode(table["base64"]) for table in json.loads(text)["tables"].values()]
    return load_lesson(tmp_path / "a.bvlab"), text.encode() + b"".join(tables)


def step(path, lab="validation", settings=LINE, **more):
    return Step(lab, LABS[lab].setup.build({"data.path": path, **settings}), **more)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"data.group": "patient", "data.missing_values": [1, 2]},
        {"data.time": "seen", "data.exclude": ["seen", "secret"]},
        {"data.features": ["x"], "data.ignore_checks": ["suspect-code", "repeated-subjects"]},
        {"data.categorical": ["patient"], "data.not_missing": {"patient": ["Okapi3"]}},
    ],
)
def test_a_saved_step_gives_the_same_numbers_from_the_columns_that_it_uses(write_table, tmp_path, settings):
    before = step(write_table(**COLUMNS), settings=LINE | settings)
    lesson, content = saved(tmp_path, before)
    assert not [word for word in ("Quagga", "Okapi", "Tapir", str(tmp_path)) if word.encode() in content]
    old, new = (api.run("validation", dict(each.setup)).estimate for each in (before, lesson.steps[0]))
    assert old == new and saved(tmp_path, *lesson.steps)[0].steps[0].setup.data.load().rows == 120


@pytest.mark.parametrize("name", [str, "Okapi{}".format])
def test_a_saved_panel_keeps_its_shops_as_a_feature_without_their_names(write_table, tmp_path, name):
    week, shop = np.divmod(np.arange(120), 12)
    columns = {"shop_id": list(map(name, shop)), "week": week, "x": X, "y": X + shop % 5 + NOISE / 3}
    before = step(write_table(**columns), settings=LINE | {"data.time": "week", "data.exclude": []})
    lesson, content = saved(tmp_path, before)
    old, new = (api.run("validation", dict(each.setup)).estimate for each in (before, lesson.steps[0]))
    assert old == new and old[0] < 0.5 and b"Okapi" not in content


def test_a_test_file_is_trimmed_with_the_same_numbers_for_its_groups(write_table, tmp_path):
    parts = [
        {name: np.array(cells)[rows] for name, cells in COLUMNS.items()} for rows in (WHO < 20, WHO >= 20)
    ]
    more = {"data.test": write_table("test.csv", **parts[1]), "method": "holdout", "data.group": "patient"}
    before = step(write_table(**parts[0]), settings=LINE | more)
    lesson, content = saved(tmp_path, before)
    old, new = (api.run("validation", dict(each.setup)).estimate for each in (before, lesson.steps[0]))
    assert old == new and b"Okapi" not in content


def test_steps_share_one_table_and_each_keeps_its_own_columns(write_table, tmp_path):
    path = write_table(**COLUMNS)
    narrow = step(
        path, settings=LINE | {"data.features": ["zip"], "data.ignore_checks": ["repeated-subjects"]}
    )
    lesson, _ = saved(tmp_path, narrow, step(path, "bootstrap", {"columns": ["x"]}))
    assert lesson.steps[0].setup.data.read().names == ["x", "zip", "y"]
    lesson, _ = saved(tmp_path, step(path, settings=LINE | {"data.features": ["zip"]}), step(path))
    assert len({each.setup.data.snapshot for each in lesson.steps}) == 1
    assert lesson.steps[0].setup.data.load().features == ("zip",)


def test_a_control_of_the_features_keeps_those_that_it_offers(write_table, tmp_path):
    chooser = step(
        write_table(**COLUMNS), settings=LINE | {"data.features": ["x"]}, controls=("data.features",)
    )
    assert saved(tmp_path, chooser)[0].steps[0].setup.data.read().names == [
        "patient",
        "seen",
        "x",
        "zip",
        "y",
    ]


def test_reloading_brings_back_the_other_columns_unticked(write_table, tmp_path):
    path = write_table(**COLUMNS)
    data = saved(tmp_path, step(path))[0].steps[0].setup.data
    whole = reload_tables([data], path).tables[data]
    assert "secret" in whole.read().names and whole.load().features == data.load().features


def test_a_saved_result_names_no_folder_and_replaces_no_source(write_table, tmp_path, few_remedies):
    path = write_table(x=X, y=X + NOISE)
    result = bvlab.run("diagnose", {"data.path": path, "data.target": "y"})
    with pytest.raises(bvlab.SetupError, match="would overwrite"):
        result.save(path)
    (tmp_path / "s.rows.json").write_text("mine")
    for name in ("r.json", "s.py", "s.py"):
        result.save(tmp_path / name)
        assert str(tmp_path) not in (tmp_path / name).read_text()
    assert (tmp_path / "s.rows.json").read_text() == "mine" and len(list(tmp_path.glob("s.rows*"))) == 2
    assert TableData(path=path, target="y").load().rows == 120


def test_two_outputs_cannot_share_a_name(tmp_path):
    with pytest.raises(bvlab.SetupError, match="same file"):
        Outputs({"csv": tmp_path / "a.csv", "predictions": tmp_path / "." / "a.csv"})


def test_the_next_save_clears_what_a_kill_left(tmp_path):
    code = "import os, sys, pathlib; from engine.files import writing_whole as w\n"
    subprocess.run(
        [sys.executable, "-c", code + "with w(pathlib.Path(sys.argv[1])): os._exit(1)", tmp_path / "a"]
    )
    assert len(list(tmp_path.iterdir())) == 1
    write_whole(tmp_path / "b", b"whole")
    assert [path.name for path in tmp_path.iterdir()] == ["b"]
