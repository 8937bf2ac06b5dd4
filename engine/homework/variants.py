"""Finding the variants of a step's data in which its exercise is fair."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from engine.document.controls import settings_of, stops_of
from engine.document.lesson import MAX_VARIANTS, Step
from engine.document.student import in_variant, permitted_values
from engine.homework.judging import Judge
from engine.labs import LABS
from engine.messages import SetupError, SimulationError

# Enough that neighbours seldom share their data, and few enough that marking computes each only once.
_WANTED = 8
_TRIED_AT_ONCE = 7


def fair_variants(step: Step, judge: Judge, is_shared: bool) -> tuple[int, ...]:
    """Empty if all are to have the step as written. Raises ValueError, with the reason, if none is fair."""
    is_unopened = any(model.blueprint is None for model in step.setup.user_models)
    # An answer that was typed in was checked only on the lecturer's own data.
    if not (step.question and step.exercise and step.exercise.is_computed) or is_unopened:
        return ()
    search = GoalSearch(judge)
    fair = (k for k in range(MAX_VARIANTS) if not unfairness(in_variant(step, k), judge, search))
    if found := tuple(islice(fair, 1 if is_shared else _WANTED)):
        return found
    raise ValueError(
        f"it works with none of {MAX_VARIANTS} seeds. As written: {unfairness(step, judge, search)}"
    )


def unfairness(step: Step, judge: Judge, search: "GoalSearch") -> str:
    """Why a student with this data could not answer it, if so."""
    assert step.exercise is not None
    try:
        if fault := step.exercise.fault(judge.values(step)):
            return fault
    except (SetupError, SimulationError) as error:
        return f"It does not run: {error}"
    if step.exercise.kind != "goal":
        return ""
    if not judge.shortfall(step, {}):
        return "The goal is already met."
    return "The goal was not reached with the step's controls." * (search.solution(step) is None)


class GoalSearch:
    """Tries the positions of one control at a time, from coarse to fine, and keeps the best."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._last: dict[str, Any] = {}

    def solution(self, step: Step) -> dict[str, Any] | None:
        # What solved one variant usually solves the next.
        if not self._judge.shortfall(step, self._last):
            return self._last
        setup, best = step.asked_setup, dict[str, Any]()
        keys, hints = settings_of(step.lab, setup), LABS[step.lab].hints(setup)
        names = [name for name in permitted_values(step, setup) if name in keys]
        for name in names * min(len(names), 2):
            # A field without a slider, such as Shuffle, is tried with small whole numbers.
            stops = stops_of(name, keys[name], hints) or list(range(21)) * (
                keys[name].type in ("integer", "number")
            )
            for settings in self._improvements(step, best, name, stops):
                best = settings
                if not self._judge.shortfall(step, best):
                    self._last = best
                    return best
        return None

    def _improvements(
        self, step: Step, best: dict[str, Any], name: str, stops: list[Any]
    ) -> Iterator[dict[str, Any]]:
        while stops:
            stride, gaps = -(-len(stops) // _TRIED_AT_ONCE), {}
            for place in dict.fromkeys([*range(0, len(stops), stride), len(stops) - 1]):
                gaps[place] = self._judge.shortfall(step, tried := best | {name: stops[place]})
                if gaps[place] < self._judge.shortfall(step, best):
                    yield (best := tried)
            nearest = min(gaps, key=gaps.__getitem__)
            stops = stops[max(nearest - stride + 1, 0) : nearest + stride] * (stride > 1)
