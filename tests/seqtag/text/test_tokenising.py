import pytest
from hypothesis import given
from hypothesis import strategies as st

import seqtag
from seqtag import Sentence, UserError
from seqtag.formats.reading import stream
from seqtag.text.splitting import Splitting
from seqtag.text.tokenising import splitting_for

RELEASED = Splitting.from_json(None)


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
        (" \n", []),
    ],
)
def test_sentences_and_tokens(text, sentences):
    assert split(text) == split(text, RELEASED) == sentences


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
        (RELEASED, "¿Vino l'Italie—o'k a.'b", ["¿Vino l'Italie — o'k a. ' b"]),
    ],
)
def test_each_script_and_language_has_its_rules(language, text, sentences):
    assert split(text, language) == sentences


@pytest.mark.parametrize(
    ("labelled", "tokens"),
    [
        ("我们 喜欢 NBA 。", "他们 喜欢 CBA"),
        ("我 们 喜 欢 NBA 。", "他 们 喜 欢 CBA"),
        ("我 们 喜 欢 N B A 。", "他 们 喜 欢 C B A"),
    ],
)
def test_text_without_spaces_is_split_as_the_labelled_data_was(caplog, labelled, tokens):
    splitting = splitting_for("zh", [Sentence(labelled.split())])
    assert split("他们喜欢CBA", Splitting.from_json(splitting.to_json())) == [tokens]
    assert not caplog.messages


@pytest.mark.parametrize("labelled", ["我们喜 欢北 京大学生", "ذهب ب ال سيارة"])
def test_labelled_data_that_no_rules_match_is_warned_of(caplog, labelled):
    splitting_for(None, [Sentence(labelled.split())])
    assert "Tokenise the text as the labelled data was" in caplog.text


def test_the_released_rules_warn_once_of_text_without_spaces(write, caplog):
    assert len(list(stream(write("他们都喜欢喝茶\n" * 2), format="text", language=RELEASED))) == 2
    assert caplog.text.count("do not segment") == 1


def test_unknown_rules_are_refused():
    with pytest.raises(UserError, match="not a language code"):
        Splitting("German")
    with pytest.raises(UserError, match="Upgrade"):
        Splitting.from_json({"language": None, "version": 3})


PIECES = [*"\"'`’…. \n\r\t@#()😀\u200d\ufe0f\u00a0\u2028İß", "cannot", "http://a.b", "n't", "''"]
PIECES += [*"\u200b\u0301\x1c-+_:茶ก", "l'a"]


@pytest.mark.parametrize("language", [None, RELEASED, Splitting("fr", unit="unspaced")])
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
