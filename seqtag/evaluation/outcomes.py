"""Gold entities and a system's, side by side. Every score, test and report is made from these."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, zip_longest
from typing import NamedTuple

from seqtag.system.errors import UserError, excerpt
from seqtag.text import alignment, schemes
from seqtag.text.arguments import as_document, as_strings, as_tokens, each_sentence
from seqtag.text.corpus import documents_of
from seqtag.text.document import Document, Gap
from seqtag.text.gaps import token_gaps
from seqtag.text.iob2 import normalised
from seqtag.text.schemes import Span
from seqtag.text.sentence import Entity, Sentence, entities_of, tags_of

Tags = Sequence[Sequence[str]]

_PREFIXED = re.compile(r"O|[BIESLU]-.+")


class Outcome(NamedTuple):
    """What a system made of one gold `sentence`, whose tokens are cut to fit both sides' entities.

    So two spans have the same tokens only if they have the same characters.

    Attributes:
        tags: The system's, for what is `found`.
        wanted: The gold spans, which may overlap; or every token, if the tags are not spans.
        found: The system's, but for those in a gap of the gold. Each has its confidence, if any.
    """

    sentence: Sentence
    tags: list[str]
    wanted: list[Span]
    found: dict[Span, float | None]


def is_span_task(tags: Tags) -> bool:
    """Whether these sentences' tags are IOB2."""
    return schemes.are_span_tags(set(chain.from_iterable(tags)))


def have_spans(outcomes: Iterable[Outcome]) -> bool:
    """Whether they are of spans, and not of single tokens."""
    return is_span_task(tags_of(outcome.sentence for outcome in outcomes))


def checked_gold(gold: Iterable[Sentence | Document]) -> list[Sentence | Document]:
    """A caller's labelled sentences or documents, with span tags in IOB2."""
    items = _with_unknown_tags_as_gaps(list(each_sentence(gold)))
    tags = iter(_in_iob2([_checked_tags(x) for x in items if not isinstance(x, Document)]))
    for i, item in enumerate(items):
        if not isinstance(item, Document):
            items[i] = item if (own := next(tags)) == item.tags else item.changed(tags=own)
        elif item.is_labelled:
            items[i] = as_document(item, i + 1)
        else:
            raise UserError(f"Gold document {i + 1} is unlabelled. Give it a list of entities.")
    return items


def of_tags(
    gold: Iterable[Sentence | Document], predicted: Iterable[Iterable[str]]
) -> list[Outcome]:
    """The outcomes of one tag for each gold token."""
    items = checked_gold(gold)
    sentences = [s for x in items for s in (x.sentences if isinstance(x, Document) else [x])]
    rule = "A sentence's prediction must be a list of tags"
    tags = [as_strings(each, rule) for each in each_sentence(predicted)]
    if list(map(len, sentences)) != list(map(len, tags)):
        raise UserError("Scoring needs one gold and one predicted tag for each token.")
    tags = _in_iob2(tags) if is_span_task(tags_of(sentences)) else tags
    return of_sentences(
        sentences, [Sentence(s.tokens, t) for s, t in zip(sentences, tags, strict=True)]
    )


def of_sentences(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[Outcome]:
    """The outcomes of sentences that have the same tokens on both sides."""
    has_spans = is_span_task(tags_of(gold))
    if has_spans and not is_span_task(tags_of(predicted)):
        raise UserError(
            "The gold tags are spans, but the predicted ones are not. "
            "Give them in IOB2, such as O, B-PER and I-PER."
        )

    def spans(sentence: Sentence) -> dict[Span, float | None]:
        if has_spans and sentence.entities:
            return {entity.token_span: entity.confidence for entity in entities_of(sentence)}
        return dict.fromkeys(schemes.units(sentence.tags or [], has_spans))

    outcomes = []
    for truth, guess in zip(gold, predicted, strict=True):
        wanted, found = spans(truth), spans(guess)
        gaps, tags = token_gaps(truth), guess.tags or []
        judged = {s: p for s, p in found.items() if s in wanted or not _in_a_gap(s, gaps)}
        if has_spans and len(judged) < len(found):
            tags = schemes.tags_for(list(judged), len(tags))
        outcomes.append(Outcome(truth, tags, list(wanted), judged))
    return outcomes


def of_documents(
    gold: Iterable[Sentence | Document], *systems: Iterable[Sentence | Document]
) -> list[list[Outcome]]:
    """Each system's outcomes, on the same sentences. It may have split the text in any way."""
    documents = list(documents_of(gold))
    answers = [moved_onto(documents, list(documents_of(system))) for system in systems]
    rows = [row for sides in zip(documents, *answers, strict=True) for row in _aligned(sides)]
    truth, *guesses = ([row[i] for row in rows] for i in range(1 + len(systems)))
    return [of_sentences(truth, each) for each in guesses]


def _aligned(sides: Sequence[Document]) -> Iterator[tuple[Sentence, ...]]:
    """The sentences of one text, each as every side tags it. The first side is the gold."""
    gold, shift = sides[0], sides[0].text_start
    split = gold if gold.tokens_given or not sides[1].tokenised else sides[1]
    every = sorted((e for side in sides for e in side.entities), key=lambda e: e.span.start)
    both = split.changed(entities=every, gaps=(), has_spans=True, is_record=False)
    own = dict(document=gold, file=gold.file, predicted=False)  # So that the gold's gaps count.
    own |= {} if gold.tokens_given else {"line": gold.line}
    frame = [sentence.changed(**own) for sentence in both.sentences]
    views = []
    for side in sides:
        entities = [entity.moved(shift) for entity in side.entities]
        shares = alignment.shared_out(frame, entities, gold.text, shift)
        views.append([alignment.tagged(*share, side.has_spans) for share in shares])
    return (row for row in zip(*views, strict=True) if row[0].tokens)


def moved_onto(gold: Sequence[Document], predicted: Sequence[Document]) -> Sequence[Document]:
    """`gold`'s texts with the entities of `predicted`, which may be spaced and cut otherwise."""
    if [(d.text, d.text_start) for d in gold] == [(d.text, d.text_start) for d in predicted]:
        return predicted
    letters = [["".join(document.text.split()) for document in side] for side in (gold, predicted)]
    starts, shifts = (list(accumulate(map(len, side), initial=0)) for side in letters)
    ours, theirs = map("".join, letters)
    if ours != theirs:
        at = next(i for i, (a, b) in enumerate(zip_longest(ours, theirs)) if a != b)
        (there, wanted), (here, found) = _place(gold, starts, at), _place(predicted, shifts, at)
        raise UserError(
            f"{here}: from here on the text has {found} where the gold has {wanted} ({there}). "
            "Both must hold the same text, in the same order."
        )
    places, entities = list(map(_letter_offsets, gold)), [list[Entity]() for _ in gold]
    for document, shift in zip(predicted, shifts, strict=False):
        offsets = _letter_offsets(document)
        for e in document.entities:
            first, end = (shift + bisect_left(offsets, edge) for edge in e.span[1:])
            i = bisect_right(starts, first) - 1
            if end > starts[i + 1]:
                raise UserError(
                    f"{_place(predicted, shifts, first)[0]}: the entity {excerpt(e.text)} goes on "
                    f"after its gold text has ended ({_place(gold, starts, first)[0]}). "
                    "Tag the gold's own texts."
                )
            start, stop = places[i][first - starts[i]], places[i][end - starts[i] - 1] + 1
            entities[i].append(Entity(e.label, confidence=e.confidence, start=start, end=stop))
    has_spans = all(document.has_spans for document in predicted)
    return [
        Document(document.text, entities=own).changed(has_spans=has_spans)
        for document, own in zip(gold, entities, strict=True)
    ]


def _letter_offsets(document: Document) -> list[int]:
    return [i for i, character in enumerate(document.text) if not character.isspace()]


def _place(documents: Sequence[Document], starts: Sequence[int], letter: int) -> tuple[str, str]:
    """Which text has the `letter` of that number, and the words that it is in and after it."""
    i = min(bisect_right(starts, letter), len(documents)) - 1
    if i < 0:
        return "no text", "nothing"
    document, offsets = documents[i], _letter_offsets(documents[i])
    where = f"{document.file}, line {document.line}" if document.file else f"text {i + 1}"
    if letter - starts[i] >= len(offsets):
        return where, "the end of the file"
    word = document.text.rfind(" ", 0, offsets[letter - starts[i]]) + 1
    return where, excerpt(document.text[word:], 30)


def _in_a_gap(span: Span, gaps: Iterable[Gap]) -> bool:
    return any(gap.hides(span) for gap in gaps)


def _with_unknown_tags_as_gaps(items: list[Sentence | Document]) -> list[Sentence | Document]:
    given = {i: x for i, x in enumerate(items) if isinstance(x, Sentence)}
    tags = chain.from_iterable(x.tags for x in given.values() if isinstance(x.tags, list))
    counts = Counter(tag or schemes.NO_TAG for tag in tags if isinstance(tag, str | None))
    if not (schemes.unknown_markers(counts) and schemes.mostly_span_tags(counts)):
        return items
    mended = dict(zip(given, normalised(given.values(), "the gold"), strict=True))
    return [mended.get(i, item) for i, item in enumerate(items)]


def _checked_tags(sentence: Sentence) -> list[str]:
    if not isinstance(sentence, Sentence) or len(sentence.tags or ()) != len(as_tokens(sentence)):
        raise UserError(
            "Scoring needs one gold and one predicted tag for each token. "
            "The gold must be Sentences with their tags, or Documents with their entities."
        )
    return as_strings(sentence.tags or [], "A Sentence must hold a list of tags")


def _in_iob2(tags: list[list[str]]) -> list[list[str]]:
    """BIOES and BILOU as IOB2. Other tags stay as they are."""
    seen = set(chain.from_iterable(tags))
    if schemes.are_span_tags(seen) or not all(map(_PREFIXED.fullmatch, seen)):
        return tags
    return list(map(schemes.convert, tags))
