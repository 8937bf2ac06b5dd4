"""Checks that every lab must pass, with every kind of data and every model."""

import json
from itertools import product

import numpy as np
import pytest

import engine
from engine.labs import LABS
from engine.models import MODELS

SOURCES = ("formula", "classes", "regression table", "class table", "scores")
DOES_NOT_APPLY = {
    **{(lab, "scores"): "data.kind" for lab in ("tradeoff", "compare", "learning-curve")},
    **{("dartboard", source): "data.kind" for source in SOURCES[1:]},
    ("classifier", "formula"): "data.kind",
    ("classifier", "regression table"): "data.target",
}
SMALL = {
    "dartboard": {"runs": 2, "mode": "model"},
    "tradeoff": {"runs": 2},
    "compare": {"runs": 2},
    "learning-curve": {"runs": 2, "sizes": [15, 30]},
}
MODEL_SETTINGS = {kind: {"kind": kind} for kind in MODELS} | {"bagged": {"kind": "tree", "bags": 3}}


@pytest.fixture
def settings_for(mixed_table):
    def settings(lab, source, model):
        data = {
            "formula": {"kind": "formula"},
            "classes": {"kind": "classes", "shape": "moons", "n": 40},
            "regression table": {"kind": "table", "path": mixed_table, "target": "price"},
            "class table": {"kind": "table", "path": mixed_table, "target": "sold"},
            "scores": {"kind": "scores", "path": mixed_table, "target": "sold", "scores": ["size"]},
        }[source]
        own = (
            {"models": [MODEL_SETTINGS[model], {"k": 2}]}
            if lab == "compare"
            else {"model": MODEL_SETTINGS[model]}
        )
        return {"data": data, **own, **SMALL.get(lab, {})}

    return settings


@pytest.mark.parametrize(("lab", "source", "model"), list(product(LABS, SOURCES, MODEL_SETTINGS)))
def test_a_pairing_works_or_says_why_not(settings_for, lab, source, model):
    settings = settings_for(lab, source, model)
    if (lab, source) in DOES_NOT_APPLY:
        with pytest.raises(engine.SetupError) as refusal:
            engine.run(lab, settings)
        assert refusal.value.key == DOES_NOT_APPLY[lab, source]
        return
    streamed = list(engine.stream(lab, settings))
    stored = json.loads(json.dumps(streamed[-1].to_json(), allow_nan=False))
    assert [result.is_final for result in streamed] == [False] * (len(streamed) - 1) + [True]
    assert "failed-fits" not in [warning["code"] for warning in stored["warnings"]]
    assert stored["reading"] and len({len(row) for row in streamed[-1].table()}) == 1
    assert engine.run(lab, stored["setup"]).to_json() == stored


@pytest.mark.parametrize("lab", LABS)
def test_the_seed_decides_the_result(lab):
    def figures(seed):
        return engine.run(lab, {"seed": seed, **SMALL.get(lab, {})}).to_json() | {"setup": None}

    assert figures(1) == figures(1) != figures(2)


@pytest.mark.parametrize("lab", [name for name, lab in LABS.items() if "runs" in lab.setup.model_fields])
def test_a_long_run_streams_and_can_be_left(lab):
    results = engine.stream(lab, {"runs": 100_000})
    first = next(results)
    results.close()
    assert 2 <= first.done <= first.runs == 100_000


@pytest.mark.parametrize("lab", LABS)
def test_every_key_has_help_and_a_default_within_its_range(lab):
    for key in np.concatenate(list(engine.keys(lab).values())):
        assert key.help and key.label
        assert key.low is None or key.default is None or key.low <= key.default <= key.high
        assert key.slider is None or key.low <= key.slider[0] < key.slider[1] <= key.high
