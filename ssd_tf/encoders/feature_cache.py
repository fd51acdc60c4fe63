"""Frozen features on disk, by sentence, for every run and method that uses the same encoder."""

from __future__ import annotations

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from seqtag.system.errors import UserError
from seqtag.text.sentence import Tokens

_VERSION = 1  # In the file's name. It is only a cache, so a new version starts a new file.


class FeatureCache:
    """One SQLite file in `folder`, which several processes can fill at once."""

    def __init__(self, folder: Path, key: str) -> None:
        self.path = folder / f"features-v{_VERSION}-{key}.sqlite"

    def get(self, sentences: Sequence[Tokens]) -> list[np.ndarray | None]:
        """Each sentence's features, if it has been `put`. [tokens, width]"""
        with self._open() as database:
            query = "SELECT features FROM sentences WHERE digest = ?"
            rows = [database.execute(query, [_digest(s)]).fetchone() for s in sentences]
        return [
            row and np.frombuffer(row[0], "<f2").reshape(len(sentence), -1)
            for row, sentence in zip(rows, sentences, strict=True)
        ]

    def put(self, sentences: Sequence[Tokens], features: Sequence[np.ndarray]) -> None:
        """Keeps them all, or none."""
        blobs = (array.astype("<f2").tobytes() for array in features)
        with self._open() as database:
            rows = zip(map(_digest, sentences), blobs, strict=True)
            database.executemany("INSERT OR IGNORE INTO sentences VALUES (?, ?)", rows)

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with contextlib.closing(sqlite3.connect(self.path, timeout=120)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS sentences (digest PRIMARY KEY, features)"
                )
                yield database
        except sqlite3.Error as error:
            raise UserError(
                f"The cache {self.path} failed: {error}. It is safe to delete."
            ) from error


def _digest(sentence: Tokens) -> bytes:
    return hashlib.sha256(json.dumps(list(sentence)).encode()).digest()[:16]
