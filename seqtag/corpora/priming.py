"""The openly licensed corpora that encoders are primed on, and how to read each."""

from __future__ import annotations

import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from seqtag.corpora import datasets, download
from seqtag.text import schemes
from seqtag.text.document import Document
from seqtag.text.schemes import Span
from seqtag.text.sentence import entities_of
from seqtag.text.splitting import Splitting

FOLDER = "priming"

Labelled = tuple[list[str], list[Span]]  # A sentence's tokens and its spans.
Reader = Callable[[str], Iterator[Labelled]]


def _columns(word: int, tag: int) -> Reader:
    def read(text: str) -> Iterator[Labelled]:
        lines = (x for x in text.split("\n") if not x.startswith(("# ", "-DOCSTART-")))
        rows = (line.split("\t" if "\t" in line else None) for line in map(str.strip, lines))
        for filled, run in groupby(rows, lambda row: len(row) > 1):
            if filled:
                tokens, tags = zip(*((row[word], row[tag]) for row in run), strict=True)
                yield list(tokens), schemes.spans(tags)

    return read


def _raw(text: str, spans: list[tuple[int, int, str]], language: str) -> Iterator[Labelled]:
    document = Document(text, entities=spans).split(Splitting().with_language(language))
    for sentence in document.sentences:
        yield sentence.tokens, [entity.token_span for entity in entities_of(sentence)]


def _redocred(text: str) -> Iterator[Labelled]:
    for record in json.loads(text):
        spans = defaultdict(set)
        for mention in (each for entity in record["vertexSet"] for each in entity):
            spans[mention["sent_id"]].add(Span(mention["type"], *mention["pos"]))
        yield from ((tokens, sorted(spans[i])) for i, tokens in enumerate(record["sents"]))


def _ronec(text: str) -> Iterator[Labelled]:
    return ((each["tokens"], schemes.spans(each["ner_tags"])) for each in json.loads(text))


def _stockmark(text: str) -> Iterator[Labelled]:
    for record in json.loads(text):
        yield from _raw(record["text"], [(*e["span"], e["type"]) for e in record["entities"]], "ja")


def _slurp(text: str) -> Iterator[Labelled]:
    for record in map(json.loads, text.splitlines()):
        spans = [Span(e["type"], e["span"][0], e["span"][-1] + 1) for e in record["entities"]]
        yield [token["surface"] for token in record["tokens"]], spans


def _snips(text: str) -> Iterator[Labelled]:
    [queries] = json.loads(text).values()
    for pieces in (query["data"] for query in queries):
        ends = accumulate(len(piece["text"]) for piece in pieces)
        marked = [(p, end) for p, end in zip(pieces, ends, strict=True) if "entity" in p]
        spans = [(end - len(piece["text"]), end, piece["entity"]) for piece, end in marked]
        yield from _raw("".join(piece["text"] for piece in pieces), spans, "en")


class Part(NamedTuple):
    """Files that share their types. They are the pinned ones whose names have these `starts`.

    Attributes:
        types: Its set of types, which several parts may have.
        share: How often priming draws from it.
        complete: Whether every name is labelled, and not only those of the types that it has.
    """

    starts: tuple[str, ...]
    reader: Reader
    types: str
    share: float
    english: bool = True
    complete: bool = True

    @property
    def files(self) -> list[str]:
        """Their places in the data folder."""
        starts = tuple(f"{FOLDER}/{start}" for start in self.starts)
        return [file for file in download.pinned() if file.startswith(starts)]

    def paths(self, data_dir: Path) -> list[Path]:
        """The files, which are downloaded if they are missing."""
        return [datasets.find(data_dir, f) or download.fetch(f, data_dir) for f in self.files]

    def read(self, data_dir: Path) -> list[Labelled]:
        """Its sentences. One file has a few bytes that are not UTF-8."""
        found: list[Labelled] = []
        for path in self.paths(data_dir):
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            found += self.reader(data.decode(errors="replace"))
        return found


_PLAIN, _MULTICONER = _columns(0, -1), ("multiconer2/hi-", "multiconer2/clean-")

PARTS = {
    "fewnerd-a": Part(("fewnerd/dev", "fewnerd/test"), _PLAIN, "fewnerd", 26, complete=False),
    "fewnerd-b": Part(("fewnerd/big",), _PLAIN, "fewnerd", 15, complete=False),
    "multiconer2-en": Part(("multiconer2/en-",), _PLAIN, "multiconer2", 20),
    "redocred": Part(("redocred/",), _redocred, "redocred", 16),
    "medmentions": Part(("medmentions/mm_",), _PLAIN, "medmentions", 9),
    "bionlp13cg": Part(("bionlp13cg/",), _PLAIN, "bionlp13cg", 3),
    "slurp": Part(("slurp/",), _slurp, "requests", 4),
    "snips": Part(("snips/",), _snips, "requests", 7, complete=False),
    "multiconer2-others": Part(_MULTICONER, _PLAIN, "multiconer2", 10, english=False),
    "germeval2014": Part(("germeval2014/",), _columns(0, 1), "germeval2014", 35, english=False),
    "uner": Part(("uner/",), _columns(1, 2), "uner", 22, english=False, complete=False),
    "ronec": Part(("ronec/",), _ronec, "ronec", 6, english=False),
    "stockmark-ja": Part(("stockmark-ja/",), _stockmark, "stockmark", 5, english=False),
}
