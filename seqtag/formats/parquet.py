"""Parquet: a row for each text, or for each sentence's tokens and tags."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from seqtag.formats import arrow
from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import unchecked
from seqtag.formats.registry import Format, library
from seqtag.system import atomic
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence
from seqtag.text.unknown_tags import with_markers

_ROWS = 1024  # How many are held at once.


def read(file: InputFile) -> Iterator[Sentence | Document]:
    """A sentence for each row."""
    return arrow.rows(file, _batches(file))


def _batches(file: InputFile) -> Iterator[Any]:
    with open(file.on_disk(), "rb") as opened:
        yield from library("pyarrow.parquet", "tables").ParquetFile(opened).iter_batches(_ROWS)


def save(sentences: Iterable[Sentence], path: str) -> None:
    """Writes the columns `id`, `tokens` and `tags`, which Hugging Face's `load_dataset` takes."""
    pyarrow, parquet = library("pyarrow", "tables"), library("pyarrow.parquet", "tables")
    strings = pyarrow.list_(pyarrow.string())
    schema = pyarrow.schema({"id": pyarrow.string(), "tokens": strings, "tags": strings})
    sentences = iter(sentences)
    first = list(islice(sentences, 1))
    if any(sentence.predicted for sentence in first):
        schema = schema.with_metadata({unchecked.BY: unchecked.PREDICTOR})
    rows = (
        {"id": str(number if own is None else own), "tokens": s.tokens, "tags": with_markers(s)}
        for number, s in enumerate(chain(first, sentences), 1)
        for own in [s.document and s.document.id]
    )
    with (
        atomic.replacing(path) as draft,
        open(draft, "wb") as file,
        parquet.ParquetWriter(file, schema) as writer,
    ):
        while batch := list(islice(rows, _ROWS)):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))


FORMAT = Format(
    "parquet", (".parquet",), read=read, save=save, has_overlaps=False, has_unknown=True
)
