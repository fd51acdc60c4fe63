import json
from pathlib import Path

import pytest

from seqtag import UserError
from ssd_tf.encoders import tokenizer

ENCODERS = Path(__file__).parents[2] / "stored/encoders"
PIECES = ["[UNK]", "[CLS]", "[SEP]", "a", "##da", "zur", "##ich", ".", "\u2028"]
CASED = [*PIECES, "A", "Zür"]


def vocabulary(folder, pieces, config=None, newline="\n"):
    (folder / "vocab.txt").write_bytes("".join(p + newline for p in pieces).encode())
    if config is not None:
        (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("pieces", "config", "expected"),
    [
        (PIECES, None, "a ##da zur ##ich ."),
        (CASED, None, "A ##da Zür ##ich ."),
        (CASED, {"do_lower_case": True}, "a ##da zur ##ich ."),
        (PIECES, {"strip_accents": False, "unk_token": {"content": "[UNK]"}}, "a ##da [UNK] ."),
    ],
)
def test_a_vocab_txt_splits_as_bert_does(pieces, config, expected, newline, tmp_path):
    found = tokenizer.load(vocabulary(tmp_path, pieces, config, newline))
    assert [pieces[i] for i in found.encode("Ada Zürich.")] == expected.split()
    assert (found.first, found.last) == (1, 2)


@pytest.mark.parametrize(
    ("pieces", "config", "message"),
    [
        (PIECES[:2], None, r"has no \[SEP\]"),
        (PIECES, {"tokenizer_class": "BertJapaneseTokenizer"}, "BertJapaneseTokenizer"),
    ],
)
def test_a_vocab_txt_of_another_kind_is_refused(pieces, config, message, tmp_path):
    with pytest.raises(UserError, match=message):
        tokenizer.load(vocabulary(tmp_path, pieces, config))


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_a_tokenizer_that_adds_no_special_tokens_is_refused(family, tmp_path):
    definition = json.loads((ENCODERS / family / "tokenizer.json").read_bytes())
    (tmp_path / "tokenizer.json").write_text(json.dumps(definition | {"post_processor": None}))
    with pytest.raises(UserError, match="does not put special tokens"):
        tokenizer.load(tmp_path)
