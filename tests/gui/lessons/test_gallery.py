from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from engine.document.gallery import GALLERY


def test_every_experiment_has_its_step_and_two_thumbnails():
    assert len({experiment.step for experiment in GALLERY}) == len(GALLERY)
    for experiment in GALLERY:
        light, dark = (QImage(str(experiment.thumbnail(is_dark))) for is_dark in (False, True))
        assert light.pixelColor(0, 0).lightness() > 200 > 60 > dark.pixelColor(0, 0).lightness()


def test_one_click_shows_an_experiment_and_undo_takes_it_back(app):
    before = app.setup
    app.shortcut(Qt.Key.Key_G)
    gallery = app.window.menus.gallery
    app.press(gallery.cards[1])
    assert app.settle().setup == GALLERY[1].step.setup and not gallery.isVisible()
    assert len(app.window.document.workspace.pins) == 2
    app.shortcut(Qt.Key.Key_Z)
    assert app.setup == before and not app.window.document.workspace.pins


def test_the_keyboard_opens_an_experiment_and_an_open_lesson_stays(app):
    app.window.file_actions.open_built_in("bias-variance")
    lesson = app.window.document.state.lesson
    app.shortcut(Qt.Key.Key_G)
    QTest.keyClick(app.window.menus.gallery.cards[2], Qt.Key.Key_Space)
    assert app.settle().setup == GALLERY[2].step.setup and app.window.document.state.lesson == lesson
