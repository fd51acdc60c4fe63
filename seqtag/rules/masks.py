"""What stands in a redacted text for each thing that is hidden."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from seqtag.rules.hiding import is_person, parts_of
from seqtag.rules.names import letters
from seqtag.system.errors import unknown
from seqtag.text.document import Document
from seqtag.text.sentence import Entity

MASK, PSEUDONYM = STYLES = "mask", "pseudonym"


class Masks:
    """Gives [person], or in the pseudonym `style` [person 3], which is the same for the same name.

    The numbers count up as names are met, so they say nothing of the names.

    Attributes:
        counts: How many stretches of each label have been replaced.
    """

    def __init__(self, style: str = MASK) -> None:
        if style not in STYLES:
            raise unknown("style", style, STYLES)
        self._style, self.counts = style, Counter[str]()
        self._pseudonyms: dict[str, str] = {}
        self._numbers = Counter[str]()

    def replaced(
        self, text: str, hidden: Sequence[Entity], full_names: Mapping[str, str]
    ) -> Document:
        """`text` with masks in place of what is `hidden`. They are its entities."""
        pieces, masks, position, shift = [], [], 0, 0
        for entity in hidden:
            label, start, end = entity.span
            mask = f"[{self._word(label, full_names.get(key := _key(entity.text), key))}]"
            pieces += [text[position:start], mask]
            masks.append((start + shift, start + shift + len(mask), label))
            position, shift = end, shift + len(mask) - (end - start)
            self.counts[label] += 1
        return Document("".join(pieces) + text[position:], entities=masks, predicted=True)

    def _word(self, label: str, key: str) -> str:
        if self._style == MASK:
            return label
        if key not in self._pseudonyms:
            self._numbers[label] += 1
            self._pseudonyms[key] = f"{label} {self._numbers[label]}"
        return self._pseudonyms[key]


def full_names(hidden: Iterable[Entity]) -> dict[str, str]:
    """For each word that is a part of only one person's name in a document, that name."""
    owners: dict[str, set[str]] = {}
    for entity in hidden:
        words = list(filter(parts_of, entity.text.split()))
        if is_person(entity.label) and len(words) > 1:
            for part in (*words, *parts_of(entity.text)):
                owners.setdefault(_key(part), set()).add(_key(entity.text))
    return {part: min(names) for part, names in owners.items() if len(names) == 1}


def _key(name: str) -> str:
    """A number is the same however it is grouped, and a name in any case."""
    plain = letters(name)
    return plain if "@" in plain or "." in plain[:-1] else "".join(filter(str.isalnum, plain))
