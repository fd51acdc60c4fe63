"""From entities by character offset to tags on tokens."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from seqtag.text import schemes
from seqtag.text.sentence import Entity, Offsets, Sentence, joined, with_text


def offsets_of(tokens: Iterable[str], text: str) -> Offsets | None:
    """Where each token is in `text`, if the tokens spell all of it."""
    offsets, position = [], 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0 or text[position:start].strip():
            return None
        position = start + len(token)
        offsets.append((start, position))
    return None if text[position:].strip() else offsets


def stripped(text: str, start: int, end: int) -> tuple[int, int]:
    """The offsets of `text[start:end]` without the white space around it."""
    part = text[start:end]
    start += len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def shared_out(
    sentences: Sequence[Sentence], entities: Sequence[Entity], text: str, text_start: int
) -> Iterator[tuple[Sentence, list[Entity]]]:
    """The sentences of `text`, each with its own `entities`. Those that one crosses are joined.

    The entities are in order, and like the sentences they count from `text_start`.
    """
    if len(sentences) == 1:
        yield sentences[0], list(entities)
        return
    spans, first, taken, seen, reach = [entity.span for entity in entities], 0, 0, 0, 0
    for i, sentence in enumerate(sentences):
        end = sentence.text_start + len(sentence.text or "")
        while seen < len(spans) and spans[seen].start < end:
            reach, seen = max(reach, spans[seen].end), seen + 1
        if reach > end:
            continue
        if first < i:
            start = sentences[first].text_start
            own = text[start - text_start : end - text_start]
            sentence = joined(sentences[first : i + 1], own, start).changed(breaks=())
        yield sentence, list(entities[taken:seen])
        first, taken = i + 1, seen


def cut(sentence: Sentence, entities: Sequence[Entity]) -> Sentence:
    """`sentence`, with a token cut wherever one of the `entities` starts or ends inside it."""
    if not entities:
        return sentence
    spelt = with_text(sentence)
    text, offsets = spelt.text or "", spelt.offsets or []
    edges = {edge - sentence.text_start for entity in entities for edge in entity.span[1:]}
    inside = sorted(edges.difference(*zip(*offsets, strict=True)))
    if not inside:
        return sentence
    pieces = []
    for start, end in offsets:
        inner = inside[bisect_right(inside, start) : bisect_left(inside, end)]
        pieces += [stripped(text, *piece) for piece in pairwise([start, *inner, end])]
    pieces = [(start, end) for start, end in pieces if start < end]
    breaks = tuple(bisect_left(pieces, (offsets[first][0], 0)) for first in sentence.breaks)
    tokens = [text[start:end] for start, end in pieces]
    return spelt.changed(tokens=tokens, offsets=pieces, columns={}, breaks=breaks)


def tagged(sentence: Sentence, entities: Sequence[Entity], has_spans: bool = True) -> Sentence:
    """`sentence` with its `entities`, each of which tags every token that it touches."""
    if not entities:
        return sentence.changed(tags=["O"] * len(sentence), entities=[])
    starts, shift = [start for start, _ in with_text(sentence).offsets or ()], sentence.text_start
    placed = []
    for e in entities:
        _, start, end = e.span
        first = max(bisect_right(starts, start - shift) - 1, 0)
        tokens = first, max(bisect_left(starts, end - shift), first + 1)
        left, right = (None, None) if sentence.text is None else (start, end)
        placed.append(Entity(e.label, e.text, *tokens, e.confidence, left, right, e.page))
    tags = schemes.tags_for([entity.token_span for entity in placed], len(sentence))
    if not has_spans:
        return sentence.changed(tags=[tag[2:] or tag for tag in tags], entities=[])
    return sentence.changed(tags=tags, entities=placed)
