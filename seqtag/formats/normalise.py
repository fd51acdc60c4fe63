"""From a file's own span tags to IOB2."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterable

from seqtag.formats.source import Source
from seqtag.system.errors import UserError, excerpt
from seqtag.text import schemes
from seqtag.text.sentence import Corpus, Sentence, tags_of


def normalise(corpus: Corpus, source: Source, strict: bool) -> None:
    """Rewrites span tags as IOB2, and records the scheme and repairs. Other tags stay as they are.

    An ill-formed span is repaired as conlleval would read it, or dropped if `strict`.
    """
    counts = Counter(tag for tags in tags_of(corpus) for tag in tags)
    if not schemes.mostly_span_tags(counts):
        return
    spelling = _spellings(counts, source)
    spelled = [[spelling[tag] for tag in tags] for tags in tags_of(corpus)]
    corpus.scheme = schemes.detect(spelled)
    for sentence, tags in zip(corpus, spelled, strict=True):
        found = schemes.spans(tags)
        proper = schemes.well_formed(tags, corpus.scheme) if found else found
        corpus.repairs += len(found) - len(proper)
        sentence.tags = schemes.encode(proper if strict else found, len(tags))
    if corpus.repairs:
        fate = "dropped" if strict else "repaired"
        source.notes.append(f"{corpus.repairs} span(s) ill-formed in {corpus.scheme} {fate}")


def normalised(sentences: Iterable[Sentence], name: str) -> list[Sentence]:
    """Checked copies of a caller's own labelled sentences, with span tags as IOB2."""
    corpus, source = Corpus(), Source(name, [], iter(()), labelled=True)
    for number, sentence in enumerate(sentences, 1):
        if not isinstance(sentence, Sentence) or len(sentence.tags or ()) != len(sentence):
            raise UserError(
                f"Item {number} of {name} must be a Sentence with a tag for each token."
            )
        for tag in sentence.tags or ():
            if not isinstance(tag, str) or not tag:
                raise UserError(f"Sentence {number} of {name} has the tag {tag!r}, not a name.")
            source.line_of_tag.setdefault(tag, sentence.line or number)
        corpus.append(dataclasses.replace(sentence))
    if not schemes.are_span_tags(source.line_of_tag) or not _is_iob2(corpus):
        normalise(corpus, source, strict=False)
    return corpus


def _is_iob2(corpus: Corpus) -> bool:
    return all(schemes.convert(tags) == tags for tags in tags_of(corpus))


def _spellings(counts: Counter[str], source: Source) -> dict[str, str]:
    """Each tag as a capital prefix, a hyphen and a type."""
    strays = [tag for tag in counts if not schemes.is_span_tag(tag)]
    prefixed = [tag for tag in counts if tag not in strays and tag not in ("O", "o")]
    if strays and prefixed:
        stray = min(strays, key=source.line_of_tag.__getitem__)
        raise source.error(
            source.line_of_tag[stray],
            f"{excerpt(stray)} is not a span tag as the others are. "
            f"Write O, or a prefix and a type such as {prefixed[0]}.",
        )
    if strays:
        source.notes.append("tags have no B- or I- prefix, so each run of one tag is one span")
    types = {tag[2:].lower(): tag[2:] for tag in reversed(prefixed) if tag[0].isupper()}
    spelling = {tag: f"I-{tag}" for tag in strays} | {"O": "O", "o": "O"}
    for tag in prefixed:
        label = tag[2:] or schemes.UNTYPED
        if tag[0].islower():
            label = types.get(label.lower(), label.upper())
        spelling[tag] = f"{tag[0].upper()}-{label}"
    lower = [tag for tag in counts if tag[0].islower() and tag not in strays]
    if lower:
        total = sum(counts[tag] for tag in lower)
        source.notes.append(
            f"{total} lower-case tag(s) respelled, such as {lower[0]} as {spelling[lower[0]]}"
        )
    return spelling
