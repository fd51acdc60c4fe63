"""A linear-chain CRF trained by CRFsuite (Okazaki, 2007).

CRFsuite can neither forbid illegal tag sequences nor give a span's probability, so its weights
are read back and `seqtag.tagging.decoding` decodes with them.
"""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pycrfsuite
from scipy import sparse

from ddn.representations.features import Features
from seqtag.system.errors import UserError
from seqtag.tagging import decoding
from seqtag.tagging.decoding import CRFScores


class LinearCRF:
    """A CRFsuite `model`, whose labels and attributes are indices into `tags` and `names`.

    Indices keep users' text, which may hold anything, out of CRFsuite's string formats.
    """

    def __init__(self, model: bytes, tags: Sequence[str], names: Sequence[str]) -> None:
        self.model, self.tags, self.names = model, list(tags), list(names)
        self._ids = {name: i for i, name in enumerate(names)}
        with pycrfsuite.Tagger().open_inmemory(model) as tagger:
            info = tagger.info()
        self.weights = np.zeros((len(names), len(tags)), np.float32)
        for (name, tag), weight in info.state_features.items():
            self.weights[int(name), int(tag)] = weight
        self._first, self.transitions = decoding.penalties(tags)
        for (before, tag), weight in info.transitions.items():
            self.transitions[int(before), int(tag)] += weight

    @classmethod
    def fit(
        cls,
        examples: Iterable[tuple[Features, Sequence[str]]],
        tags: Sequence[str],
        l2: float,
        iterations: int,
        on_iteration: Callable[[int], None],
    ) -> LinearCRF:
        """Trains by L-BFGS on sentences' features and tags."""
        trainer = _Trainer("lbfgs", {"c2": l2, "max_iterations": iterations})
        trainer.set("feature.possible_transitions", True)
        trainer.listener = on_iteration
        ids: dict[str, str] = {}
        tag_ids = {tag: str(i) for i, tag in enumerate(tags)}
        for features, gold in examples:
            items = [{ids.setdefault(n, str(len(ids))): v for n, v in f.items()} for f in features]
            trainer.append(items, [tag_ids[tag] for tag in gold])
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "model")
            trainer.train(str(file))
            model = file.read_bytes() if file.exists() else b""
        # CRFsuite reports no failure to write, and then crashes on what it wrote.
        if len(model) < 8 or int.from_bytes(model[4:8], "little") != len(model):
            raise UserError(f"CRFsuite could not write its model in {folder}. Is the disk full?")
        return cls(model, tags, list(ids))

    def scores(self, sentences: Iterable[Features]) -> list[CRFScores]:
        """Each sentence's scores. Features that training never saw are ignored."""
        columns, values, ends, lengths = [], [], [0], []
        for features in sentences:
            lengths.append(len(features))
            for token in features:
                for name, value in token.items():
                    if (column := self._ids.get(name)) is not None:
                        columns.append(column)
                        values.append(value)
                ends.append(len(columns))
        matrix = sparse.csr_matrix(
            (np.array(values, np.float32), columns, ends), shape=(len(ends) - 1, len(self.names))
        )
        emissions = (matrix @ self.weights).astype(np.float64)
        starts = np.cumsum(lengths) - lengths
        emissions[starts] += self._first
        return [CRFScores(each, self.transitions[None]) for each in np.split(emissions, starts[1:])]


class _Trainer(pycrfsuite.Trainer):
    """Reports iterations to `listener`, and prints nothing."""

    listener: Callable[[int], None]

    def message(self, message: str) -> None:
        if message.startswith("***** Iteration #"):
            self.listener(int(message.strip("* \n").partition("#")[2]))
