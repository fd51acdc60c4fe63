"""A document's gaps, which count characters, as its sentences see them: in tokens."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

from seqtag.text.document import Document, Gap
from seqtag.text.sentence import Sentence, with_text


def token_gaps(sentence: Sentence) -> list[Gap]:
    """What is not labelled in `sentence`, from a first token to an end. A token counts as a whole.

    A sentence with no tags is all one gap, and a tagger's has none.

    Example:
        >>> gaps = [seqtag.Gap(12, 19), seqtag.Gap(label="PER")]
        >>> text = seqtag.Document("It rained. We left Oslo.", entities=[], gaps=gaps)
        >>> token_gaps(text.sentences[1])
        [Gap(start=0, end=2, label=None), Gap(start=0, end=4, label='PER')]
    """
    document = sentence.document
    if sentence.tags is None:
        return [Gap(0, len(sentence))]
    if document is None or sentence.predicted or not (gaps := document.partial_gaps):
        return []
    offsets, shift = with_text(sentence).offsets or [], sentence.text_start - document.text_start
    found = []
    for start, end, label in gaps:
        first = bisect_right(offsets, start - shift, key=itemgetter(1))
        stop = min(bisect_left(offsets, end - shift, key=itemgetter(0)), len(sentence))
        if first < stop:
            found.append(Gap(first, stop, label))
    return list(dict.fromkeys(found))


def in_characters(sentence: Sentence, gaps: Iterable[Gap], shift: int = 0) -> list[Gap]:
    """Gaps in tokens as offsets into a text that has `shift` characters before the sentence.

    Example:
        >>> in_characters(seqtag.Sentence(["Ada", "left"]), [seqtag.Gap(start=1)])
        [Gap(start=4, end=8, label=None)]
    """
    offsets = with_text(sentence).offsets or []
    return [
        Gap(shift + tokens[0][0], shift + tokens[-1][1], label)
        for first, end, label in gaps
        if (tokens := offsets[first:end])
    ]


def with_gaps(sentences: Sequence[Sentence], gaps: Iterable[Sequence[Gap]]) -> list[Sentence]:
    """The sentences, each with those further gaps in tokens. Their documents are copied, or made.

    Example:
        >>> sentence = seqtag.Sentence(["Ada", "left"], ["O", "O"])
        >>> token_gaps(*with_gaps([sentence], [[seqtag.Gap(label="PER")]]))
        [Gap(start=0, end=2, label='PER')]
    """
    found = list(sentences)
    added: dict[int, list[Gap]] = {}
    for i, own in enumerate(gaps):
        if own:
            document = found[i].document or _document_for(found[i])
            found[i] = sentence = with_text(found[i]).changed(document=document)
            shift = sentence.text_start - document.text_start
            added.setdefault(id(document), []).extend(in_characters(sentence, own, shift))
    copies: dict[int, Document] = {}
    for i, sentence in enumerate(list(found)):
        if (old := sentence.document) is not None and id(old) in added:
            if id(old) not in copies:
                more = merged(added[id(old)], old.text)
                copies[id(old)] = old.changed(gaps=(*old.gaps, *more))
            found[i] = sentence.changed(document=copies[id(old)])
    return found


def merged(gaps: Iterable[Gap], text: str) -> list[Gap]:
    """The fewest gaps that leave the same words of `text` unlabelled.

    Example:
        >>> merged([seqtag.Gap(0, 3), seqtag.Gap(4, 8)], "Ada left Oslo")
        [Gap(start=0, end=8, label=None)]
    """
    found: list[Gap] = []
    for gap in sorted(gaps, key=lambda gap: (gap.label or "", gap.start)):
        if found and found[-1].label == gap.label and not text[found[-1].end : gap.start].strip():
            found[-1] = found[-1]._replace(end=max(gap.end, found[-1].end))
        else:
            found.append(gap)
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return [
        Gap(label=gap.label) if gap.label and gap.start <= start and end <= gap.end else gap
        for gap in found
    ]


def _document_for(sentence: Sentence) -> Document:
    spelt = with_text(sentence)
    document = Document(spelt.text or "", text_start=spelt.text_start)
    document.tokenised, document.tokens_given = [spelt], True
    document.file, document.line = sentence.file, sentence.line
    return document
