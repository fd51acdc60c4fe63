from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqtag.formats.parts import offset_units
from seqtag.formats.parts.offset_units import StatedSpan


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
    [span] = offset_units.recounted(
        text, [StatedSpan(start, start + 4, "X", quote)], usual, Counter()
    )
    assert text[span.start : span.end] == "Graz"


@pytest.mark.parametrize(("usual", "wanted"), [(True, "格拉"), (False, "拉茨")])
def test_the_tools_habit_settles_a_tie(usual, wanted):
    text = "🌧我在格拉茨住"
    [span] = offset_units.recounted(text, [StatedSpan(4, 6, "X")], usual, Counter())
    assert text[span.start : span.end] == wanted
