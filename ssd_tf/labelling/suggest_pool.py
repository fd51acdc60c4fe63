"""From any number of documents to a bounded sample of the texts that could be labelled."""

from __future__ import annotations

import hashlib
import heapq
import itertools
import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator

from seqtag.text.document import Document
from seqtag.text.sentence import Sentence, part_of, with_text
from ssd_tf.labelling.suggest_exclusion import Excluded, spellings

logger = logging.getLogger(__name__)

_LONGEST_SENTENCE = (
    500  # Tokens. A longer one, as in text with no punctuation, is offered in parts.
)


def tokens_of(text: Document) -> list[str]:
    """The tokens of all its sentences."""
    return [token for sentence in text.tokenised for token in sentence.tokens]


def is_fragment(tokens: list[str]) -> bool:
    """Whether a text is one word, or mostly figures and marks, as a table's row is."""
    words = sum(any(map(str.isalpha, token)) for token in tokens)
    return words < 2 or 3 * words < len(tokens)


def texts(documents: Iterator[Document], max_tokens: int) -> Iterator[Document]:
    """Each document of up to `max_tokens` whole, and each sentence of the others.

    A lone document is always taken apart, since it is likely to be a list of texts.
    """
    ahead = list(itertools.islice(documents, 2))
    several = len(ahead) > 1
    while document := ahead.pop(0) if ahead else next(documents, None):
        if several and sum(map(len, document.tokenised)) <= max_tokens:
            yield document
            continue
        for sentence in _parts(document.tokenised, max(max_tokens, _LONGEST_SENTENCE)):
            # A text of its own, so that one sentence does not keep its document in memory.
            own = document.changed(text=sentence.text, text_start=sentence.text_start)
            own.tokenised, own.tokens_given = [sentence.changed(document=None)], True
            yield own


def _parts(sentences: Iterable[Sentence], most: int) -> Iterator[Sentence]:
    """The sentences, with each of over `most` tokens cut into equal parts."""
    for sentence in map(with_text, sentences):
        count = math.ceil(len(sentence) / most)
        if count <= 1:
            yield sentence
            continue
        edges = (len(sentence) * i // count for i in range(count + 1))
        yield from (part_of(sentence, *pair) for pair in itertools.pairwise(edges))


def sample(pool: Iterable[Document], size: int, excluded: Excluded, seed: int) -> list[Document]:
    """Up to `size` distinct texts in random order. Fragments come last, if there is room.

    It keeps the texts with the highest hashes. A copy has the same hash as its original, so
    repeats are dropped with no record of the texts that were not kept.
    """
    kept: dict[bytes, Document] = {}
    lowest: list[bytes] = []
    passed: Counter[str] = Counter()
    total = 0
    for text in pool:
        total += 1
        tokens = tokens_of(text)
        parts = ["".join(spellings(sentence.tokens)) for sentence in text.tokenised]
        spelling = "".join(parts)
        rank = b"\0" if is_fragment(tokens) else b"\1"
        rank += hashlib.sha256(f"{seed} {spelling}".encode(errors="surrogatepass")).digest()
        if not any(map(str.isalpha, spelling)):
            passed["with no word"] += 1
        elif spelling in excluded or all(part in excluded for part in parts if part):
            passed["labelled already"] += 1
        elif rank[1:] in kept:
            passed["repeated"] += 1
        else:
            kept[rank[1:]] = text
            heapq.heappush(lowest, rank)
            if len(lowest) > size:
                del kept[heapq.heappop(lowest)[1:]]
    reasons = ", ".join(f"{count:,} {why}" for why, count in sorted(passed.items()))
    logger.info("Read %s text(s)%s.", f"{total:,}", reasons and f", and passed over {reasons}")
    if total - passed.total() > size:
        logger.info("Choosing among a random %s of them. `sample` sets how many.", f"{size:,}")
    return [kept[rank[1:]] for rank in sorted(lowest, reverse=True)]
