import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx


def assert_pictures_agree(view):
    result, counts = view.result, view.result.confusion
    assert view.scores.handle.value == approx(result.threshold)
    assert (view.roc.knob.dot.pos().x(), view.roc.knob.dot.pos().y()) == approx((counts.fpr, counts.recall))
    for name, bars in view.scores.cells.items():
        assert np.abs(bars.opts["height"]).sum() == getattr(counts, name)
    assert f">{counts.fp}<" in view.confusion.cells[2, 1].text()


def test_the_threshold_moves_every_picture_with_no_refit(app, fits_started):
    before = app.go_to("classifier").confusion
    view = app.view
    edge = np.nanmean(view.boundary.edge.getData()[0])
    fits_started.clear()

    app.drag(view.scores, (0.5, -5), (0.9, -5))
    counts = app.settle().confusion
    assert app.setup.threshold == approx(0.9, abs=0.011)
    assert counts.tp < before.tp and counts.fp < before.fp
    assert np.nanmean(view.boundary.edge.getData()[0]) > edge + 0.5
    assert f"{counts.tp} / ({counts.tp} + {counts.fn})" in app.reading()
    assert_pictures_agree(view)

    app.drag(view.roc, (counts.fpr, counts.recall), (0.7, 1))
    assert app.settle().confusion.fpr == approx(0.7, abs=0.03)
    assert_pictures_agree(view)

    false_alarms = view.result.confusion.fp
    QTest.keyClick(view.roc, Qt.Key.Key_Right)
    assert app.settle().confusion.fp > false_alarms
    assert fits_started == []


def test_the_matrix_can_be_transposed(app):
    app.go_to("classifier")
    cells = app.view.confusion.cells
    assert "FN" in cells[1, 2].text() and "called" in cells[1, 0].text()
    app.press(app.view.confusion.transpose)
    assert "FP" in cells[1, 2].text() and "truly" in cells[1, 0].text()
    assert cells[3, 3].text() == "180"


def test_many_classes_are_one_against_the_rest(app):
    app.go_to("classifier")
    assert app.view.roc.best.isVisible()
    app.source("Iris")
    app.settle()
    app.choose("data.positive", "versicolor")
    assert app.settle().scored.is_positive.sum() == 15
    assert "not versicolor" in app.view.confusion.cells[1, 0].text()
    assert not app.view.boundary.isVisible() and not app.view.roc.best.isVisible()


def test_a_quantity_as_target_says_what_to_do(app, mixed_table):
    app.go_to("classifier")
    app.open(mixed_table)
    assert "holds classes" in app.window.stage.placeholder.text() and not app.view.isVisible()
    app.choose("data.target", "sold")
    assert app.settle().scored.positive == "yes" and app.view.isVisible()


def test_a_second_model_joins_the_roc_with_paired_tests(app):
    app.go_to("classifier")
    app.press(app.window.model_dock.list.add)
    app.family("Nearest neighbours")
    result = app.settle()
    assert np.trapezoid(*app.view.roc.rivals[0].getData()[::-1]) == approx(result.everyone[0].roc.auc)
    assert "DeLong" in app.reading() and "McNemar" in app.reading()


def test_costs_move_the_star_and_a_button_goes_there(app):
    app.go_to("classifier")
    before = app.view.roc.cheapest.getData()[1][0]
    app.type("miss_cost", "20")
    app.settle()
    star = np.ravel(app.view.roc.cheapest.getData())
    app.press(app.view.go_to_best)
    counts = app.settle().confusion
    assert (counts.fpr, counts.recall) == approx(star) and star[1] > before


def test_play_draws_the_curve_and_is_one_step_to_undo(app):
    app.go_to("classifier")
    app.press(app.view.play)
    app.qtbot.waitUntil(lambda: 0.1 < app.view.result.confusion.recall < 0.8)
    assert app.view.roc.curve.getData()[1].max() == approx(app.view.result.confusion.recall)
    app.press(app.view.play)
    assert app.view.roc.curve.getData()[0].max() == 1
    app.shortcut(Qt.Key.Key_Z)
    assert app.settle().setup.threshold is None


def test_play_does_nothing_while_the_plots_are_not_shown(app):
    app.go_to("classifier")
    app.window.stage.show_placeholder("Waiting")
    app.press(app.view.play)
    assert not app.view.play.isChecked() and not app.window.document.is_dragging


def test_the_tabs_show_precision_calibration_and_all_classes(app):
    counts = app.go_to("classifier").confusion
    tabs = app.view.details.tabBar()
    QTest.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(2).center())
    assert app.view.precision_recall.isVisible()
    assert np.ravel(app.view.precision_recall.dot.getData()) == approx([counts.recall, counts.precision])
    assert np.corrcoef(app.view.calibration.dots.getData())[0, 1] > 0.8
    app.source("Iris")
    app.settle()
    assert app.view.classes.isVisible() and app.view.classes.item(3, 3).text() == "45"
