"""The runs of the comparison, and the data that each gets."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from seqtag.corpora.datasets import Dataset
from seqtag.corpora.splits import sample
from seqtag.text.sentence import Sentence

MBERT, ROBERTA = "google-bert/bert-base-multilingual-cased", "FacebookAI/roberta-base"
SOURCE, SOURCE_SENTENCES, TEST_SENTENCES, SAMPLES = "E", 1500, 1000, 3


class Target(NamedTuple):
    """A target corpus. CrossNER's have only 100 training sentences."""

    corpus: str
    title: str
    encoder: str
    sizes: tuple[int, ...] = (30, 100, 500)


TARGETS = {
    "D": Target("D", "Dutch", MBERT),
    "crossner_music": Target("crossner_music", "Music", ROBERTA, (30, 100)),
    "S": Target("S", "Spanish", MBERT),
    "wnut17": Target("wnut17", "WNUT-17", ROBERTA),
}
LARGE = {
    f"large_{name}": Target(f"crossner_{name}", name, "FacebookAI/roberta-large", (100,))
    for name in ("ai", "literature", "music")
}
EVERY_TARGET = TARGETS | LARGE
LARGE_SYSTEMS = ("default", "multi")
BASELINES = {"alone": "target alone", "joined": "files joined", "multi": "multi"}
FINE_TUNED = {"tuned_in_turn": "fine-tuned in turn", "tuned_joined": "fine-tuned, joined"}
COLD = "cold"  # The default once more, with nothing cached, for its cost.
VARIANTS = {"renamed": "types renamed", "int8": "int8 features"}  # Of the default.
SYSTEMS = {"default": "multi_plus", **VARIANTS, **BASELINES, **FINE_TUNED, COLD: COLD}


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
        return data_of(EVERY_TARGET[self.target].corpus, self.size, self.sample, data_dir)


def data_of(name: str, size: int, number: int, data_dir: Path) -> Data:
    """The sample of that `number` and `size`, from the corpus `name`."""
    corpus = Dataset(name, data_dir)
    return Data(
        sample(Dataset(SOURCE, data_dir).train(), SOURCE_SENTENCES, "subset"),
        sample(corpus.train(), size, f"sample {number}"),
        sample(corpus.dev(), size, f"dev {number}"),
        sample(corpus.test(), TEST_SENTENCES, "test"),
    )


def runs() -> Iterator[Run]:
    """Every run, the smallest targets first."""
    for size in (30, 100, 500):
        for name, target in TARGETS.items():
            systems = ["default", *BASELINES]
            systems += ["renamed"] if name == "D" and size < 500 else []
            if name in ("D", "crossner_music") and size < 500:
                systems += [*FINE_TUNED, *(["int8"] if size == 100 else [])]
                yield Run(name, size, 0, COLD)
            for sample_number in range(SAMPLES) if size in target.sizes else ():
                yield from (Run(name, size, sample_number, system) for system in systems)
    for name in LARGE:
        yield from (Run(name, 100, i, system) for i in range(SAMPLES) for system in LARGE_SYSTEMS)
