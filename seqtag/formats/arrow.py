"""Arrow files, and the folder of them that a Hugging Face dataset's `save_to_disk` writes."""

from __future__ import annotations

import contextlib
import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import records, unchecked
from seqtag.formats.registry import Format, library
from seqtag.system.errors import NoTags, UserError
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence


def holds(folder: Path) -> bool:
    """Whether `folder` is a saved dataset."""
    return (folder / "state.json").exists() or (folder / "dataset_dict.json").exists()


def read(file: InputFile) -> Iterator[Sentence | Document]:
    """A sentence for each row."""
    path = file.on_disk()
    if (path / "dataset_dict.json").exists():
        splits = ", ".join(sorted(each.name for each in path.iterdir() if each.is_dir()))
        raise UserError(f"{file.name} holds several splits. Name the folder of one: {splits}.")
    files = _shards(path) if path.is_dir() else [path]
    return rows(file, (batch for shard in files for batch in _batches(shard)))


def _shards(folder: Path) -> list[Path]:
    """The files that the dataset lists. `map` and earlier saves leave others beside them."""
    state = folder / "state.json"
    try:
        listed = json.loads(state.read_bytes())["_data_files"]
        return [folder / Path(each["filename"]).name for each in listed]
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise UserError(
            f"{state} does not list the dataset's files. Save it again, or name an .arrow file."
        ) from error


def _batches(path: Path) -> Iterator[Any]:
    ipc = library("pyarrow.ipc", "tables")
    with open(path, "rb") as file:
        if file.peek(6).startswith(b"ARROW1"):
            reader = ipc.open_file(file)
            yield from map(reader.get_batch, range(reader.num_record_batches))
        else:
            yield from ipc.open_stream(file)


def rows(file: InputFile, batches: Iterable[Any]) -> Iterator[Sentence | Document]:
    """The sentences of Arrow's record batches, whose schema may name the numbered tags."""
    pyarrow = library("pyarrow", "tables")
    file.unit, file.documents = "row", True
    try:
        yield from records.read(file, enumerate(_records(file, batches), 1))
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise UserError(f"{file.name} cannot be read as a table ({error}).") from error


def _records(file: InputFile, batches: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for batch in batches:
        names = batch.schema.names
        key = records.tag_key(file, names)
        if file.labelled and key not in names:
            problem = f"{file.name} has no tags among {', '.join(names)}."
            raise NoTags(f"{problem} Name their column with `tag_column`.")
        file.label_names = file.label_names or _class_names(batch.schema, key)
        guessed = unchecked.BY.encode() in (batch.schema.metadata or {})
        for row in batch.to_pylist():  # pandas writes a missing value as NaN, which JSON lacks.
            if guessed and file.labelled:
                row[unchecked.BY] = unchecked.PREDICTOR
            yield {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in row.items()}


def _class_names(schema: Any, column: str) -> list[str] | None:
    with contextlib.suppress(LookupError, TypeError, ValueError):
        feature = json.loads(schema.metadata[b"huggingface"])["info"]["features"][column]
        inner = feature[0] if isinstance(feature, list) else feature["feature"]
        return [str(name) for name in inner["names"]]
    return None


FORMAT = Format("arrow", (".arrow",), read=read, holds=holds)
