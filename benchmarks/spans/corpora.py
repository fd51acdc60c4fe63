"""The corpora of the comparison. Two are archives, which are split here by whole documents."""

from __future__ import annotations

import json
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

from seqtag.corpora.datasets import Dataset
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence, with_text

_PARTS = {"train": range(6), "dev": (6, 7), "test": (8, 9)}  # Of every ten documents.


def sentences(name: str, split: str, data_dir: Path) -> list[Sentence]:
    """A split of "litbank", "re3d" or a corpus of the catalogue."""
    if name not in ("litbank", "re3d"):
        return list(getattr(Dataset(name, data_dir), split)())
    [archive] = (data_dir / name).glob("*.tar.gz")
    with tarfile.open(archive) as opened, tempfile.TemporaryDirectory() as folder:
        opened.extractall(folder, filter="data")
        documents = (_litbank if name == "litbank" else _re3d)(Path(folder))
    own = (each for i, each in enumerate(documents) if i % 10 in _PARTS[split])
    return [sentence for document in own for sentence in document.sentences if sentence.tokens]


def _litbank(folder: Path) -> list[Document]:
    """Its text is tokenised already, with a sentence on each line."""
    documents = []
    for file in sorted(folder.rglob("*.ann")):
        rows = (line.split("\t")[1].split() for line in file.read_text().splitlines())
        spans = [(int(start), int(end), label) for label, start, end in rows]
        text, lines, start = file.with_suffix(".txt").read_text(), [], 0
        for line in text.splitlines(keepends=True):
            lines.append(with_text(Sentence(line.split())).changed(text_start=start))
            start += len(line)
        document = Document(text, file.stem, entities=spans)
        documents.append(document.changed(tokenised=lines, tokens_given=True))
    return documents


def _re3d(folder: Path) -> list[Document]:
    """Spans that do not match their text are left out, and so are second types of a span."""

    def records(name: str) -> list[dict]:
        files = sorted(folder.glob(f"*/{name}.json"))
        return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]

    texts = {each["_id"]: each["text"] for each in records("documents")}
    spans = defaultdict[str, dict[tuple[int, int], str]](dict)
    for each in records("entities"):
        if texts[each["documentId"]][each["begin"] : each["end"]] == each["value"]:
            spans[each["documentId"]].setdefault((each["begin"], each["end"]), each["type"])
    return [
        Document(text, key, entities=[(*edges, label) for edges, label in spans[key].items()])
        for key, text in texts.items()
    ]
