"""First results for the notches beside a slider's own, fitted in a process before the hand reaches them."""

import io
import multiprocessing
import pickle
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.execution.memory import keep_memory_low
from engine.execution.pool import ctrl_c_held
from engine.execution.work import Plan, Work
from engine.labs.base.lab import AnyLab
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup

# How many notches are fitted on each side of the hand.
REACH = 16
_MAX_BYTES = 1_500_000


@dataclass(frozen=True)
class Slider:
    """`setup_at` gives the setup for one of the `notches`. It is sent to the process, so it must pickle."""

    lab: AnyLab
    setup: Setup
    notches: Sequence[Any]
    setup_at: Callable[[Any], Setup]


class Lookahead:
    """Used by one thread, which never waits for a fit. A notch is known by its place on the slider.

    It has a process of its own, read by the thread that draws. The pool hands results over through threads,
    which get the GIL too seldom while the window is drawing.
    """

    def __init__(self) -> None:
        self._process: Any = None
        self._pipe: Any = None
        self._aims = 0
        self._is_up = self._is_promising = False
        self._count = self._place = 0
        # Pickled results. None stands for a notch that was declined.
        self._arrived: dict[int, bytes | None] = {}

    @property
    def is_started(self) -> bool:
        return self._process is not None

    @property
    def is_working(self) -> bool:
        return any(place not in self._arrived for place in _by_urgency(self._place, 0, self._count))

    def start(self) -> None:
        if self._process is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            with theirs, ctrl_c_held():
                process.start()
            self._process, self._pipe = process, ours

    def aim(self, slider: Slider, place: int) -> None:
        self.start()
        self._aims += 1
        self._count, self._place, self._arrived = len(slider.notches), place, {}
        self._is_promising = self._is_up and _quick_plan(slider, abs(place - 1)) is not None
        self._send((self._aims, slider, place))

    def follow(self, place: int) -> None:
        if place != self._place and self._count:
            self._place = place
            self._send(place)

    def collect(self) -> None:
        try:
            while self._pipe and self._pipe.poll():
                aim, place, pickled = self._pipe.recv()
                self._is_up = True
                if aim == self._aims and self._count:
                    self._arrived[place] = pickled
        except (EOFError, OSError):
            self.close()

    def will_answer(self, place: int) -> bool:
        """False while the process is starting, and where this slider's fits do not suit it."""
        if place in self._arrived:
            return bool(self._arrived[place])
        return any(self._arrived.values()) if self._arrived else self._is_promising

    def result_at(self, place: int) -> Result | None:
        pickled = self._arrived.get(place)
        return pickle.loads(pickled) if pickled else None

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        self._process, self._pipe, self._count, self._arrived = None, None, 0, {}
        self._is_up = self._is_promising = False

    def _send(self, message: object) -> None:
        try:
            self._pipe.send(message)
        except OSError:
            self.close()


def first_result(slider: Slider, place: int) -> Result | None:
    """None if the notch is better left to the runner: it needs no new fits, or slow ones, or is refused."""
    # An open simulation refers to itself, and would keep its arrays until the next collection.
    with suppress(Exception), closing(Work()) as work:
        if plan := _quick_plan(slider, place):
            work.begin(plan, None)
            while work.is_quick and not work.has_result:
                work.advance()
            return work.result().as_drawn() if work.has_result else None
    return None


def _quick_plan(slider: Slider, place: int) -> Plan | None:
    # Whatever fails here fails again in the runner, which reports it.
    with suppress(Exception):
        plan = Plan.of(slider.lab, slider.setup_at(slider.notches[place]), allows_gaps=True)
        is_new = plan.setup == slider.setup or plan.study != Plan.of(slider.lab, slider.setup, True).study
        return plan if is_new and plan.study.pace.is_quick else None
    return None


def _by_urgency(place: int, heading: int, count: int, lead: int = 0) -> list[int]:
    """The nearest first to where the hand will be, `lead` notches on. One behind counts four times as far.

    A hand that has yet to move has its own notch on the screen, and needs the next one first.
    """
    near = range(max(0, place - REACH), min(count, place + REACH + 1))
    goal = place + heading * lead if heading else place + 0.6
    return sorted(near, key=lambda other: abs(other - goal) * (4 if (other - goal) * heading < 0 else 1))


def _serve(pipe: Any) -> None:
    # Ctrl+C reaches the whole process group; the parent decides what stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    keep_memory_low()
    # A full pipe must not hold up the next fit.
    sender = ThreadPoolExecutor(1)
    done: set[int] = set()
    with suppress(EOFError, OSError):
        (aim, slider, place), heading, moves = pipe.recv(), 0, 0
        while True:
            # It will move as far during this fit as during the last. One that skips notches may miss ours.
            notches = _by_urgency(place, heading, len(slider.notches), moves * (abs(heading) == 1))
            if (wanted := [each for each in notches if each not in done]) and not pipe.poll():
                done.add(wanted[0])
                moves = 0
                sender.submit(pipe.send, (aim, wanted[0], _pickled(first_result(slider, wanted[0]))))
            elif isinstance(message := pipe.recv(), int):
                place, heading, moves = message, message - place, moves + 1
            else:
                (aim, slider, place), heading, done = message, 0, set()


def _pickled(result: Result | None) -> bytes | None:
    """None for a result so large that reading it would take as long as fitting it."""
    from cloudpickle import Pickler

    class Sparing(Pickler):
        def reducer_override(self, value: Any) -> Any:
            if type(value) is np.ndarray and value.ndim > 1 and len(value) > 1 and value.strides[0] == 0:
                return np.broadcast_to, (value[0], value.shape)
            return super().reducer_override(value)

    if result is None:
        return None
    with io.BytesIO() as file:
        Sparing(file).dump(result)
        return file.getvalue() if file.tell() <= _MAX_BYTES else None
