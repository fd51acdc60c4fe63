"""A vector for any word from an encoder's table of word pieces, without running the encoder.

The table knows many names that no training text has, and looking them up costs almost nothing.
Words are split by the longest match, and not by the encoder's tokenizer, which would take more
memory than all the rest of a student.
"""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, count
from pathlib import Path

import numpy as np
import safetensors.numpy

from seqtag.text.sentence import Tokens
from seqtag.text.spelling import unescaped
from ssd_tf.encoders import encoder_files, tokenizer

_TABLE, _PIECES = "pieces.safetensors", "pieces.json"
_LEVELS = 24  # Of the stored integers, to a standard deviation.
_LONGEST_WORD = 40  # Characters that are read.
_RUNS = re.compile(r"[^\W_]+|\S")


class PieceVectors:
    """A word's vector is the mean of its pieces' rows.

    Args:
        pieces: Their text. One that starts a word begins with a space. The first is empty, and
            stands for a word that has no other.
        lower: Whether words are put in lower case first.
        table: A row of 8-bit integers for each piece.
    """

    def __init__(self, pieces: Sequence[str], lower: bool, table: np.ndarray) -> None:
        self._rows, self._lower = dict(zip(pieces, count())), lower
        self.table, self.width = table, table.shape[1]
        self._split = functools.lru_cache(100_000)(self._split_word)

    @classmethod
    def of_encoder(cls, folder: Path, width: int, words: Collection[str]) -> PieceVectors:
        """`of_table`, for the encoder in `folder`."""
        rows = encoder_files.read_weights(folder, encoder_files.read_sizes(folder), 0)["pieces"]
        return cls.of_table(rows, folder, width, words)

    @classmethod
    def of_table(
        cls, rows: np.ndarray, folder: Path, width: int, words: Collection[str]
    ) -> PieceVectors:
        """An encoder's table, cut to the `width` directions in which the `words` vary most.

        It keeps the pieces that can be spelt with the letters of those words, in either case.
        Their tokenizer is in `folder`.
        """
        encode, letters = tokenizer.load(folder).encode, "".join(set().union(*words))
        alphabet = {" ", *letters, *letters.lower(), *letters.upper()}
        kept = {"": 0}
        for row, piece in enumerate(tokenizer.spellings(folder, len(rows))):
            if alphabet.issuperset(piece):
                kept.setdefault(piece, row)
        rows = rows[list(kept.values())].astype(np.float32, copy=False)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
        whole = cls(list(kept), encode("A") == encode("a"), rows)
        used = sorted({row for word in words for row in whole._split(word)})
        rows -= rows[used].mean(axis=0)
        rows[0] = 0
        directions = np.linalg.eigh(rows[used].T @ rows[used])[1][:, ::-1]
        table = rows @ np.ascontiguousarray(directions[:, :width])
        table *= _LEVELS / max(table[used].std(), 1e-9)
        return cls(list(kept), whole._lower, np.rint(table).clip(-127, 127).astype(np.int8))

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> PieceVectors | None:
        """Those that a model has stored, if any."""
        if _TABLE not in files:
            return None
        return cls(
            **json.loads(files[_PIECES]), table=safetensors.numpy.load(files[_TABLE])["table"]
        )

    def files(self) -> dict[str, bytes]:
        """What a model stores of them."""
        pieces = json.dumps({"pieces": list(self._rows), "lower": self._lower})
        return {_TABLE: safetensors.numpy.save({"table": self.table}), _PIECES: pieces.encode()}

    def lookup(self, sentences: Sequence[Tokens]) -> Callable[[np.ndarray], np.ndarray]:
        """A function from the numbers of tokens in `sentences` [...] to vectors [..., width]."""
        forms = dict(zip(dict.fromkeys(chain(*sentences)), count()))
        numbers = np.fromiter(map(forms.__getitem__, chain(*sentences)), int)
        pieces = list(map(self._split, forms))
        sizes = np.fromiter(map(len, pieces), int)
        rows = self.table[np.fromiter(chain(*pieces), int)]
        vectors = np.add.reduceat(rows, np.cumsum(sizes) - sizes, dtype=np.float32)
        vectors *= (1 / _LEVELS / sizes).astype(np.float32)[:, None]
        return lambda tokens: vectors[numbers[tokens]]

    def _split_word(self, word: str) -> list[int]:
        """Each mark, and each run of letters and digits, starts anew. Unknown ones are skipped."""
        word, found = unescaped(word)[:_LONGEST_WORD], []
        for run in _RUNS.findall(word.lower() if self._lower else word):
            rest = " " + run
            while rest:
                end = len(rest)
                while end > 1 and rest[:end] not in self._rows:
                    end -= 1
                if rest[:end] in self._rows and rest[:end] != " ":
                    found.append(self._rows[rest[:end]])
                rest = rest[end:]
        return found or [0]
