"""Whether one response is right."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache

from engine.api import work_on
from engine.document.exercise import (
    SKETCH_POINTS,
    Exercise,
    Response,
    curve_of,
    is_live,
    live_name,
    number_in,
    parse_number,
)
from engine.document.lesson import Step
from engine.document.student import setup_with
from engine.execution.pool import Pool
from engine.labs import LABS
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup
from engine.messages import SetupError, SimulationError, number, quoted
from engine.task import Floats

# A sketch must span this share of the x axis.
_MIN_COVER = 0.8


@dataclass(frozen=True)
class Verdict:
    """`is_right` is None if a person must decide. The feedback never holds the right answer."""

    is_right: bool | None
    feedback: str


class Judge:
    def __init__(self, pool: Pool | None = None, on_wait: Callable[[], None] = lambda: None) -> None:
        """`on_wait` is called often during a run, and may raise to cancel."""
        self._pool, self._on_wait = pool, on_wait
        self._known: LRUCache[Setup, dict[str, Any]] = LRUCache(64)

    def remember(self, result: Result) -> None:
        if result.is_final:
            self._known[result.setup] = result.to_json()

    def verdict(self, step: Step, response: Response) -> Verdict:
        """`step` is the lecturer's, with the student's seed."""
        exercise = step.exercise or Exercise(kind="text")
        if not response.answers(exercise.kind):
            return Verdict(False, "Change a control first." if exercise.kind == "goal" else "No answer yet.")
        if exercise.kind == "text":
            return Verdict(None, "A written answer is read by a person. Compare yours with the note.")
        try:
            values = self.values(step) if is_live(exercise.answer) or exercise.kind == "sketch" else None
        except (SetupError, SimulationError) as error:
            return Verdict(None, f"It cannot be marked: {error}")
        if fault := exercise.fault(values):
            return Verdict(None, f"It cannot be marked. {fault}")
        if exercise.kind == "choice":
            is_right = response.choice == exercise.right_choice(values)
            return Verdict(is_right, "Right." if is_right else "Not that one.")
        if exercise.kind == "sketch":
            return _sketch_verdict(exercise, response, true_sketch(exercise, values))
        right = number_in(exercise.answer, values)
        assert right is not None
        if exercise.kind == "goal":
            return self._goal_verdict(step, exercise, response, right)
        return _number_verdict(exercise, response.text, right)

    def values(self, step: Step) -> dict[str, Any]:
        """The step's live numbers, as it is written."""
        return self._with_pin(step, self._run(step.lab, step.setup))

    def _with_pin(self, step: Step, values: dict[str, Any]) -> dict[str, Any]:
        names = step.exercise.answer + step.exercise.quantity if step.exercise else ""
        if step.pinned is None or "pinned." not in names:
            return values
        return values | {"pinned": self._run(step.lab, step.pinned)}

    def _goal_verdict(self, step: Step, exercise: Exercise, response: Response, bound: float) -> Verdict:
        try:
            values = self._with_pin(step, self._run(step.lab, setup_with(step, response.settings)))
        except (SetupError, SimulationError, TypeError) as error:
            return Verdict(False, f"Those settings do not run: {error}")
        reached, name = number_in(exercise.quantity, values), quantity_label(exercise.quantity)
        if reached is None:
            return Verdict(None, f"It cannot be marked: those settings give no {name}.")
        is_right = reached >= bound if exercise.at_least else reached <= bound
        return Verdict(is_right, f"{'Reached' if is_right else 'Not yet'}: {name} is {number(reached)}.")

    def _run(self, lab: str, setup: Setup) -> dict[str, Any]:
        if setup not in self._known:
            with closing(work_on(LABS[lab], setup, self._pool)) as work:
                for result in work:
                    self._on_wait()
                    if result and result.is_final:
                        self._known[setup] = result.to_json()
        return self._known[setup]


def quantity_label(quantity: str) -> str:
    name = live_name(quantity) if is_live(quantity) else quantity.partition(".")[2]
    return name.replace("bias2", "bias²").replace("train_", "training ").replace("_", " ").replace(".", " ")


def true_sketch(exercise: Exercise, values: dict[str, Any] | None) -> Floats:
    """The curve as a perfect sketch has it. Its points are evenly spaced, and cut off at the axis's ends."""
    curve = curve_of(values, exercise.quantity)
    known = [(place, y) for place, (_, y) in enumerate(curve) if y is not None]
    x, y = np.array(known).T
    return np.interp(np.linspace(0, len(curve) - 1, SKETCH_POINTS), x, np.clip(y / exercise.top, 0, 1))


def _number_verdict(exercise: Exercise, text: str, right: float) -> Verdict:
    given = parse_number(text)
    if given is None:
        return Verdict(False, f"{quoted(text.strip())} is not a number.")
    allowed = exercise.tolerance * (abs(right) if exercise.relative else 1)
    # The last term lets 0.35 be within 0.05 of 0.3, despite rounding.
    if abs(given - right) <= allowed + 1e-9 * abs(right):
        return Verdict(True, "Right.")
    return Verdict(False, "Too high." if given > right else "Too low.")


def _sketch_verdict(exercise: Exercise, response: Response, truth: Floats) -> Verdict:
    drawn = [(place, height) for place, height in enumerate(response.sketch) if height is not None]
    if drawn[-1][0] - drawn[0][0] < _MIN_COVER * (SKETCH_POINTS - 1):
        return Verdict(False, "Draw the curve all the way across.")
    places, heights = np.array(drawn).T
    gaps = np.interp(np.arange(SKETCH_POINTS), places, heights) - truth
    if np.abs(gaps).mean() <= exercise.tolerance + 1e-9:
        return Verdict(True, "Close enough.")
    thirds = [part.mean() for part in np.array_split(gaps, 3)]
    worst = int(np.abs(thirds).argmax())
    where = ("on the left", "in the middle", "on the right")[worst]
    return Verdict(False, f"Too {'high' if thirds[worst] > 0 else 'low'} {where}.")
