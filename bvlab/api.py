"""Running a lab on the caller's own model and rows."""

import sys
import warnings
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from time import monotonic
from typing import Any

from bvlab import drawing
from bvlab.result import Result
from bvlab.setups import Given, check_sendable, setup_of
from bvlab.workers import workers_for
from engine.api import find_lab, keys, lab_names, work_on
from engine.document.lesson import Step
from engine.labs.base.model_list import MAX_MODELS
from engine.messages import SetupError, SimulationError

__all__ = [
    "Result",
    "SetupError",
    "SimulationError",
    "compare",
    "diagnose",
    "keys",
    "lab_names",
    "run",
    "show",
    "stream",
]

_QUIET_SECONDS = 1
# Few fits to halves of the table, as the answer does not rest on those.
_PAIRS = 10


def diagnose(
    model: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    time: Any = None,
    metric: Any = None,
    tolerance: float | None = None,
    n_jobs: int | None = None,
    executor: Any = None,
    cv: Any = None,
    sample_weight: Any = None,
    params: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Result:
    """More data, or a different model?

    `model` is a scikit-learn-compatible estimator, which is cloned and never changed. `X` is a pandas or
    polars frame or an array, shaped (rows, columns). `y`, `groups`, `time` and `sample_weight` are a value
    for each row, or the name of a column. `metric` is a name or a scikit-learn scorer, and `tolerance` is in
    its units. `cv` is a splitter, and `params` go to the model's `fit`. `settings` are further keys of the
    Diagnose lab. See `run` for the rest.
    """
    chosen = {"metric": metric, "tolerance": tolerance}
    settings = {**(settings or {}), **{key: value for key, value in chosen.items() if value is not None}}
    given = Given(model, X, y, groups, time, cv, sample_weight, params)
    return _final(_results("diagnose", settings, given, n_jobs, executor))


def compare(
    models: Mapping[str, Any] | Sequence[Any],
    X: Any,
    y: Any,
    *,
    metric: Any = None,
    groups: Any = None,
    time: Any = None,
    cv: Any = None,
    sample_weight: Any = None,
    params: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    executor: Any = None,
    settings: Mapping[str, Any] | None = None,
) -> Result:
    """Is the new model better? `models` maps names to estimators, and each is set against the first.

    `settings` are further keys of the Compare lab. See `diagnose` for the rest.
    """
    if not isinstance(models, Mapping | list | tuple) or not 2 <= len(models) <= MAX_MODELS:
        raise SetupError("models", f'needs 2 to {MAX_MODELS} estimators, as in {{"in use": a, "new": b}}.')
    settings = {
        "runs": _PAIRS,
        "models": [],
        **(settings or {}),
        **({} if metric is None else {"metric": metric}),
    }
    given = Given(models, X, y, groups, time, cv, sample_weight, params)
    return _final(_results("compare", settings, given, n_jobs, executor))


def run(
    lab: str,
    settings: Mapping[str, Any] | None = None,
    *,
    model: Any = None,
    X: Any = None,
    y: Any = None,
    n_jobs: int | None = None,
    executor: Any = None,
    groups: Any = None,
    time: Any = None,
    cv: Any = None,
    sample_weight: Any = None,
    params: Mapping[str, Any] | None = None,
) -> Result:
    """The final result of any lab. `settings` has the command line's keys, dotted or nested.

    Fits run in this process, in `n_jobs` others (-1 for every core), or on a `concurrent.futures.Executor`.
    The numbers are the same. Raises SetupError for bad input, and SimulationError if the model cannot be
    fitted.
    """
    given = Given(model, X, y, groups, time, cv, sample_weight, params)
    return _final(_results(lab, settings, given, n_jobs, executor))


def stream(
    lab: str,
    settings: Mapping[str, Any] | None = None,
    *,
    n_jobs: int | None = None,
    executor: Any = None,
    **given: Any,
) -> Generator[Result, None, None]:
    """Ever more precise results, of which the last is final. Close it to stop. It takes what `run` does."""
    with closing(_results(lab, settings, Given(**given), n_jobs, executor)) as results:
        yield from filter(None, results)


def show(
    model: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    time: Any = None,
    metric: Any = None,
    cv: Any = None,
    sample_weight: Any = None,
    params: Mapping[str, Any] | None = None,
) -> None:
    """Opens the window on the diagnosis. A script waits until it is closed, and a notebook goes on."""
    given = Given(model, X, y, groups, time, cv, sample_weight, params)
    setup = setup_of("diagnose", {} if metric is None else {"metric": metric}, given)
    check_sendable(setup)
    drawing.open_window(Step("diagnose", setup), waits=not _is_notebook())


def _results(
    lab: str, settings: Mapping[str, Any] | None, given: Given, n_jobs: int | None, executor: Any
) -> Generator[Result | None, None, None]:
    """With None between results, as `work_on` gives them."""
    step = Step(lab, setup_of(lab, settings or {}, given))
    with workers_for(n_jobs, executor) as workers:
        if workers:
            check_sendable(step.setup)
        with closing(work_on(find_lab(lab), step.setup, workers)) as work:
            yield from (None if news is None else Result(step, news) for news in work)


def _final(results: Generator[Result | None, None, None]) -> Result:
    """Shows the progress of long work, in a notebook or on a terminal."""
    screen = sys.stdout if _is_notebook() else sys.stderr if sys.stderr and sys.stderr.isatty() else None
    started, line, status = monotonic(), "", "Fitting…"
    # Fits on an executor's threads would otherwise leave the caller's warning filters in disarray.
    with warnings.catch_warnings(), closing(results):
        try:
            for news in results:
                if news:
                    result, status = news, news.status_with_cost
                seconds = monotonic() - started
                if screen and seconds > _QUIET_SECONDS and (now := f"{seconds:.0f} s: {status}") != line:
                    print(f"\r{now:{len(line)}}", end="", file=screen, flush=True)
                    line = now
        finally:
            if line:
                print(f"\r{'':{len(line)}}\r", end="", file=screen, flush=True)
    return result


def _is_notebook() -> bool:
    return "ipykernel" in sys.modules
