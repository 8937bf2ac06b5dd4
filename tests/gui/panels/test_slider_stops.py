from engine.data.base import FormHints
from engine.labs import LABS
from engine.settings import keys_of
from gui.panels.editors import SliderEditor


def test_a_slider_whose_usual_values_are_all_too_large_offers_only_its_own(qtbot):
    editor = SliderEditor("folds", keys_of(LABS["validation"].setup)["folds"])
    qtbot.addWidget(editor)
    editor.show_value(5, FormHints(slider_tops={"folds": 1}))
    assert editor.stops == [5] and editor.field.text() == "5"
