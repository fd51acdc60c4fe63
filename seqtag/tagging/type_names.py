"""The entity types that a user asks for by name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from seqtag.system.errors import UserError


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


def spellings(names: Sequence[str], own: Sequence[str]) -> dict[str, str]:
    """Each of a model's `own` types that is among `names`, in any case, with that name.

    >>> spellings(["per", "email"], ["LOC", "PER"])
    {'PER': 'per'}
    """
    found = dict[str, str]()
    for name in names:
        alike = [name] if name in own else [x for x in own if x.casefold() == name.casefold()]
        if alike and found.setdefault(alike[0], name) != name:
            raise UserError(f"`types` has both {found[alike[0]]} and {name}. Give one of them.")
    return found
