"""The reading fits its dock, at any width."""

from engine.labs.base.reading import Reading, Term
from gui.panels.reading_dock import ReadingDock


def test_words_that_fit_only_without_the_scroll_bar_do_not_crash_it(qtbot, shared_pool):
    dock = ReadingDock()
    qtbot.addWidget(dock)
    dock.show_reading(Reading((Term("0.301", "test error", "test"),), ("Most of this is noise. " * 12,)))
    dock.show()
    is_scrolling = set()
    for width in (*range(400, 700, 3), *range(700, 400, -3)):
        dock.resize(width, 112)
        qtbot.wait(1)
        is_scrolling.add(dock.scroller.verticalScrollBar().isVisible())
    assert is_scrolling == {True, False}
