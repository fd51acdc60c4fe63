"""An encoder's tokenizer, from its `tokenizer.json` or from BERT's older `vocab.txt`."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from seqtag.system.errors import UserError
from ssd_tf.encoders.hub import TOKENIZER, VOCABULARY, VOCABULARY_CONFIG


class Tokenizer(NamedTuple):
    """A function from text to piece ids, and the ids that mark a window's `first` and `last`."""

    encode: Callable[[str], list[int]]
    first: int
    last: int


def load(folder: Path) -> Tokenizer:
    """The tokenizer of the encoder in `folder`."""
    return parse(definition(folder), str(_file(folder)))


def definition(folder: Path) -> str:
    """The tokenizer of the encoder in `folder`, as the text of a `tokenizer.json`."""
    file = _file(folder)
    try:
        text = file.read_text("utf-8-sig")
        return text if file.name == TOKENIZER else _bert_json(text, folder)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise _unusable(str(file), error) from error


def parse(text: str, file: str) -> Tokenizer:
    """The tokenizer that a `definition` describes. Errors name `file`."""
    try:
        encode = _encoder(text)
        marked, bare = encode("a").ids, encode("a", add_special_tokens=False).ids
    except Exception as error:  # tokenizers raises nothing narrower.
        raise _unusable(file, error) from error
    if len(marked) < len(bare) + 2 or marked[0] in bare or marked[-1] in bare:
        raise UserError(
            f"{file} does not put special tokens such as [CLS] and [SEP] around a text, and the "
            "encoder needs them. Give it a post_processor that does."
        )
    return Tokenizer(lambda text: encode(text, add_special_tokens=False).ids, marked[0], marked[-1])


def spellings(folder: Path, count: int) -> list[str]:
    """The text of the first `count` pieces. One that starts a word begins with a space."""
    decode, letter = _made(definition(folder)).decode, load(folder).encode("a")
    before = len(decode(letter))
    return [decode([*letter, piece])[before:] for piece in range(count)]


def _file(folder: Path) -> Path:
    return folder / (TOKENIZER if (folder / TOKENIZER).is_file() else VOCABULARY)


def _unusable(file: str, error: Exception) -> UserError:
    return UserError(f"{file} is not a tokenizer that can be used: {error}.")


def _made(text: str) -> Any:
    import tokenizers

    made: Any = tokenizers.Tokenizer.from_str(text)
    return made.compile() if hasattr(made, "compile") else made


def _encoder(text: str) -> Callable[..., Any]:
    """It neither pads nor cuts, and takes a user's "[SEP]" for text."""
    made = _made(text)
    if not hasattr(made, "no_padding"):
        options = {"encode_special_tokens": True, "padding": None, "truncation": None}
        return functools.partial(made.encode, **options)
    made.no_padding()  # Before 1.0, which Python 3.10 lacks.
    made.no_truncation()
    made.encode_special_tokens = True
    return made.encode


def _bert_json(vocabulary: str, folder: Path) -> str:
    """The `tokenizer.json` that a `vocab.txt` and its config stand for."""
    file = folder / VOCABULARY_CONFIG
    config = json.loads(file.read_bytes()) if file.is_file() else {}
    kind = config.get("tokenizer_class") or "BertTokenizer"
    if not re.fullmatch(r"(Distil)?BertTokenizer(Fast)?", kind):
        raise ValueError(f"it is for a {kind}, which is read only from a {TOKENIZER}")
    ids = {piece: i for i, piece in enumerate(vocabulary.removesuffix("\n").split("\n"))}

    def special(role: str) -> tuple[str, int]:
        given = config.get(f"{role}_token") or f"[{role.upper()}]"
        piece = given["content"] if isinstance(given, dict) else given
        if piece not in ids:
            raise ValueError(f"it has no {piece}")
        return piece, ids[piece]

    normalizer = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
        "strip_accents": config.get("strip_accents"),
        "lowercase": config.get("do_lower_case", "A" not in ids),
    }
    model = {
        "type": "WordPiece",
        "vocab": ids,
        "unk_token": special("unk")[0],
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    markers = {"type": "BertProcessing", "cls": special("cls"), "sep": special("sep")}
    parts = {"normalizer": normalizer, "pre_tokenizer": {"type": "BertPreTokenizer"}}
    parts["decoder"] = {"type": "WordPiece", "prefix": "##", "cleanup": True}
    return json.dumps({"version": "1.0", **parts, "model": model, "post_processor": markers})
