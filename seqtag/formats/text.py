"""Raw text. sentencex finds its sentences, and NLTK's Treebank rules their tokens.

Neither needs a download. Every token is an exact slice of the text.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from seqtag.formats.source import Source
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Language, Splitting

_BLOCK = 10_000  # Characters split at once. sentencex slows down on much more.
_WHOLE = re.compile(
    r"""\b(?:https?://|www\.)(?:[^\s<>"“”()]|\([^\s<>()]*\))+(?<![.,;:!?'’\]])  # URLs
    | (?<![\w.+-])[\w.+-]{1,64}@\w[\w-]*(?:\.[\w-]+)+                           # e-mail addresses
    | (?<!\w)[@\#]\w+                                                           # handles, hashtags
    | \b[A-Z]+&[A-Z]+\b                                                         # AT&T
    | (?<!\S)(?:[:;]-?[()DP]|<3)(?!\S)                                          # emoticons
    """,
    re.VERBOSE,
)
# NLTK rewrites straight quotes and knows no curly apostrophe. Swaps of one character for one
# leave every offset as it is.
_PLAIN = str.maketrans({'"': "“", "’": "'", "…": "!"})
_PICTURE = "[\u2600-\u27bf\U0001f300-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]*"
_EMOJI = re.compile(f"({_PICTURE}(?:\u200d{_PICTURE})*)")
_CONTINUES = re.compile(r"\s*[a-z(]")
_WRAPPED_FROM = 50  # Characters. A shorter line ends because its writer ended it.


@functools.cache
def _word_splitter() -> Callable[[str], list[str]]:
    from nltk.tokenize import NLTKWordTokenizer  # Slow to import.

    return NLTKWordTokenizer().tokenize


def _masked(text: str) -> str:
    """`text` with letters in place of what must stay whole."""
    return _WHOLE.sub(lambda match: "X" * len(match[0]), text)


def as_one_sentence(text: str, line: int = 0, text_start: int = 0) -> Sentence:
    """All of `text` as one sentence."""
    offsets = [
        (first + start, first + end)
        for first, last in _sentence_spans(text)
        for start, end in _token_spans(text[first:last])
    ]
    return _sentence(text, offsets, line, text_start)


def _sentence(text: str, offsets: list[tuple[int, int]], line: int, start: int) -> Sentence:
    tokens = [text[first:last] for first, last in offsets]
    return Sentence(tokens, line=line, text=text, offsets=offsets, text_start=start)


def _token_spans(sentence: str) -> list[tuple[int, int]]:
    plain = _masked(sentence).translate(_PLAIN).replace("''", "``")
    # An apostrophe that opens a word is a quotation mark.
    plain = re.sub(r"(?<![\w.])'(?=\w)(?!(?:s|m|d|ll|re|ve)\b)", "‘", plain)
    spans, position = [], 0
    for token in _word_splitter()(_EMOJI.sub(r" \1 ", plain)):
        for part in token.split():
            start = plain.index(part, position)
            position = start + len(part)
            spans.append((start, position))
    return spans


def _sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Each sentence without the white space around it."""
    import sentencex

    position = 0
    while position < len(text):
        block = text[position : position + _BLOCK]
        boundaries = sentencex.get_sentence_boundaries("en", re.sub(r"\s", " ", _masked(block)))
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


def _passages(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Runs of lines that are one wrapped text, each with its first line's number.

    A line break ends a sentence, as in a file of posts or titles, unless the line is long and the
    next goes on in lower case, or the line itself stops at a comma or a lower-case word.
    """
    held: list[str] = []
    first, size = 1, 0
    for number, line in lines:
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


def _split(lines: Iterable[tuple[int, str]]) -> Iterator[Sentence]:
    offset = 0
    for line, passage in _passages(lines):
        counted = 0
        for start, end in _sentence_spans(passage):
            line += passage.count("\n", counted, start)
            counted, text = start, passage[start:end]
            yield _sentence(text, _token_spans(text), line, offset + start)
        offset += len(passage)


def tokenise(text: str, *, language: Language = None) -> list[Sentence]:
    """Splits raw text into sentences and tokens, ready for a tagger.

    Each sentence keeps its own `text`, where that starts in the whole (`text_start`), and its
    tokens' `offsets` in it. Handles, hashtags, URLs and e-mail addresses stay whole.
    """
    Splitting.of(language)
    return list(_split(enumerate(text.splitlines(keepends=True), 1)))


def read(source: Source) -> Iterator[Sentence]:
    """The sentences of a text file."""
    return _split(source.lines())


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes a sentence a line, without tags."""
    for sentence in sentences:
        out.write(" ".join((sentence.text or " ".join(sentence.tokens)).split()) + "\n")
