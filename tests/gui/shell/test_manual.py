import re
import runpy

import pytest
from PySide6.QtCore import Qt, QUrl

import bvlab
from engine.labs import TABS
from gui.shell.manual import PAGES, anchor
from paths import ROOT
from resources import MANUAL

TEXTS = {
    path: path.read_text(encoding="utf-8") for path in (MANUAL.parent / "README.md", *MANUAL.glob("*.md"))
}


def headings(path):
    return {anchor(heading) for heading in re.findall(r"^#+ (.*)", TEXTS[path], re.MULTILINE)}


def test_the_window_lists_every_page_and_each_lab_has_its_section():
    assert set(PAGES) == {path.stem for path in MANUAL.glob("*.md")}
    assert {anchor(lab.title) for lab in TABS.values()} <= headings(MANUAL / "labs.md")


@pytest.mark.parametrize("page", TEXTS, ids=lambda path: path.name)
def test_every_link_leads_somewhere(page):
    for name, _, heading in (
        link.partition("#") for link in re.findall(r"\]\((?!https:)(.*?)\)", TEXTS[page])
    ):
        target = page.parent / name if name else page
        assert target.exists() and (not heading or heading in headings(target))


def test_f1_opens_the_manual_at_this_lab_and_links_stay_inside_it(app):
    app.go_to("bootstrap")
    app.shortcut(Qt.Key.Key_F1, Qt.KeyboardModifier.NoModifier)
    manual = app.window.menus.manual
    assert (
        manual.isVisible()
        and manual.page.cursorForPosition(manual.page.rect().topLeft()).block().text() == "Bootstrap"
    )
    manual.page.anchorClicked.emit(QUrl("diagnosis.md#the-forecast"))
    manual.page.anchorClicked.emit(QUrl("../README.md"))
    assert manual.page.toPlainText().startswith("Diagnosis")


def test_the_page_of_keys_is_what_the_settings_say():
    assert TEXTS[MANUAL / "keys.md"] == runpy.run_path(str(ROOT / "scripts" / "keys_page.py"))["page"]()


def test_every_warning_has_its_row():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "engine").rglob("*.py"))
    listed = set(re.findall(r"^\| `(.*?)`", TEXTS[MANUAL / "warnings.md"], re.MULTILINE))
    # "routine" is the line on screen into which others are folded.
    assert set(re.findall(r'Notice\(\s*"([a-z-]+)"', source)) - listed == {"routine"}
    assert [code for code in listed if f'"{code}"' not in source] == []


@pytest.mark.parametrize("lab", TABS)
def test_every_field_of_the_json_is_in_the_manual(lab, few_remedies):
    settings = {"data.path": "example:iris"} if lab == "diagnose" else {}
    fields, page = next(bvlab.stream(lab, settings)).to_json(), TEXTS[MANUAL / "fields.md"]
    shared, own = page.split("## dartboard")[0], page.split(f"## {lab}\n")[1].split("## ")[0]
    assert [field for field in fields if f"`{field}`" not in shared + own] == []
