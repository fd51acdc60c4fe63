"""Span tag schemes. Inside the project every span is IOB2; the others exist at its edges."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

OVERLAPS = ("outer", "inner")
SCHEMES = ("IOB2", "IOB1", "BIOES", "BILOU")
UNTYPED = "ENTITY"  # The type of spans that are tagged with a bare B or I.
NO_TAG = ""  # What a reader gives for a null, and for a class number that stands for none.

_UNKNOWN_MARKS = {NO_TAG, "?", "_", "-", "-100"}
_UNKNOWN_WORDS = {"unk", "<unk>", "[unk]", "none", "null"}
_SPAN_TAG = re.compile(r"[Oo]|[BIMESLUbimeslu]-.+|[BIMESLU]_.+|[BIES]")
_POSITION_LAST = re.compile(r"(.+)[-_]([BIMESLU])")
_LAST_AND_SINGLE = {"BIOES": ("E", "S"), "BILOU": ("L", "U")}


class Span(NamedTuple):
    """The tokens, or the characters, from `start` to `end` (exclusive) are one `label`."""

    label: str
    start: int
    end: int


def is_span_tag(tag: str) -> bool:
    """Whether `tag` is O, or a position prefix with a type."""
    return _SPAN_TAG.fullmatch(tag) is not None


def are_span_tags(tags: Iterable[str]) -> bool:
    """Whether a tag set is IOB2, and not token-level tags such as parts of speech."""
    return all(tag == "O" or (tag[:2] in ("B-", "I-") and len(tag) > 2) for tag in tags)


def usual_spellings(tags: Collection[str]) -> dict[str, str]:
    """B-PER for PER-B, and O for the digit 0, if all of a tag set is then spans. Else nothing."""
    outside = {"0": "O"} if "0" in tags else {}
    if all(is_span_tag(tag) or tag == "0" for tag in tags):
        return outside if any(len(tag) > 2 for tag in tags) else {}
    turned = {}
    for tag in tags:
        if match := _POSITION_LAST.fullmatch(tag):
            turned[tag] = f"{match[2]}-{match[1]}"
        elif tag not in ("O", "0"):
            return {}
    has_spans = len(turned) < len(tags) or {"B", "I"} <= {tag[0] for tag in turned.values()}
    return turned | outside if has_spans else {}


def unknown_markers(tags: Collection[str]) -> set[str]:
    """Those that would mean "not labelled" among span tags. Without prefixes, a word is a type.

    Example:
        >>> unknown_markers(["B-PER", "O", "UNK"]), unknown_markers(["PER", "O", "UNK", "?"])
        ({'UNK'}, {'?'})
    """
    words = {tag for tag in tags if tag.lower() in _UNKNOWN_WORDS}
    prefixed = words and any(len(t) > 2 and _SPAN_TAG.fullmatch(t) for t in tags)
    return _UNKNOWN_MARKS.intersection(tags) | (words if prefixed else set())


def mostly_span_tags(counts: Mapping[str, int]) -> bool:
    """Whether a column with these value counts is meant to hold spans, stray values aside."""
    if markers := unknown_markers(counts):
        if "O" in counts and 2 * sum(counts[tag] for tag in {"O", *markers}) >= sum(
            counts.values()
        ):
            return True
        counts = {tag: n for tag, n in counts.items() if tag not in markers}
    if usual_spellings(counts):
        return True
    found = {tag: n for tag, n in counts.items() if is_span_tag(tag)}
    half = sum(counts.values()) / 2
    more_than_letters = any(tag in "Oo" or len(tag) > 1 for tag in found)  # Not just the word "I".
    return more_than_letters and (sum(found.values()) > half or found.get("O", 0) >= half)


def spans(tags: Sequence[str]) -> list[Span]:
    """The spans of a sentence in any scheme, read as conlleval reads them."""
    found = []
    start, label = 0, None
    for i, tag in enumerate(tags):
        if label is not None and not (tag[0] in "IEL" and tag[2:] == label):
            found.append(Span(label, start, i))
            label = None
        if label is None and tag != "O":
            start, label = i, tag[2:]
        if label is not None and tag[0] in "ESLU":
            found.append(Span(label, start, i + 1))
            label = None
    if label is not None:
        found.append(Span(label, start, len(tags)))
    return found


def units(tags: Sequence[str], has_spans: bool) -> list[Span]:
    """What is found and counted: the spans, or every token of a task that tags single tokens."""
    return spans(tags) if has_spans else [Span(tag, i, i + 1) for i, tag in enumerate(tags)]


def overlap(found: Sequence[Span]) -> bool:
    """Whether any of the ordered spans `found` lies partly or wholly inside another."""
    return any(before.end > after.start for before, after in pairwise(found))


def flat(found: Sequence[Span], keep: str = "outer") -> list[Span]:
    """Those of the ordered spans that tags can hold: the longest or, for "inner", the shortest."""
    if not overlap(found):
        return list(found)
    taken: set[int] = set()
    kept = set()
    for span in sorted(found, key=lambda span: span.end - span.start, reverse=keep == "outer"):
        if taken.isdisjoint(places := range(span.start, span.end)):
            taken.update(places)
            kept.add(span)
    return [span for span in dict.fromkeys(found) if span in kept]


def tags_for(found: Sequence[Span], length: int) -> list[str]:
    """The IOB2 tags of ordered spans that may overlap."""
    return encode(flat(found), length)


def encode(found: Iterable[Span], length: int, scheme: str = "IOB2") -> list[str]:
    """The tags that write the ordered spans `found` in `scheme`."""
    tags = ["O"] * length
    for label, start, end in found:
        tags[start:end] = [f"I-{label}"] * (end - start)
        if scheme != "IOB1" or (start > 0 and tags[start - 1][2:] == label):
            tags[start] = f"B-{label}"
        if scheme in _LAST_AND_SINGLE:
            last, single = _LAST_AND_SINGLE[scheme]
            tags[end - 1] = f"{single if end - start == 1 else last}-{label}"
    return tags


def convert(tags: Sequence[str], scheme: str = "IOB2") -> list[str]:
    """The same spans in another scheme."""
    return encode(spans(tags), len(tags), scheme)


def well_formed(tags: Sequence[str], scheme: str) -> list[Span]:
    """The spans that are written just as `scheme` demands."""
    found = spans(tags)
    proper = encode(found, len(tags), scheme)
    return [s for s in found if list(tags[s.start : s.end]) == proper[s.start : s.end]]


def detect(sentences: Sequence[Sequence[str]]) -> str:
    """The scheme under which the fewest spans are ill-formed. A tie goes to IOB2."""
    prefixes = {tag[0] for tags in sentences for tag in tags}
    if prefixes & set("ESLU"):
        return "BILOU" if prefixes & set("LU") else "BIOES"
    openings = Counter(
        tag[0]
        for tags in sentences
        for before, tag in pairwise(["O", *tags])
        if tag[2:] != before[2:]
    )
    return "IOB1" if openings["I"] > openings["B"] else "IOB2"


def tag_set(sentences: Iterable[Sequence[str]]) -> list[str]:
    """The tags that a model of these sentences needs. Each span type gets both B and I."""
    seen = {tag for tags in sentences for tag in tags}
    if not are_span_tags(seen):
        return sorted(seen)
    types = sorted({tag[2:] for tag in seen} - {""})
    return ["O", *(f"{prefix}-{label}" for label in types for prefix in "BI")]


def types(tags: Sequence[str]) -> list[str]:
    """The entity types of a `tag_set`, or the tags themselves if they are not spans."""
    return list(dict.fromkeys(t[2:] for t in tags if t != "O") if are_span_tags(tags) else tags)


def allowed_transitions(tags: Sequence[str]) -> tuple[list[bool], list[list[bool]]]:
    """Which tags may open a sentence, and which pairs [previous][next] may occur."""
    free = not are_span_tags(tags)

    def allowed(before: str, tag: str) -> bool:
        return free or tag[0] != "I" or before[2:] == tag[2:]

    return [allowed("O", tag) for tag in tags], [[allowed(a, b) for b in tags] for a in tags]
