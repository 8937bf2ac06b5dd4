from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from engine.document.gallery import GALLERY


def test_every_experiment_has_its_step_and_two_thumbnails():
    assert len({experiment.step for experiment in GALLERY}) == len(GALLERY)
    for experiment in GALLERY:
        light, dark = (QImage(str(experiment.thumbnail(is_dark))) for is_dark in (False, True))
        assert light.pixelColor(0, 0).lightness() > 200 > 60 > dark.pixelColor(0, 0).lightness()


def test_one_click_opens_an_experiments_step(app):
    app.shortcut(Qt.Key.Key_G)
    gallery = app.window.menus.gallery
    app.press(gallery.cards[1])
    assert app.settle().setup == GALLERY[1].step.setup and not gallery.isVisible()
    assert len(app.window.document.workspace.pins) == 2


def test_the_keyboard_opens_an_experiment_with_its_own_note(app):
    app.window.file_actions.open_built_in("bias-variance")
    app.shortcut(Qt.Key.Key_G)
    QTest.keyClick(app.window.menus.gallery.cards[2], Qt.Key.Key_Space)
    assert app.settle().setup == GALLERY[2].step.setup
    assert app.window.lesson_dock.title.text() == GALLERY[2].step.title
