"""A stream of input as parcels that can each be split and tagged apart, in any process.

A network's sums depend slightly on its batch. Parcels depend on the input alone, so the output is
the same to the last digit however many processes tag them.
"""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from seqtag.tagging.tagger import Tagger
from seqtag.text import tokenising
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import TREEBANK, Splitting
from seqtag.text.unsplit import Deferred, Unsplit

Parcel = list[Sentence]
Tagged = list[list[Sentence]]  # For each item of a parcel, the sentences that it stood for.

_CHARACTERS = 100_000
_PER_TOKEN, _PER_ITEM = 6, 20  # What these count for, in characters.


def deferring(splitting: Splitting) -> Splitting:
    """The rules to read by, so that raw text is split in `tag`.

    Under the Treebank's rules a reader must see the tokens, to warn of those that are not split.
    """
    return splitting if splitting.version == TREEBANK else Deferred(**splitting.to_json())


def tag(tagger: Tagger, parcel: Parcel, splitting: Splitting, **options: Any) -> Tagged:
    """Splits and annotates a parcel. `options` are `annotate`'s."""
    groups = [_split(item, splitting) if isinstance(item, Unsplit) else [item] for item in parcel]
    tagged = iter(list(tagger.annotate(chain.from_iterable(groups), **options)))
    return [list(islice(tagged, len(group))) for group in groups]


def annotate(
    items: Iterable[Sentence], tag_each: Callable[[Iterator[Parcel]], Iterable[Tagged]]
) -> Iterator[Sentence]:
    """The annotated sentences of `items`. `tag_each` maps `tag` over parcels, in their order."""
    # Documents stay here: they may be large, and writers tell them apart by identity.
    documents: deque[Document | None] = deque()

    def detached(item: Sentence) -> Sentence:
        documents.append(item.document)
        return item if item.document is None else dataclasses.replace(item, document=None)

    for group in chain.from_iterable(tag_each(_parcels(map(detached, items)))):
        document = documents.popleft()
        for sentence in group:
            sentence.document = document
            yield sentence


def _parcels(items: Iterable[Sentence]) -> Iterator[Parcel]:
    parcel: Parcel = []
    size = 0
    for item in items:
        if size >= _CHARACTERS:
            yield parcel
            parcel, size = [], 0
        parcel.append(item)
        size += _PER_ITEM + (len(item.text or "") or _PER_TOKEN * len(item))
    yield parcel


def _split(item: Unsplit, splitting: Splitting) -> list[Sentence]:
    text = item.text or ""
    if item.is_record:
        found = [tokenising.as_one_sentence(text, splitting, 1)]
    else:
        found = list(tokenising.split([(1, text)], splitting))
    for sentence in found:
        sentence.line += item.line - 1
        sentence.text_start += item.text_start
    return found
