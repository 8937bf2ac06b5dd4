"""A study holds its table, so that a report reads nothing and fits nothing."""

import os
from pathlib import Path

import pytest

from engine import api
from engine.data.readers.snapshot import Snapshot
from engine.data.tables import sheet, table
from engine.execution.pool import Pool
from engine.execution.work import Plan, Work
from engine.labs import LABS
from engine.models.base import Model
from small import SMALL

TABLE_LABS = [name for name, lab in LABS.items() if "table" in lab.setup.data_kinds()]
pytestmark = pytest.mark.usefixtures("few_remedies")


def settings_for(lab, path):
    model = {"model.kind": "linear"} if LABS[lab].setup.shares_model else {}
    return SMALL.get(lab, {}) | model | {"data": {"kind": "table", "path": path, "target": "sold"}}


def finished(work, plan):
    work.begin(plan, None)
    while work.is_busy:
        work.advance()
    return work


@pytest.mark.parametrize("lab", TABLE_LABS)
def test_a_file_saved_again_in_mid_run_changes_nothing(lab, mixed_table, monkeypatch):
    settings = settings_for(lab, mixed_table)
    expected = api.run(lab, settings).to_json()
    plan = Plan.of(LABS[lab], LABS[lab].setup.build(settings))
    file = Path(mixed_table)
    file.write_text("\n".join(file.read_text().splitlines()[:20]))
    sheet.SHEETS.clear()
    table.DATASETS.clear()
    monkeypatch.delattr(Snapshot, "of_file")
    work = finished(Work(), plan)
    monkeypatch.delattr(Model, "fit_each")
    assert work.result().to_json() == expected


def test_a_study_is_remembered_after_many_other_tables(mixed_table, write_table):
    def plan_for(path):
        return Plan.of(LABS["validation"], LABS["validation"].setup.build(settings_for("validation", path)))

    work = finished(Work(), plan_for(mixed_table))
    for rows in range(20, 40):
        plan_for(write_table(x=range(rows), sold=[row % 2 for row in range(rows)]))
    work.begin(plan_for(mixed_table), None)
    assert not work.is_busy and work.result().is_final


@pytest.mark.parametrize(("bytes_a_study", "is_kept"), [(10**9, True), (1, False)])
def test_large_studies_are_forgotten_sooner(monkeypatch, bytes_a_study, is_kept):
    monkeypatch.setattr("engine.execution.work._BYTES_A_STUDY", bytes_a_study)
    lab, work = LABS["tradeoff"], Work()
    plans = [Plan.of(lab, lab.setup.build({"seed": seed, "runs": 10})) for seed in range(3)]
    for plan in plans:
        finished(work, plan)
    work.begin(plans[0], None)
    assert work.is_busy != is_kept


def test_another_content_under_the_same_name_is_another_study(write_table):
    def study(y):
        path = write_table(x=range(12), y=y)
        return LABS["validation"].plan(
            LABS["validation"].setup.build({"data.path": path, "data.target": "y"})
        )

    assert study([0, 1] * 6) == study([0, 1] * 6) != study([1, 0] * 6)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="affinity needs Linux")
def test_the_pool_has_a_worker_for_each_core_that_it_may_use():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert Pool().size == 1
    finally:
        os.sched_setaffinity(0, allowed)
