from PySide6.QtGui import QAction

from gui.shell import about


def test_about_opens_once_without_blocking_and_shows_each_notice(app, tmp_path, monkeypatch):
    for name, text in (("fonts/OFL.txt", "For the font"), ("notices/numpy 2.4.txt", "<b>For numpy")):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(about, "FOLDER", tmp_path)
    for _ in range(2):
        app.window.findChild(QAction, "about").trigger()
    (box,) = app.window.findChildren(about.About)
    assert box.isVisible() and not box.isModal() and box.text.toPlainText() == "For the font"
    box.parts.setCurrentRow(1)
    assert (box.parts.currentItem().text(), box.text.toPlainText()) == ("numpy 2.4", "<b>For numpy")
