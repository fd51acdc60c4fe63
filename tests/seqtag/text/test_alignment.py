from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqtag
from seqtag.text import alignment, offset_units
from seqtag.text.alignment import Mark
from seqtag.text.document import Document, documents_of


def aligned(text, *marks):
    sentences, tally = seqtag.tokenise(text), Counter()
    tokens = [(s.text_start + a, s.text_start + b) for s in sentences for a, b in s.offsets]
    starts = [s.text_start for s in sentences]
    return alignment.tagged(Document(text), tokens, starts, map(Mark._make, marks), tally), +tally


@pytest.mark.parametrize(
    ("text", "marks", "wanted", "counted"),
    [
        ("a Graz-born cook", [(2, 6)], "a/O Graz/B -born/O cook/O", "cut"),
        ("to Graz now", [(2, 8)], "to/O Graz/B now/O", None),
        ("to Graz now", [(3, 7), (3, 7)], "to/O Graz/B now/O", None),
        ("to Graz now", [(2, 3)], "to/O Graz/O now/O", "white space"),
        ("Graz Opera Ball", [(0, 4), (0, 10)], "Graz/B Opera/I Ball/O", "overlaps"),
        ("Graz Linz", [(0, 4), (5, 9)], "Graz/B Linz/B", None),
        ("Upper\nGraz\nnow", [(0, 10)], "Upper/B Graz/I | now/O", "joined"),
    ],
)
def test_spans_become_tags(text, marks, wanted, counted):
    sentences, tally = aligned(text, *((*mark, "X", None) for mark in marks))
    shown = (
        " ".join(f"{w}/{t[0]}" for w, t in zip(s.tokens, s.tags, strict=True)) for s in sentences
    )
    assert " | ".join(shown) == wanted
    assert [(counted in what, n) for what, n in tally.items()] == ([(True, 1)] if counted else [])


@given(st.text("aB. \n-é🌧'", min_size=1, max_size=30), st.data())
def test_spans_that_do_not_overlap_come_back_exactly(text, data):
    edges = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    spans = list(zip(edges[::2], edges[1::2], strict=False))
    sentences, _ = aligned(text, *((*span, "X", None) for span in spans))
    assert "".join(token for s in sentences for token in s.tokens) == "".join(text.split())
    found = [text[e.start : e.end] for d in documents_of(sentences) for e in d.entities]
    assert found == [text[a:b].strip() for a, b in spans if text[a:b].strip()]


@given(st.text("a🌧é", max_size=10))
def test_utf16_offsets_agree_with_the_codec(text):
    places = range(len(text) + 1)
    wanted = [len(text[:i].encode("utf-16-le")) // 2 for i in places]
    assert offset_units.to_utf16(text, places) == wanted


@pytest.mark.parametrize("usual", [True, False])
@pytest.mark.parametrize(
    ("text", "start", "quote"),
    [
        ("🌧🌧 in Graz today", 6, None),
        ("🌧🌧 in Graz today", 8, None),
        ("🌧🌧 in Graz", 8, "Graz"),
        ("a\r\n" * 12 + "Graz", 24, "Graz"),
        ("Zoe\u0308 in Graz today", 7, None),
        ("Zoe\u0308 in Graz today", 8, None),
        ("in Graz today", 4, "Graz"),
    ],
)
def test_offsets_are_read_in_the_way_that_fits(text, start, quote, usual):
    [mark] = offset_units.recounted(text, [Mark(start, start + 4, "X", quote)], usual, Counter())
    assert text[mark.start : mark.end] == "Graz"


@pytest.mark.parametrize(("usual", "wanted"), [(True, "格拉"), (False, "拉茨")])
def test_the_tools_habit_settles_a_tie(usual, wanted):
    text = "🌧我在格拉茨住"
    [mark] = offset_units.recounted(text, [Mark(4, 6, "X")], usual, Counter())
    assert text[mark.start : mark.end] == wanted
