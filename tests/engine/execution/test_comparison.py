"""Compare fits each model apart, and keeps its fits."""

import pytest
from pytest import approx

from engine.execution.work import Plan, Work
from engine.labs import LABS
from engine.messages import SimulationError
from engine.studies.errors import ErrorStudy

LAB = LABS["compare"]
MODELS = [{"kind": "linear"}, {"kind": "knn", "k": 3}, {"kind": "tree"}]


def finished(work, setup, allows_gaps=False):
    work.begin(Plan.of(LAB, setup, allows_gaps), None)
    while work.is_busy:
        work.advance()
    return work.result()


@pytest.fixture
def trials(monkeypatch):
    """Lists each model's name with the runs that it is fitted on. The runs in `trials.failing` fail."""

    class Trials(list):
        failing = range(0)

    def watched(study, runs):
        name = study.cases[0].model.name
        if name == "linear" and set(runs) & set(seen.failing):
            raise ValueError("no luck.")
        seen.extend((name, run) for run in runs)
        return trial(study, runs)

    seen, trial = Trials(), ErrorStudy.trial
    monkeypatch.setattr(ErrorStudy, "trial", watched)
    return seen


@pytest.mark.parametrize("data", [{"n": 15}, {"kind": "classes", "n": 30}, {"path": "example:iris"}])
def test_an_edit_refits_one_model_and_gives_the_result_of_a_fresh_run(trials, data):
    setup, work = LAB.setup.build({"data": data, "models": MODELS, "runs": 4, "editing": 1}), Work()
    finished(work, setup)
    trials.clear()
    edited = setup.edited({"model.k": 4})
    result = finished(work, edited)
    assert {name for name, _ in trials} == {"4-NN"}
    fresh = finished(Work(), edited)
    assert result.to_json() == fresh.to_json()
    assert (result.errors.picture.fits == fresh.errors.picture.fits).all()
    trials.clear()
    assert finished(work, edited.changed(models=edited.models[1:])).is_final and not trials


def test_an_edit_in_mid_run_lets_the_other_models_run_on(trials):
    setup, work = LAB.setup.build({"data.path": "example:iris", "models": MODELS, "runs": 5}), Work()
    work.begin(Plan.of(LAB, setup), None)
    while len(trials) < 9:
        work.advance()
    work.begin(Plan.of(LAB, setup.edited({"model": {"k": 9}})), None)
    while not work.has_result:
        work.advance()
    assert work.result().done == 2 and work.result().reading.sentences
    while work.is_busy:
        work.advance()
    assert len(trials) == len(set(trials)) == 3 + 3 * 5


def test_single_fits_stay_with_their_training_sets_when_one_model_fails_on_some(trials):
    setup = LAB.setup.build({"models": MODELS[::-1], "runs": 6})
    whole = finished(Work(), setup).errors.picture
    trials.failing = range(2)
    result = finished(Work(), setup)
    assert result.errors.picture.fits == approx(whole.fits[:, 2:])
    assert result.errors.picture.training_set(0)[1] == approx(whole.training_set(2)[1])
    assert result.warnings[0].text.startswith("linear: 2 of 6 training sets are left out")


def test_a_model_that_always_fails_is_left_out_only_where_gaps_are_allowed(trials):
    setup, trials.failing = LAB.setup.build({"models": MODELS, "runs": 4}), range(4)
    with pytest.raises(SimulationError, match="no luck"):
        finished(Work(), setup)
    found = finished(Work(), setup, allows_gaps=True).to_json()
    assert [model["test_error"] is None for model in found["models"]] == [True, False, False]
    assert found["warnings"][0]["text"] == "linear is left out: it could not be fitted: no luck."
    with pytest.raises(SimulationError, match="no luck"):
        finished(Work(), setup.changed(models=MODELS[:1]), allows_gaps=True)


def test_edited_points_that_are_too_few_for_one_model_leave_the_others_fitted():
    setup = LAB.setup.build({"models": MODELS, "runs": 2, "points": [[0, 0], [1, 1]]})
    result = finished(Work(), setup, allows_gaps=True)
    assert result.reasons == {1: "2 points are too few for it."}
    assert result.first_train_errors == approx([0, 0], abs=1e-12)
