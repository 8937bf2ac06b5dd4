import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from pytest import approx


def test_dragging_the_tolerance_and_n_moves_the_regime_with_no_refit(app, fits_started):
    app.go_to("learning-curve")
    app.source("Chirp with 10-NN")
    assert app.settle().curve.test[[0, -1]] == approx([2.71, 0.361], rel=0.02)
    assert "high bias" in app.reading()
    fits_started.clear()
    view = app.view
    app.drag(view.plot, (1.8, 0.5), (1.8, 1.37))
    assert app.settle().setup.tolerance == approx(1.37, abs=0.03)
    assert "high variance" in app.reading() and "bagging" in app.reading()
    app.drag(view.plot, (np.log10(200), 2.2), (np.log10(690), 2.2))
    assert app.settle().setup.data.n == 700 and "test error is within" in app.reading()
    QTest.keyClick(view.plot, Qt.Key.Key_Left)
    assert app.settle().setup.data.n == 500
    app.drag(view.plot, (1.8, app.setup.tolerance), (1.8, 0.15))
    app.settle()
    assert [label.toPlainText() for label in view.zone_labels.values() if label.toPlainText()] == [
        "ε is below the noise"
    ]
    assert fits_started == []


def test_the_metric_moves_the_noise_floor(app):
    app.go_to("learning-curve")
    assert app.view.curves.lines["noise"].getData()[1] == approx(0.25)
    app.choose("metric", "RMSE")
    app.settle()
    assert app.view.curves.lines["noise"].getData()[1] == approx(0.5)


def test_one_jagged_run_stands_beside_the_average(app):
    test_runs, _ = app.go_to("learning-curve").singles()
    assert app.view.one_run[0].getData()[1] == approx(test_runs[:, 0])
    app.press(app.view.next_run)
    assert app.view.one_run[0].getData()[1] == approx(test_runs[:, 1])
    app.press(app.view.show_run)
    assert not app.view.one_run[0].isVisible()


def test_a_table_has_no_noise_floor_and_its_n_can_be_dragged(app, mixed_table):
    app.go_to("learning-curve")
    app.open(mixed_table)
    assert len(app.view.curves.lines["noise"].getData()[1]) == 0
    QTest.keyClick(app.view.plot, Qt.Key.Key_Left)
    assert app.settle().to_json()["measured_at_n"] == app.setup.at_n == 50
    assert len(app.view.parts.lines["bias2_plus_noise"].getData()[1]) > 3


def test_clicking_a_cell_of_the_map_sets_both_values_with_no_refit(app, fits_started):
    app.go_to("learning-curve")
    app.type("runs", "40")
    app.family("Nearest neighbours")
    app.choose("show", "Map over complexity")
    grid = app.settle().map
    fits_started.clear()
    row, column = grid.axis.values.index(25), grid.sizes.index(300)
    app.click(app.view.map.plot, column, row)
    app.settle()
    assert (app.setup.model.k, app.setup.data.n) == (25, 300)
    across, down = (curves.lines["test_error"].getData()[1] for curves in app.view.map.curves)
    assert across == approx(grid.test[row], nan_ok=True) and down == approx(grid.test[:, column])
    assert app.view.map.best.getData()[1].tolist() == grid.best.tolist()
    app.click(app.view.map.plot, 0, row)
    QTest.keyClick(app.view.map.plot, Qt.Key.Key_Up)
    assert (app.settle().setup.model.k, app.setup.data.n) == (20, 300)
    assert fits_started == []
