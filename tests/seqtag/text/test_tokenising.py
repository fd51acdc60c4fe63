import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqtag
from seqtag import UserError
from seqtag.text.splitting import Splitting


def split(text, language=None):
    return [" ".join(sentence.tokens) for sentence in seqtag.tokenise(text, language=language)]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Lee left. She didn't stay.", ["Dr. Lee left .", "She did n't stay ."]),
        ("Ask @ada_l, #NLP or a.b@c.org!", ["Ask @ada_l , #NLP or a.b@c.org !"]),
        ("(See https://a.org/x?y=1&z=(2)#t.)", ["( See https://a.org/x?y=1&z=(2)#t . )"]),
        ("\"AT&T’s\" 'IL-2' costs $5.50", ["\" AT&T ’s \" ' IL-2 ' costs $ 5.50"]),
        ("Oslo😀👩\u200d🔬 rocks :)", ["Oslo 😀 👩\u200d🔬 rocks :)"]),
        ("one post\nanother post\n\nA third", ["one post", "another post", "A third"]),
        ("word " * 12 + "in New\nYork. Next.", ["word " * 12 + "in New York .", "Next ."]),
        ("_Ines Kade_ and __Graz__, a_b_ _id", ["_ Ines Kade _ and _ _ Graz _ _ , a_b_ _id"]),
        (" \n", []),
    ],
)
def test_sentences_and_tokens(text, sentences):
    assert split(text) == sentences


@pytest.mark.parametrize(
    ("language", "text", "sentences"),
    [
        (None, "¿Vino Inés? ¡Sí!", ["¿ Vino Inés ?", "¡ Sí !"]),
        (None, "राम घर गया। वह सोया।", ["राम घर गया ।", "वह सोया ।"]),
        (None, "جاء سامي، ثم ذهب؟ نعم.", ["جاء سامي ، ثم ذهب ؟", "نعم ."]),
        (None, "ฉันรักเชียงใหม่", ["ฉัน รัก เชียงใหม่"]),
        (
            None,
            "東京に行く。https://a.org/xを見た。",
            ["東京 に 行く 。", "https://a.org/x を 見 た 。"],
        ),
        (None, "Il voit l'Italie et D'Angelo.", ["Il voit l' Italie et D'Angelo ."]),
        ("fr", "L’Italie gagne aujourd'hui.", ["L’ Italie gagne aujourd'hui ."]),
        ("nl", "Twee auto's", ["Twee auto's"]),
        (None, "Er las ‚Ulm‘ und ›Hof‹.", ["Er las ‚ Ulm ‘ und › Hof ‹ ."]),
        ("de-AT", "Am 9. Mai kam er. Gut.", ["Am 9. Mai kam er .", "Gut ."]),
        (None, "CD4+ U.S.-made -5 3:30 a:b x--y...", ["CD4+ U.S.-made -5 3:30 a : b x -- y ..."]),
        (None, "in \u200bOs\xadlo\u200b now", ["in \u200bOs\xadlo\u200b now"]),
    ],
)
def test_each_script_and_language_has_its_rules(language, text, sentences):
    assert split(text, language) == sentences


def test_unknown_rules_are_refused():
    with pytest.raises(UserError, match="not a language code"):
        Splitting("German")
    with pytest.raises(UserError, match="Upgrade"):
        Splitting(unit="syllable")


PIECES = [*"\"'`’…. \n\r\t@#()😀\u200d\ufe0f\u00a0\u2028İß", "cannot", "http://a.b", "n't", "''"]
PIECES += [*"\u200b\u0301\x1c-+_:茶ก", "l'a"]


@pytest.mark.parametrize(
    "language",
    [
        None,
        Splitting(None, "word", "-'.#", "-", ("l",), ("t", "n't")),
        Splitting("fr", unit="unspaced"),
    ],
)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map("".join))
def test_offsets_are_exact_and_no_character_is_lost(language, text):
    sentences = seqtag.tokenise(text, language=language)
    for sentence in sentences:
        assert text[sentence.text_start :].startswith(sentence.text)
        assert [sentence.text[a:b] for a, b in sentence.offsets] == sentence.tokens
    assert "".join(token for s in sentences for token in s.tokens) == "".join(text.split())


@pytest.mark.parametrize("unit", ["word ", "Ada left. ", "x"])
def test_a_line_of_many_blocks_keeps_every_character(unit):
    text = unit * 25_000
    assert "".join(split(text)).replace(" ", "") == text.replace(" ", "")
