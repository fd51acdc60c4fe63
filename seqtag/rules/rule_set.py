"""A user's rules and the built-in patterns, and what they make of a model's entities."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from seqtag.rules import rule_files
from seqtag.rules.expressions import Expression
from seqtag.rules.names import NameIndex
from seqtag.rules.patterns import PATTERNS
from seqtag.rules.rule_files import ALWAYS, NEVER, Rule
from seqtag.system.errors import UserError, excerpt
from seqtag.system.textfile import PathLike
from seqtag.text.alignment import stripped
from seqtag.text.schemes import Span
from seqtag.text.sentence import Entity

FILE = "rules.json"  # In a model folder.
VERSION = 1


@dataclasses.dataclass(frozen=True)
class Rules:
    """A user's `entries`, and the built-in `patterns` that are wanted, spelt as their labels.

    The labels in `wanted` are found whatever types are asked for. That is not stored.
    """

    entries: tuple[Rule, ...] = ()
    patterns: tuple[str, ...] = ()
    wanted: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: GivenRules) -> Rules:
        """From a file, or from mappings with the keys that a file's columns have."""
        if given is None or isinstance(given, Rules):
            return given or cls()
        if given == "":  # A script's variable is unset.
            raise UserError("`rules` is empty. Name a file, or leave it out.")
        if isinstance(given, str | os.PathLike):
            return cls(tuple(rule_files.read_rules(given)))
        entries = []
        for number, record in enumerate(given if isinstance(given, Iterable) else [given], 1):
            if not isinstance(record, Mapping):
                raise UserError(
                    '`rules` must be a file, or a list such as [{"label": "ship", "text": "Fram"}].'
                    f" It has {excerpt(str(record))}."
                )
            try:
                entries.append(rule_files.rule_of(rule_files.by_role(record)))
            except UserError as error:
                raise UserError(f"Rule {number}: {error}") from error
        return cls(tuple(entries))

    def __bool__(self) -> bool:
        return bool(self.entries or self.patterns)

    def __add__(self, other: Rules) -> Rules:
        """Both. The other's come first, and so win where two rules give one name two labels."""
        if not (self and other):
            return self or other
        pairs = zip(other._parts, self._parts, strict=True)
        return Rules(*(tuple(dict.fromkeys(first + second)) for first, second in pairs))

    @property
    def _parts(self) -> tuple[tuple[Any, ...], ...]:
        return self.entries, self.patterns, self.wanted

    def __reduce__(self) -> tuple[object, ...]:
        return Rules, self._parts  # Without what is compiled.

    @functools.cached_property
    def labels(self) -> list[str]:
        """Those that it can give."""
        own = (rule.label for rule in self.entries if rule.action == ALWAYS)
        return list(dict.fromkeys([*own, *self.patterns]))

    def spans(self, text: str, action: str) -> Iterator[Span]:
        """Every match in `text` of the entries with that `action`."""
        names, expressions = self._compiled[action]
        yield from names.spans(text)
        for label, expression in expressions:
            found = (stripped(text, *each) for each in expression.spans(text))
            yield from (Span(label, start, end) for start, end in found if start < end)

    @functools.cached_property
    def _compiled(self) -> dict[str, tuple[NameIndex, list[tuple[str, Expression]]]]:
        own = {x: [rule for rule in self.entries if rule.action == x] for x in (ALWAYS, NEVER)}
        return {
            action: (
                NameIndex((rule.text, rule.label) for rule in rules if rule.text),
                [(rule.label, Expression(rule.regex)) for rule in rules if rule.regex],
            )
            for action, rules in own.items()
        }

    def to_files(self) -> dict[str, bytes]:
        """Its part of a model folder."""
        stored = {"version": VERSION, "patterns": self.patterns, "entries": self.entries}
        return {FILE: json.dumps(stored).encode()} if self else {}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Rules:
        """The reverse of `to_files`."""
        if FILE not in files:
            return cls()
        stored = json.loads(files[FILE])
        if stored["version"] > VERSION:
            raise UserError("The model's rules are of a newer release. Upgrade ssd-tf.")
        return cls(tuple(Rule(*each) for each in stored["entries"]), tuple(stored["patterns"]))


GivenRules = Rules | PathLike | Iterable[Mapping[str, str]] | None


class Ruling(NamedTuple):
    """The part of some `rules` that is asked for.

    Attributes:
        labels: How each wanted label of the entries is spelt in the output.
        patterns: The same for each wanted pattern, by its name.
    """

    rules: Rules
    labels: Mapping[str, str]
    patterns: Mapping[str, str]

    def __bool__(self) -> bool:
        return bool(self.rules.entries or self.patterns)

    def found(self, text: str) -> list[Entity]:
        """Every match that marks an entity: the user's, and then the patterns'."""
        wanted = self.rules.spans(text, ALWAYS) if self.labels else ()
        spans = [Span(self.labels[x], start, end) for x, start, end in wanted if x in self.labels]
        for name, find in PATTERNS.items():
            if name in self.patterns:
                spans += [Span(self.patterns[name], *place) for place in find(text)]
        return [Entity(x, text[a:b], None, None, 1.0, a, b) for x, a, b in spans]

    def allowed(self, text: str, entities: Sequence[Entity]) -> list[Entity]:
        """Without those that lie within a match of a rule that says `never` of their type."""
        by_label: dict[str, list[Span]] = {}
        for span in self.rules.spans(text, NEVER) if entities else ():
            by_label.setdefault(span.label.casefold(), []).append(span)
        for label, spans in by_label.items():
            banned = Cover(spans)
            entities = [
                e for e in entities if label not in ("", e.label.casefold()) or not banned.holds(e)
            ]
        return list(entities)

    def applied(self, text: str, guessed: Sequence[Entity]) -> list[Entity]:
        """The entities of `text`, in order, given those that a model `guessed`.

        A match replaces the guesses that it overlaps, unless it is a part of one of its own type.
        """
        guessed, found = self.allowed(text, guessed), self.allowed(text, self.found(text))
        if not found:
            return guessed
        own = {x: Cover(e.span for e in guessed if e.label == x) for x in {e.label for e in found}}
        taken, kept = bytearray(len(text)), []
        for entity in sorted(found, key=lambda each: -len(each.text)):
            _, start, end = entity.span
            if not any(taken[start:end]) and not own[entity.label].holds(entity, and_more=True):
                taken[start:end] = b"\1" * (end - start)
                kept.append(entity)
        kept += [e for e in guessed if not any(taken[e.start : e.end])]
        return sorted(kept, key=lambda each: (each.span.start, -each.span.end))


class Cover:
    """Some spans, which may overlap."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(span[1:] for span in spans)
        self._starts = [start for start, _ in ordered]
        self._reaches = [-1, *accumulate((end for _, end in ordered), max)]

    def holds(self, entity: Entity, and_more: bool = False) -> bool:
        """Whether one of them has all of `entity`, `and_more` if that is asked."""
        _, start, end = entity.span
        places = [(start - 1, end), (start, end + 1)] if and_more else [(start, end)]
        return any(self._reaches[bisect_right(self._starts, a)] >= b for a, b in places)
