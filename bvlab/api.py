"""Running a lab on the caller's own model and rows."""

import sys
import time
import warnings
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from bvlab import drawing
from bvlab.result import Result
from bvlab.tables import table_settings
from bvlab.workers import workers_for
from engine import SetupError
from engine.api import find_lab, work_on
from engine.document.lesson import Step
from engine.document.user_models import setup_with_models
from engine.execution.pool import Workers
from engine.labs.base.setup import Setup
from engine.models.user.blueprint import check_shipping
from engine.models.user.model import UserModel
from engine.models.user.scorer import metric_settings
from engine.settings import as_group, nested

_QUIET_SECONDS = 1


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
    settings: Mapping[str, Any] | None = None,
) -> Result:
    """More data, or a different model?

    `model` is a scikit-learn-compatible estimator, which is cloned and never changed. `X` is a pandas or
    polars frame or an array, shaped (rows, columns). `y`, `groups` and `time` are a value for each row, or
    the name of a column. `metric` is a name or a scikit-learn scorer, and `tolerance` is in its units. `cv`
    is a splitter. `settings` are further keys of the Diagnose lab. See `run` for the rest.
    """
    chosen = {"metric": metric, "tolerance": tolerance}
    settings = {**(settings or {}), **{key: value for key, value in chosen.items() if value is not None}}
    return run(
        "diagnose",
        settings,
        model=model,
        X=X,
        y=y,
        groups=groups,
        time=time,
        cv=cv,
        n_jobs=n_jobs,
        executor=executor,
    )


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
) -> Result:
    """The final result of any lab. `settings` has the command line's keys, dotted or nested.

    Fits run in this process, in `n_jobs` others (-1 for every core), or on a `concurrent.futures.Executor`.
    The numbers are the same. Raises SetupError for bad input, and SimulationError if the model cannot be
    fitted.
    """
    setup = _setup(lab, settings or {}, model, X, y, groups, time, cv)
    with workers_for(n_jobs, executor) as workers:
        if workers:
            _check_shipping(setup)
        return _final(Step(lab, setup), workers)


def show(
    model: Any, X: Any, y: Any, *, groups: Any = None, time: Any = None, metric: Any = None, cv: Any = None
) -> None:
    """Opens the window on the diagnosis. A script waits until it is closed, and a notebook goes on."""
    setup = _setup("diagnose", {} if metric is None else {"metric": metric}, model, X, y, groups, time, cv)
    _check_shipping(setup)
    drawing.open_window(Step("diagnose", setup), waits=not _is_notebook())


def _setup(
    lab: str, settings: Mapping[str, Any], model: Any, X: Any, y: Any, groups: Any, time: Any, cv: Any
) -> Setup:
    tree = nested(settings)
    if hasattr(tree.get("method"), "get_n_splits"):
        cv = tree.pop("method")
    if tree.get("metric") is not None and "scorer" in find_lab(lab).setup.model_fields:
        tree |= metric_settings(tree.pop("metric"))
    if any(given is not None for given in (X, y, groups, time, cv)):
        ours, theirs = table_settings(X, y, groups, time, cv), as_group("data", tree.get("data", {}))
        if "path" in theirs or "test" in theirs:
            raise SetupError(
                "X", "cannot be given together with a file. For a test set of your own, give cv."
            )
        tree["data"] = ours | theirs | {"exclude": (*ours.get("exclude", ()), *theirs.get("exclude", ()))}
    models = [] if model is None else list(model) if isinstance(model, list | tuple) else [model]
    return setup_with_models(
        find_lab(lab).setup, tree, [UserModel.of(each) for each in models]
    ).with_snapshot()


def _check_shipping(setup: Setup) -> None:
    for blueprint in filter(None, (model.blueprint for model in setup.user_models)):
        check_shipping(blueprint.estimator, "model")
    if scorer := getattr(setup, "scorer", None):
        check_shipping(scorer.function, "metric")


def _final(step: Step, workers: Workers | None) -> Result:
    stream = sys.stdout if _is_notebook() else sys.stderr if sys.stderr and sys.stderr.isatty() else None
    started, line, status = time.monotonic(), "", "Fitting…"
    # Fits on an executor's threads would otherwise leave the caller's warning filters in disarray.
    with warnings.catch_warnings(), closing(work_on(find_lab(step.lab), step.setup, workers)) as work:
        try:
            for news in work:
                if news:
                    result, status = news, news.status_with_cost
                seconds = time.monotonic() - started
                if stream and seconds > _QUIET_SECONDS and (now := f"{seconds:.0f} s: {status}") != line:
                    print(f"\r{now:{len(line)}}", end="", file=stream, flush=True)
                    line = now
        finally:
            if line:
                print(f"\r{'':{len(line)}}\r", end="", file=stream, flush=True)
    return Result(step, result)


def _is_notebook() -> bool:
    return "ipykernel" in sys.modules
