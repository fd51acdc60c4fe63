"""Tokens that are marked as unknown among span tags: from those markers to gaps, and back."""

from __future__ import annotations

from collections.abc import Container, Sequence

from seqtag.text import schemes
from seqtag.text.document import Gap
from seqtag.text.gaps import token_gaps
from seqtag.text.sentence import Sentence

WRITTEN = "?"


def set_apart(
    tags: Sequence[str], markers: Container[str], scheme: str = "IOB2"
) -> tuple[list[str], list[Gap]]:
    """The tags with O for each marker, and the gaps. A span with an unknown part is a gap too.

    Example:
        >>> set_apart(["B-LOC", "O", "?", "I-PER"], "?")
        (['B-LOC', 'O', 'O', 'O'], [Gap(start=2, end=4, label=None)])
    """
    unknown = {i for i, tag in enumerate(tags) if tag in markers}
    known = ["O" if i in unknown else tag for i, tag in enumerate(tags)]
    if not unknown:
        return known, []
    spans, proper = schemes.spans(known), set(schemes.well_formed(known, scheme))
    for before, span in zip([None, *spans], spans, strict=False):
        if span not in proper and not unknown.isdisjoint((span.start - 1, span.end)):
            goes_on = before and before.label == span.label and known[span.start][0] in "IEL"
            if before and goes_on and unknown.issuperset(range(before.end, span.start)):
                unknown.update(range(before.start, before.end))
            unknown.update(range(span.start, span.end))
    runs = schemes.spans(["I-?" if i in unknown else "O" for i in range(len(tags))])
    known = ["O" if i in unknown else tag for i, tag in enumerate(known)]
    return known, [Gap(run.start, run.end) for run in runs]


def with_markers(sentence: Sentence) -> list[str] | None:
    """The tags to write, which mark each token that is in a gap and in no entity.

    Example:
        >>> text = seqtag.Document("Ada left Oslo", entities=[], gaps=[seqtag.Gap(0, 3)])
        >>> with_markers(text.sentences[0])
        ['?', 'O', 'O']
    """
    if sentence.tags is None or not (gaps := token_gaps(sentence)):
        return sentence.tags
    unknown = {i for gap in gaps for i in range(gap.start, gap.end)}
    return [WRITTEN if i in unknown and tag == "O" else tag for i, tag in enumerate(sentence.tags)]
