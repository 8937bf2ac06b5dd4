from PySide6.QtCore import Qt

from engine.labs.base.reading import Reading
from engine.messages import Fix, Notice


def test_a_warnings_button_changes_settings_in_one_step_that_can_be_undone(app):
    dock, before = app.window.reading_dock, app.setup
    assert not dock.fixes.isVisible()
    fix = Fix("Calm & simple", {"data.sigma": 0.1, "model.degree": 2})
    warnings = (Notice("a", "Plain."), Notice("b", "<b>Noisy.", fix=fix), Notice("c", "Again.", fix=fix))
    dock.show_reading(Reading((), ("Words.",)), warnings)
    (row,) = (row for row in dock.fixes.rows if row.isVisible())
    assert "&lt;b&gt;Noisy." in row.text.text() and row.button.text() == "Calm && simple"
    assert all(word in dock.words.text() for word in ("Plain", "Again")) and "Noisy" not in dock.words.text()
    app.press(row.button)
    app.settle()
    assert (app.setup.data.sigma, app.setup.model.degree) == (0.1, 2) and not dock.fixes.isVisible()
    app.shortcut(Qt.Key.Key_Z)
    assert app.setup == before
