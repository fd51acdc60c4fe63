"""Raw text as sentences of tokens. Every token is an exact slice of the text.

sentencex finds the sentences, and `word_boundaries` their tokens. Neither needs a download.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Language, Splitting
from seqtag.text.word_boundaries import masked, token_offsets

_BLOCK = 10_000  # Characters split at once. sentencex slows down on much more.
_CONTINUES = re.compile(r"\s*[a-z(]")
_WRAPPED_FROM = 50  # Characters. A shorter line ends because its writer ended it.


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
    for number, passage in passages(text, line):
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
    """Runs of lines that are one wrapped text, each with its first line's number.

    A line break ends a sentence, as in a file of posts or titles, unless the line is long and the
    next goes on in lower case, or the line itself stops at a comma or a lower-case word.
    """
    held: list[str] = []
    size = 0
    for number, line in enumerate(text.splitlines(keepends=True), first):
        if held and (size > 20 * _BLOCK or not _is_wrapped(held[-1].strip(), line)):
            yield first, "".join(held)
            first, held, size = number, [], 0
        held.append(line)
        size += len(line)
    yield first, "".join(held)


def _is_wrapped(before: str, line: str) -> bool:
    if not line.strip() or not _WRAPPED_FROM <= len(before) <= 100:
        return False
    last = before.rsplit(maxsplit=1)[-1]
    open_ended = last.endswith(",") or (last.isalpha() and (last.islower() or last.istitle()))
    return open_ended or (_CONTINUES.match(line) is not None and before[-1] not in "!?")
