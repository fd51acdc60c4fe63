"""Lines of word/TAG or word_TAG, as part-of-speech corpora have, or spaCy's word|TAG."""

from __future__ import annotations

import re
from collections.abc import Iterator

from seqtag.formats.input_file import InputFile
from seqtag.formats.registry import Fit, Format
from seqtag.system.errors import excerpt
from seqtag.text import schemes
from seqtag.text.sentence import Sentence

_SEPARATORS = "/_|"
_ADDRESS = re.compile(r"\w+://|www\.|[@#]\w|\.{0,2}/\w")


def _items(line: str) -> list[str]:
    """The Treebank's own tagged files also have [ noun phrase ] marks and rules of = signs."""
    return [item for item in line.split() if item not in ("[", "]") and item.strip("=\x1a")]


def _sample(head: list[str]) -> tuple[str | None, list[tuple[str, str]]]:
    """The separator that nearly every item has, if any, and the words and tags that it gives."""
    items = [item for line in head[:200] for item in _items(line)[:200]]
    for separator in _SEPARATORS:
        pairs = [item.rpartition(separator)[::2] for item in items if separator in item[1:-1]]
        if len(pairs) > max(0.9 * len(items), 2) and all(len(tag) < 20 for _, tag in pairs):
            return separator, pairs
    return None, []


def recognise(file: InputFile) -> Fit:
    """Addresses, paths and names hold / or _ too, so what follows it must look like tags."""
    _, pairs = _sample(file.head)
    if not pairs:
        return Fit.NO
    words, tags = zip(*pairs, strict=True)
    half = len(pairs) / 2
    capitals = sum(tag.isupper() or schemes.is_span_tag(tag) for tag in tags)
    if capitals >= half and not "".join(words).isupper():
        return Fit.SYNTAX
    if sum(_ADDRESS.match(word) is not None for word in words) > half:
        return Fit.NO
    if not any(letter.isalpha() for letter in "".join(words)):  # Dates or fractions.
        return Fit.NO
    closed = 2 * len(set(tags)) <= len(set(words)) or (".", ".") in pairs
    return Fit.SYNTAX if closed or file.must_have_tags else Fit.POSSIBLE


def read(file: InputFile) -> Iterator[Sentence]:
    """A sentence a line; or, where lines have [ marks ], a sentence up to each tag ".".

    If each line has one word and its span tag, a blank line ends a sentence.
    """
    found, pairs = _sample(file.head)
    separator = found or _SEPARATORS[0]
    by_line = not any(line.startswith("[ ") for line in file.head[:200])
    has_spans = any(tag.startswith(("B-", "I-")) for _, tag in pairs)
    is_column = has_spans and all(len(line.split()) <= 1 for line in file.head[:200])
    has_pos = separator == "|" and all("|" in word[1:] for word, _ in pairs)  # word|POS|TAG
    sentence = Sentence([])
    for number, line in file.lines():
        for item in _items(line):
            word, _, tag = item.rpartition(separator)
            if has_pos:
                word, _, pos = word.rpartition(separator)
                sentence.columns.setdefault("pos", []).append(pos)
            if not word or not tag:
                raise file.error(number, f"{excerpt(item)} is not word{separator}TAG.")
            file.add(sentence, number, word, tag if file.labelled else None)
            if not by_line and tag == ".":
                yield sentence
                sentence = Sentence([])
        if sentence.tokens and (line.isspace() if is_column else by_line or line.startswith("==")):
            yield sentence
            sentence = Sentence([])
    if sentence.tokens:
        yield sentence


FORMAT = Format("slashes", recognise=recognise, read=read)
