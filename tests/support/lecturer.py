"""Saving, writing steps and answering the window's questions, with real clicks and keys."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog, QMessageBox

from engine.document.lesson_file import load_lesson

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
CTRL = Qt.KeyboardModifier.ControlModifier
CTRL_SHIFT = CTRL | Qt.KeyboardModifier.ShiftModifier


def answering(app, act, *labels):
    """Does `act`, and clicks these buttons in the questions that it brings up. Returns those questions."""
    questions, waiting = [], list(labels)

    def answer():
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox):
            questions.append(box.text())
            buttons = {button.text().replace("&", ""): button for button in box.buttons()}
            if waiting and waiting[0] in buttons:
                QTest.mouseClick(buttons[waiting.pop(0)], LEFT)
            else:
                box.close()

    timer = QTimer(app.window, interval=5)
    timer.timeout.connect(answer)
    timer.start()
    act()
    timer.stop()
    assert not waiting and len(questions) == len(labels), questions
    return questions


def will_save_to(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    return path


def save(app, *labels, modifier=CTRL):
    """Ctrl+S. Returns the lesson that is then in the window's file."""
    answering(app, lambda: app.shortcut(Key.Key_S, modifier), *labels)
    return load_lesson(app.window.file_actions.path)


def add_step(app, title):
    editor = app.window.teaching.editor
    app.shortcut(Key.Key_N, CTRL_SHIFT)
    QTest.keyClicks(editor.title, title)
    QTest.mouseClick(editor.buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)
    app.settle()


def offered(app):
    offers = app.window.offers
    return offers.text.text() if offers.isVisible() else ""


def take_offer(app, label):
    offers = app.window.offers
    button = offers.widgetForAction(next(choice for choice in offers.actions() if choice.text() == label))
    app.qtbot.waitUntil(button.isVisible)
    app.press(button)
