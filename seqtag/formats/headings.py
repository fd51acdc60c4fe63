"""Naming each document in a format whose sentences have no place for an id."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO

from seqtag.text.document import Document
from seqtag.text.sentence import Sentence


def headed(
    sentences: Iterable[Sentence],
    heading: Callable[[str], str],
    out: IO[str],
    inputs: Sequence[str],
) -> Iterator[Sentence]:
    """Passes `sentences` on to a writer, and names each document in `out` as it begins."""
    lone = inputs[0] if len(inputs) == 1 else None
    named = None
    for sentence in sentences:
        document = sentence.document
        if document and sentence.tokens and document.id != named and not _obvious(document, lone):
            out.write(heading(str(named := document.id)))
        yield sentence


def _obvious(document: Document, lone: str | None) -> bool:
    """Whether it is the whole of the `lone` input, or a sentence of tokens with only a number."""
    if document.id is None:
        return True
    if document.is_record:
        return False
    if document.tokens_given and isinstance(document.id, int):
        return not document.fields
    return lone is not None and document.id == (1 if lone == "-" else os.path.basename(lone))
