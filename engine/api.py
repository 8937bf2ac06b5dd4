"""Running a lab with no window and no Qt."""

import time
from collections import deque
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from engine.execution.pool import Workers
from engine.execution.work import Plan, Work
from engine.labs import LABS
from engine.labs.base.lab import AnyLab
from engine.labs.base.result import Result
from engine.labs.base.setup import Setup
from engine.messages import SetupError, quoted, suggestion
from engine.models import MODELS
from engine.models.base import Model
from engine.settings import Key, Settings, keys_of

_SECONDS_BETWEEN_RESULTS = 0.2


def lab_names() -> list[str]:
    return list(LABS)


def run(lab: str, settings: Mapping[str, Any] | None = None, pool: Workers | None = None) -> Result:
    """The final result of a lab. `settings` has the command line's keys, dotted or nested."""
    chosen = find_lab(lab)
    return deque(filter(None, work_on(chosen, chosen.setup.build(settings or {}), pool)), maxlen=1)[0]


def work_on(lab: AnyLab, setup: Setup, pool: Workers | None) -> Generator[Result | None, None, None]:
    """Ever more precise results, with None between them so that the caller is never kept waiting long.

    Raises SetupError for bad input, and SimulationError if no fit succeeds.
    """
    if pool and lab.always_pools:
        pool.start()
    plan = Plan.of(lab, setup)
    with closing(Work()) as work:
        # One run is over sooner than the workers would start. The user's code goes to them all the same.
        work.begin(plan, pool if plan.study.runs > 1 or setup.user_models else None)
        due = 0.0
        while work.is_busy:
            if work.advance() and (not work.is_busy or time.monotonic() >= due):
                yield work.result()
                due = time.monotonic() + _SECONDS_BETWEEN_RESULTS
            else:
                yield None


def keys(lab: str) -> dict[str, list[Key]]:
    """A lab's keys: its own under "", the others under a kind such as "model.kind=knn"."""
    setup = find_lab(lab).setup
    groups = {"": _named("", setup)}
    for name, field in setup.model_fields.items():
        if isinstance(field.default, Settings):
            groups[""] += _named(f"{name}.", type(field.default))
    groups |= {
        f"data.kind={kind}": _named("data.", data)
        for kind, data in setup.data_kinds().items()
        if keys_of(data)
    }
    if setup.model_fields.keys() & {"model", "models"}:
        groups |= {f"model.kind={kind}": _named("model.", family) for kind, family in MODELS.items()}
    return groups


def model_keys(model: Model) -> list[Key]:
    """Those of the user's own model are known only once it is there."""
    return [replace(key, name=f"model.{name}") for name, key in model.settings().items()]


def find_lab(name: str) -> AnyLab:
    if name not in LABS:
        raise SetupError("lab", f"there is no lab {quoted(name)}. {suggestion(name, LABS)}")
    return LABS[name]


def _named(prefix: str, settings: type[Settings]) -> list[Key]:
    return [replace(key, name=prefix + name) for name, key in keys_of(settings).items()]
