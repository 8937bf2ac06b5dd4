"""Every lab draws every kind of data, in both themes, or says why it cannot.

Its big numbers and legend entries are all in the glossary.
"""

import pytest

from engine.document.presets import all_presets
from engine.labs import LABS, TABS
from gui.glossary import about_legend, define
from gui.plots.headings import Legend
from gui.theme import theme

MANY = ("Many inputs, sine", "Many inputs, classes")
TITLES = ("Step", "Two rings", "Diabetes", "Iris", "Uniform", *MANY)
SOURCES = [preset for preset in all_presets() if preset.title in TITLES]


@pytest.mark.parametrize("preset", SOURCES, ids=lambda preset: preset.title)
@pytest.mark.parametrize("is_whole", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_every_lab_draws(few_remedies, app, preset, is_whole):
    """Unless `is_whole`, a lab is left out where it would only show its stand-in data again."""
    app.window.document.apply(
        lambda workspace: workspace.edited({"runs": 3}).with_preset(preset).edited({"runs": 3})
    )
    for lab in TABS:
        if (
            not is_whole
            and ("none" if lab == "intervals" else preset.data.kind) not in LABS[lab].setup.data_kinds()
        ):
            continue
        result = app.go_to(lab)
        if result is None:
            assert (
                app.window.stage.placeholder.text().casefold() == app.window.session.fault.reason.casefold()
            )
            continue
        pictures = []
        for mode in ("dark", "light"):
            theme.set_mode(mode)
            pictures.append(app.view.grab().toImage())
        assert app.view.result is result and pictures[0] != pictures[1]
        assert app.window.reading_dock.reading.terms == result.reading.terms
        title = TABS[lab].title
        assert [t.caption for t in result.reading.terms if not define(t.about or t.caption, title)] == []
        entries = [entry for legend in app.view.findChildren(Legend) for entry in legend.entries]
        assert [entry for entry in entries if not about_legend(*entry, title)] == []
