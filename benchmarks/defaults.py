"""Score, on dev sets, the methods that could be the default where `spans` is not.

Those are the runs with no encoder, and the tasks that tag single tokens. The same command resumes.
"""

from __future__ import annotations

import itertools
import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import seqtag
import ssd_tf
from experiments.cli import console
from flags import folders
from flags.command import Command
from seqtag.corpora.datasets import Dataset, data_folder, read_kept
from seqtag.corpora.splits import sample
from seqtag.evaluation.scores import main_metric
from seqtag.system import atomic
from seqtag.text.sentence import Sentence

RESULTS = Path(__file__).parent.parent / "results/defaults.json"
ENTITIES = ("D", "S", "crossner_ai", "wnut17", "mit_restaurant")
# Parts of speech. A file that is no test set gives both the training sample and the dev set.
TOKENS = {"genia": "genia/dev.txt.gz", "tweets": "ritter-twitter/pos.txt.gz"}
_TOKEN_SOURCE = "ptb-sample/wsj_0001-0199.txt.gz"
_ENCODER = "FacebookAI/roberta-base"
_SOURCE, _SOURCE_SENTENCES, _DEV_SENTENCES = "E", 1500, 1000


class Run(NamedTuple):
    """One method on one sample, whose number is also the seed. With a `size` of 0, no target."""

    corpus: str
    size: int
    sample: int
    method: str
    source: bool = False
    encoder: str | None = None

    @property
    def name(self) -> str:
        """Its key in the result file."""
        extras = "+source" * self.source + "+encoder" * bool(self.encoder)
        return f"{self.corpus} {self.size} {self.sample} {self.method}{extras}"


def runs() -> Iterator[Run]:
    """Every run. CrossNER has only 100 training sentences."""
    for size, number in (100, 0), (1000, 0), (100, 1):
        for name in (name for name in ENTITIES if size == 100 or name != "crossner_ai"):
            yield from (Run(name, size, number, each) for each in ("crf", "in_domain_plus"))
            yield from (Run(name, size, number, each, True) for each in ("crf", "multi_plus"))
        for name in TOKENS if size == 100 else ():
            yield from (Run(name, size, number, each) for each in ("crf", "in_domain_plus"))
            yield Run(name, size, number, "in_domain_plus", encoder=_ENCODER)
    for name in TOKENS:
        yield Run(name, 0, 0, "crf", True)
        yield Run(name, 0, 0, "in_domain", True, _ENCODER)
    for name, number in itertools.product(ENTITIES, range(2)):
        yield from (Run(name, 30, number, each) for each in ("crf", "in_domain_plus"))


def measure(run: Run, data: Path) -> dict[str, float]:
    """The dev score of a model that was given no dev set, as a user's is not."""
    target, dev = _corpora(run, data)
    source = _source(run, data) if run.source else None
    started = time.process_time()
    tagger = ssd_tf.train(
        source=source,
        target=target or None,
        method=run.method,
        encoder=run.encoder,
        seed=run.sample,
        folds=0,
        calibrate=False,
    )
    seconds = round(time.process_time() - started, 1)
    scores = tagger.evaluate(dev)
    return {main_metric(scores): scores[main_metric(scores)], "cpu_seconds": seconds}


def _source(run: Run, data: Path) -> list[Sentence]:
    if run.corpus in TOKENS:
        return seqtag.read(data / _TOKEN_SOURCE, tag_column=2)
    return sample(Dataset(_SOURCE, data).train(), _SOURCE_SENTENCES, "subset")


def _corpora(run: Run, data: Path) -> tuple[list[Sentence], list[Sentence]]:
    name = f"sample {run.sample}"
    if run.corpus in TOKENS:
        whole = read_kept([data / TOKENS[run.corpus]])
        shuffled = sample(whole, len(whole), name)
        return shuffled[: run.size], shuffled[run.size :]
    corpus = Dataset(run.corpus, data)
    return sample(corpus.train(), run.size, name), sample(corpus.dev(), _DEV_SENTENCES, "dev")


def main(argv: Sequence[str]) -> None:
    """Makes the runs that the result file lacks."""
    command = Command("benchmarks.defaults", __doc__, program="python -m")
    folders.define_data_dir(command)
    data = data_folder(command.parse(argv).data_dir)
    done = json.loads(RESULTS.read_bytes())["dev"] if RESULTS.exists() else {}
    for run in (run for run in runs() if run.name not in done):
        console.import_tensorflow()
        done[run.name] = measure(run, data)
        atomic.write_text(RESULTS, json.dumps({"format_version": 1, "dev": done}, indent=1) + "\n")
        console.logger.info("%s: %s", run.name, done[run.name])


if __name__ == "__main__":
    console.run(main)
