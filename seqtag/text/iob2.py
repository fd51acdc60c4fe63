"""From span tags in any scheme and spelling to IOB2."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from seqtag.system.errors import UserError, error_at, excerpt
from seqtag.text import schemes, stacked_tags
from seqtag.text.corpus import Corpus
from seqtag.text.gaps import with_gaps
from seqtag.text.sentence import Sentence, tags_of
from seqtag.text.unknown_tags import WRITTEN, set_apart


def normalise(
    corpus: Corpus, line_of_tag: Mapping[str, int], strict: bool = False, iob1: bool = True
) -> None:
    """Rewrites span tags as IOB2, and records the scheme and repairs. Other tags stay as they are.

    An ill-formed span is repaired as conlleval would read it, or dropped if `strict`. Without
    `iob1`, a span that opens with I- is ill-formed even if all do. Unknown tags become gaps,
    and stacked ones nested entities.
    """
    stacks = {tag for tag in line_of_tag if stacked_tags.unstacked(tag) != [tag]}
    size, owners = len(corpus), []
    for i, sentence in enumerate(corpus[:] if stacks else ()):
        if not stacks.isdisjoint(sentence.tags or ()):
            sentence.tags, *inner = stacked_tags.layers(sentence.tags or ())
            corpus += [Sentence(sentence.tokens, tags, line=sentence.line) for tags in inner]
            owners += [i] * len(inner)
    _normalise_flat(corpus, line_of_tag, strict, iob1)
    spans = {i: schemes.spans(corpus[i].tags or ()) for i in owners}
    for i, tags in zip(owners, tags_of(corpus[size:]), strict=True):
        spans[i] += schemes.spans(tags)
    del corpus[size:]
    for i, found in spans.items():
        stacked_tags.nest(corpus[i], found)


def _normalise_flat(
    corpus: Corpus, line_of_tag: Mapping[str, int], strict: bool, iob1: bool
) -> None:
    counts = Counter(chain.from_iterable(tags_of(corpus)))
    if not schemes.mostly_span_tags(counts):
        if schemes.NO_TAG in counts:
            problem = "a token has no tag. Only among span tags, such as B-PER, may one be unknown."
            raise error_at(corpus.name, line_of_tag[schemes.NO_TAG], problem)
        return
    markers = schemes.unknown_markers(counts)
    known = Counter({tag: n for tag, n in counts.items() if tag not in markers})
    spelling = _spellings(corpus, known, line_of_tag) | dict.fromkeys(markers, WRITTEN)
    for sentence in corpus:
        sentence.tags = [spelling[tag] for tag in sentence.tags or ()]
    scheme = schemes.detect(list(map(_evidence, tags_of(corpus))) if markers else tags_of(corpus))
    corpus.scheme = scheme = "IOB2" if scheme == "IOB1" and not iob1 else scheme
    if markers:
        _make_gaps(corpus, scheme, markers)
    for sentence, tags in zip(corpus, tags_of(corpus), strict=True):
        if found := schemes.spans(tags):
            proper = schemes.well_formed(tags, scheme)
            corpus.repairs += len(found) - len(proper)
            tags[:] = schemes.encode(proper if strict else found, len(sentence))
    if corpus.repairs:
        fate = "dropped" if strict else "repaired"
        corpus.notes.append(f"{corpus.repairs} span(s) ill-formed in {scheme} {fate}")


def _evidence(tags: list[str]) -> list[str]:
    """The tags that show a scheme. A span that goes on from an unknown tag may have begun there."""
    kept, unknown = [], False
    for tag in tags:
        unknown = tag == WRITTEN or (unknown and tag[0] == "I")
        kept.append("O" if unknown else tag)
    return kept


def _make_gaps(corpus: Corpus, scheme: str, markers: Iterable[str]) -> None:
    gaps = []
    for sentence in corpus:
        sentence.tags, own = set_apart(sentence.tags or [], {WRITTEN}, scheme)
        gaps.append(own)
    corpus[:] = with_gaps(corpus, gaps)
    count = sum(gap.end - gap.start for gap in chain.from_iterable(gaps))
    names = " or ".join(excerpt(marker) if marker else "no tag" for marker in sorted(markers))
    corpus.notes.append(f"{count:,} token(s) with {names} are taken as not labelled, and not as O")


def normalised(sentences: Iterable[Sentence], name: str) -> list[Sentence]:
    """Checked copies of a caller's own labelled sentences, with span tags as IOB2."""
    corpus = Corpus(name=name)
    line_of_tag: dict[str, int] = {}
    for number, sentence in enumerate(sentences, 1):
        if not isinstance(sentence, Sentence) or len(sentence.tags or ()) != len(sentence):
            raise UserError(
                f"Item {number} of {name} must be a Sentence with a tag for each token, "
                "or a Document with its entities."
            )
        tags: list[str | None] = [*(sentence.tags or ())]
        for tag in tags:
            if tag is not None and not (isinstance(tag, str) and tag):
                raise UserError(f"Sentence {number} of {name} has the tag {tag!r}, not a name.")
            line_of_tag.setdefault(tag or schemes.NO_TAG, sentence.line or number)
        corpus.append(sentence.changed(tags=[tag or schemes.NO_TAG for tag in tags]))
    if not schemes.are_span_tags(line_of_tag) or not _is_iob2(corpus):
        normalise(corpus, line_of_tag)
    return corpus


def _is_iob2(corpus: Corpus) -> bool:
    return all(schemes.convert(tags) == tags for tags in tags_of(corpus))


def _spellings(
    corpus: Corpus, counts: Counter[str], line_of_tag: Mapping[str, int]
) -> dict[str, str]:
    """Each tag as a capital prefix, a hyphen and a type. BMES's M, for the middle, is I."""
    usual = {tag: tag for tag in counts} | schemes.usual_spellings(counts)
    strays = [tag for tag in counts if not schemes.is_span_tag(usual[tag])]
    prefixed = [usual[tag] for tag in counts if tag not in strays and usual[tag] not in ("O", "o")]
    if strays and prefixed:
        stray = min(strays, key=lambda tag: line_of_tag.get(tag, 0))
        raise error_at(
            corpus.name,
            line_of_tag.get(stray) or next(s.line for s in corpus if stray in (s.tags or ())),
            f"{excerpt(stray)} is not a span tag as the others are. "
            f"Write O, or a prefix and a type such as {prefixed[0]}.",
        )
    if strays:
        corpus.notes.append("tags have no B- or I- prefix, so each run of one tag is one span")
    types = {tag[2:].lower(): tag[2:] for tag in reversed(prefixed) if tag[0].isupper()}
    proper = {tag: f"I-{tag}" for tag in strays} | {"O": "O", "o": "O"}
    for tag in prefixed:
        label = tag[2:] or schemes.UNTYPED
        if tag[0].islower():
            label = types.get(label.lower(), label.upper())
        proper[tag] = f"{tag[0].upper().replace('M', 'I')}-{label}"
    spelling = {tag: proper[usual[tag]] for tag in counts}
    odd = [tag for tag in counts if usual[tag] != tag or (tag[0].islower() and tag not in strays)]
    if odd:
        total = sum(counts[tag] for tag in odd)
        corpus.notes.append(f"{total} tag(s) respelled, such as {odd[0]} as {spelling[odd[0]]}")
    return spelling
