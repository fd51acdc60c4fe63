"""The entity types that a user asks for by name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from seqtag.system.errors import UserError, unknown
from seqtag.text import schemes


def checked(types: str | Iterable[str]) -> list[str]:
    """The distinct names in a list, or in a text with commas between.

    >>> checked("person, music band,person")
    ['person', 'music band']
    """
    given = types.split(",") if isinstance(types, str) else list(types)
    for name in given:
        if not isinstance(name, str) or not name.isprintable():
            raise UserError(f"`types` must be names, such as person or ship, not {name!r}.")
    names = list(dict.fromkeys(filter(None, map(str.strip, given))))
    if not names:
        raise UserError("`types` names no type. Give one or more, such as person,ship.")
    return names


def spellings(types: str | Iterable[str], tag_set: Sequence[str]) -> dict[str, str]:
    """Each type of a model that `types` asks for, in any case, with the name as it was given.

    >>> spellings(["per"], ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"])
    {'PER': 'per'}
    """
    if not schemes.are_span_tags(tag_set):
        raise UserError("`types` chooses among entities, but this model tags single tokens.")
    own, found = schemes.types(tag_set), dict[str, str]()
    for name in checked(types):
        alike = [name] if name in own else [x for x in own if x.casefold() == name.casefold()]
        if not alike:
            raise UserError(
                f"{unknown('type', name, own)} A trained model finds only the types that it learnt."
            )
        if found.setdefault(alike[0], name) != name:
            raise UserError(f"`types` has both {found[alike[0]]} and {name}. Give one of them.")
    return found
