from pathlib import Path

import pytest

import seqtag
from tests import browser


@pytest.mark.costly
def test_each_caption_is_beside_its_word_in_either_direction():
    documents = [
        seqtag.Document(text, entities=[seqtag.Entity("ITEM", start=a, end=b) for a, b in spans])
        for text, spans in map(browser.bracketed, browser.MIXED)
    ]
    seqtag.write(documents, "tagged.html")
    with browser.launched() as chromium, chromium.new_page() as page:
        page.set_content(Path("tagged.html").read_text("utf-8"))
        browser.assert_captions_are_beside_their_words(page, "p.sentence")
