import pytest

from engine.data.tables.table import TableData
from engine.document.presets import all_presets, preset_of
from engine.document.workspace import Workspace
from engine.labs import LABS


def test_data_and_model_carry_over_between_labs():
    edited = Workspace.opening().edited({"data.n": 33, "model": {"kind": "tree"}, "runs": 77})
    setup = edited.in_lab("learning-curve").setup
    assert (setup.data.n, setup.model.kind, setup.runs) == (33, "tree", 77)


def test_a_formula_comes_back_after_a_lab_that_cannot_use_it():
    opening = Workspace.opening()
    visit = opening.in_lab("classifier")
    assert visit.setup.data.kind == "classes"
    assert visit.in_lab("learning-curve").setup.data == opening.setup.data
    assert visit.edited({"data.shape": "rings"}).in_lab("tradeoff").setup.data.shape == "rings"


def test_an_edit_clears_the_settings_that_it_outdates(mixed_table):
    swept = Workspace.opening().edited({"sweep.parameter": "alpha"})
    assert swept.edited({"model": {"kind": "knn"}}).setup.sweep.parameter is None
    data = TableData(path=mixed_table, target="sold", positive="yes", features=("size", "price"))
    retargeted = swept.with_data(data).edited({"data.target": "price"}).setup.data
    assert (retargeted.features, retargeted.positive) == (("size",), None)


def test_the_tolerance_keeps_its_meaning_when_the_metric_changes():
    workspace = Workspace.opening().in_lab("learning-curve").edited({"tolerance": 0.25})
    assert workspace.edited({"metric": "rmse"}).setup.tolerance == 0.5


@pytest.mark.parametrize("preset", all_presets(), ids=lambda preset: preset.title)
def test_a_preset_is_valid_and_is_recognised(preset):
    lab = preset.only_in or ("bootstrap" if preset.data.kind == "population" else "tradeoff")
    setup = Workspace.opening().in_lab(lab).with_preset(preset).setup
    assert LABS[lab].plan(setup).runs > 1
    assert preset_of(lab, setup) is preset


@pytest.mark.parametrize("start", ["dartboard", "tradeoff", "learning-curve", "classifier"])
def test_the_chirp_preset_brings_its_learning_curve(start):
    preset = next(preset for preset in all_presets() if preset.title == "Chirp with 10-NN")
    setup = Workspace.opening().in_lab(start).with_preset(preset).in_lab("learning-curve").setup
    sizes = [case.n for case in LABS["learning-curve"].plan(setup).cases]
    assert (sizes[0], sizes[-1], setup.model.k, setup.metric) == (20, 1000, 10, "rmse")


def test_the_model_carries_across_a_lab_that_has_a_list_of_them():
    edited = Workspace.opening().edited({"model": {"kind": "forest"}})
    compared = edited.in_lab("compare").edited({"model.alpha": 3, "data.n": 12})
    assert compared.setup.models[0].alpha == 3
    setup = compared.in_lab("learning-curve").setup
    assert (setup.model.kind, setup.data.n) == ("forest", 12)


def test_a_table_survives_a_visit_to_the_dartboard(mixed_table):
    opened = Workspace.opening().with_data(TableData(path=mixed_table, target="price"))
    assert opened.in_lab("dartboard").edited({"spread": 2}).in_lab("tradeoff").setup == opened.setup


def test_darts_are_not_training_sets():
    assert Workspace.opening().in_lab("dartboard").edited({"runs": 5}).in_lab("compare").setup.runs == 500
