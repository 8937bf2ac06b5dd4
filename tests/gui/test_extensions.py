"""A new source or family is offered, drawn, hidden, pinned and saved with no change to the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from engine.document.lesson_file import load_lesson
from extensions import LABS_OF, SOURCES

SECRET = {"ramp": "data.slope", "slab": "data.sigma", "halves": "data.flips", "counts": "data.rate"}


@pytest.mark.parametrize("kind", SOURCES)
def test_a_new_source_in_the_window(extended, app, kind, tmp_path, monkeypatch):
    labs = LABS_OF[kind]
    app.go_to("bootstrap" if kind == "counts" else "tradeoff")
    app.source(SOURCES[kind]().label)
    app.window.document.edit({"runs": 3})
    for lab in labs:
        result = app.go_to(lab)
        assert result.setup.data.kind == kind and app.view.isVisible() and app.view.result is result

    app.go_to(labs[0] if kind == "counts" else "tradeoff")
    app.shortcut(Qt.Key.Key_K)
    app.type("data.n", "35")
    app.settle()
    assert "was " in app.reading() and app.editor(SECRET[kind]).isVisible()
    app.shortcut(Qt.Key.Key_H)
    app.settle()
    assert app.view.result.is_blind
    assert not app.editor(SECRET[kind]).isVisible() and not app.window.data_dock.source.isVisible()

    saved = tmp_path / "new.bvlab"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(saved), ""))
    app.shortcut(Qt.Key.Key_S)
    (step,) = load_lesson(saved).steps
    assert (step.setup, step.pinned, step.hide_truth) == (app.setup, app.window.session.pinned.setup, True)


def test_a_pin_outlasts_a_new_truth_and_not_a_new_kind_of_data(extended, app):
    app.source("A ramp")
    app.settle()
    app.shortcut(Qt.Key.Key_K)
    app.type("data.slope", "1")
    app.settle()
    assert app.view.pin_strip.labels[0].text().startswith("Pin: slope = ")
    assert app.window.data_dock.source.currentText() == "A ramp"
    app.source("Chirp")
    assert not app.window.document.workspace.pins


def test_a_new_family_in_the_window(extended, app):
    app.type("runs", "3")
    app.family("Wide margin")
    app.type("model.alpha", "2")
    result = app.settle()
    assert result.setup.model.alpha == 2 and result.axis.key.name == "alpha" and app.view.result is result
