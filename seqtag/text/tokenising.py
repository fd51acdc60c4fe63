"""Raw text as sentences of tokens. Every token is an exact slice of the text.

sentencex finds the sentences, and `word_boundaries` their tokens. Neither needs a download.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from seqtag.text import wrapping
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Language, Splitting
from seqtag.text.word_boundaries import masked, token_offsets

_BLOCK = 10_000  # Characters split at once. sentencex slows down on much more.


def tokenise(text: str, *, language: Language = None) -> list[Sentence]:
    """Splits raw text into sentences and tokens, ready for a tagger.

    Each sentence keeps its own `text`, where that starts in the whole (`text_start`), and its
    tokens' `offsets` in it. Handles, hashtags, URLs and e-mail addresses stay whole.

    Args:
        language: A code such as "de", or a tagger's `splitting` to split as that model expects.

    Example:
        >>> [sentence.tokens for sentence in seqtag.tokenise("Dr. Lee left. She didn't stay.")]
        [['Dr.', 'Lee', 'left', '.'], ['She', 'did', "n't", 'stay', '.']]
    """
    return sentences_in(text, Splitting().with_language(language))


def sentences_in(text: str, splitting: Splitting, offset: int = 0, line: int = 1) -> list[Sentence]:
    """The sentences of a text that starts at `offset`, on `line`."""
    found = []
    for number, passage in _unwrapped(text, line):
        counted = 0
        for start, end in _sentence_offsets(passage, splitting):
            number += passage.count("\n", counted, start)
            counted, own = start, passage[start:end]
            offsets = token_offsets(own, splitting)
            tokens = [own[first:last] for first, last in offsets]
            found.append(Sentence(tokens, None, {}, number, own, offsets, offset + start))
        offset += len(passage)
    return found


def _sentence_offsets(text: str, splitting: Splitting) -> Iterator[tuple[int, int]]:
    """Each sentence without the white space around it."""
    import sentencex

    language, position = splitting.base_language or "en", 0
    while position < len(text):
        block = text[position : position + _BLOCK]
        plain = re.sub(r"\s", " ", masked(block))
        boundaries = sentencex.get_sentence_boundaries(language, plain)
        ends = [found["end_index"] for found in boundaries][:-1]
        if position + _BLOCK >= len(text):
            ends.append(len(block))
        elif not ends:  # No sentence ends in the whole block, so it is cut between words.
            ends = [max(block.rfind(" "), block.rfind("\n")) + 1 or len(block)]
        for start, end in zip([0, *ends], ends, strict=False):
            piece = block[start:end]
            if piece.strip():
                first = position + start + len(piece) - len(piece.lstrip())
                yield first, first + len(piece.strip())
        position += ends[-1]


def passages(text: str, first: int) -> Iterator[tuple[int, str]]:
    """The parts of a text that can be split by themselves, each with its first line's number.

    Each is a paragraph, or some thousands of characters of a long one.
    """
    held: list[str] = []
    size = 0
    for number, line in enumerate(text.splitlines(keepends=True), first):
        if held and _ends_passage(held[-1].strip(), line.strip(), size):
            yield first, "".join(held)
            first, held, size = number, [], 0
        held.append(line)
        size += len(line)
    yield first, "".join(held)


def _ends_passage(line: str, after: str, size: int) -> bool:
    if not line or size > 20 * _BLOCK:
        return True
    may_end = size > 5 * _BLOCK or (size > _BLOCK and wrapping.ends_sentence(line))
    return may_end and not wrapping.goes_on(line, after)


def _unwrapped(text: str, first: int) -> Iterator[tuple[int, str]]:
    """Runs of lines that are one wrapped text, each with its first line's number."""
    for number, passage in passages(text, first):
        lines, start = passage.splitlines(keepends=True), 0
        for end, is_wrapped in enumerate([*wrapping.wraps(lines), False], 1):
            if not is_wrapped:
                yield number + start, "".join(lines[start:end])
                start = end
