import textwrap
from pathlib import Path

import pytest

import seqtag
from seqtag.text import tokenising
from seqtag.text.spelling import respell
from seqtag.text.splitting import Splitting
from tests.seqtag.text.test_tokenising import split

PROSE = (
    "The glass works of Graz sent a long letter to Ines J. Kade and to the Bank of Upper Styria, "
    "which had lent it 4,000 crowns in the wet spring of that year. Nobody at McAllen Hall knew "
    "what the letter said until Dr. Roth read it aloud to the whole Board of Trade on Monday. "
) * 3


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize("width", [20, 28, 40, 72, 130, 250])
def test_wrapped_text_is_split_as_the_unwrapped_is(width, case):
    text = case(PROSE)
    assert split("\r\n".join(textwrap.wrap(text, width))) == split(text)


@pytest.mark.parametrize(
    "lines",
    [
        ["Floods close roads in the Tyrol", "Graz votes on its new tram line", "Linz Wins"],
        ["Graz Glass Works", "Upper Styria Bank", "Kade and Daughter", "Roth Paper Co."],
        ["so tired", "why is the tram from Graz always late", "ok", "home at last", "Good night."],
        [
            "Somebody should tell the works that the glass never got to Graz",
            "Linz has asked for nine more crates and wants them all before June",
            "Monday will do",
        ],
        [
            "@ines the tram from Graz was late again and nobody seems to care",
            "just saw the new glass roof of the station and it is really lovely",
            "#graz has the best coffee in the country and that is all I will say.",
        ],
        ["A letter", "The works of Graz wrote to Ines Kade on Monday."],
        ["- a crate of glass from the works", "- a bale of paper from the mill."],
    ],
)
def test_lines_that_their_writer_ended_stay_apart(lines):
    assert [sentence.text for sentence in seqtag.tokenise("\n".join(lines))] == lines


def test_headings_among_wrapped_lines_and_a_dash_change_nothing():
    parts = ["Glass", "Graz", PROSE[:170].replace("J. Kade and", "J. Kade Maria -") + "."] * 9
    assert split("\n".join(textwrap.fill(part, 40) for part in parts)) == split("\n\n".join(parts))
    text = "The works of Graz wrote to Ines J. Kade - a banker - on Monday."
    assert split(textwrap.fill(text, 40)) == split(text)


def test_a_long_text_is_split_alike_whole_and_in_passages():
    text = textwrap.fill(PROSE * 40, 40) + "\n\nA title\nIt ends.\n"
    passages = [passage for _, passage in tokenising.passages(text, 1)]
    assert len(passages) > 2
    assert [s for passage in passages for s in split(passage)] == split(text)
    assert len(split(text)) == 242


@pytest.mark.parametrize(
    ("broken", "seen"),
    [
        ("Sty-\nria", "Styria"),
        ("Sty\xad\r\n  ria", "Styria"),
        ("well-\nmade", "well-made"),
        ("Saxe-\nCoburg", "Saxe-Coburg"),
    ],
)
def test_a_broken_word_is_one_token_that_a_model_sees_whole(broken, seen):
    [sentence] = seqtag.tokenise(f"We were told that it is all very {broken} now.")
    assert sentence.tokens[-3] == broken
    assert respell(sentence.tokens, {"well-made"})[-3] == seen


@pytest.mark.parametrize("format", ["conll", "tokens"])
def test_a_broken_word_is_written_on_one_line(format):
    seqtag.write(seqtag.tokenise("in Sty-\nria"), "out", format=format)
    assert Path("out").read_text().split() == ["in", "Sty-ria"]


def test_a_hyphen_that_joins_nothing_or_that_a_model_cuts_at_stays_apart():
    assert "and" in " ".join(split("pre-\nand post-war")).split(" ")
    assert split("Graz-\nmade", Splitting(marks="-")) == ["Graz - made"]
