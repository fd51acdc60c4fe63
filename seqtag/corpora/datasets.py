"""Train, dev and test sentences from a catalogue name, a demo corpus or a folder."""

from __future__ import annotations

import dataclasses
import functools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from seqtag.corpora import demo, download, splits
from seqtag.corpora.catalogue import CATALOGUE, Entry
from seqtag.formats.reading import files_in, read_all
from seqtag.system.errors import UserError, unknown
from seqtag.system.textfile import PathLike
from seqtag.text.corpus import Corpus
from seqtag.text.sentence import Sentence

_ABOUT_THE_DATA = re.compile(r"(README|LICEN[CS]E|CONTENTS)(\.\w+)*$")
_SPLIT_WORDS = {
    "train": {"train", "training"},
    "dev": {"dev", "devel", "development", "val", "valid", "validation", "testa"},
    "test": {"test", "testb"},
}
_ONTONOTES_FOLDERS = {"train": "train", "dev": "development", "test": "conll-2012-test"}


class MissingCorpus(UserError):
    """A corpus is not in the data folder, and cannot be downloaded."""


def data_folder(given: PathLike | None = None) -> Path:
    """`given`, else $SSD_TF_DATA, else the user's cache folder."""
    import platformdirs

    chosen = given or os.environ.get("SSD_TF_DATA") or platformdirs.user_cache_dir("ssd-tf")
    return Path(chosen).expanduser()


def find(data_dir: Path, file: str) -> Path | None:
    """`file` in the data folder, gzipped or not."""
    return next((p for p in (data_dir / file, data_dir / f"{file}.gz") if p.is_file()), None)


def named(name: str, data_dir: PathLike | None = None) -> Dataset | None:
    """The catalogue's corpus that is called `name`, with all its types, unless a file is."""
    known = (each.lower() for each in (*CATALOGUE, *demo.ENTITY_CORPORA))
    if not os.path.isfile(name) and name.lower() in known:
        return Dataset(name, data_folder(data_dir), all_types=True)
    return None


class Dataset:
    """A corpus by name. Its files are found at once, but read only when a split is asked for.

    Args:
        all_types: Keep the entity types that the SSD paper turns into O.

    Attributes:
        name: The catalogue's or demo's name, or the folder's path.
        entry: Its catalogue entry, if it has one.
    """

    def __init__(self, name: str, data_dir: Path, all_types: bool = False) -> None:
        names = {known.lower(): known for known in (*CATALOGUE, *demo.ENTITY_CORPORA)}
        self.name = names.get(name.lower(), name)
        self.entry = CATALOGUE.get(self.name)
        self.synthetic = self.name in demo.ENTITY_CORPORA
        self._data_dir = data_dir
        self._dropped = self.entry.dropped_types if self.entry and not all_types else ()
        self._files: dict[str, list[Path]] = {}
        if self.entry is not None:
            self._files = _catalogue_files(self.name, self.entry, data_dir)
        elif not self.synthetic:
            if not os.path.isdir(name):
                problem = unknown("corpus", name, names.values())
                raise UserError(f"{problem} A folder with train, dev and test files also serves.")
            self._files = _folder_files(Path(name), required=True)

    @property
    def present(self) -> bool:
        """Whether it can be read with no download."""
        return self.entry is None or self._files.keys() >= self.entry.files.keys()

    @property
    def downloadable(self) -> bool:
        """Whether `fetch` can get it."""
        return self.entry is not None and self.entry.downloadable

    @property
    def flag_value(self) -> str:
        """What names it from any working directory."""
        return self.name if self.entry or self.synthetic else os.path.abspath(self.name)

    def check_obtainable(self) -> None:
        """Raises `MissingCorpus`, with directions, unless it is present or can be downloaded."""
        if self.present or self.entry is None or self.entry.downloadable:
            return
        folder = self._data_dir / Path(self.entry.train).parent
        files = ", ".join(Path(file).name for file in self.entry.files.values())
        tree = "the CoNLL-2012 data/ tree, or " if self.name == "ON" else ""
        raise MissingCorpus(
            f"{self.name} ({self.entry.title}; {self.entry.terms}) is not in {self._data_dir}, and "
            f"is never downloaded. {self.entry.obtain}. Put {files} in {folder}; "
            f"{tree}column files named train, dev and test also serve."
        )

    def fetch(self) -> None:
        """Downloads what is missing."""
        self.check_obtainable()
        for split, file in self.entry.files.items() if self.entry else ():
            if split not in self._files:
                self._files[split] = [download.fetch(file, self._data_dir)]

    def train(self) -> list[Sentence]:
        """The training sentences."""
        return self._read("train") if self._has_dev() else self._held_out[0]

    def dev(self) -> list[Sentence]:
        """The dev sentences. With no dev file, they are a fixed tenth of the training file."""
        return self._read("dev") if self._has_dev() else self._held_out[1]

    def _has_dev(self) -> bool:
        return self.synthetic or "dev" in (self.entry.files if self.entry else self._files)

    @functools.cached_property
    def _held_out(self) -> tuple[list[Sentence], list[Sentence]]:
        return splits.scattered_tenth(self._read("train"))

    def test(self) -> list[Sentence]:
        """The test sentences."""
        return self._read("test")

    def _read(self, split: str) -> list[Sentence]:
        if self.synthetic:
            return demo.entities(self.name, split)
        self.fetch()
        sentences, dropped = read_kept(self._files[split]), self._dropped
        if not dropped:
            return list(sentences)
        return [
            dataclasses.replace(s, tags=["O" if t[2:] in dropped else t for t in s.tags or []])
            for s in sentences
        ]


def read_labelled(
    paths: Sequence[PathLike], data_dir: PathLike | None = None, names: bool = False, **options: Any
) -> Corpus:
    """`read_all`. With `names`, a name from the catalogue stands for its training sentences."""
    found: dict[PathLike, Dataset | None]
    found = {path: named(path, data_dir) for path in paths if names and isinstance(path, str)}
    corpus = read_all([path for path in paths if not found.get(path)], **options)
    corpus += [sentence for each in found.values() if each for sentence in each.train()]
    return corpus


def read_kept(paths: Iterable[PathLike], labelled: bool = True) -> Corpus:
    """A corpus's files and folders, kept in memory while they stay unchanged. Do not edit it."""
    files = [
        os.path.abspath(file)
        for path in paths
        for file in files_in(os.fspath(path))
        if file == os.fspath(path) or not _ABOUT_THE_DATA.match(os.path.basename(file))
    ]
    stamps = [(s.st_mtime_ns, s.st_size) for s in map(os.stat, filter(os.path.exists, files))]
    return _read_kept(tuple(files), tuple(stamps), labelled)


@functools.lru_cache(maxsize=32)
def _read_kept(files: tuple[str, ...], stamps: object, labelled: bool) -> Corpus:
    return read_all(files, labelled=labelled)


def _catalogue_files(name: str, entry: Entry, data_dir: Path) -> dict[str, list[Path]]:
    found = {s: [path] for s, file in entry.files.items() if (path := find(data_dir, file))}
    folder = data_dir / Path(entry.train).parent
    if found or entry.downloadable or not folder.is_dir():
        return found
    return (name == "ON" and _ontonotes_tree(folder)) or _folder_files(folder, required=False)


def _ontonotes_tree(folder: Path) -> dict[str, list[Path]]:
    """The newswire documents. Those translated from Chinese (*_c2e) have no entity labels."""
    found = {}
    for split, name in _ONTONOTES_FOLDERS.items():
        documents = folder.glob(f"**/{name}/data/english/annotations/nw/**/*gold_conll*")
        if kept := sorted(path for path in documents if "_c2e" not in path.name):
            found[split] = kept
    return found


def _folder_files(folder: Path, required: bool) -> dict[str, list[Path]]:
    found = {}
    for split, words in _SPLIT_WORDS.items():
        files = [
            path
            for path in sorted(folder.iterdir())
            if path.is_file()
            and not path.name.startswith(".")
            and words & set(re.split(r"[\W_]+", path.name.lower()))
        ]
        if len(files) > 1:
            both = f"{files[0].name} and {files[1].name}"
            raise UserError(f"{folder} has more than one {split} file: {both}. Keep one there.")
        if files:
            found[split] = files
        elif required and split != "dev":
            raise UserError(f"{folder} has no {split} file. Name it {split}.conll, for example.")
    return found
