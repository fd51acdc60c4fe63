"""Nested spans that are written as several tags for one token, such as B-ORG|B-LOC."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from seqtag.text import schemes
from seqtag.text.sentence import Sentence


def stacked(tags: Iterable[str]) -> str:
    """One token's span tags as one."""
    return "|".join(tag for tag in tags if tag != "O") or "O"


def unstacked(tag: str) -> list[str]:
    """The tags in a stack. A bar may also be a part of one tag, as in NN|VB or B-food|drink."""
    parts = tag.split("|")
    are_tags = all(part == "O" or (len(part) > 2 and schemes.is_span_tag(part)) for part in parts)
    return parts if are_tags else [tag]


def layers(tags: Sequence[str]) -> list[list[str]]:
    """Rows of single tags, at least one. A span stays in its row when one above it ends."""
    rows = [["O"] * len(tags)]
    for i, stack in enumerate(tags):
        for tag in sorted(unstacked(stack), key=lambda tag: not _goes_on(tag)):
            free = [row for row in rows if row[i] == "O"]
            begun = [row for row in free if i and _goes_on(tag) and _is_open(row[i - 1], tag[2:])]
            if not free:
                rows.append(["O"] * len(tags))
            (begun or free or rows[-1:])[0][i] = tag
    return rows


def _goes_on(tag: str) -> bool:
    return tag[:1].upper() in ("I", "M", "E", "L")


def _is_open(tag: str, label: str) -> bool:
    return tag[:1].upper() in ("B", "I", "M") and tag[2:] == label


def nest(sentence: Sentence, found: Iterable[schemes.Span]) -> None:
    """Gives `sentence` these spans of tokens, which may overlap, and the tags that hold most."""
    spans = sorted(dict.fromkeys(found), key=lambda span: (span.start, -span.end))
    sentence.tags = schemes.tags_for(spans, len(sentence))
    if schemes.overlap(spans):
        sentence.entities = [sentence.entity(*span) for span in spans]
