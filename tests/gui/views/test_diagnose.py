import runpy

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from gui.theme import theme

pytestmark = pytest.mark.usefixtures("few_remedies")
A, B, NOISE = np.random.default_rng(0).normal(size=(3, 400))


@pytest.fixture
def diagnosed(app, write_table):
    app.go_to("diagnose")
    app.family("Linear")
    return app.open(write_table(**{"a": A, "<b>b</b>": B, "y": 3 * A * B + NOISE}))


def test_a_click_applies_a_remedy_and_undo_takes_it_back(app, diagnosed):
    best = diagnosed.findings.changes[0]
    assert app.view.headline.text() == "Change the model" and best.model.name in app.view.advice.text()
    app.click(app.view.remedies, best.change, 0)
    assert app.settle().findings.error == pytest.approx(diagnosed.findings.error + best.change)
    app.shortcut(Qt.Key.Key_Z)
    assert app.setup.model.kind == "linear"


def test_a_click_on_a_remedys_name_applies_it(app, diagnosed):
    plot = app.view.remedies
    place = plot.pixel_at(plot.box.viewRange()[0][0], 0).toPoint()
    place.setX(place.x() - 40)
    QTest.mouseClick(plot.canvas.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert app.setup.model == diagnosed.findings.changes[0].model


def test_the_keyboard_chooses_and_applies_a_remedy(app, diagnosed):
    for _ in range(2):
        QTest.keyClick(app.view.remedies, Qt.Key.Key_Down)
    app.shortcut(Qt.Key.Key_Return)
    assert app.setup.model == diagnosed.findings.changes[2].model


def test_the_tolerance_moves_without_a_refit(app, diagnosed, fits_started):
    app.type("tolerance", "0.1")
    app.settle()
    assert "out of reach" in app.reading()
    app.drag(app.view.curve, (2.3, 0.1), (2.3, 5))
    assert app.settle().setup.tolerance == pytest.approx(5, rel=0.1)
    assert "reachable with another model" in app.reading() and not fits_started


def test_a_question_is_the_headline_until_one_click_answers_it(app, write_table):
    app.go_to("diagnose")
    app.open(write_table(a=A, cents=100 * (A + NOISE), y=A + NOISE))
    assert app.view.headline.text() == 'Is "cents" known before the outcome?'
    app.press(app.window.reading_dock.fixes.rows[0].button)
    assert app.settle().source.features == ("a",) and "?" not in app.view.headline.text()


def test_one_prediction_needs_no_refit_and_lists_the_least_stable_rows(app, diagnosed, fits_started):
    app.press(app.view.one)
    trust = app.settle().trust
    assert app.view.spread.isVisible() and not app.view.remedies.isVisible() and not fits_started
    (first,) = app.view.least_stable.axes["left"].tickStrings([0], 1, None)
    assert (
        first.startswith(f"row {trust.row_number(trust.stability.spreads.argmax())}:")
        and "would move" in app.reading()
    )
    app.press(app.view.one)
    assert app.settle().setup.show == "remedies"


def test_the_report_has_the_verdict_the_figures_and_the_plots(app, diagnosed, tmp_path, monkeypatch):
    theme.set_mode("dark")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    app.press(app.view.save_report)
    pages = PdfReader(tmp_path / "out.pdf").pages
    text = "".join("".join(page.extract_text() for page in pages).split())
    assert len(pages) > 2 and "Changethemodel" in text and "highbias" in text and "<b>b</b>" in text
    # Signs and brackets too must survive being copied from the page.
    assert all("".join(cell.split()) in text for row in diagnosed.table() for cell in row)
    assert sum(len(page["/Resources"]["/XObject"]) for page in pages) == 7 + bool(diagnosed.hotspots.slices)
    assert "α" in text and not {"α", "γ"} & set(pages[0].extract_text()) and "anothersample" in text
    assert (theme.mode, theme.density, theme.is_printing) == ("dark", 1, False)


def test_a_report_that_cannot_be_saved_says_so(app, diagnosed, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "gone" / "out.pdf"), ""))
    app.press(app.view.save_report)
    assert app.window.stage.banner.isVisible() and "not saved" in app.window.stage.banner_text.text()


def test_the_copied_script_runs(app, diagnosed, tmp_path):
    app.press(app.view.copy_script)
    (tmp_path / "copied.py").write_text(QApplication.clipboard().text(), encoding="utf-8")
    losses = runpy.run_path(str(tmp_path / "copied.py"))["losses"]
    assert np.mean(losses) == pytest.approx(diagnosed.findings.error)


def test_a_new_table_brings_a_model_and_a_target_unless_the_model_was_chosen(app, write_table):
    app.go_to("diagnose")
    app.open(write_table("small.csv", price=A[:80] + NOISE[:80], a=A[:80], b=B[:80]))
    assert (app.setup.data.target, app.setup.model.kind) == ("price", "linear") and app.setup.model.alpha > 0
    app.open(write_table("large.csv", a=A, y=A + NOISE))
    assert app.setup.model.kind == "boosting"
    app.family("Decision tree")
    app.open(write_table("other.csv", a=B, y=B + NOISE))
    assert app.setup.model.kind == "tree"
