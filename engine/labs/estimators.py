"""Estimators: how good are those estimates, really?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, SerializeAsAny, field_validator

from engine.data.base import FormHints
from engine.data.simulated.base import Simulated
from engine.labs.base.costs import check_fit, check_run
from engine.labs.base.lab import Lab, model_hints
from engine.labs.base.reading import Reading, Role, Term
from engine.labs.base.resampling import ResamplingSetup, smallest_training_set, unused_keys
from engine.labs.base.result import Result
from engine.labs.base.setup import SimulatedSetup, runs_setting
from engine.labs.base.sweep import SweepAxis, follow_sweep, sweep_hints
from engine.messages import Notice, listed, number
from engine.settings import setting
from engine.stats.grading import Grade
from engine.stats.moments import HeavyTail, is_clearly_positive
from engine.stats.resampling import METHOD_NAMES, Method
from engine.stats.splits import Rows
from engine.studies.base import Progress
from engine.studies.data_sets import fit_count
from engine.studies.estimators import Estimator, EstimatorsStudy
from engine.studies.resampled import resampled_data, source_of
from engine.task import Floats, Task

_NAMES = {"train": "Training error", **METHOD_NAMES}
_FOLD_COUNTS = (2, 3, 5, 10, 20, 50)


class EstimatorsSetup(ResamplingSetup, SimulatedSetup):
    takes = (Simulated,)
    data: SerializeAsAny[Simulated]

    runs: int = runs_setting("Data sets", "How many data sets the whole exercise is repeated on")
    show: Literal["methods", "folds", "tuning"] = setting(
        "methods",
        "Compare",
        "The chosen methods; K-fold for K from 2 to n; or the score that chose a model beside the nested one",
        choices={"methods": "Methods", "folds": "K from 2 to n", "tuning": "Tuning's optimism"},
        order=-1,
    )
    methods: Annotated[tuple[Literal["train"] | Method, ...], Field(min_length=1)] = setting(
        ("train", "holdout", "kfold", "loo", "632plus"),
        "Methods",
        f"Any of {', '.join(_NAMES)}",
        choices=_NAMES,
        editor="options",
        order=-1,
    )

    @field_validator("methods", mode="before")
    @classmethod
    def _known_methods(cls, given: Any) -> Any:
        names = (
            list(dict.fromkeys(str(name).lower() for name in given))
            if isinstance(given, list | tuple)
            else []
        )
        if not names or not set(names) <= _NAMES.keys():
            raise ValueError(f"must be a list of one or more of {', '.join(_NAMES)}.")
        return names

    def estimators(self, n: int) -> tuple[Estimator, ...]:
        if self.show == "tuning":
            best = Estimator(
                "best-score", "Best K-fold score", self.resampling_plan("kfold"), reports_best=True
            )
            untuned = Estimator("kfold", "K-fold, not tuned", self.resampling_plan("kfold"))
            return best, Estimator("nested", _NAMES["nested"], self.resampling_plan("nested")), untuned
        if self.show == "folds":
            folded = (
                Estimator("kfold", f"K = {k}", self.resampling_plan("kfold", k))
                for k in _FOLD_COUNTS
                if k < n
            )
            return *folded, Estimator("loo", f"K = n = {n}", self.resampling_plan("loo"))
        names = _NAMES | {"kfold": f"{self.folds}-fold"}
        return tuple(
            Estimator(m, names[m], None if m == "train" else self.resampling_plan(m)) for m in self.methods
        )


@dataclass(frozen=True, eq=False)
class EstimatorsResult(Result[EstimatorsSetup]):
    """`estimates` and `truths` are shaped (estimators, data sets)."""

    estimators: tuple[Estimator, ...]
    estimates: Floats
    truths: Floats
    n: int
    loss: str

    @property
    def status(self) -> str:
        return f"{self.done:,} of {self.runs:,} data sets"

    @cached_property
    def grades(self) -> list[Grade]:
        return [Grade.of(*pair) for pair in zip(self.estimates, self.truths, strict=True)]

    @property
    def fold_counts(self) -> list[int | None]:
        return [
            self.n if e.method == "loo" else (e.resampling and e.resampling.folds) or None
            for e in self.estimators
        ]

    @cached_property
    def reading(self) -> Reading:
        return self.reading_of(0)

    def reading_of(self, place: int) -> Reading:
        """The figures of one estimator, and what the comparison shows."""
        grade, name = self.grades[place], self.estimators[place].name
        captions: dict[str, tuple[str, Role]] = {
            "bias": ("bias", "bias"),
            "sd": ("SD", "variance"),
            "rmse": ("RMSE", "test"),
        }
        scale = grade.value["rmse"]
        terms = tuple(
            Term(
                number(grade.value[figure], scale),
                *caption,
                workings=(
                    f"± {number(grade.standard_error[figure], scale)}",
                    name if figure == "bias" else "",
                ),
            )
            for figure, caption in captions.items()
        )
        compare = {"methods": self._about_methods, "folds": self._about_folds, "tuning": self._about_tuning}
        target = "The target is the true error of each data set's own fit."
        return Reading(terms, (*compare[self.setup.show](), target))

    def _about_methods(self) -> list[str]:
        names = [estimator.name for estimator in self.estimators]
        hopeful = [
            n
            for n, g in zip(names, self.grades, strict=True)
            if g.value["bias"] < -2 * g.standard_error["bias"]
        ]
        closest = min(range(len(names)), key=lambda place: self.grades[place].value["rmse"])
        squares = np.square(self.estimates - self.truths)
        is_clear = all(
            is_clearly_positive(squares[place] - squares[closest])
            for place in range(len(names))
            if place != closest
        )
        doubt = "" if is_clear else ", but by no more than Monte-Carlo error"
        sentences = [f"Lowest RMSE: {names[closest]}{doubt}."] if len(names) > 1 else []
        return sentences + ([f"Too low on average: {', '.join(hopeful)}."] if hopeful else [])

    def _about_folds(self) -> list[str]:
        if len(self.estimators) < 2:
            return []
        misses = self.estimates - self.truths
        squares = np.square(misses - misses.mean(axis=1, keepdims=True))
        steadiest = int(squares[:-1].mean(axis=1).argmin())
        excess = squares[-1] - squares[steadiest]
        verdict = (
            "more than"
            if is_clearly_positive(excess)
            else "less than"
            if is_clearly_positive(-excess)
            else "not clearly more or less than"
        )
        loo_sd, other = (number(self.grades[place].value["sd"]) for place in (-1, steadiest))
        return [
            f"With this model, leave-one-out (SD {loo_sd}) varies {verdict} the steadiest other choice, "
            f"{self.estimators[steadiest].name} (SD {other}). Try a less stable model, or a more stable one."
        ]

    def _about_tuning(self) -> list[str]:
        def verdict(grade: Grade) -> str:
            bias = grade.value["bias"]
            if not abs(bias) > 2 * grade.standard_error["bias"]:
                return "shows no clear bias"
            return f"is {number(abs(bias))} too {'low' if bias < 0 else 'high'} on average"

        best, nested, untuned = self.grades
        sentences = [
            f"The score that chose the model {verdict(best)}; the nested estimate {verdict(nested)}."
        ]
        misses = self.estimates - self.truths
        if untuned.value["bias"] > 2 * untuned.standard_error["bias"] and is_clearly_positive(
            misses[2] - misses[0]
        ):
            # Training on fewer rows raises every K-fold score, and can mask the optimism.
            sentences.append(f"Untuned K-fold {verdict(untuned)}, so choosing has flattered the score.")
        return sentences

    def figures(self) -> dict[str, Any]:
        rows = zip(self.estimators, self.fold_counts, self.grades, strict=True)
        return {
            "loss": self.loss,
            "estimators": [
                {
                    "method": e.method,
                    "folds": k,
                    **g.value,
                    "correlation": g.correlation,
                    "standard_error": g.standard_error,
                }
                for e, k, g in rows
            ],
        }

    def table(self) -> list[list[str]]:
        rows = (
            [
                *(number(value, grade.value["rmse"]) for value in grade.value.values()),
                number(grade.correlation, 0.5),
                e.name,
            ]
            for e, grade in zip(self.estimators, self.grades, strict=True)
        )
        return [["bias", "SD", "RMSE", "correlation", "estimator"], *rows]


class Estimators(Lab[EstimatorsSetup, EstimatorsStudy]):
    title = "Estimators"
    question = "How good are those estimates, really?"
    setup = EstimatorsSetup
    needs_truth = True

    def plan(self, setup: EstimatorsSetup) -> EstimatorsStudy:
        task, n, smallest = _sizes(setup)
        estimators = setup.estimators(n)
        for size in (smallest, n):
            check_fit(setup.model, task, size)
        is_tuned = any(estimator.is_tuned for estimator in estimators)
        axis = SweepAxis.of(setup.sweep, setup.model, task, smallest) if is_tuned else None
        candidates = tuple(axis.models[index] for index in sorted(set(axis.listed))) if axis else ()
        fits = (
            (
                candidates if estimator.is_tuned else (setup.model,),
                n,
                fit_count(estimator.resampling, n) if estimator.resampling else 1,
            )
            for estimator in estimators
        )
        check_run(setup.data, task, fits, "fewer splits")
        return EstimatorsStudy(
            setup.data, setup.model, candidates, estimators, setup.seed, setup.runs, smallest
        )

    def report(self, setup: EstimatorsSetup, progress: Progress[EstimatorsStudy]) -> EstimatorsResult:
        study, task, n = progress.study, setup.data.learning_task, setup.data.n
        estimates, truths = progress.summary.transpose(2, 0, 1)
        warnings = (
            *_unstable(study, estimates - truths),
            *setup.model.notices(task, study.smallest_training_set),
            *progress.notices,
        )
        loss = "error rate" if task.classes else "mean squared error"
        return EstimatorsResult(
            setup, progress.done, progress.runs, warnings, study.estimators, estimates, truths, n, loss
        )

    def lab_hints(self, setup: EstimatorsSetup) -> FormHints:
        table = resampled_data(source_of(setup.data), setup.seed, 0).table
        estimators = setup.estimators(table.rows)
        hidden = unused_keys(e.resampling.method for e in estimators if e.resampling)
        hidden |= {"methods"} if setup.show != "methods" else set()
        hidden |= {"folds"} if setup.show == "folds" else set()
        hidden |= set() if any(e.is_tuned for e in estimators) else {"sweep.parameter", "sweep.values"}
        hints = sweep_hints(setup.sweep, setup.model, table.task, table.rows)
        return hints | model_hints(setup.model, table.task, table.rows) | FormHints(hidden=frozenset(hidden))

    def follow(self, old: EstimatorsSetup, new: EstimatorsSetup) -> EstimatorsSetup:
        return follow_sweep(old, new)


def _sizes(setup: EstimatorsSetup) -> tuple[Task, int, int]:
    """The task, the size of a data set, and the smallest training set that any estimator takes from one."""
    table = resampled_data(source_of(setup.data), setup.seed, 0).table
    plans = [estimator.resampling for estimator in setup.estimators(table.rows) if estimator.resampling]
    smallest = min(
        (smallest_training_set(s, Rows(table.rows), (setup.seed,)) for s in plans), default=table.rows
    )
    # Stratifying rounds within each class, which can cost a row or two more.
    return table.task, table.rows, max(1, smallest - (2 if table.labels and plans else 0))


def _unstable(study: EstimatorsStudy, misses: Floats) -> tuple[Notice, ...]:
    tail = HeavyTail(*misses.shape)
    tail.add(np.square(misses))
    names = [e.name for e, is_shaky in zip(study.estimators, tail.flags(1e-24), strict=True) if is_shaky]
    text = f"Unstable for {listed(names, 3)}: a few data sets carry most of the spread."
    return (Notice("unstable-variance", text),) if names else ()
