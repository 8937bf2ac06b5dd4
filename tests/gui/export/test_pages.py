from io import BytesIO

import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage

from gui.export.pages import block, paragraph, pdf_bytes

pytestmark = pytest.mark.usefixtures("shared_pool")


def pages_of(blocks):
    return PdfReader(BytesIO(pdf_bytes("Title", blocks))).pages


def step(number, paragraphs):
    page, image = block(), QImage(800, 360, QImage.Format.Format_RGB32)
    image.fill(number)
    note = page.note("\n\n".join(f"word{number}x{line}y" for line in range(paragraphs)))
    page.setHtml(f"{paragraph(f'Step{number}')}<p>{page.picture(image)}</p>{note}")
    return page


def test_notes_run_on_to_fill_numbered_pages_and_headings_keep_their_figures():
    # Each takes a little over half a page.
    pages = pages_of([step(number, 9) for number in range(6)])
    words = [page.extract_text().split() for page in pages]
    assert [page[-1] for page in words] == ["1", "2", "3", "4"]
    assert [word for page in words for word in page if "word" in word] == [
        f"word{number}x{line}y" for number in range(6) for line in range(9)
    ]
    assert [len(page.images) for page in pages] == [sum("Step" in word for word in page) for page in words]


def test_one_paragraph_longer_than_a_page_loses_nothing():
    page, words = block(), [f"w{number}" for number in range(1500)]
    page.setHtml(page.note(" ".join(words)))
    pages = pages_of([step(0, 1), page])
    assert len(pages) > 1 and "w0" in pages[0].extract_text()
    # Qt also writes the line before a break on the next page, where it is clipped away.
    found = dict.fromkeys(word for page in pages for word in page.extract_text().split()[:-1])
    assert list(found)[2:] == words


def test_blank_lines_get_no_page_of_their_own():
    page = block()
    page.setHtml(paragraph("Last") + "<p>&nbsp;</p>" * 80)
    assert [page.extract_text().split() for page in pages_of([page])] == [["Last", "1"]]


def test_a_last_line_gets_no_page_of_its_own():
    last_pages = [pages_of([step(0, lines)])[-1].extract_text().split() for lines in range(20, 40)]
    run_over = [words for words in last_pages if words[-1] == "2"]
    assert 0 < len(run_over) < len(last_pages)
    assert min(len(words) - 1 for words in run_over) > 2
