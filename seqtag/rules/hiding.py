"""What a redacted text hides. A miss costs more than an extra mask, so nothing here is weighed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate

from seqtag.rules import patterns
from seqtag.rules.names import NameIndex, letters, word_pattern
from seqtag.rules.rule_set import Cover, Ruling
from seqtag.text.patterns import UnicodePattern
from seqtag.text.sentence import Entity
from seqtag.text.word_boundaries import UNSPACED

NUMBER = "number"  # The label of many digits that fit no pattern.

_PIECES = word_pattern(digits_apart=True)  # So that lee2021.txt has the name.
_PERSON = re.compile(r"^pers?$|person|people|name|patient|customer|employee|author", re.IGNORECASE)
_ADDRESS = re.compile("address|street", re.IGNORECASE)
_NUMBERS_BEFORE = UnicodePattern(r"(?r)(?:(?<![\w.,])\d{1,6}\p{L}?,?[ \n]){0,2}")  # Backwards.
_NUMBERS_AFTER = UnicodePattern(r"(?:[\s,.#-]{1,3}\d{1,6}\p{L}?(?!\w|[.,]\d)){0,3}")
_POSSESSIVE = re.compile(r"['’]s?$", re.IGNORECASE)
# These are parts of names, but name nobody by themselves.
_LINKS = frozenset(
    """the a an of and for in on at to by with from de del della der den di da do dos du la le el
    van von und et al bin mr mrs ms miss dr prof sir jr sr st inc ltd llc llp plc co corp gmbh
    company group new""".split()  # noqa: SIM905
)
# These are names only with a capital.
_COMMON = frozenset("will may can us it he she me my we you so no or as be is am who".split())  # noqa: SIM905


def marked(text: str, guessed: Sequence[Entity], ruling: Ruling) -> list[Entity]:
    """The model's entities and every match of the rules, and any long number. They may overlap."""
    found = ruling.found(text)
    known = Cover(entity.span for entity in found)
    numbers = (
        Entity(NUMBER, text[a:b], None, None, 0.0, a, b) for a, b in patterns.long_numbers(text)
    )
    guessed = [_with_its_numbers(text, e) if _ADDRESS.search(e.label) else e for e in guessed]
    return ruling.allowed(text, [*guessed, *found, *(e for e in numbers if not known.holds(e))])


def _with_its_numbers(text: str, address: Entity) -> Entity:
    """A model often leaves out the number of a house or a flat, or a postcode."""
    label, start, end = address.span
    before, after = _NUMBERS_BEFORE.match(text, 0, start), _NUMBERS_AFTER.match(text, end)
    start, end = before.start(), after.end()
    return Entity(label, text[start:end], None, None, address.confidence, start, end)


def is_person(label: str) -> bool:
    """Whether a type's name says that its entities are people."""
    return _PERSON.search(label) is not None


def name_of(entity: Entity) -> str:
    """Its text, without any possessive ending."""
    return _POSSESSIVE.sub("", entity.text) or entity.text


def parts_of(name: str) -> list[str]:
    """The words of a name that may stand for it alone."""
    pieces: list[str] = _PIECES.findall(name)
    return [x for x in pieces if len(x) > 1 and x[0].isalpha() and x.casefold() not in _LINKS]


class Names:
    """The names of hidden entities, to be found again in any case, or by one of their words.

    Args:
        ordinary: The words that the text has in lower case. One of those is not taken for the
            name of a firm or a place that has it.
    """

    def __init__(self, entities: Iterable[Entity], ordinary: Collection[str] = ()) -> None:
        in_any_case, capitalised = [], []
        for entity in entities:
            name, label = name_of(entity), entity.label
            is_doubtful = entity.confidence is None
            if (
                not (parts_of(name) or len(name) > 3 or _is_unspaced(name))
                or name.lower() in _LINKS
            ):
                continue
            if is_doubtful:
                capitalised += [] if name.islower() else [(name, label)]
                continue
            own = [] if patterns.is_pattern(label) or label == NUMBER else parts_of(name)
            if is_person(label):
                in_any_case += [(each, label) for each in own]
                capitalised += [(f"{each}s", label) for each in own if len(each) > 2]
            else:
                capitalised += [
                    (x, label) for x in own if x[0].isupper() and x.lower() not in ordinary
                ]
            in_any_case.append((name, label))
        self._indexes = NameIndex(in_any_case), NameIndex(capitalised)

    def mentions(self, text: str, any_case: bool = False) -> Iterator[Entity]:
        """Each mention of a name in `text`. They may overlap."""
        for index, needs_capital in zip(self._indexes, (False, not any_case), strict=True):
            for label, start, end in index.spans(text, _is_cut_alike, _PIECES):
                found = text[start:end]
                if not (found.islower() and (needs_capital or found in _COMMON)):
                    yield Entity(label, found, None, None, 0.0, start, end)


def ordinary_words(texts: Iterable[str]) -> set[str]:
    """The words that stand alone in lower case."""
    return {word.strip(".,;:!?") for text in texts for word in text.split() if word.islower()}


def _is_unspaced(name: str) -> bool:
    return len(name) > 1 and UNSPACED.match(name) is not None


def _is_cut_alike(name: str, found: str) -> bool:
    """AdaLee is a mention of Ada Lee, but "Ann a" is none of Anna."""

    def cuts(text: str) -> set[int]:
        return set(accumulate(len(letters(piece)) for piece in _PIECES.findall(text)))

    return name == found or any(map(str.isdigit, name)) or cuts(found) <= cuts(name)


def merged(text: str, entities: Iterable[Entity]) -> list[Entity]:
    """The stretches to replace, in order. Each has the label and the `text` of its chief entity.

    Entities that overlap are one stretch, as is one with a doubtful neighbour of its own type.
    """
    stretches: list[tuple[int, int, Entity]] = []
    for entity in sorted(entities, key=lambda each: each.span.start):
        _, start, end = entity.span
        if not any(map(str.isalnum, entity.text)) and entity.confidence is None:
            continue
        if stretches:
            first, last, chief = stretches[-1]
            is_doubtful = None in (entity.confidence, chief.confidence)
            goes_on = is_doubtful and entity.label == chief.label and text[last:start] in ("", " ")
            if start < last or goes_on:
                stretches[-1] = first, max(last, end), max(chief, entity, key=_standing)
                continue
        stretches.append((start, end, entity))
    return [Entity(e.label, name_of(e), None, None, None, a, b) for a, b, e in stretches]


def _standing(entity: Entity) -> tuple[bool, int, float]:
    """The longest is the chief, but a rule's match counts double."""
    length = len(entity.text) * (2 if entity.confidence == 1 else 1)
    return entity.confidence is not None, length, entity.confidence or 0.0
