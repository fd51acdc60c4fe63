"""From documents to redacted copies: their texts, ids, fields and the names of their files."""

from __future__ import annotations

import dataclasses
import logging
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from seqtag.rules import hiding, masks, repeats
from seqtag.rules.patterns import IDENTIFYING
from seqtag.system.errors import UserError, excerpt
from seqtag.tagging.doubts import Doubt
from seqtag.tagging.search import Search
from seqtag.text.document import Document
from seqtag.text.sentence import Entity

logger = logging.getLogger(__name__)

DOUBT = 0.05  # A word with this chance of being in an entity is hidden. It is chosen on dev.
_SEPARATORS = re.compile(r"[-_.+/]")  # In an id or a file's name, these stand for spaces.

Guess = Callable[[Iterable[Document]], Iterable[Document]]


class Redaction:
    """Hides what a `search` finds, and the patterns that identify a person or an account.

    Args:
        keep_fields: The fields of a record that are redacted and kept. The rest are left out.

    Attributes:
        doubt: What to give `Tagger.guess`.
    """

    def __init__(
        self, search: Search, style: str = masks.MASK, keep_fields: Collection[str] = ()
    ) -> None:
        if search.names is None:
            raise UserError("Redacting hides entities, but this model tags single tokens.")
        patterns = {name: name for name in IDENTIFYING} | dict(search.ruling.patterns)
        self._search, self._ruling = search, search.ruling._replace(patterns=patterns)
        self.doubt = Doubt(DOUBT, tuple(search.names))
        self.masks = masks.Masks(style)
        self._kept = [keep_fields] if isinstance(keep_fields, str) else list(keep_fields)
        self._fields: dict[str, None] = {}
        self._files: dict[str, list[Entity]] = {}
        self._names: dict[tuple[str, str], Entity] = {}

    def hidden(self, guessed: Iterable[Document]) -> Iterator[Document]:
        """Each document that a model has tagged, with the stretches to hide as its entities."""
        for whole in repeats.wholes(guessed):
            marked, names = self._marked(whole)
            for document, own in zip(whole, marked, strict=True):
                yield document.changed(entities=self._completed(document.text, own, names))

    def copies(
        self,
        documents: Iterable[Document],
        guess: Guess,
        file_name: Callable[[str], str] | None = None,
    ) -> Iterator[tuple[Document, Document]]:
        """Each document with its copy. `file_name` gives the part of a path for `file_names`."""
        asked: deque[tuple[int, bool]] = deque()
        beside: deque[list[Document]] = deque()

        def texts() -> Iterator[Document]:
            for document in documents:
                extras = [Document(each) for each in _strings(self._own_fields(document))]
                extras.append(_spaced("" if document.id is None else str(document.id)))
                is_new = file_name is not None and document.file not in self._files
                if file_name and is_new:
                    self._files[document.file] = []
                    extras.append(_spaced(file_name(document.file)))
                asked.append((len(extras), is_new))
                yield from (document, *extras)

        def guessed() -> Iterator[Document]:
            answers = iter(guess(texts()))
            for document in answers:
                count, is_new = asked.popleft()
                beside.append(list(islice(answers, count)))
                if is_new:
                    self._files[document.file] = beside[-1].pop().entities
                yield document if document.tokens_given else document.changed(tokenised=())

        for whole in _with_later_parts(repeats.wholes(guessed())):
            yield from self._copies(whole, [beside.popleft() for _ in whole])
        self._report()

    def file_names(self, file_name: Callable[[str], str]) -> dict[str, str]:
        """For each file that has been read, its name without any that was hidden in any file."""
        names, redacted = hiding.Names(self._names.values()), {}
        full = masks.full_names(self._names.values())
        for file, guessed in self._files.items():
            name = file_name(file)
            found = [
                x for e in self._in_label(name, guessed, names) for x in _in_each_folder(name, e)
            ]
            redacted[file] = self.masks.replaced(name, found, full).text
        return redacted

    def _copies(
        self, whole: Sequence[Document], beside: Sequence[Sequence[Document]]
    ) -> Iterator[tuple[Document, Document]]:
        texts = [
            x for document, own in zip(whole, beside, strict=True) for x in (document, *own[:-1])
        ]
        marked, names = self._marked(texts)
        hidden = [self._completed(x.text, own, names) for x, own in zip(texts, marked, strict=True)]
        if self._files:
            sure = (e for own in marked for e in own if e.confidence is not None)
            self._names |= {(entity.label, entity.text): entity for entity in sure}
        full = masks.full_names(entity for own in hidden for entity in own)
        copies = (
            self.masks.replaced(x.text, own, full) for x, own in zip(texts, hidden, strict=True)
        )
        for document, own in zip(whole, beside, strict=True):
            copy = next(copies)
            copy.fields = _refilled(self._own_fields(document), (each.text for each in copies))
            copy.id, copy.is_record = document.id, document.is_record
            name = "" if document.id is None else str(document.id)
            if found := self._in_label(name, own[-1].entities, names):
                copy.id = self.masks.replaced(name, found, full).text
            yield document, copy

    def _marked(self, texts: Sequence[Document]) -> tuple[list[list[Entity]], hiding.Names]:
        marked = [
            hiding.marked(each.text, self._search.chosen(each.entities), self._ruling)
            for each in texts
        ]
        ordinary = hiding.ordinary_words(each.text for each in texts)
        return marked, hiding.Names((entity for own in marked for entity in own), ordinary)

    def _completed(self, text: str, marked: list[Entity], names: hiding.Names) -> list[Entity]:
        return hiding.merged(text, marked + self._ruling.allowed(text, list(names.mentions(text))))

    def _in_label(self, label: str, guessed: Sequence[Entity], names: hiding.Names) -> list[Entity]:
        """An id or a file's name is no sentence, so the model's doubts about it do not count."""
        found = self._search.chosen(e for e in guessed if e.confidence is not None)
        for text in {label: None, _spaced(label).text: None}:
            found += [*self._ruling.found(text), *names.mentions(text, any_case=True)]
        return hiding.merged(label, hiding.marked(label, found, self._ruling))

    def _own_fields(self, document: Document) -> dict[str, Any]:
        self._fields |= dict.fromkeys(document.fields)
        return {name: value for name, value in document.fields.items() if name in self._kept}

    def _report(self) -> None:
        if left_out := [excerpt(str(name)) for name in self._fields if name not in self._kept]:
            logger.warning(
                "These fields are left out: %s. To redact and keep any, give `keep_fields`.",
                ", ".join(left_out),
            )
        if absent := [excerpt(name) for name in self._kept if name not in self._fields]:
            logger.warning("No record has a field %s to keep.", " or ".join(absent))


def _spaced(label: str) -> Document:
    return Document(_SEPARATORS.sub(" ", label))


def _in_each_folder(path: str, entity: Entity) -> Iterator[Entity]:
    """A mask takes no slash away, so that a file stays in its folder."""
    for part in re.compile("[^/]+").finditer(path, *entity.span[1:]):
        yield dataclasses.replace(entity, start=part.start(), end=part.end())


def _with_later_parts(wholes: Iterable[list[Document]]) -> Iterator[list[Document]]:
    """A name is hidden in all the parts of a huge text, and in all of an e-mail or a mailbox."""
    held: list[Document] = []
    for whole in wholes:
        if held and not _goes_on(held[0], whole[0]):
            yield held
            held = []
        held += whole
    if held:
        yield held


def _goes_on(first: Document, later: Document) -> bool:
    is_one_text = bool(first.file) and not (first.is_record or first.tokens_given)
    is_a_part = bool(later.text_start) and later.id == first.id
    return later.file == first.file and (is_one_text or is_a_part)


def _strings(value: Any, depth: int = 0) -> Iterator[str]:
    """All that is written in a record's fields, as text, but for the fields' own names."""
    if isinstance(value, dict):
        value = [x for pair in value.items() for x in pair] if depth else list(value.values())
    if isinstance(value, list | tuple):
        yield from (text for each in value for text in _strings(each, depth + 1))
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _refilled(value: Any, texts: Iterator[str], depth: int = 0) -> Any:
    """`value` with the next `texts` in place of its `_strings`. An unchanged number stays one."""
    if isinstance(value, dict):
        return {
            _refilled(key, texts) if depth else key: _refilled(each, texts, depth + 1)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple):
        return [_refilled(each, texts, depth + 1) for each in value]
    if value is None or isinstance(value, bool):
        return value
    return value if (text := next(texts)) == str(value) else text
