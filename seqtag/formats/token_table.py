"""A table with one row for each token, which is read back as a sheet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from seqtag.formats.conll import DOCSTART
from seqtag.formats.registry import Cell, Format, Row
from seqtag.system.errors import UserError, excerpt
from seqtag.text.sentence import Sentence
from seqtag.text.unknown_tags import with_markers


def rows(sentences: Iterable[Sentence]) -> Iterator[Row]:
    """The header, and then the tokens. The first sentence with tokens decides the columns."""
    names: list[str] = []
    for number, sentence in enumerate(sentences, 1):
        if not sentence.tokens:
            continue
        _check_tokens(sentence)
        columns = _columns(sentence)
        if not names:
            names = list(columns)
            yield ["sentence", *names]
        if sentence.tags and "tag" not in names:
            raise UserError(
                f"Sentence {number} has tags, but the first has none, so the sheet has no column "
                'for them. Write them with `format="jsonl"`.'
            )
        filled = [columns.get(name) or [None] * len(sentence) for name in names]
        yield from ([number, *row] for row in zip(*filled, strict=True))
    if not names:
        yield ["sentence", "token"]


def _check_tokens(sentence: Sentence) -> None:
    for token in sentence.tokens:
        like_rows = "," in token and len(token.splitlines()) > 1
        if like_rows or not token.strip(" \x1a") or token.strip(" \x1a\xa0") == DOCSTART:
            raise UserError(
                f"The token {excerpt(token)} in the sentence at line {sentence.line} cannot "
                'stand in a sheet. Write it with `format="jsonl"`.'
            )


def _columns(sentence: Sentence) -> dict[str, Sequence[Cell]]:
    columns: dict[str, Sequence[Cell] | None] = {"token": sentence.tokens}
    columns |= {"pos": sentence.columns.get("pos"), "tag": with_markers(sentence)}
    if sentence.predicted:
        confidences: list[Cell] = [None] * len(sentence)
        for entity in sentence.entities or ():
            for i in range(*entity.token_span[1:]):
                confidences[i] = None if entity.confidence is None else float(entity.confidence)
        columns["confidence"] = confidences
    if sentence.document is not None and sentence.document.id is not None:
        columns["document"] = [str(sentence.document.id)] * len(sentence)
    return {name: column for name, column in columns.items() if column is not None}


FORMAT = Format("csv", (".csv",), rows=rows, has_overlaps=False, has_unknown=True)
