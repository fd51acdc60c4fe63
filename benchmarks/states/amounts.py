"""The default `ddn` with several amounts of unlabelled text, as `train` makes it."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import ssd_tf
from benchmarks.states import corpora
from seqtag.corpora.splits import sample
from seqtag.tagging.tagger import Tagger

_SENTENCES = 2000
WORDS = {
    corpora.GENIA: (25_000, 60_000, 250_000),
    corpora.FICTION: (25_000, 60_000, 250_000),
    corpora.TWEETS: (25_000, 60_000),  # WNUT-17 has no more.
}


class Run(NamedTuple):
    """So many `words` of the target, and with none, `crf`. The seed also draws both samples."""

    target: str
    words: int
    seed: int

    @property
    def name(self) -> str:
        """Its key in the result file."""
        return f"{self.target}, {self.words} words, seed {self.seed}"

    def measure(self, data: Path) -> dict[str, float]:
        """The dev accuracy of a model that saw no label of the target."""
        tagger = _trained(self.target if self.words else "", self.words, self.seed, data)
        return {"accuracy": tagger.evaluate(corpora.dev(self.target, data))["accuracy"]}


def runs() -> Iterator[Run]:
    """Every run. Those that share their model are neighbours."""
    for seed in range(2):
        yield from (Run(target, 0, seed) for target in WORDS)
        yield from (Run(target, words, seed) for target in WORDS for words in WORDS[target])


@functools.lru_cache(maxsize=1)
def _trained(target: str, words: int, seed: int, data: Path) -> Tagger:
    return ssd_tf.train(
        source=sample(corpora.wsj(data), _SENTENCES, f"sample {seed}"),
        unlabelled=corpora.text(target, words, seed, data) if words else None,
        method="ddn" if words else "crf",
        seed=seed,
        folds=0,
        calibrate=False,
        jobs=1,
    )
