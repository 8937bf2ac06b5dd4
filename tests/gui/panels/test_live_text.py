from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui.panels.text import LiveText

WORDS = st.text("a1 <&±\xa0\u2009\n😀", max_size=4) | st.sampled_from(["± 0.02", "± 0.003", "0.31", "1"])


def markup(words):
    first, second, third = map(escape, words)
    return (
        f'<table><tr><td style="white-space:nowrap"><b>{first}</b><br><i>{second}</i></td></tr></table>'
        f"<div>{third}</div>"
    )


@pytest.fixture(scope="module")
def texts(shared_pool):
    return LiveText("live", wraps=True), LiveText("fresh", wraps=True)


@given(st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=2, max_size=5))
def test_swapped_words_look_as_if_the_text_had_been_set_afresh(texts, versions):
    live, fresh = texts
    for words in versions:
        live.setText(markup(words))
        fresh.setHtml(markup(words))
        assert live.toHtml() == fresh.toHtml()


def test_new_numbers_in_the_same_markup_are_not_parsed_again(texts, monkeypatch):
    live, _ = texts
    live.setText(markup(["0.31", "± 0.02", "n is 40"]))
    monkeypatch.setattr(LiveText, "setHtml", lambda *_: pytest.fail("parsed again"))
    live.setText(markup(["0.299", "± 0.003", "n is 45"]))
    assert live.toPlainText().split() == ["0.299", "±", "0.003", "n", "is", "45"]
