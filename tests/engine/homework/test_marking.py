"""The students' copy, and marking what comes back."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from bvlab.cli import main
from engine import api
from engine.document.exercise import Exercise, Response
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import find_lesson, load_lesson, save_lesson
from engine.document.student import seeded
from engine.document.typed_numbers import readings
from engine.homework import judging
from engine.homework.copies import students_copy
from engine.homework.decisions import Decision, Decisions
from engine.homework.feedback import save_feedback
from engine.homework.gradebook import Gradebook
from engine.homework.judging import Judge
from engine.homework.marking import mark_files
from engine.homework.roster import Roster
from engine.labs import LABS
from engine.messages import SetupError
from paths import SAMPLES

SETUP = LABS["tradeoff"].setup.build({"runs": 20, "model.degree": 1, "data.design": "even"})
NUMBER = Exercise(kind="number", answer="{{variance}}", tolerance=1e-4, relative=True, hint="zebra", points=2)
GOAL = Exercise(kind="goal", quantity="{{variance}}", answer="0.006")
CONTROLS = ("model.degree", "model", "model.kind", "model.source", "data.path")
LESSON = Lesson(
    "Week 3",
    (
        Step("tradeoff", SETUP, "zebra", "zebra", "Variance?", exercise=NUMBER),
        Step("tradeoff", SETUP, "Goal", "zebra", "Lower it.", controls=CONTROLS, exercise=GOAL),
        Step("tradeoff", SETUP, "Words", "zebra", "Why?"),
    ),
)


@pytest.fixture
def course(tmp_path):
    class Course:
        folder = tmp_path / "in"

        def assign(self, lesson=LESSON):
            self.lesson, self.copy = lesson, students_copy(lesson)
            self.folder.mkdir(exist_ok=True)

        def hand_in(self, file, name, student_id, *responses):
            path = self.folder / f"{file}.bvlab"
            save_lesson(replace(self.copy, student=name, student_id=student_id), path)
            stored = json.loads(path.read_text("utf-8"))
            for step, response in zip(stored["steps"], responses, strict=False):
                step["response"] = response
            path.write_text(json.dumps(stored), "utf-8")
            return stored

        def number(self, student_id, name="variance"):
            step = seeded(replace(self.copy, student_id=student_id), 0)
            return {"text": str(api.run(step.lab, dict(step.setup)).to_json()[name])}

        def book(self, lesson=None, roster=None):
            rows = tuple(mark_files(lesson or self.lesson, self.folder))
            return Gradebook(lesson or self.lesson, rows, Decisions(tmp_path / "marks.json"), roster)

    return Course()


def test_the_copy_holds_no_answer_hint_title_or_note(tmp_path):
    save_lesson(students_copy(LESSON), tmp_path / "copy.bvlab")
    text = (tmp_path / "copy.bvlab").read_text("utf-8")
    assert "Variance?" in text and not [word for word in ("zebra", '"answer"', "0.006") if word in text]
    assert load_lesson(tmp_path / "copy.bvlab") == students_copy(LESSON)


def test_a_question_about_a_pinned_setup_keeps_only_that_setup():
    step = replace(LESSON.steps[0], asking="pinned", pinned=SETUP.edited({"model.degree": 7}))
    (sealed,) = students_copy(Lesson(steps=(step,))).steps
    assert (sealed.setup, sealed.pins) == (step.pinned, ())


def test_every_file_gets_a_row_and_the_latest_attempt_counts(course):
    course.assign()
    course.hand_in("c", "Ada L", "A1")
    course.hand_in("a", "Ada L", "a1", course.number("A1"), {}, {"text": "=1+1\x1b[2J"})
    for file, name in enumerate(("007", ".5", "(12)", "May 5")):
        course.hand_in(f"b{file}", name, "")
    course.hand_in("d", "", "")
    course.hand_in("e", "Eve", "", {"sketch": [7]})
    save_lesson(LESSON, course.folder / "f.bvlab")
    (course.folder / "g.pdf").write_bytes(b"%PDF")
    (course.folder / "h").symlink_to(course.folder.parent)
    book = course.book()
    table = list(csv.DictReader(book.csv().decode("utf-8-sig").splitlines()))
    assert [(row["name"], row["status"], row["marks"]) for row in table] == [
        ("Ada L", "marked", "2"),
        *((name, "marked", "0") for name in ("'007", "'.5", "'(12)", "'May 5")),
        ("Ada L", "repeated", "0"),
        ("", "unnamed", ""),
        ("", "damaged", ""),
        *[("", "foreign", "")] * 3,
    ]
    text = book.text()
    assert table[0]["Q3"].startswith("'=") and "Ada L (a.bvlab): =1+1" in text and "\x1b" not in text
    assert text.index("Q2 Goal: 5 missed (100%), 5 of them blank") < text.index("Q1 zebra: 4 missed (80%)")


def test_a_students_own_changes_to_their_file_gain_nothing(course, tmp_path):
    code = tmp_path / "model.py"
    code.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"kind": "user", "source": f"{code}:model"}
    course.assign()
    settings = {"model.degree": 2, "data.n": 2000, "model": own, "model.source": str(code)}
    stored = course.hand_in("a", "Ada", "1", {"text": "5"}, {"settings": settings})
    stored["steps"][0]["exercise"]["answer"] = "5"
    stored["steps"][1] |= {"controls": ["data.n"], "setup": {"model": own, "data": {"n": 2000}}}
    (course.folder / "a.bvlab").write_text(json.dumps(stored))
    course.hand_in("b", "Bob", "2", {"text": "nan"}, {"settings": {"model.degree": [{}]}})
    book = course.book()
    assert [book.total(row) for row in book.rows] == [0, 0] and not (tmp_path / "ran").exists()
    assert "Q2: The lesson differs from this copy" in book.rows[0].remark and not book.rows[1].remark


def test_wording_and_order_may_change(course):
    choice = Step(
        "tradeoff",
        SETUP,
        question="Pick one.",
        exercise=Exercise(kind="choice", answer="2", choices=("a", "b")),
    )
    course.assign(replace(LESSON, steps=(*LESSON.steps, choice)))
    course.hand_in("a", "Ada", "1", course.number("1"), {}, {}, {"choice": 2})
    first, *others = LESSON.steps
    turned = replace(choice, exercise=choice.exercise.changed(answer="1", choices=("b", "a")))
    (row,) = course.book(
        Lesson("Week three", (turned, *others, replace(first, question="The variance?")))
    ).records()
    assert (row["Q1"], row["Q4"], row["remark"]) == (1, 2, "")
    other = Lesson("Week 4", (replace(first, question="What does bagging lower?"),))
    assert course.book(other).rows[0].status == "foreign"


def test_a_class_is_marked_on_the_table_and_controls_that_it_was_given(course, write_table):
    def lesson(noise, controls):
        rng = np.random.default_rng(0)
        data = {"path": write_table(x=np.arange(40), y=rng.normal(0, noise, 40)), "target": "y"}
        setup = LABS["validation"].setup.build({"data": data, "sweep.values": [5]}).with_snapshot()
        asked = Step("validation", setup, question="Error?", exercise=NUMBER.changed(answer="{{estimate}}"))
        return Lesson("Week", (asked, replace(LESSON.steps[1], controls=controls)))

    course.assign(lesson(1, CONTROLS))
    changed = lesson(2, ("data.sigma",))
    for count, marks in ((1, [None, None]), (2, [2, 1])):
        course.hand_in(
            count, "Ada", str(count), course.number(str(count), "estimate"), {"settings": {"model.degree": 0}}
        )
        assert not course.book().rows[0].remark
        row = course.book(changed).records()[0]
        assert (
            [row["Q1"], row["Q2"]] == marks
            and "the table" in row["remark"]
            and "the controls" in row["remark"]
        )


@pytest.mark.parametrize(
    ("exercise", "reason"),
    [
        (GOAL.changed(answer="5"), "already met"),
        (GOAL.changed(answer="-1"), "not reached"),
        (
            Exercise(kind="choice", answer="{{best_value}}", choices=("40", "50")),
            "not exactly one of the choices",
        ),
    ],
)
def test_an_exercise_that_cannot_be_fair_is_named(exercise, reason):
    step = replace(
        LESSON.steps[1], exercise=exercise, setup=SETUP.edited({"runs": 4, "sweep.values": [1, 2]})
    )
    with pytest.raises(SetupError, match=f"step 1: .*{reason}"):
        students_copy(Lesson(steps=(step,)))


def test_students_get_several_variants_unless_the_data_is_to_be_the_same():
    for is_shared, count in ((False, 8), (True, 1)):
        copy = students_copy(LESSON, is_shared)
        assert len({seeded(replace(copy, student_id=str(k)), 0).setup.seed for k in range(80)}) == count


def test_extreme_settings_are_left_unmarked_with_a_remark(course, monkeypatch):
    course.assign(Lesson("Week", (replace(LESSON.steps[1], controls=("model.degree", "runs")),)))
    course.hand_in("a", "Ada", "1", {"settings": {"runs": 100_000, "model.degree": 25}})
    monkeypatch.setattr(judging, "_SECONDS", 0)
    monkeypatch.setattr(judging, "_TIMES_AS_SLOW", 0)
    (row,) = course.book().records()
    assert row["Q1"] is None and "take too long" in row["remark"]


def test_a_decision_outlasts_late_files_but_not_a_changed_answer(course):
    course.assign()
    course.hand_in("a", "Ada", "1", {"text": "9"}, {}, {"text": "Because."})
    book = course.book()
    for number in (1, 3):
        book.decisions.decide(book.rows[0].answers[number], Decision(mark=1, comment="<b>Fine</b>"))
    course.hand_in("b", "Ada", "1", {"text": "8"}, {}, {"text": "Because."})
    course.hand_in("c", "Bob", "2", {}, {}, {"text": "Because."})
    book = course.book()
    assert [(book.total(row), book.out_of) for row in book.rows] == [(2, 4), (1, 4), (0, 4)]
    save_feedback(book, back := course.folder.parent / "back")
    ada, bob = (path.read_text("utf-8") for path in sorted(back.iterdir()))
    assert "&lt;b&gt;Fine" in ada and "Bob" not in ada and "Ada" not in bob and "Not yet marked" in bob


@pytest.mark.parametrize(
    ("roster", "expected"),
    [
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n  Points Possible,,,,,9\n"
            '"L, Ada",5,007,al,A,3\n"M, Bob",6,8,bm,A,',
            "Student,ID,SIS User ID,SIS Login ID,Section,Week 3\nPoints Possible,,,,,3\n"
            '"L, Ada",5,007,al,A,2\n"M, Bob",6,8,bm,A,',
        ),
        (
            "First name;Last name;ID number;Quiz\nAda;L;7;1\nBob;M;8;2",
            "First name,Last name,ID number,Week 3\nAda,L,7,2\nBob,M,8,",
        ),
        (
            "Identifier,Full name,Grade,Maximum Grade\n"
            "Participant 1,Ada L,,30.00\nParticipant 2,Bob M,,30.00",
            "Identifier,Full name,Grade,Maximum Grade\n"
            "Participant 1,Ada L,20.0,30.00\nParticipant 2,Bob M,,30.00",
        ),
    ],
    ids=["Canvas", "Moodle's grade book", "Moodle's worksheet"],
)
def test_a_roster_names_the_missing_and_gets_its_own_form_back(course, tmp_path, roster, expected):
    course.assign()
    course.hand_in("a", "Ada L", "7", course.number("7"))
    (tmp_path / "class.csv").write_text(roster)
    book = course.book(roster=Roster.read(tmp_path / "class.csv"))
    assert [row.status for row in book.rows] == ["marked", "missing"] and "Bob" in book.rows[1].name
    assert book.import_csv().decode("utf-8-sig").splitlines() == expected.splitlines()


def test_homework_that_was_handed_in_under_version_2_keeps_its_marks(tmp_path):
    shutil.copy(SAMPLES / "hand-in-version-2.bvlab", tmp_path)
    (row,) = mark_files(load_lesson(SAMPLES / "homework-version-2.bvlab"), tmp_path)
    assert [answer.verdict.is_right for answer in row.answers.values()] == [True, False] and not row.remark


def test_a_mistyped_live_number_is_not_held_against_the_student():
    step = replace(LESSON.steps[0], exercise=NUMBER.changed(answer="{{varience}}"))
    verdict = Judge().verdict(step, Response(text="1"))
    assert verdict.is_right is None and "varience" in verdict.feedback


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (("0,25", "0,250", "25 %", "1/4", "¼", ".25.", "≈ 2.5e-1", "2.5×10^-1", "2,5·10⁻¹"), (0.25,)),
        (("−100", "–100", "- 100"), (-100,)),
        (("1,250",), (1250, 1.25)),
        (("1 250", "1,250.0", "1.250,0", "１２５０"), (1250,)),
        (("1.250",), (1.25,)),
        (("inf", "", "1/0", "1 2", "1_0", "1,2,3", "1e999"), ()),
    ],
)
def test_numbers_as_students_type_them(texts, values):
    assert {readings(text) for text in texts} == {values}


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
