"""A table with one row for each document, label and distinct name."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator

from seqtag.formats.parts import mentions
from seqtag.formats.parts.mentions import Mention
from seqtag.formats.registry import Format, Row
from seqtag.text.document import Document
from seqtag.text.wrapping import WORD_BREAK, unbroken

_PLAIN = str.maketrans("‘’ʼ“”„‐‑‒–−", "'''\"\"\"-----")


def header(paged: bool) -> Row:
    """The headings."""
    return ["id", "label", "text", "count", "start", "context"] + ["page"] * paged


def rows_of(id: str, found: Iterable[Mention], paged: bool) -> list[Row]:
    """One document's names in order. The spelling, place and context are of the first mention."""
    firsts: dict[tuple[str, str], Mention] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for each in found:
        firsts.setdefault((each.label, each.text), each)
        counts[each.label, each.text] += 1
    whole = {_folded(text) for _, text in firsts if unbroken(text) == text}
    names: dict[tuple[str, str], tuple[str, Mention]] = {}
    totals: Counter[tuple[str, str]] = Counter()
    for (label, text), first in firsts.items():
        spelling = _on_one_line(text, whole)
        names.setdefault(key := (label, _folded(spelling)), (spelling, first))
        totals[key] += counts[label, text]
    return [
        [id, first.label, spelling, totals[key], first.start, first.context, *[first.page] * paged]
        for key, (spelling, first) in names.items()
    ]


def _on_one_line(text: str, whole: Container[str]) -> str:
    """A word that a line's end broke is spelt as among the `whole` names, if it is there."""
    if (hyphenated := unbroken(text)) != text and _folded(hyphenated) not in whole:
        first, *rest = WORD_BREAK.split(text)
        closed = "".join([first, *rest])
        if _folded(closed) in whole or rest[0][0].islower():
            hyphenated = closed
    return " ".join(hyphenated.split())


def _folded(text: str) -> str:
    """What is the same for all the ways of typing a name. Accents and superscripts count."""
    if not text.isascii():
        kinds = ((c, unicodedata.category(c)) for c in text)
        text = "".join(
            c if kind == "No" else unicodedata.normalize("NFKD", c)
            for c, kind in kinds
            if kind != "Cf"
        ).translate(_PLAIN)
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


def rows(documents: Iterable[Document]) -> Iterator[Row]:
    """The header, and then each document's names."""
    paged, found = mentions.of(documents)
    yield header(paged)
    yield from (row for id, own in found for row in rows_of(id, own, paged))


FORMAT = Format("names", rows=rows, of_documents=True)
