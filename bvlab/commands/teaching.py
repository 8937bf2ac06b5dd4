"""`lessons`, `handout`, `assign` and `grade`."""

import json
from argparse import Namespace
from functools import partial

from bvlab.commands.options import draw, models_of, outputs_of
from engine.document.lesson_file import BUILT_IN, find_lesson, load_lesson, save_lesson
from engine.document.user_models import lesson_with_models, with_references_bound
from engine.files import write_whole
from engine.homework.copies import for_print, students_copy, without_answers
from engine.homework.gradebook import marks_csv, marks_text
from engine.homework.marking import mark_folder
from engine.messages import counted
from gui.shell.terminal import show_progress


def lessons(options: Namespace) -> str:
    lessons = [(name, load_lesson(find_lesson(name))) for name in BUILT_IN]
    if options.json:
        return json.dumps([{"name": n, "title": it.title, "steps": len(it.steps)} for n, it in lessons])
    return "\n".join(f"{n:22}{it.title} ({counted(len(it.steps), 'step')})" for n, it in lessons)


def handout(options: Namespace) -> str:
    lesson = load_lesson(find_lesson(options.lesson))
    outputs = outputs_of(options)
    lesson = lesson_with_models(lesson, models_of(options))
    lesson = for_print(without_answers(lesson) if options.no_answers else lesson)

    from gui.export.handout import save_handout

    def on_wait(place: int) -> None:
        show_progress(f"step {place + 1} of {len(lesson.steps)}")

    draw(outputs, "handout", partial(save_handout, lesson, on_wait))
    show_progress("")
    return ""


def assign(options: Namespace) -> str:
    source, outputs = find_lesson(options.lesson), outputs_of(options)
    copy = students_copy(load_lesson(source))
    if options.copy.exists() and options.copy.samefile(source):
        raise outputs.fault("copy", "that would replace the lesson, and lose its answers.")
    outputs.write("copy", partial(save_lesson, copy))
    return ""


def grade(options: Namespace) -> str:
    outputs = outputs_of(options)
    lesson = with_references_bound(load_lesson(find_lesson(options.lesson)), models_of(options))
    rows = mark_folder(
        lesson, options.folder, lambda done, count: show_progress(f"file {done + 1} of {count}")
    )
    show_progress("")
    outputs.write("csv", lambda path: write_whole(path, marks_csv(lesson, rows)))
    return marks_text(lesson, rows)
