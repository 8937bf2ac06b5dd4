"""Dartboard: what are bias and variance?"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, SerializeAsAny

from engine.data.base import FormHints
from engine.data.simulated.base import SimulatedCurve
from engine.labs.base.costs import check_fit
from engine.labs.base.lab import Lab, model_hints
from engine.labs.base.reading import FIGURES, Reading, Term, sum_of
from engine.labs.base.result import Result
from engine.labs.base.setup import ModelSetup, runs_setting
from engine.labs.tradeoff.reading import unstable_notice
from engine.messages import Notice, SetupError, counted, number
from engine.settings import setting
from engine.stats.board import FIGURE_NAMES, Board
from engine.stats.moments import HeavyTail
from engine.studies.base import Progress
from engine.studies.darts import ModelThrows, StandardThrows, Throws
from engine.task import Floats, Task

Coordinate = Annotated[float, Field(ge=-1e9, le=1e9)]
SHARES = np.linspace(0, 1, 101)
_CORNER_SPREADS = {"low variance": 0.4, "high variance": 1.3}
_CORNER_OFFSETS = {"low bias": (0, 0), "high bias": (2.4, 1.8)}
_GPS_KEYS = {"offset", "spread", "shrinkage", "prior"}
_HIDDEN = {
    "gps": {"data", "model", "inputs"},
    "corners": {"data", "model", "inputs", *_GPS_KEYS},
    "model": {"data.test_low", "data.test_high", *_GPS_KEYS},
}


class DartboardSetup(ModelSetup):
    takes = (SimulatedCurve,)
    data: SerializeAsAny[SimulatedCurve]

    runs: int = runs_setting("Darts", "How many readings, or training sets, are drawn")
    mode: Literal["gps", "corners", "model"] = setting(
        "gps",
        "Board",
        "GPS readings; low and high bias against low and high variance; or a model's predictions",
        choices={"gps": "GPS readings", "corners": "Four cases", "model": "Model's predictions"},
        order=-1,
    )
    offset: tuple[Coordinate, Coordinate] = setting(
        (1.5, 1.0),
        "Offset",
        "Where the readings centre, as [x, y]; the truth is at [0, 0]",
        reveals_truth=True,
    )
    spread: float = setting(
        1.5, "Spread", "Standard deviation of a reading on each axis", low=0, high=1e9, slider=(0, 3)
    )
    shrinkage: float = setting(
        0.0, "Shrinkage", "How far each reading is pulled to the prior guess", low=0, high=1, slider=(0, 1)
    )
    prior: tuple[Coordinate, Coordinate] = setting(
        (1.0, 3.0), "Prior guess", "The position guessed before any reading, as [x, y]"
    )
    inputs: tuple[Coordinate, Coordinate] | None = setting(
        None, "Predict at", "The two values of x at which the model predicts"
    )


@dataclass(frozen=True, eq=False)
class DartboardResult(Result[DartboardSetup]):
    """`raw` is the board before shrinkage. `inputs` is set when the darts are a model's predictions."""

    raw: Board
    board: Board
    throws: Throws
    inputs: tuple[float, float] | None

    @property
    def knows_truth(self) -> bool:
        return self.setup.mode != "corners"

    @property
    def status(self) -> str:
        return super().status if self.inputs else f"{self.done:,} of {self.runs:,} readings"

    @cached_property
    def shrinkage_curve(self) -> dict[str, Floats]:
        return self.raw.shrinkage_curve(np.array(self.setup.prior), SHARES)

    @property
    def best_share(self) -> int:
        return int(self.shrinkage_curve["squared_error"].argmin())

    @cached_property
    def corners(self) -> dict[str, Board]:
        cases = product(_CORNER_OFFSETS.items(), _CORNER_SPREADS.items())
        return {
            f"{bias}, {variance}": Board.of(np.zeros(2), spread * self.throws.darts + offset)
            for (bias, offset), (variance, spread) in cases
        }

    @cached_property
    def reading(self) -> Reading:
        return self.reading_of_first(None)

    def reading_of_first(self, count: int | None) -> Reading:
        """The reading when only the first few darts have landed."""
        if self.setup.mode == "corners":
            errors = {name: board.first(count).value["squared_error"] for name, board in self.corners.items()}
            terms = tuple(
                Term(number(error, 1), "squared error", workings=tuple(name.split(", ")))
                for name, error in errors.items()
            )
            return Reading(
                terms,
                (
                    "Bias moves the whole cloud off the centre, and variance widens it.",
                    "Either one adds to the squared error.",
                ),
            )
        board = self.board.first(count)
        doubts = {} if _unstable(self.board) else board.standard_error
        terms = sum_of(*((*FIGURES[name], board.value[name], doubts.get(name)) for name in FIGURE_NAMES))
        if self.is_blind:
            blind = "Without the truth, the scatter can be measured but the bias cannot."
            return Reading((Term(terms[2].value, *FIGURES["variance"]),) * (len(board.darts) > 1), (blind,))
        if len(board.darts) == 1:
            return Reading(terms[:1], ("One dart has an error, but bias and variance take many to see.",))
        centre = number(float(np.hypot(*(board.mean - board.truth))))
        sentences = [
            f"The mean of {counted(len(board.darts), 'dart')} lies {centre} from the truth (the arrow), "
            f"and they scatter {number(board.spread)} around that mean (the ring)."
        ]
        if self.inputs:
            where = " and ".join(number(x, 10 * np.ptp(self.setup.data.span)) for x in self.inputs)
            sentences.insert(0, f"Each dart is one training set: its fit's predictions at x = {where}.")
        elif count is None:
            sentences.append(self._shrinkage_sentence())
        return Reading(terms, tuple(sentences))

    def _shrinkage_sentence(self) -> str:
        curve, best = self.shrinkage_curve, self.best_share
        before, after = curve["squared_error"][[0, best]]
        if after >= 0.99 * before:
            return "Shrinking towards this prior guess gains nothing to speak of."
        price = (
            "at the price of more bias" if curve["bias2"][best] > curve["bias2"][0] else "and adds no bias"
        )
        change = f"from {number(before)} to {number(after)}"
        return f"Shrinkage of {SHARES[best]:.2f} takes the error {change}, {price}."

    def figures(self) -> dict[str, Any]:
        board = self.board
        figures = {
            **board.value,
            "standard_error": board.standard_error,
            "mean": board.mean.tolist(),
            "truth": board.truth.tolist(),
        }
        if self.inputs:
            return figures | {"inputs": self.inputs}
        if self.setup.mode == "corners":
            return figures | {
                "corners": [{"name": name, **board.value} for name, board in self.corners.items()]
            }
        return figures | {
            "best_shrinkage": round(float(SHARES[self.best_share]), 2),
            "lowest_squared_error": self.shrinkage_curve["squared_error"][self.best_share],
        }

    def table(self) -> list[list[str]]:
        if self.setup.mode == "gps":
            curve = self.shrinkage_curve
            rows = {
                f"shrinkage {SHARES[i]:g}": {name: curve[name][i] for name in curve}
                for i in range(0, 101, 20)
            }
        else:
            boards = {self.setup.model.name: self.board} if self.inputs else self.corners
            rows = {name: board.value for name, board in boards.items()}
        header = [*(FIGURES[name][0] for name in FIGURE_NAMES), ""]
        return [
            header,
            *(
                [*(number(row[n], row["squared_error"]) for n in FIGURE_NAMES), name]
                for name, row in rows.items()
            ),
        ]


class Dartboard(Lab[DartboardSetup, StandardThrows | ModelThrows]):
    setup = DartboardSetup

    def plan(self, setup: DartboardSetup) -> StandardThrows | ModelThrows:
        if setup.mode != "model":
            return StandardThrows(setup.seed, setup.runs)
        data, (low, high) = setup.data.unshifted(), setup.data.span
        data.grid()
        check_fit(setup.model, Task(), data.n)
        width = high - low
        inputs = setup.inputs or (low + width / 2, low + width * 0.85)
        if not all(low <= x <= high for x in inputs) or not np.isfinite(data.curve(np.array(inputs))).all():
            raise SetupError("inputs", f"both must lie from {low:g} to {high:g}, where f is defined.")
        return ModelThrows(data, setup.model, inputs, setup.seed, setup.runs)

    def report(
        self, setup: DartboardSetup, progress: Progress[StandardThrows | ModelThrows]
    ) -> DartboardResult:
        study, throws = progress.study, progress.summary
        warnings: tuple[Notice, ...] = progress.notices
        inputs = study.inputs if isinstance(study, ModelThrows) else None
        if inputs:
            raw = board = Board.of(setup.data.curve(np.array(inputs)), throws.darts)
            warnings += (*_unstable(board), *setup.model.notices(Task(), setup.data.n))
        else:
            raw = Board.of(np.zeros(2), setup.spread * throws.darts + setup.offset)
            board = raw.shrunk(np.array(setup.prior), setup.shrinkage)
        return DartboardResult(setup, progress.done, progress.runs, warnings, raw, board, throws, inputs)

    def lab_hints(self, setup: DartboardSetup) -> FormHints:
        return FormHints(hidden=frozenset(_HIDDEN[setup.mode])) | model_hints(
            setup.model, Task(), setup.data.n
        )

    def follow(self, old: DartboardSetup, new: DartboardSetup) -> DartboardSetup:
        has_moved = (old.data.problem, old.data.span) != (new.data.problem, new.data.span)
        return new.changed(inputs=None) if has_moved else new


def _unstable(board: Board) -> tuple[Notice, ...]:
    tail = HeavyTail(1, len(board.darts))
    tail.add(np.square(board.darts - board.truth).sum(axis=1)[None])
    return unstable_notice(["these inputs"] if tail.flags(1e-20)[0] else [])
