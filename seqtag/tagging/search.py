"""What a caller asks of a tagger, and the steps after the model that give it."""

from __future__ import annotations

import dataclasses
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from seqtag.rules import repeats
from seqtag.rules.names import token_places
from seqtag.rules.patterns import PATTERNS
from seqtag.rules.rule_set import Rules, Ruling
from seqtag.system.errors import UserError, unknown
from seqtag.tagging import type_names
from seqtag.text import alignment, schemes
from seqtag.text.document import Document
from seqtag.text.sentence import Entity, Sentence, with_text


@dataclasses.dataclass(frozen=True)
class Search:
    """Chooses among a model's entities, and applies the rules. It needs no model itself.

    Attributes:
        names: How each wanted type of the model is spelt in the output. None if it tags tokens.
        repeats: Whether a name that is sure once is found wherever it recurs in its document.
    """

    names: Mapping[str, str] | None
    ruling: Ruling
    min_confidence: float = 0.0
    repeats: bool = True

    @classmethod
    def of(
        cls,
        tag_set: Sequence[str],
        rules: Rules,
        types: str | Iterable[str] | None = None,
        min_confidence: float = 0.0,
        repeats: bool = True,
    ) -> Search:
        """For the `types`, in any case, among a model's, its `rules`' and the built-in ones.

        A built-in type gives way to a model's own of the same name.
        """
        if not 0 <= min_confidence <= 1:
            raise UserError(f"`min_confidence` must be from 0 to 1, not {min_confidence}.")
        if not schemes.are_span_tags(tag_set):
            asked = {
                "`min_confidence` filters": min_confidence,
                "`types` chooses among": types is not None,
                "`rules` mark": rules,
            }
            for what in filter(asked.get, asked):
                raise UserError(f"{what} entities, but this model tags single tokens.")
            return cls(None, Ruling(rules, {}, {}))
        own = schemes.types(tag_set)
        if types is None:
            names, wanted, built_in = {x: x for x in own}, [*own, *rules.labels], rules.patterns
        else:
            wanted = type_names.checked(types)
            names = type_names.spellings(wanted, own)
            others = [name for name in wanted if name not in names.values()]
            _check_known(others, own, rules)
            kept = set(map(str.casefold, rules.patterns))
            built_in = tuple(x for x in wanted if x in others or x.casefold() in kept)
            wanted += rules.wanted
        spelt = {name.casefold(): name for name in reversed(wanted)}
        labels = {x: spelt[x.casefold()] for x in rules.labels if x.casefold() in spelt}
        patterns = {key: spelt[key] for key in map(str.casefold, built_in) if key in PATTERNS}
        return cls(names, Ruling(rules, labels, patterns), min_confidence, repeats)

    @property
    def needs_model(self) -> bool:
        """Whether anything of the model's own is wanted."""
        return self.names is None or bool(self.names)

    def finished(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Each document that the model has tagged, with the entities that were asked for."""
        if self.names is None:
            return iter(documents)
        documents = map(_without_doubts, documents)
        if self.repeats:
            documents = chain.from_iterable(map(repeats.spread, repeats.wholes(documents)))
        return map(self._document, documents)

    def in_sentence(self, sentence: Sentence) -> Sentence:
        """The same for one sentence. Tags cover the whole of a token that a rule has cut."""
        if self.names is None:
            return sentence
        if self.ruling:
            spelt, shift = with_text(sentence), sentence.text_start
            own = self.chosen(e.moved(-shift) for e in spelt.entities or ())
            found = self.ruling.applied(spelt.text or "", own)
            return alignment.tagged(sentence, [entity.moved(shift) for entity in found])
        if (kept := self.chosen(sentence.entities or ())) == sentence.entities:
            return sentence
        tags = schemes.tags_for([entity.token_span for entity in kept], len(sentence))
        return sentence.changed(tags=tags, entities=kept)

    def chosen(self, entities: Iterable[Entity]) -> list[Entity]:
        """Those of the model's that are wanted, with their labels as they were asked for."""
        names = self.names or {}
        return [
            e if names[e.label] == e.label else dataclasses.replace(e, label=names[e.label])
            for e in entities
            if e.label in names and (e.confidence or 0.0) >= self.min_confidence
        ]

    def _document(self, document: Document) -> Document:
        entities = self.chosen(document.entities)
        if self.ruling:
            entities = self.ruling.applied(document.text, entities)
            if document.tokens_given:
                entities = _on_whole_tokens(document, entities)
        return document.changed(entities=entities)


def _without_doubts(document: Document) -> Document:
    sure = [entity for entity in document.entities if entity.confidence is not None]
    return document if len(sure) == len(document.entities) else document.changed(entities=sure)


def _check_known(names: Iterable[str], own: Sequence[str], rules: Rules) -> None:
    known = {*map(str.casefold, rules.labels), *PATTERNS}
    for name in (name for name in names if name.casefold() not in known):
        raise UserError(
            f"{unknown('type', name, [*own, *rules.labels])} A trained model finds only the types "
            f"that it learnt, those of its rules, and the built-in {', '.join(PATTERNS)}."
        )


def _on_whole_tokens(document: Document, entities: Sequence[Entity]) -> list[Entity]:
    """Given tokens are never cut, so an entity grows to fill them. The first in a token has it."""
    tokens = token_places(document)
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    fitted, reach = [], 0
    for entity in entities:
        label, *place = entity.span
        start = starts[max(bisect_right(starts, place[0]) - 1, 0)]
        end = ends[min(bisect_left(ends, place[1]), len(ends) - 1)]
        if [start, end] == place and (start >= reach or entity.token_start is not None):
            fitted.append(entity)
        elif start >= reach:
            text = document.text[start:end]
            fitted.append(Entity(label, text, None, None, entity.confidence, start, end))
        reach = max(reach, end)
    return fitted
