import numpy as np
from pytest import approx

from gui.plots.tables import table_of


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


def test_a_model_that_cannot_be_fitted_leaves_the_others_drawn(app):
    app.go_to("compare")
    app.type("data.n", "3")
    result, panels = app.settle(), app.view.panels
    assert (
        titles(app) == ["linear", "quadratic", "5-NN", "full tree"]
        and not app.window.stage.banner.isVisible()
    )
    assert panels[2].reason.text().startswith("5 neighbours is more than the 3 points")
    assert "5-NN is left out" in app.reading() and not len(panels[2].average.getData()[0])
    assert panels[3].average.getData()[1][:-1] == approx(result.errors.picture.average[2])
    bars = app.view.bars.parts["variance"].opts
    assert bars["y0"] + bars["height"] / 2 == approx([0, -1, -3])

    app.click(panels[2], 0, 0)
    app.type("model.k", "2")
    assert app.settle().names == ["linear", "quadratic", "2-NN", "full tree"] and not panels[2].reason.text()


def test_editing_a_model_refits_it_alone_and_planes_have_one_scale(app, fits_started):
    app.shorten()
    app.go_to("compare")
    app.source("Two Gaussians")
    app.type("runs", "3")
    app.settle()
    fits_started.clear()
    app.choose(app.window.model_dock.list.chosen, "5-NN")
    app.type("model.k", "7")
    app.settle()
    assert [case.model.name for study in fits_started for case in study.cases] == ["7-NN"]
    for size in ((1366, 768), (1000, 900)):
        app.window.resize(*size)
        app.qtbot.wait(30)
        across, up = app.view.panels[1].box.viewPixelSize()
        assert across == approx(up, rel=0.02)


def test_a_table_is_scored_in_the_chosen_metric_and_an_edit_refits_one_model(app, fits_started):
    app.go_to("compare")
    app.source("Diabetes")
    app.settle()
    app.choose("metric", "MAE")
    found = app.settle().to_json()
    differences, parts, curves = app.view.contest_plots
    assert not titles(app) and differences.isVisible() and curves.quantity("y") == "MAE"
    drawn = np.concatenate([dots.getData()[0] for dots in differences.dots.values()])
    assert sorted(drawn) == approx(sorted(each["change"] for each in found["differences"]))
    assert all(len(table_of(plot)) > 4 for plot in (differences, parts, curves))
    fits_started.clear()
    app.type("model.alpha", "5")
    app.settle()
    assert [study.model.alpha for study in fits_started if hasattr(study, "remedies")] == [5]
    app.choose("view", "The fits")
    app.settle()
    assert len(titles(app)) == 4 and not differences.isVisible()
    app.choose("view", "Which is better")
    app.settle()
    app.source("Step")
    assert app.settle().setup.metric is None and app.view.bars.isVisible()
