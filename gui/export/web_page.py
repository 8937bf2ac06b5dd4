"""A lesson, or a students' copy of it, as one HTML file that holds every picture its controls can reach."""

import base64
import json
import re
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any

from markupsafe import Markup
from PIL import Image
from PySide6.QtGui import QImage

from engine.document.exercise import MAX_LINE_LENGTH, MAX_TEXT_LENGTH
from engine.document.lesson import MAX_TITLE_LENGTH, Lesson
from engine.document.lesson_file import stored_lesson
from engine.document.notes import note_values
from engine.export.markup import macro, page
from engine.files import writing_whole
from engine.homework.copies import OnWait, students_copy
from engine.homework.feedback import right_text
from engine.labs import TABS
from engine.messages import SetupError, SimulationError
from engine.publishing.positions import Scene
from engine.publishing.scenes import check_size, scenes_of, with_goals_in_reach
from gui.export.steps import Computer, drawn
from gui.export.web_frames import Framer, Shown
from gui.glossary import entries
from gui.theme import ROLES, light_hex
from resources import FOLDER, VERSION

_DENSITY, _QUALITY = 1.6, 62
_STEPS = "<!-- steps -->"


def save_page(lesson: Lesson, on_wait: OnWait, path: Path) -> None:
    """Raises SetupError, SimulationError or OSError."""
    if lesson.assignment:
        raise SetupError(
            "lesson", "this is a students' copy. Assign the lesson that it was made from as a page."
        )
    _save(lesson, lesson, on_wait, path)


def save_homework_page(lesson: Lesson, on_wait: OnWait, path: Path) -> None:
    """The students' copy, with the same data for everyone. Raises as `save_page` does."""
    _save(students_copy(lesson, True, lambda *_: on_wait(0, 1)), lesson, on_wait, path)


def _save(lesson: Lesson, with_answers: Lesson, on_wait: OnWait, path: Path) -> None:
    steps = with_goals_in_reach(scenes_of(lesson), with_answers, lambda: on_wait(0, 1))
    before, after = _frame(lesson).split(_STEPS)
    count, sizes = sum(scene.count for scenes in steps for scene in scenes), [0] * len(steps)
    with (
        closing(Computer(on_wait, count)) as computer,
        ThreadPoolExecutor(2) as threads,
        writing_whole(path) as file,
    ):
        file.write(before.encode(errors="replace"))
        for place, scenes in enumerate(steps):
            sizes[place] = file.write(
                _step(scenes, place, computer, _Images(threads)).encode(errors="replace")
            )
            check_size(sizes)
        file.write(after.encode(errors="replace"))


def _frame(lesson: Lesson) -> str:
    script, style = ((FOLDER / "pages" / f"lesson.{kind}").read_text("utf-8") for kind in ("js", "css"))
    titles, used = {lab.title for lab in TABS.values()}, {TABS[step.lab].title for step in lesson.steps}
    return page(
        "lesson.html",
        lesson=lesson,
        version=VERSION,
        script=Markup(script),
        script_hash=base64.b64encode(sha256(script.encode()).digest()).decode(),
        style=Markup(style),
        colours={role.replace(" ", "-"): light_hex(role) for role in sorted(ROLES)},
        glossary=[(at, entry) for at, entry in enumerate(entries()) if entry.section not in titles - used],
        copy=_as_script(_without_tables(lesson) if lesson.assignment else None),
        longest_name=MAX_TITLE_LENGTH,
        steps=Markup(_STEPS),
    )


def _without_tables(copy: Lesson) -> dict[str, Any]:
    """What a student hands in. Marking finds each table in the lecturer's lesson, by its key."""
    try:
        stored = stored_lesson(copy)
    except ValueError as error:
        raise SetupError("lesson", str(error)) from None
    return stored | {"tables": {key: {"name": table["name"]} for key, table in stored["tables"].items()}}


class _Images:
    """A step's pictures, each stored once. They are compressed while the next is drawn."""

    def __init__(self, threads: ThreadPoolExecutor) -> None:
        self._threads, self._numbers = threads, dict[bytes, int]()
        self._jobs: list[Future[str]] = []

    def keep(self, image: QImage) -> int:
        pixels = bytes(image.constBits())
        number = self._numbers.setdefault(sha256(pixels).digest(), len(self._jobs))
        if number == len(self._jobs):
            if number >= 8:
                # So that uncompressed ones do not pile up.
                self._jobs[-8].result()
            self._jobs.append(self._threads.submit(_webp, pixels, (image.width(), image.height())))
        return number

    def addresses(self) -> list[str]:
        return [job.result() for job in self._jobs]


def _webp(pixels: bytes, size: tuple[int, int]) -> str:
    file = BytesIO()
    Image.frombytes("RGB", size, pixels, "raw", "BGRX").save(file, "WEBP", quality=_QUALITY, method=3)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"


def _step(scenes: list[Scene], place: int, computer: Computer, images: _Images) -> str:
    framer, texts, stored = Framer(images.keep), dict[str, int](), list[dict[str, Any]]()
    for scene in scenes:
        result, pins = computer.of_step(scene.step, place, scene.asks, is_counted=False)
        written = note_values(result, *pins[-1:])
        frames = _frames(scene, place, written, computer, framer)
        exercise = scene.step.exercise
        is_answered = exercise and not scene.asks and exercise.kind in ("number", "choice", "goal")
        stored.append(
            {
                "scene": scene,
                "first": frames[scene.start],
                "right": right_text(exercise, written) if exercise and is_answered else "",
                "frames": {
                    ",".join(map(str, position)): {
                        name: texts.setdefault(html, len(texts)) for name, html in parts.items()
                    }
                    for position, parts in frames.items()
                },
            }
        )
    addresses: list[str | None] = list(images.addresses())

    def with_source(match: re.Match[str]) -> str:
        # The first pictures stand in the page itself, so that it can be read with scripts off.
        address, addresses[int(match[1])] = images.addresses()[int(match[1])], None
        return f'{match[0]} src="{address}"'

    for each in stored:
        each["first"] |= {
            "picture": re.sub(r'<img data-image="(\d+)"', with_source, each["first"]["picture"])
        }
    scenes_data = [{"controls": _controls(each["scene"]), "frames": each["frames"]} for each in stored]
    data = _as_script({"images": addresses, "texts": list(texts), "scenes": scenes_data})
    return macro(
        "lesson-parts.html", "step", place, stored, data, {"number": MAX_LINE_LENGTH, "text": MAX_TEXT_LENGTH}
    )


def _frames(
    scene: Scene, place: int, written: dict[str, Any] | None, computer: Computer, framer: Framer
) -> dict[tuple[int, ...], dict[str, str]]:
    def computed() -> Iterator[Shown | str]:
        for position in scene.positions():
            try:
                step = scene.at(position)
                yield Shown(step, scene.asks, *computer.of_step(step, place, scene.asks), written)
            except (SetupError, SimulationError) as error:
                # As in the window, which refuses such settings and says why.
                yield getattr(error, "reason", str(error))

    def draw(shown: Shown | str) -> dict[str, str]:
        if isinstance(shown, Shown):
            return framer.frame(shown)
        return {"picture": f'<p class="error">{escape(shown[:1].upper() + shown[1:])}</p>'}

    with closing(drawn(computed(), draw, _DENSITY, hairlines=True)) as found:
        frames = dict(zip(scene.positions(), found, strict=True))
    words = {name: frames[scene.start][name] for name in ("question", "note")}
    return {position: words | parts for position, parts in frames.items()}


def _controls(scene: Scene) -> list[dict[str, Any]]:
    return [
        {
            "name": control.name,
            "start": control.start,
            "values": control.values,
            "texts": list(map(control.text, control.values)),
            "is_setting": control.key is not None,
        }
        for control in scene.controls
    ]


def _as_script(value: Any) -> Markup:
    """JSON that cannot end the element that holds it."""
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return Markup(re.sub(r"<(?=/?script|!)", r"\\u003c", text, flags=re.IGNORECASE))
