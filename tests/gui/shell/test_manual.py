import re

import pytest
from PySide6.QtCore import Qt, QUrl

from engine.labs import LABS
from gui.shell.manual import PAGES, anchor
from resources import MANUAL

TEXTS = {
    path: path.read_text(encoding="utf-8") for path in (MANUAL.parent / "README.md", *MANUAL.glob("*.md"))
}


def headings(path):
    return {anchor(heading) for heading in re.findall(r"^#+ (.*)", TEXTS[path], re.MULTILINE)}


def test_the_window_lists_every_page_and_each_lab_has_its_section():
    assert set(PAGES) == {path.stem for path in MANUAL.glob("*.md")}
    assert {anchor(lab.title) for lab in LABS.values()} <= headings(MANUAL / "labs.md")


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
