import errno
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bvlab.cli import main
from engine import api
from engine.document.lesson import Lesson, Step, ViewState
from engine.document.lesson_file import find_step, load_lesson, save_lesson
from engine.document.lesson_format import VERSION
from engine.document.lesson_tables import tables_of
from engine.document.presets import all_presets
from engine.document.workspace import Workspace
from engine.labs import LABS
from engine.messages import SetupError
from paths import ROOT, SAMPLES


def lesson_of(lab, **settings):
    return Lesson(steps=(Step(lab, LABS[lab].setup.build(settings)),))


def rewritten(path, change):
    values = json.loads(path.read_bytes())
    change(values)
    path.write_text(json.dumps(values))
    return path


@pytest.fixture
def saved(tmp_path):
    save_lesson(lesson_of("tradeoff"), tmp_path / "a.bvlab")
    return tmp_path / "a.bvlab"


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_sample_of_each_version_opens_whole(version):
    lesson = load_lesson(SAMPLES / f"version-{version}.bvlab")
    table, full = lesson.steps[:2]
    assert lesson.title == f"A sample of version {version}" and len(lesson.steps) == 9 + version
    assert (table.title, table.note) == ("A table", "The estimate is **{{estimate}}**, $e^2$.")
    x = np.arange(30)
    design, y = np.c_[np.ones(30), x], 2 * x + (x % 3 - 1) / 2
    hat = design @ np.linalg.pinv(design)
    press = np.mean(((y - hat @ y) / (1 - hat.diagonal())) ** 2)
    assert api.run(table.lab, dict(table.setup)).to_json()["estimate"] == pytest.approx(press)
    assert (full.question, full.asking, full.hide_truth) == ("What then?", "pinned", True)
    assert (full.hidden_plots, full.controls) == (("error-sources",), ("data.n", "draw-one"))
    assert full.view_state == ViewState(drawn=3, selected=1, log=True)
    assert full.pinned.model.kind == "knn" and full.setup.points == ((0, 0), (1, 1), (2, 2))


def test_the_sample_of_version_2_has_two_pins_and_an_axis_range():
    step = load_lesson(SAMPLES / "version-2.bvlab").steps[1]
    assert step.pins == (step.pinned.changed(seed=7), step.pinned)
    assert [(each.plot, each.low, each.high, each.log) for each in step.ranges] == [
        ("complexity", 0.01, 2, True)
    ]


def test_the_sample_of_version_2_has_the_curves_of_its_earlier_shuffles():
    step = load_lesson(SAMPLES / "version-2.bvlab").steps[-1]
    assert [each.shuffle for each in step.view_state.shuffles] == [0, 1]
    for each in step.view_state.shuffles:
        result = api.run(step.lab, dict(step.setup.changed(shuffle=each.shuffle)))
        assert each.curve == pytest.approx(result.assessment.curve)


@pytest.mark.parametrize(("settings", "curves"), [({}, 2), ({"shuffle": 7}, 2), ({"seed": 1}, 0)])
def test_earlier_shuffles_go_once_a_key_makes_them_untrue(settings, curves):
    step = find_step(str(SAMPLES / "version-2.bvlab"), 11, settings)
    assert len(step.view_state.shuffles) == curves


def test_every_lab_with_every_preset_comes_back_equal(tmp_path):
    workspaces = (
        Workspace.opening().with_preset(preset).in_lab(lab) for preset in all_presets() for lab in LABS
    )
    lesson = Lesson("Å “title”", tuple(Step.of(own, ViewState()) for own in workspaces))
    save_lesson(lesson, tmp_path / "all.bvlab")
    assert load_lesson(tmp_path / "all.bvlab") == lesson


def test_a_table_travels_once_however_many_steps_use_it(tmp_path, mixed_table):
    lesson = lesson_of("validation", data={"kind": "table", "path": mixed_table, "target": "price"})
    content = Path(mixed_table).read_bytes()
    save_lesson(replace(lesson, steps=lesson.steps * 3), tmp_path / "a.bvlab")
    Path(mixed_table).unlink()
    text = (tmp_path / "a.bvlab").read_text(encoding="utf-8")
    assert len(json.loads(text)["tables"]) == 1 and tmp_path.name not in text
    (copy,) = tables_of(load_lesson(tmp_path / "a.bvlab"))
    assert copy.label == "homes.csv" and b"H17" in content and b"H17" not in copy.snapshot.content


def test_a_lesson_cannot_name_a_file_on_this_machine(saved, mixed_table):
    data = {"kind": "table", "path": mixed_table, "target": "price"}
    with pytest.raises(SetupError, match="no other file is read"):
        load_lesson(rewritten(saved, lambda own: own["steps"][0]["setup"].update(data=data)))


def test_a_tables_name_cannot_choose_where_it_is_unpacked(saved, tmp_path):
    def change(values):
        values["steps"][0]["setup"]["data"] = {"kind": "table", "path": "embedded:t"}
        values["tables"] = {"t": {"name": str(tmp_path / "out.csv"), "base64": "YSxi"}}

    (copy,) = tables_of(load_lesson(rewritten(saved, change)))
    assert (
        copy.snapshot.content == b"a,b" and copy.path.count("/") == 1 and not (tmp_path / "out.csv").exists()
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda own: own.update(version=VERSION + 1), "Update it"),
        (lambda own: own.update(version="1"), "no version"),
        (lambda own: own.pop("format"), "not a lesson"),
        (lambda own: own.update(steps=[]), "it has no steps"),
        (lambda own: own["steps"][0].update(lab="tradoff"), 'in step 1, lab: there is no lab "tradoff"'),
        (lambda own: own["steps"][0].update(colour="red"), "steps.0.colour"),
        (lambda own: own["steps"][0]["setup"].update(runs=-1), "runs"),
        (lambda own: own["steps"][0]["setup"]["data"].update(f="__import__('os')"), "data.f"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name_and_left_alone(saved, change, cause):
    content = rewritten(saved, change).read_bytes()
    with pytest.raises(SetupError, match=f"a.bvlab.*{cause}"):
        load_lesson(saved)
    assert saved.read_bytes() == content


@pytest.mark.parametrize(
    ("lesson_fields", "step_fields", "count", "cause"),
    [
        ({}, {}, 501, "it has 501 steps, and the limit is 500."),
        ({"title": "a" * 201}, {}, 1, "its title has 201 characters, and the limit is 200."),
        ({}, {"title": "a" * 201}, 1, "the title of step 1 has 201 characters, and the limit is 200."),
        ({}, {"note": "a" * 20_001}, 1, "the note of step 1 has 20,001 characters, and the limit is 20,000."),
        ({}, {"question": "a" * 20_001}, 1, "the question of step 1 has 20,001 characters"),
        ({}, {"controls": ["a"] * 101}, 1, "step 1 has 101 controls, and the limit is 100."),
        ({}, {"hidden_plots": ["a" * 201]}, 1, "the name of a hidden plot in step 1 has 201 characters"),
    ],
)
def test_a_limit_is_named_on_saving_and_on_opening(saved, lesson_fields, step_fields, count, cause):
    step = replace(lesson_of("tradeoff").steps[0], **step_fields)
    with pytest.raises(SetupError, match=f"^a.bvlab: {cause}"):
        save_lesson(Lesson(**lesson_fields, steps=(step,) * count), saved)
    rewritten(saved, lambda own: own.update(lesson_fields, steps=[own["steps"][0] | step_fields] * count))
    with pytest.raises(SetupError, match=f"^a.bvlab: {cause}"):
        load_lesson(saved)


def test_a_table_past_its_limit_is_not_called_damage(monkeypatch):
    monkeypatch.setattr("engine.data.readers.rows.MAX_BYTES", 10)
    with pytest.raises(SetupError, match=r'bvlab: its table "doses.csv" cannot be read: .* the limit'):
        load_lesson(SAMPLES / "version-1.bvlab")


def test_saving_a_step_cannot_delete_the_rest_of_its_lesson(tmp_path, capsys):
    path, lesson = tmp_path / "a.bvlab", Lesson(steps=lesson_of("intervals").steps * 2)
    save_lesson(lesson, path)
    assert main(["run", str(path), "--save", str(path)]) == 2
    assert "2 steps" in capsys.readouterr().err and load_lesson(path) == lesson


def test_a_full_disk_leaves_the_old_file_and_nothing_else(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SetupError, match="No space left"):
        save_lesson(lesson_of("intervals"), saved)
    assert load_lesson(saved) == lesson_of("tradeoff") and list(saved.parent.iterdir()) == [saved]


def test_a_kill_in_the_middle_of_saving_leaves_the_old_file(saved):
    program = "import os, sys, main; os.fsync = lambda _: os._exit(9); main.main(sys.argv[1:])"
    command = [sys.executable, "-c", program, "run", "dartboard", "--save", str(saved)]
    assert subprocess.run(command, cwd=ROOT, check=False).returncode == 9
    assert load_lesson(saved) == lesson_of("tradeoff")
