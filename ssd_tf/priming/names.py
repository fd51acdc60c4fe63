"""What the priming corpora's types may be called. `names.json` gives each its names and classes.

A model learns to read a name only if it sees a type under many, beside broader and narrower ones.
"""

from __future__ import annotations

import functools
import json
import random
from collections.abc import Iterable
from importlib import resources
from typing import Any, NamedTuple

BROADEST = ("person", "organisation", "location", "misc")

_DROPPED, _JOINED = 0.15, 0.08  # The chances that a name is not asked for, or loses its spaces.


class Schema(NamedTuple):
    """The name that each label goes by for one step. A label that is not asked for has none.

    Attributes:
        exact: The names that mean one label, and so are right even where some names are unlabelled.
    """

    names: dict[str, str]
    exact: set[str]


@functools.cache
def _table() -> dict[str, Any]:
    return dict(json.loads(resources.files(__package__).joinpath("names.json").read_bytes()))


def broadest(types: str, label: str) -> str | None:
    """The first of `BROADEST` that the `label` of a set of `types` falls under."""
    _, classes = _table()["types"][types].get(label, ((), ()))
    return next((each for each in classes if each in BROADEST), None)


def of_class(name: str) -> list[str]:
    """What a broad class may be called."""
    return list(_table()["classes"][name])


def drawn(types: str, labels: Iterable[str], generator: random.Random) -> Schema:
    """Names for these `labels`: all narrow, all broad, or a mixture in which narrow ones win."""
    narrow, climb = generator.choice((1, 1, 0.7, 0.35, 0)), generator.random()
    dropped = generator.choice((0, _DROPPED, _DROPPED, 0.6))
    classes = {name: generator.choice(each) for name, each in _table()["classes"].items()}
    names, exact = {}, set()
    for label in labels:
        own, above = _table()["types"][types].get(label, ([label], []))
        if own and (not above or generator.random() < narrow):
            names[label] = generator.choice(own)
            if generator.random() < _JOINED:
                names[label] = names[label].replace(" ", "")
            exact.add(names[label])
        elif above:
            names[label] = classes[above[int(climb * len(above))]]
    kept = {name for name in dict.fromkeys(names.values()) if generator.random() >= dropped}
    return Schema({label: name for label, name in names.items() if name in kept}, exact & kept)
