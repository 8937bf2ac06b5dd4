import numpy as np
from pytest import approx


def titles(app):
    return [panel.title.text() for panel in app.view.panels if panel.isVisible()]


def test_models_are_added_edited_and_removed_up_to_eight(app):
    app.go_to("compare")
    models = app.window.model_dock.list
    app.press(models.add)
    app.family("Nearest neighbours")
    app.type("model.k", "9")
    app.settle()
    assert titles(app) == ["linear", "quadratic", "5-NN", "full tree", "9-NN"]
    app.choose(models.chosen, "quadratic")
    app.press(models.remove)
    result = app.settle()
    assert titles(app) == ["linear", "5-NN", "full tree", "9-NN"]
    last = app.view.bars.parts["variance"].opts
    assert last["x0"] + last["width"] == approx(result.errors.value["test_error"])
    for _ in range(5):
        app.press(models.add)
    app.settle()
    assert len(titles(app)) == 8 and not models.add.isEnabled()
    assert len({str(panel.box.viewRange()) for panel in app.view.panels}) == 1


def test_clicking_a_model_opens_it_in_trade_off(app):
    app.go_to("compare")
    app.click(app.view.panels[2], 0, 0)
    assert app.settle().setup.model.name == "5-NN" and app.window.document.workspace.lab == "tradeoff"
    app.go_to("compare")
    app.click(app.view.bars, 0.1, -3)
    assert app.settle().setup.model.name == "full tree"


def test_a_preset_draws_nine_sets_in_both_layouts_and_counts_all_runs(app):
    app.go_to("compare")
    app.type("runs", "12")
    app.source("Sine, seven models")
    result = app.settle()
    assert len(titles(app)) == 7 and result.done == 12
    assert np.isnan(app.view.panels[4].singles.getData()[1]).sum() == 9
    app.choose("panels", "By training set")
    app.settle()
    assert titles(app) == [f"training set {i}" for i in range(1, 10)]
    assert app.view.panels[8].models[6].getData()[1][:-1] == approx(result.errors.picture.fits[6, 8])


def test_a_model_that_cannot_be_fitted_is_named(app):
    app.go_to("compare")
    app.type("data.n", "3")
    app.settle()
    assert "5-NN" in app.window.stage.banner_text.text()
