"""Saving, opening, recovering and exporting, from the window."""

from xml.etree import ElementTree

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from bvlab.cli import main
from engine.document.lesson_file import load_lesson
from gui.theme import theme
from paths import SAMPLES
from shells import shell_words

Key, Button = Qt.Key, QMessageBox.StandardButton
SAMPLE = SAMPLES / "version-1.bvlab"


@pytest.fixture
def saves_to(monkeypatch, tmp_path):
    def choose(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))
        return tmp_path / name

    return choose


@pytest.fixture
def answers(monkeypatch):
    """The buttons that will be pressed in the questions to come."""
    queue = []
    monkeypatch.setattr(QMessageBox, "exec", lambda _: queue.pop(0))
    return queue


def choose(menu, text):
    menu.aboutToShow.emit()
    next(entry for entry in menu.actions() if entry.text().replace("&", "") == text).trigger()


def test_a_saved_setup_comes_back_through_the_recent_files(app, saves_to):
    assert not app.window.isWindowModified()
    app.type("model.degree", "7")
    figures = app.settle().to_json()
    assert app.window.isWindowModified()
    saves_to("mine")
    app.shortcut(Key.Key_S)
    assert not app.window.isWindowModified() and app.window.windowTitle().startswith("mine.bvlab")
    app.shortcut(Key.Key_N)
    assert app.setup.model.degree == 4
    choose(app.window.menus.recent, "mine.bvlab")
    assert app.settle().to_json() == figures and not app.window.lesson_dock.isVisible()


def test_work_is_not_lost_without_a_question(app, answers, saves_to):
    app.type("model.degree", "7")
    answers += [Button.Cancel] * 3
    app.shortcut(Key.Key_N)
    app.window.file_actions.open(str(SAMPLE))
    assert not app.window.close() and not answers and app.setup.model.degree == 7
    saves_to("gone/mine.bvlab")
    answers.append(Button.Save)
    assert not app.window.close() and "was not saved" in app.window.stage.banner_text.text()
    path = saves_to("mine.bvlab")
    answers.append(Button.Save)
    assert app.window.close() and load_lesson(path).steps[0].setup.model.degree == 7


def test_saving_says_that_the_table_goes_along(app, mixed_table, saves_to):
    app.open(mixed_table)
    saves_to("mine.bvlab")
    app.shortcut(Key.Key_S)
    assert app.window.offers.isVisible() and "columns of homes.csv" in app.window.offers.text.text()


def test_a_damaged_file_is_named_and_changes_nothing(app, tmp_path):
    app.type("model.degree", "7")
    (tmp_path / "bad.bvlab").write_bytes(SAMPLE.read_bytes()[:900])
    app.window.file_actions.open(str(tmp_path / "bad.bvlab"))
    assert "bad.bvlab was not opened" in app.window.stage.banner_text.text() and app.setup.model.degree == 7


def test_unsaved_work_is_offered_back_only_once_its_window_is_gone(launch, mixed_table):
    first = launch()
    first.open(mixed_table)
    first.type("seed", "5")
    first.qtbot.waitUntil(first.window.recovery.file.exists)
    second = launch()
    assert not second.window.recovery.offer_leftover()
    first.shut()
    second.window.make_offers()
    second.window.offers.actions()[1].trigger()
    assert second.setup == first.setup and second.window.isWindowModified()
    assert not first.window.recovery.file.exists() and second.window.recovery.file.exists()


def test_figures_have_print_colours_and_leave_the_window_dark(app, saves_to):
    app.window.menus.themes["dark"].trigger()
    exporter, plot = app.window.exporter, app.view.complexity
    path = saves_to("plot.png")
    choose(exporter.save_menu, "Complexity")
    image = QImage(str(path))
    assert image.size() == plot.size() * 2 and image.pixelColor(2, 2).name() == "#ffffff"
    choose(exporter.copy_menu, "Whole lab")
    assert QApplication.clipboard().image().width() == 2 * app.view.width()
    path = saves_to("lab.pdf")
    choose(exporter.save_menu, "Whole lab")
    assert "0.301" in PdfReader(path).pages[0].extract_text()
    assert theme.is_dark and plot.log.isVisible()


def test_an_svg_needs_no_browser(app, saves_to):
    path = saves_to("lab.svg")
    choose(app.window.exporter.save_menu, "Whole lab")
    elements = list(ElementTree.parse(path).iter())
    assert "Error against complexity" in {element.text for element in elements}
    assert not any("vector-effect" in element.attrib for element in elements)
    clips = [element[0].get("d") for element in elements if element.tag.endswith("clipPath")]
    lefts = [float(clip[1:].partition(",")[0]) for clip in clips]
    assert max(lefts) > app.view.complexity.x()


def test_the_numbers_and_the_command_are_those_on_screen(app, saves_to, tmp_path):
    app.window.file_actions.open(str(SAMPLE))
    app.settle()
    path = saves_to("window.csv")
    app.window.exporter.numbers.trigger()
    app.shortcut(Key.Key_M, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    words = shell_words(QApplication.clipboard().text())
    assert main([*words[1:], "--csv", str(tmp_path / "command.csv")]) == 0
    assert (tmp_path / "command.csv").read_bytes() == path.read_bytes()


def test_a_handout_has_every_step_with_its_numbers(app, saves_to):
    app.window.file_actions.open_built_in("judging-a-classifier")
    misses = app.settle().to_json()["confusion"]["fn"]
    path = saves_to("handout.pdf")
    app.window.exporter.handout.trigger()
    pages = PdfReader(path).pages
    text = "".join("".join(page.extract_text() for page in pages).split())
    assert all("".join(step.title.split()) in text for step in app.window.document.state.lesson.steps)
    assert f"has{misses}misses" in text and all(page.images for page in pages)


def test_opening_a_table_and_undoing_it_leave_nothing_to_save(app, mixed_table):
    app.window.file_actions.open(mixed_table)
    app.qtbot.waitUntil(lambda: app.setup.data.kind == "table")
    assert not app.window.isWindowModified()
    app.shortcut(Qt.Key.Key_Z)
    assert app.setup.data.kind == "formula" and not app.window.isWindowModified()
    app.type("runs", "4")
    assert app.window.isWindowModified()
