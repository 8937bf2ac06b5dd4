from contextlib import closing

import pytest

import bvlab
from engine import api
from engine.execution.pool import Pool
from engine.execution.simulation import Simulation
from engine.labs import LABS
from engine.messages import SimulationError
from engine.studies.curves import CurveProblem
from engine.studies.planes import PlaneProblem


def fail_on(monkeypatch, is_bad, problem=CurveProblem):
    trial = problem.trial

    def failing(self, study, runs):
        if any(map(is_bad, runs)):
            raise ValueError("singular matrix")
        return trial(self, study, runs)

    monkeypatch.setattr(problem, "trial", failing)


def test_failed_fits_are_counted_and_left_out(monkeypatch):
    fail_on(monkeypatch, lambda run: run % 10 == 3)
    result = api.run("tradeoff", {"runs": 40, "model.kind": "knn"})
    (notice,) = result.warnings
    assert notice.code == "failed-fits"
    assert "4 of 40" in notice.text and "singular matrix" in notice.text
    assert result.errors.picture.fits.shape[1] == 36


def test_a_fit_drawn_after_failed_ones_has_its_probabilities(monkeypatch):
    fail_on(monkeypatch, lambda run: run % 2, PlaneProblem)
    settings = {"runs": 200, "data.kind": "classes", "model.kind": "knn", "sweep.values": list(range(5, 20))}
    fits = api.run("tradeoff", settings).errors.picture.fits
    assert fits.shape[1] >= 10 and ((fits > 0) & (fits < 1)).any(axis=2).all()


def test_only_all_failing_is_an_error(monkeypatch):
    fail_on(monkeypatch, lambda run: True)
    with pytest.raises(SimulationError, match="singular matrix"):
        api.run("tradeoff", {"runs": 5})


def test_workers_give_exactly_the_result_of_one_process(mixed_table):
    settings = {"data.path": mixed_table, "data.target": "price", "runs": 12}
    assert bvlab.run("tradeoff", settings, n_jobs=-1).to_json() == api.run("tradeoff", settings).to_json()


def test_a_result_does_not_change_as_later_runs_arrive():
    lab = LABS["tradeoff"]
    setup = lab.setup.build({"runs": 2000, "model.kind": "knn"})
    with closing(Pool()) as pool:
        simulation = Simulation(lab.plan(setup), pool)
        simulation.advance()
        early = lab.report(setup, simulation.progress())
        figures, fits = early.to_json(), early.errors.picture.fits.copy()
        simulation.advance()
    assert not early.is_final and simulation.done > early.done
    assert early.to_json() == figures
    assert (early.errors.picture.fits == fits).all()
