"""Raw text as sentences of tokens. Every token is an exact slice of the text.

sentencex finds the sentences, and `word_boundaries` their tokens. Neither needs a download.
"""

from __future__ import annotations

import dataclasses
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

from seqtag.text.sentence import Sentence
from seqtag.text.splitting import TREEBANK, Language, Splitting
from seqtag.text.unsplit import LONGEST_PASSAGE, Deferred, Unsplit
from seqtag.text.word_boundaries import UNSPACED, Offsets, masked, token_offsets

logger = logging.getLogger(__name__)

_BLOCK = 10_000  # Characters split at once. sentencex slows down on much more.
_CONTINUES = re.compile(r"\s*[a-z(]")
_WRAPPED_FROM = 50  # Characters. A shorter line ends because its writer ended it.
_SAMPLE = 500  # Labelled sentences that are compared with the rules.
_ARABIC_CLITICS = frozenset(["ال", "ب", "ل", "ه", "ها"])  # Never written apart in ordinary text.
_OWN_TOKENISER = "Tokenise the text as the labelled data was, and give it as tokens."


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
    return list(split(enumerate(text.splitlines(keepends=True), 1), Splitting.of(language)))


def split(lines: Iterable[tuple[int, str]], splitting: Splitting) -> Iterator[Sentence]:
    """The sentences of numbered lines."""
    offset = 0
    for line, passage in _passages(lines):
        if isinstance(splitting, Deferred) and passage.strip() and len(passage) <= LONGEST_PASSAGE:
            yield Unsplit([], line=line, text=passage, text_start=offset)
        else:
            counted = 0
            for start, end in _sentence_offsets(passage, splitting):
                line += passage.count("\n", counted, start)
                counted, text = start, passage[start:end]
                yield _sentence(text, token_offsets(text, splitting), line, offset + start)
        offset += len(passage)


def as_one_sentence(text: str, splitting: Splitting, line: int = 0) -> Sentence:
    """All of `text` as one sentence, with `breaks` where its own sentences start."""
    offsets: Offsets = []
    starts = []
    for part in tokenise(text, language=Splitting(**vars(splitting))):  # Never `Deferred`.
        starts.append(len(offsets))
        offsets += [(part.text_start + a, part.text_start + b) for a, b in part.offsets or ()]
    sentence = _sentence(text, offsets, line, 0)
    sentence.breaks = tuple(starts[1:])
    return sentence


def splitting_for(language: Language, labelled: Sequence[Sentence]) -> Splitting:
    """The rules that cut raw text as `labelled` was cut. Warns if no rules do."""
    splitting = Splitting.of(language)
    sample = [sentence.tokens for sentence in labelled[:: len(labelled) // _SAMPLE + 1]]
    tokens = [token for sentence in sample for token in sentence]
    if sum(token in _ARABIC_CLITICS for token in tokens) > len(tokens) / 50:
        problem = "The labelled Arabic has its clitics split off, which is not done to raw text."
        logger.warning("%s %s", problem, _OWN_TOKENISER)
    if isinstance(language, Splitting) or sum(map(_is_unspaced, tokens)) <= len(tokens) / 4:
        return splitting
    choices = [dataclasses.replace(splitting, unit=u) for u in ("word", "unspaced", "character")]
    agreement = {choice: _agreement(sample, choice) for choice in choices}
    best = max(choices, key=agreement.__getitem__)
    if agreement[best] < 0.95:
        problem = f"Splitting raw text gives only {agreement[best]:.0%} of the labelled tokens."
        logger.warning("%s %s", problem, _OWN_TOKENISER)
    return best


def warn_of_unsplit(sentences: Iterable[Sentence], splitting: Splitting) -> Iterator[Sentence]:
    """Passes `sentences` on, and warns once if the rules have left text without spaces whole."""
    watching = splitting.version == TREEBANK
    for sentence in sentences:
        tokens = sentence.tokens if watching and sentence.text is not None else ()
        if any(len(UNSPACED.findall(token)) > 5 for token in tokens if not token.isascii()):
            problem = "This model's rules do not segment text that is written without spaces."
            logger.warning("%s %s `language` chooses rules that do.", problem, _OWN_TOKENISER)
            watching = False
        yield sentence


def _is_unspaced(token: str) -> bool:
    return UNSPACED.search(token) is not None


def _agreement(sample: list[list[str]], splitting: Splitting) -> float:
    """The share of the tokens that the rules find again once they are run together."""
    found = 0
    for tokens in sample:
        wanted = pairwise(accumulate(map(len, tokens), initial=0))
        found += len(set(wanted) & set(token_offsets("".join(tokens), splitting)))
    return found / sum(map(len, sample))


def _sentence(text: str, offsets: Offsets, line: int, start: int) -> Sentence:
    tokens = [text[first:last] for first, last in offsets]
    return Sentence(tokens, line=line, text=text, offsets=offsets, text_start=start)


def _sentence_offsets(text: str, splitting: Splitting) -> Iterator[tuple[int, int]]:
    """Each sentence without the white space around it."""
    import sentencex

    language, position = splitting.base_language or "en", 0
    while position < len(text):
        block = text[position : position + _BLOCK]
        plain = re.sub(r"\s", " ", masked(block, splitting))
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
