"""Sentences and documents as a Python caller passes them, checked so that nothing else passes."""

from __future__ import annotations

import itertools
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import TypeVar

from seqtag.system.errors import UserError
from seqtag.text.document import Document, located
from seqtag.text.sentence import Sentence, Tokens

_T = TypeVar("_T")


def each_sentence(sentences: Iterable[_T]) -> Iterable[_T]:
    """`sentences`, unless it is one sentence or no collection of them."""
    if not _is_series(sentences):
        raise UserError(
            f"Pass a list of sentences, not {_shown(sentences)}. Put one sentence in a list "
            "of its own. seqtag.tokenise splits raw text, and seqtag.read reads a file."
        )
    return sentences


def each_document(texts: Iterable[str | Document]) -> Iterator[Document]:
    """A checked copy of each document or text, with its number as its id if it has none."""
    if not _is_series(texts):
        raise UserError(f"Pass a list of texts, not {_shown(texts)}. Put one text in a list.")
    return (numbered(as_document(item, n), n) for n, item in enumerate(texts, 1))


def as_document(item: str | Document, number: int) -> Document:
    """A checked document, from one that the caller may have changed, or from its text."""
    document = item if isinstance(item, Document) else Document(item)
    text, shift = document.text, document.text_start
    if not isinstance(text, str):
        raise UserError(f"Text {number} must be a string or a Document of one, not {_shown(text)}.")
    if document.entities:
        document = document.changed(entities=located(document, document.entities))
    own = document.tokenised
    if own and "".join("".join(t for s in own for t in s.tokens).split()) != "".join(text.split()):
        return document.changed(tokenised=(), tokens_given=False)
    if not all(text.startswith(s.text or "", s.text_start - shift) for s in own):
        return document.changed(tokenised=(), tokens_given=False)
    return document


def numbered(document: Document, number: int) -> Document:
    """`document`, with `number` as its id if it has none."""
    return document.changed(id=number) if document.id is None else document


def as_sentence(item: Sentence | Iterable[str]) -> Sentence:
    """A checked sentence, from one or from its tokens."""
    tokens = as_tokens(item)
    return item if isinstance(item, Sentence) else Sentence(list(tokens))


def as_tokens(item: Sentence | Iterable[str]) -> Tokens:
    """The checked tokens of a sentence. An iterator is read once."""
    rule = "A sentence must be a list of tokens"
    tokens = item.tokens if isinstance(item, Sentence) else item
    if isinstance(tokens, str):
        raise UserError(f"{rule}, not the text {_shown(tokens)}. seqtag.tokenise splits raw text.")
    if isinstance(item, Sentence) and not isinstance(tokens, Sized):
        raise UserError(f"A Sentence must hold a list of tokens, not {_shown(tokens)}.")
    return as_strings(tokens, rule)


def as_strings(items: Iterable[str], rule: str) -> list[str]:
    """`items` as a list of strings. Anything else is refused as breaking the `rule`."""
    if not isinstance(items, list) and _is_series(items) and not isinstance(items, set | frozenset):
        items = list(items)
    if isinstance(items, list) and all(map(isinstance, items, itertools.repeat(str))):
        return items
    raise UserError(f"{rule}, each a string, not {_shown(items)}.")


def _is_series(value: object) -> bool:
    """Text and mappings can be iterated too, but their letters and keys are never what is meant."""
    iterable = isinstance(value, Iterable) or hasattr(value, "__getitem__")
    return iterable and not isinstance(value, str | bytes | Mapping | Sentence)


def _shown(value: object) -> str:
    return "one Sentence" if isinstance(value, Sentence) else reprlib.repr(value)
