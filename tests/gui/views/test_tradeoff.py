import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from pytest import approx


def curve_count(line):
    return int(np.isnan(line.getData()[1]).sum())


def test_the_opening_screen_shows_a_clean_u(app):
    _, test = app.view.complexity.curves.lines["test_error"].getData()
    assert min(test[0], test[-1]) > 2 * test.min()
    assert app.view.result.warnings == ()
    assert app.view.complexity.star.getData()[0].tolist() == [6]
    assert "0.250" in app.reading()


def test_the_marker_moves_the_model_with_no_refit_and_no_jump(app, fits_started):
    plots = (app.view.complexity, app.view.fits.plot, app.view.fits.below)
    ranges = [plot.box.viewRange() for plot in plots]
    app.drag(app.view.complexity, (4, 0.55), (12.2, 0.55))
    assert app.settle().setup.model.degree == 12 and app.editor("model.degree").field.text() == "12"
    QTest.keyClick(app.view.complexity, Qt.Key.Key_Left)
    assert app.settle().setup.model.degree == 11
    app.click(app.view.complexity, 1, 0.1)
    app.settle()
    assert np.ptp(app.view.fits.average.getData()[1]) < 0.1
    assert fits_started == []
    assert [plot.box.viewRange() for plot in plots] == ranges


def test_neighbours_grow_more_flexible_to_the_right(app):
    app.family("Nearest neighbours")
    app.settle()
    QTest.keyClick(app.view.complexity, Qt.Key.Key_Right)
    assert app.settle().setup.model.k == 4
    assert app.view.complexity.box.xInverted()


def test_another_setting_can_be_swept_on_a_log_scale(app):
    app.choose("sweep.parameter", "Ridge α")
    result = app.settle()
    app.press(app.view.complexity.log)
    assert app.view.complexity.curves.lines["test_error"].getData()[1] == approx(
        np.log10(result.errors.value["test_error"])
    )
    app.click(app.view.complexity, 1, -1)
    assert app.settle().setup.model.alpha == 10


def test_a_value_off_the_scale_gets_a_marker(app):
    assert app.view.complexity.curves.overflows["test_error"].getData()[0].tolist() == [18]


def test_the_probe_shows_the_predictions_against_the_truth(app):
    fits = app.view.fits
    app.drag(fits.below, (fits.probes[1].value, 0.4), (-np.pi / 2, 0.4))
    assert fits.probes[0].value == approx(-np.pi / 2, abs=0.06)
    assert fits.histogram.truth.getData()[1] == approx([-1, -1], abs=0.01)
    bars = fits.histogram.bars.opts
    centre = np.average(bars["y0"] + bars["height"] / 2, weights=bars["width"])
    assert centre == approx(fits.histogram.average.getData()[1][0], abs=0.01)


def test_draw_one_and_play_build_the_average(app):
    fits = app.view.fits
    for _ in range(3):
        app.press(app.view.player.draw_one)
    drawn = fits.singles.getData()[1].reshape(3, -1)[:, :-1]
    assert fits.average.getData()[1] == approx(drawn.mean(axis=0))
    assert fits.points.getData()[1] == approx(app.setup.data.sample(2025, range(2, 3), 40)[1][0])
    assert fits.plot.title.text().endswith("3 training sets")
    app.press(app.view.player.play)
    app.qtbot.waitUntil(lambda: curve_count(fits.singles) >= 6)
    app.press(app.view.player.show_all)
    assert curve_count(fits.singles) == fits.max_drawn and not app.view.player.play.isChecked()


def test_a_selected_fit_shows_its_own_split(app):
    fits = app.view.fits
    app.click(fits.plot, 0, 0.1)
    chosen = app.view.showing.selected
    assert "E(h − f)²" in app.reading() and f"error of fit {chosen + 1}" in app.reading()
    assert np.interp(0, *fits.highlight.getData()) == approx(0.1, abs=0.05)
    QTest.keyClick(fits.plot, Qt.Key.Key_Up)
    assert app.view.showing.selected == (chosen + 1) % fits.max_drawn
    QTest.keyClick(fits.plot, Qt.Key.Key_Escape)
    assert "E(h − f)²" not in app.reading() and not fits.highlight.isVisible()


def test_hovering_gives_values(app):
    assert app.view.complexity.describe(6.2, 0).splitlines()[:2] == ["degree 6", "test error: 0.296"]
    assert "true f: 1.00" in app.view.fits.plot.describe(np.pi / 2, 0)


def test_classes_show_boundaries_and_effects(app):
    app.source("Two moons")
    app.type("runs", "6")
    app.settle()
    assert curve_count(app.view.fits.singles) >= 6 and curve_count(app.view.fits.vote) >= 1
    assert "variance effect" in app.reading()
    app.click(app.view.fits.plot, *(values[5] for values in app.view.fits.singles.getData()))
    assert "beyond Bayes" in app.reading()


def test_a_bias_that_is_lost_in_noise_is_not_drawn_solid(app):
    curves = app.view.complexity.curves
    assert not np.isnan(curves.lines["bias2"].getData()[1]).any()
    app.window.document.edit({"data.design": "random", "data.n": 20, "model.degree": 9})
    lost = app.settle().errors.is_swamped("bias2")
    assert lost[9] and not lost[:4].any()
    assert np.isnan(curves.lines["bias2"].getData()[1]).tolist() == lost.tolist()
    assert not np.isnan(curves.faint_lines["bias2"].getData()[1][lost]).any()


def test_the_single_fits_look_the_same_once_they_are_cached(app):
    canvas = app.view.plots()["fits"].canvas

    def pixels():
        image = canvas.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
        return np.array(image.constBits(), float)

    app.type("model.degree", "6")
    app.settle()
    fresh = pixels()
    app.view.redraw()
    assert np.abs(pixels() - fresh).mean() < 0.1
