import json
from dataclasses import replace

import pytest

from engine.document.lesson import Lesson, Step, ViewState
from engine.document.lesson_file import load_lesson, save_lesson
from engine.document.pins import differences
from engine.document.state import DocumentState
from engine.document.user_models import setup_with_models
from engine.document.workspace import Workspace
from engine.labs import LABS
from engine.messages import SetupError
from engine.models.user.model import UserModel

RANGE = {"plot": "complexity", "axis": "y", "low": 0, "high": 1}


@pytest.mark.parametrize(
    ("lab", "pin", "now", "labels"),
    [
        ("tradeoff", {}, {}, ["", ""]),
        ("tradeoff", {"model.degree": 1}, {"model": {"kind": "knn", "k": 3}}, ["linear", "3-NN"]),
        (
            "tradeoff",
            {"model.degree": 2, "data.n": 9},
            {"model.degree": 5},
            ["n = 9, quadratic", "n = 20, degree 5"],
        ),
        ("tradeoff", {"data.design": "even"}, {}, ["inputs: evenly spaced", "inputs: random"]),
        (
            "compare",
            {"models": [{"k": 1}, {"k": 2}]},
            {"models": [{"k": 1}, {"k": 3}], "editing": 1},
            ["2-NN", "3-NN"],
        ),
    ],
)
def test_a_pin_is_named_by_what_differs(lab, pin, now, labels):
    build = LABS[lab].setup.build
    assert differences([build(pin)], build(now)) == labels


def test_a_pin_from_before_a_reload_says_so(write_table):
    def setup(y):
        path = write_table(x=range(12), y=y)
        return LABS["tradeoff"].setup.build({"data.path": path, "data.target": "y"}).with_snapshot()

    assert differences([setup(range(12))], setup(range(100, 112))) == ["earlier rows", ""]


def test_a_pin_of_the_users_model_is_named_by_its_parameter(tmp_path):
    (tmp_path / "own.py").write_text("from sklearn.linear_model import Ridge\nmodel = Ridge()\n")
    pin = setup_with_models(LABS["tradeoff"].setup, {}, UserModel.all_in(f"{tmp_path / 'own.py'}:model"))
    assert "0.25" in differences([pin.edited({"model.alpha": 0.25})], pin)[0]


def test_a_question_on_the_newest_pin_keeps_the_earlier_ones():
    workspace = Workspace.opening()
    for degree in (1, 2):
        workspace = workspace.with_another_pin().edited({"model.degree": degree})
    step = replace(Step.of(workspace, ViewState()), question="Why?", asking="pinned")
    asking = DocumentState(workspace, Lesson(steps=(step,))).at(0)
    assert (*asking.workspace.pins, asking.workspace.setup) == step.pins and not asking.has_strayed
    assert asking.forward().workspace.pins == step.pins


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"ranges": [RANGE | {"low": 1}]}, "low must be below high"),
        ({"ranges": [RANGE | {"log": True}]}, "starts above 0"),
        ({"ranges": [RANGE | {"high": float("inf")}]}, "ranges.0.high"),
        ({"ranges": [RANGE] * 101}, "101 axis ranges"),
        ({"earlier_pins": [{}] * 4}, "4 earlier pins"),
        ({"earlier_pins": [{"data": {"kind": "table", "path": "homes.csv"}}]}, "no other file is read"),
    ],
)
def test_a_bad_range_or_pin_in_a_file_is_refused(tmp_path, fields, reason):
    path = tmp_path / "a.bvlab"
    save_lesson(Lesson(steps=(Step.of(Workspace.opening(), ViewState()),)), path)
    values = json.loads(path.read_bytes())
    values["steps"][0] |= fields
    path.write_text(json.dumps(values))
    with pytest.raises(SetupError, match=reason):
        load_lesson(path)
