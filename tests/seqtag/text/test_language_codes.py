import pytest

import seqtag
from seqtag.text.splitting import Splitting

TEXT = "Am 3. Mai kam z. B. Frau Dr. Roth bzw. Herr Lang. Es gibt's nicht."


def tokens(language):
    return [sentence.tokens for sentence in seqtag.tokenise(TEXT, language=language)]


@pytest.mark.parametrize("way", ["deu", "ger", "DE", "de-DE", "de_CH.UTF-8", "German", "deutsch"])
def test_every_way_to_write_a_language_gives_its_rules(way):
    assert tokens(way) == tokens("de") != tokens("en")


@pytest.mark.parametrize(
    ("way", "code"),
    [("eng", "en"), ("cmn", "zh"), ("pt_br", "pt-BR"), ("français", "fr"), ("日本語", "ja")],
)
def test_a_model_keeps_the_standard_code(way, code):
    assert Splitting().with_language(way).language == code


@pytest.mark.parametrize("way", ["xx", "jp", "ua", "cz_CZ", "und", "Germna", "de,en", "", 5])
def test_what_is_no_language_is_refused(way):
    with pytest.raises(seqtag.UserError, match="not a language code such as de"):
        tokens(way)


def test_a_stored_code_is_left_as_its_model_was_trained_with_it():
    for code in ("deu", "xx"):
        assert Splitting.from_json(Splitting().to_json() | {"language": code}).language == code
