"""The runs of the comparison, and the data that each gets."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from seqtag.corpora.datasets import Dataset
from seqtag.corpora.splits import sample
from seqtag.text.sentence import Sentence

_MBERT, _ROBERTA = "google-bert/bert-base-multilingual-cased", "FacebookAI/roberta-base"
SOURCE, SOURCE_SENTENCES, TEST_SENTENCES, SAMPLES = "E", 1500, 1000, 3


class Target(NamedTuple):
    """A target corpus. Music has only 100 training sentences."""

    title: str
    encoder: str
    sizes: tuple[int, ...] = (30, 100, 500)


TARGETS = {
    "D": Target("Dutch", _MBERT),
    "crossner_music": Target("Music", _ROBERTA, (30, 100)),
    "S": Target("Spanish", _MBERT),
    "wnut17": Target("WNUT-17", _ROBERTA),
}
BASELINES = {"alone": "target alone", "joined": "files joined", "multi": "multi"}
FINE_TUNED = {"tuned_in_turn": "fine-tuned in turn", "tuned_joined": "fine-tuned, joined"}
SYSTEMS = {"default": "default", "renamed": "types renamed", **BASELINES, **FINE_TUNED}


class Data(NamedTuple):
    """A run's corpora. The dev set is as small as the target."""

    source: list[Sentence]
    target: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]


class Run(NamedTuple):
    """One system on one sample, whose number is also the seed."""

    target: str
    size: int
    sample: int
    system: str

    @property
    def name(self) -> str:
        """What its files are called."""
        return "-".join(map(str, self))

    def data(self, data_dir: Path) -> Data:
        """The same for every system. Smaller samples nest in larger ones."""
        corpus = Dataset(self.target, data_dir)
        return Data(
            sample(Dataset(SOURCE, data_dir).train(), SOURCE_SENTENCES, "subset"),
            sample(corpus.train(), self.size, f"sample {self.sample}"),
            sample(corpus.dev(), self.size, f"dev {self.sample}"),
            sample(corpus.test(), TEST_SENTENCES, "test"),
        )


def runs() -> Iterator[Run]:
    """Every run, the smallest targets first."""
    for size in (30, 100, 500):
        for name, target in TARGETS.items():
            systems = ["default", *BASELINES]
            systems += ["renamed"] if name == "D" and size < 500 else []
            systems += FINE_TUNED if name in ("D", "crossner_music") and size < 500 else []
            for sample_number in range(SAMPLES) if size in target.sizes else ():
                yield from (Run(name, size, sample_number, system) for system in systems)
