"""Tries settings at both ends of their ranges, each up to its first picture, in 2 GB of memory.

uv run python scripts/extremes.py [--quick] [LAB ...]

A case is sound if it is answered or refused. The cap needs Linux.
"""

import argparse
import gc
import importlib
import json
import multiprocessing
import os
import resource
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import product
from typing import Any

from pebble import ProcessPool

from engine import api
from engine.document.lesson import Step
from engine.labs import LABS
from engine.messages import SetupError
from engine.settings import Key
from gui.export.offscreen import need_application, staged_view
from gui.shell.exceptions import shielded

MAX_BYTES = 2 * 10**9
Case = dict[str, Any]
_SOURCES: dict[str, Case] = {
    "table": {"data.path": "example:diabetes"},
    "scores": {"data.path": "example:breast-cancer", "data.scores": ["mean radius"]},
}
# Lists declare no range.
_LISTS: dict[str, list[Any]] = {
    "offset": [[0, 0], [-1e9, 1e9]],
    "prior": [[0, 0], [-1e9, 1e9]],
    "sizes": [[1], [10_000]],
    "sweep.values": [[0], [25]],
    "threshold": [-1e308, 1e308],
}


def ends(key: Key) -> list[Any]:
    values = [*key.choices, *_LISTS.get(key.name, ())] if key.low is None else [key.low, key.high]
    return [value for value in ([False, True] if key.type == "boolean" else values) if value != key.default]


def each_alone(base: Case, keys: list[Key]) -> Iterator[Case]:
    return ({**base, key.name: value} for key in keys for value in ends(key))


def all_at(end: str, keys: list[Key]) -> Case:
    """The whole numbers, which are what makes work small or large."""
    return {key.name: getattr(key, end) for key in keys if key.type == "integer" and not key.editor}


def cases(lab: str, is_quick: bool) -> Iterator[Case]:
    """The quick ones vary the lab's own keys and those of its first kind of data."""
    groups = api.keys(lab)
    lab_keys = groups.pop("")
    kinds = {
        side: {name.partition("=")[2]: keys for name, keys in groups.items() if name.startswith(side)}
        for side in ("data", "model")
    }
    sources = [
        ({"data.kind": kind, **_SOURCES.get(kind, {})}, [] if kind in _SOURCES else keys)
        for kind, keys in kinds["data"].items()
    ]
    fitting = {"mode": "model"} if lab == "dartboard" else {}
    for source, keys in (sources[:1] if is_quick else sources) or [({}, [])]:
        cheap = {"model.kind": "linear"} if is_quick and kinds["model"] and lab != "compare" else {}
        yield from each_alone(source | cheap, lab_keys)
        yield from each_alone(source | cheap | fitting, keys)
        if not is_quick:
            yield from (source | all_at(end, lab_keys + keys) for end in ("low", "high"))
    for (source, keys), (kind, settings) in product(() if is_quick else sources, kinds["model"].items()):
        base = source | fitting | {"model.kind": kind}
        # Every lab fits a model in the same way, so one lab tries each of its settings alone.
        alone = each_alone(base, settings) if lab == "tradeoff" else ()
        together = (base | all_at(end, keys) | all_at(end, settings) for end in ("low", "high"))
        largest = base | all_at("high", keys) | all_at("high", settings) | {"model.bags": 0}
        yield from (_for_lab(lab, case) for case in (*alone, *together, largest))


def _for_lab(lab: str, case: Case) -> Case:
    if lab != "compare":
        return case
    model = {key.removeprefix("model."): case.pop(key) for key in list(case) if key.startswith("model.")}
    return case | {"models": [model, {"kind": "linear"}]}


def attempt(lab: str, case: Case, is_quick: bool) -> str:
    """Whether it was answered or refused. Raises on anything else."""
    gc.collect()
    faults: list[BaseException] = []
    # Qt hands an exception in a slot or a paint event to this hook.
    sys.excepthook = lambda _, error, __: faults.append(error)
    try:
        with closing(api.work_on(LABS[lab], LABS[lab].setup.build(case), None)) as results:
            result = next(filter(None, results))
    except SetupError:
        return "refused"
    json.dumps([result.to_json(), result.table()], allow_nan=False)
    if not is_quick:
        shielded(lambda: staged_view(Step(lab, result.setup), result, None).grab())
    faults += [RuntimeError(notice.text) for notice in result.warnings if notice.code == "failed-fits"]
    if faults:
        raise faults[0]
    return "answered"


def _prepare_worker() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    warnings.simplefilter("error", RuntimeWarning)
    need_application()
    importlib.import_module("sklearn.ensemble")  # So that no case is slow because it is the first.
    # As in the window, garbage is never collected in the middle of painting.
    gc.disable()
    gc.freeze()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*", default=api.lab_names(), metavar="LAB")
    parser.add_argument("--quick", action="store_true", help="leave out the models, combinations and drawing")
    parser.add_argument("--patience", type=float, help="list as slow what shows nothing in these seconds")
    options = parser.parse_args()
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    counts: Counter[str] = Counter()
    context: Any = multiprocessing.get_context("spawn")
    with ProcessPool(1, initializer=_prepare_worker, context=context) as pool:
        for lab, case in ((name, case) for name in options.labs for case in cases(name, options.quick)):
            future = pool.schedule(attempt, (lab, case, options.quick), timeout=options.patience)
            try:
                outcome, detail = future.result(), ""
            except TimeoutError:
                outcome, detail = "slow", ""
            except Exception as error:
                outcome, detail = "failed", getattr(error, "traceback", traceback.format_exc())
            counts[outcome] += 1
            if outcome in ("slow", "failed"):
                print(outcome, lab, json.dumps(case), detail, flush=True)
    print(", ".join(f"{counts[outcome]} {outcome}" for outcome in ("answered", "refused", "slow", "failed")))
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
