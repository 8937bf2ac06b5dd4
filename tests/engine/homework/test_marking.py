"""The students' copy, and marking what comes back."""

import csv
import json
from dataclasses import replace

import pytest

from bvlab.cli import main
from engine import api
from engine.document.exercise import Exercise, Response, parse_number
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import find_lesson, load_lesson, save_lesson
from engine.document.student import seeded
from engine.homework.copies import fingerprint, students_copy
from engine.homework.gradebook import marks_csv, marks_text
from engine.homework.judging import Judge
from engine.homework.marking import mark_folder
from engine.labs import LABS
from engine.messages import SetupError
from paths import SAMPLES

SETUP = LABS["tradeoff"].setup.build({"runs": 20, "model.degree": 1, "data.design": "even"})
NUMBER = Exercise(kind="number", answer="{{variance}}", tolerance=1e-4, relative=True, hint="zebra", points=2)
GOAL = Exercise(kind="goal", quantity="{{variance}}", answer="0.002")
CONTROLS = ("model.degree", "model", "model.kind", "model.source", "data.path")
LESSON = Lesson(
    "Week 3",
    (
        Step("tradeoff", SETUP, "zebra", "zebra", "Variance?", exercise=NUMBER),
        Step("tradeoff", SETUP, "Goal", "zebra", "Lower it.", controls=CONTROLS, exercise=GOAL),
        Step("tradeoff", SETUP, "Words", "zebra", "Why?"),
    ),
)


def hand_in(path, name, *responses):
    save_lesson(replace(students_copy(LESSON), student=name), path)
    stored = json.loads(path.read_text("utf-8"))
    for step, response in zip(stored["steps"], responses, strict=False):
        step["response"] = response
    path.write_text(json.dumps(stored), "utf-8")
    return stored


def variance_of(name):
    return {"text": str(api.run("tradeoff", dict(seeded(LESSON.steps[0], name).setup)).to_json()["variance"])}


def test_the_copy_holds_no_answer_hint_title_or_note(tmp_path):
    save_lesson(students_copy(LESSON), tmp_path / "copy.bvlab")
    text = (tmp_path / "copy.bvlab").read_text("utf-8")
    assert "Variance?" in text and not [word for word in ("zebra", '"answer"', "0.002") if word in text]
    assert load_lesson(tmp_path / "copy.bvlab") == students_copy(LESSON)


def test_a_question_about_a_pinned_setup_keeps_only_that_setup():
    step = replace(LESSON.steps[0], asking="pinned", pinned=SETUP.edited({"model.degree": 7}))
    (sealed,) = students_copy(Lesson(steps=(step,))).steps
    assert (sealed.setup, sealed.pins) == (step.pinned, ())


def test_every_file_gets_a_row(tmp_path):
    hand_in(tmp_path / "a.bvlab", "Ada L", variance_of("ada  l"), {}, {"text": "=1+1\x1b[2J"})
    hand_in(tmp_path / "b.bvlab", "007", variance_of("Ada L"))
    hand_in(tmp_path / "c.bvlab", "ADA L")
    hand_in(tmp_path / "d.bvlab", "")
    hand_in(tmp_path / "e.bvlab", "Eve", {"sketch": [7]})
    save_lesson(LESSON, tmp_path / "f.bvlab")
    (tmp_path / "g.pdf").write_bytes(b"%PDF")
    rows = mark_folder(LESSON, tmp_path)
    table = list(csv.DictReader(marks_csv(LESSON, rows).decode("utf-8-sig").splitlines()))
    assert [(row["name"], row["status"], row["marks"]) for row in table] == [
        ("Ada L", "marked", "2"),
        ("'007", "marked", "0"),
        ("ADA L", "repeated", "0"),
        ("", "unnamed", ""),
        ("", "damaged", ""),
        ("", "foreign", ""),
        ("", "foreign", ""),
    ]
    text = marks_text(LESSON, rows)
    assert table[0]["Q3"].startswith("'=") and "Ada L (a.bvlab): =1+1" in text and "\x1b" not in text
    assert text.index("Q2 Goal: 2 missed (100%), 2 of them blank") < text.index("Q1 zebra: 1 missed (50%)")


def test_only_the_name_the_answers_and_permitted_settings_are_trusted(tmp_path):
    code = tmp_path / ".model.py"
    code.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"kind": "user", "source": f"{code}:model"}
    settings = {
        "model.degree": 2,
        "data.n": 2000,
        "model": own,
        "model.kind": "user",
        "model.source": str(code),
    }
    stored = hand_in(tmp_path / "a.bvlab", "Ada", {"text": "5"}, {"settings": settings})
    stored["steps"][0]["exercise"]["answer"] = "5"
    stored["steps"][1] |= {"controls": ["data.n"], "setup": {"model": own, "data": {"n": 2000}}}
    (tmp_path / "a.bvlab").write_text(json.dumps(stored))
    hand_in(tmp_path / "b.bvlab", "Bob", {"text": "nan"}, {"settings": {"model.degree": [{}]}})
    rows = mark_folder(LESSON, tmp_path)
    assert [(row.verdicts[1].is_right, row.verdicts[2].is_right) for row in rows] == [(False, False)] * 2
    assert rows[0].verdicts[2].feedback.startswith("Not yet") and not (tmp_path / "ran").exists()


def test_an_answer_can_be_mended_after_assigning_but_a_question_cannot(tmp_path):
    first, *others = LESSON.steps
    mended = replace(first, note="", exercise=NUMBER.changed(answer="1", tolerance=1))
    save_lesson(replace(LESSON, steps=(mended, *others)), tmp_path / "mended.bvlab")
    assert fingerprint(load_lesson(tmp_path / "mended.bvlab")) == fingerprint(LESSON)
    for changed in (replace(first, question="Bias?"), replace(first, setup=SETUP.changed(seed=1))):
        assert fingerprint(replace(LESSON, steps=(changed, *others))) != fingerprint(LESSON)


def test_a_mistyped_live_number_is_not_held_against_the_student():
    step = replace(LESSON.steps[0], exercise=NUMBER.changed(answer="{{varience}}"))
    verdict = Judge().verdict(step, Response(text="1"))
    assert verdict.is_right is None and "varience" in verdict.feedback


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,25", 0.25), ("0,250", 0.25), ("25 %", 0.25), ("−1", -1), ("1,250", 1250), ("inf", None), ("", None)],
)
def test_numbers_as_students_type_them(text, value):
    assert parse_number(text) == value


def test_a_copy_cannot_be_assigned_or_replace_its_lesson(tmp_path, capsys):
    with pytest.raises(SetupError, match="students' copy"):
        students_copy(students_copy(LESSON))
    save_lesson(LESSON, path := tmp_path / "lesson.bvlab")
    assert main(["assign", str(path), str(path)]) == 2 and "lose its answers" in capsys.readouterr().err
    assert load_lesson(path) == LESSON


def test_the_sample_of_version_2_has_an_exercise():
    step = load_lesson(SAMPLES / "version-2.bvlab").steps[2]
    assert Judge().verdict(step, step.response).is_right


def test_the_problem_set_can_be_assigned():
    assert all(step.sealed for step in students_copy(load_lesson(find_lesson("problem-set"))).steps)
