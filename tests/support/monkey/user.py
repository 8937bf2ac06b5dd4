"""The monkey itself: what it can reach, and how it answers the dialogs that would wait for a person."""

from collections import Counter
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QProgressDialog

Key, Mouse, Keys = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier
TYPED = (
    *("", "0", "1", "2", "7", "30", "-1", "0.5", "1e-9", "1e99", "nan", "1, 2", "5%"),
    *("x", "1/x", "exp(9*x)", "x1*x2", "<b>", "null", "{{variance}}", "$\\frac{$"),
)


class Monkey:
    def __init__(self, launch, rng, files, monkeypatch):
        self.launch, self.rng, self.files = launch, rng, files
        # What it has triggered, opened and saved, by name.
        self.seen = Counter()
        monkeypatch.setattr(QMessageBox, "exec", lambda box: self._answer(box))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", self._file_to_open)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", self._file_to_save)
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(files.saved))
        # A handout takes minutes. Short work often ends before the monkey loses patience.
        monkeypatch.setattr(QProgressDialog, "wasCanceled", lambda _: rng.random() < 0.15)
        self.app = launch()

    @property
    def window(self):
        return self.app.window

    @property
    def document(self):
        return self.window.document

    def pick(self, kind, within=None):
        """A widget that a user could reach. A modal dialog blocks all but its own."""
        within = within or QApplication.activeModalWidget() or self.window
        return self.one_of([each for each in within.findChildren(kind) if is_usable(each)])

    def one_of(self, choices):
        return self.rng.choice(choices) if choices else None

    def chance(self, share):
        return self.rng.random() < share

    def point_in(self, widget):
        return QPoint(*(self.rng.randrange(max(side, 1)) for side in widget.size().toTuple()))

    def trigger(self, action):
        if not (action and action.isEnabled()):
            return False
        self.seen[name_of(action)] += 1
        action.trigger()
        return True

    def click(self, button):
        if not (button and is_usable(button)):
            return False
        button.click()
        return True

    def choose(self, combo, place=None):
        if not (combo and is_usable(combo) and combo.count()):
            return False
        place = self.rng.randrange(combo.count()) if place is None else place
        # A separator cannot be chosen.
        if place < 0 or not combo.model().flags(combo.model().index(place, 0)) & Qt.ItemFlag.ItemIsEnabled:
            return False
        combo.setCurrentIndex(place)
        combo.activated.emit(place)
        return True

    def write(self, field, text=None, enters=True):
        if not (field and is_usable(field)):
            return False
        field.selectAll()
        QTest.keyClick(field, Key.Key_Backspace)
        QTest.keyClicks(field, self.rng.choice(TYPED) if text is None else text)
        if enters:
            QTest.keyClick(field, Key.Key_Return)
        return True

    def drag(self, widget, button=Mouse.LeftButton, keys=Keys.NoModifier):
        start, end = self.point_in(widget), self.point_in(widget)
        QTest.mouseMove(widget, start)
        QTest.mousePress(widget, button, keys, pos=start)
        for place in ((start + end) / 2, end):
            # pyqtgraph ignores moves that come faster than 100 a second.
            self.wait(11)
            QTest.mouseMove(widget, place)
        QTest.mouseRelease(widget, button, keys, pos=end)

    def open(self, path):
        self.seen[path.suffix] += 1
        self.window.file_actions.open(str(path))

    def wait(self, milliseconds):
        self.app.qtbot.wait(milliseconds)

    def wait_for(self, condition, tries=25):
        """Gives up quietly, as an impatient user does."""
        for _ in range(tries):
            if condition():
                return True
            self.wait(10)
        return False

    def await_a_result(self, tries=25):
        session = self.window.session
        return self.wait_for(lambda: session.result or not session.is_running, tries)

    def _answer(self, box):
        offered = [box.standardButton(button) for button in box.buttons()]
        # It mostly goes on, or it would seldom get to open another file.
        if QMessageBox.StandardButton.Discard in offered and self.chance(0.6):
            return QMessageBox.StandardButton.Discard
        return self.rng.choice(offered)

    def _file_to_open(self, _parent, _title, _folder, kinds):
        path = self.rng.choice(self.files.models if "*.py" in kinds else self.files.openable())
        return "" if self.chance(0.1) else str(path), ""

    def _file_to_save(self, _parent, _title, offered, kinds):
        kind = self.rng.choice(kinds.split(";;"))
        return "" if self.chance(0.1) else str(self.files.saved / Path(offered).stem[:40]), kind


def name_of(action):
    return action.objectName() or action.text().replace("&", "")


def is_usable(widget):
    return widget.isVisible() and widget.isEnabled()
