"""The entity types that a user asks for by name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from seqtag.rules.patterns import is_pattern
from seqtag.rules.rule_set import Rules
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


def for_general(names: Sequence[str]) -> tuple[tuple[str, ...], Rules]:
    """The names that a general model is asked for, and the rules that find the built-in ones.

    >>> asked, rules = for_general(["ship", "Email"])
    >>> asked, rules.patterns
    (('ship',), ('Email',))
    """
    patterns = tuple(filter(is_pattern, names))
    return tuple(name for name in names if name not in patterns), Rules(patterns=patterns)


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
