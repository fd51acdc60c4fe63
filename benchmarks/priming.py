"""Compare recipes for priming, on short runs and dev sets. The same command resumes."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ssd_tf
from benchmarks import manual, running
from benchmarks.few_labels.grid import TEST_SENTENCES
from benchmarks.spans import corpora, grid
from benchmarks.spans.systems import recased, renamed, scores_of, types_in
from experiments.cli import console, workers
from experiments.reporting.tables import Cell, Table
from flags import folders, lists
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from seqtag.corpora.splits import sample
from seqtag.system import atomic
from seqtag.system.errors import UserError
from seqtag.tagging import model_folder
from seqtag.tagging.places import Places
from seqtag.text.sentence import Sentence
from ssd_tf.config.priming import PrimingConfig
from ssd_tf.config.spans import GENERAL_TYPES, PRIMING
from ssd_tf.encoders.primed import ENGLISH

FORMAT_VERSION = 1
_ROOT = Path(__file__).parent.parent
RESULTS = _ROOT / "results/priming"

_CROSSNER = [task.corpus for task in grid.CROSSNER.values()]
_LEARNT = [*_CROSSNER, "wnut17", "mit_restaurant", "re3d"]
_RECASED = ["crossner_music", "wnut17"]
_SHORT, _SENTENCES = dict(steps=150, batch=64), 100


class Recipe(NamedTuple):
    """How a run differs from the defaults. With no `settings`, it takes the weights that ship."""

    title: str
    settings: dict[str, Any] | None
    seed: int = 0


RECIPES = {
    "short": Recipe("A short run", _SHORT),
    "short-1": Recipe("at another seed", _SHORT, 1),
    "no_nouns": Recipe("with no guessed nouns", _SHORT | dict(noun_share=0.0, noun_weight=0.0)),
    "more_nouns": Recipe("with nouns for 60%", _SHORT | dict(noun_share=0.6)),
    "lower_case": Recipe("with 40% in lower case", _SHORT | dict(lower_case=0.4)),
    "fast": Recipe("at a rate of 0.003", _SHORT | dict(rate=3e-3)),
    "slow": Recipe("at a rate of 0.0005, and rank 8", _SHORT | dict(rate=5e-4, rank=8)),
    "full": Recipe("A full run, with both 60% and 40%", dict(noun_share=0.6, lower_case=0.4)),
    "shipped": Recipe("The weights that ship", None),
}


def _material(data: Path, cache: Path) -> Any:
    console.import_tensorflow(large_operations=True)
    from ssd_tf.priming.run import material

    with console.progress_bars() as progress:
        places = Places(cache / "priming.safetensors", progress=progress)
        return material(ENGLISH, data, "english", places)


def _general(name: str, data: Path, cache: Path) -> Any:
    """The recipe's general model. One that `ssd-tf prime` has put in its folder is taken too."""
    console.import_tensorflow(large_operations=True)
    from ssd_tf.methods.spans.general import general
    from ssd_tf.priming.run import as_primed, primed_model

    _, settings, seed = RECIPES[name]
    if settings is None:
        return as_primed(general(GENERAL_TYPES, ENGLISH), PrimingConfig(), seed)
    config = PrimingConfig(**settings)
    if not (cache / name / model_folder.MANIFEST).exists():
        with console.progress_bars() as progress:
            # These checkpoints differ only in their suffixes, so they share one for the nouns.
            places = Places(cache / f"priming.{name}", progress=progress)
            primed_model(ENGLISH, ENGLISH, data, config, seed, places).save(cache / name)
        places.discard()
    model = ssd_tf.load(cache / name)
    if model.summary.get(PRIMING) != dataclasses.asdict(config) | {"seed": seed}:
        raise UserError(f"{cache / name} was primed in another way. Move it, to prime anew.")
    return model


def _perform(name: str, data: Path, cache: Path) -> None:
    general = _general(name, data, cache)
    f1: dict[str, dict[str, float]] = {"learnt": {}, "lower_case": {}, "by_name": {}}

    def score(kind: str, corpus: str, tagger: Any, gold: Any) -> None:
        with tagger.caching(cache):
            f1[kind][corpus] = scores_of(tagger, gold)["f1"]

    def dev_of(corpus: str) -> list[Sentence]:
        return sample(corpora.sentences(corpus, "dev", data), TEST_SENTENCES, "test")

    for corpus in _LEARNT:
        every, dev = corpora.sentences(corpus, "train", data), dev_of(corpus)
        if corpus in _CROSSNER:
            score("by_name", corpus, general.asking_for(types_in(every)), dev)
        options: dict[str, Any] = dict(cache_dir=cache, folds=0, calibrate=False)
        tagger = ssd_tf.train(
            target=sample(every, _SENTENCES, "sample 0"), init_from=general, **options
        )
        score("learnt", corpus, tagger, dev)
        if corpus in _RECASED:
            score("lower_case", corpus, tagger, recased(dev, str.lower))
    score("by_name", "E", general, renamed(dev_of("E"), grid.BROAD))
    _, settings, seed = RECIPES[name]
    result = {"format_version": FORMAT_VERSION, "settings": settings, "seed": seed, "dev": f1}
    atomic.write_text(RESULTS / f"{name}.json", json.dumps(result, indent=1) + "\n")


def table(folder: Path) -> str:
    """The rows of the recipes that have results in `folder`."""
    columns = {
        "100 sentences": ("learnt", _LEARNT),
        "in lower case": ("lower_case", _RECASED),
        "no labels, CoNLL-2003": ("by_name", ["E"]),
        "no labels, CrossNER": ("by_name", _CROSSNER),
    }
    rows: list[list[Cell]] = []
    for name, recipe in RECIPES.items():
        if (file := folder / f"{name}.json").exists():
            f1 = json.loads(file.read_bytes())["dev"]
            means = (statistics.mean(f1[kind][x] for x in own) for kind, own in columns.values())
            rows.append([recipe.title, *(f"{mean:.1f}" for mean in means)])
    return Table("", ["priming", *columns], rows).markdown_rows()


def main(argv: Sequence[str]) -> None:
    """Makes the runs that have no result yet, and rewrites the page's table."""
    command = Command("benchmarks.priming", __doc__, program="python -m")
    command.string("recipes", "The recipes, with commas between.", ",".join(RECIPES))
    command.integer("jobs", "Runs side by side.", 1, lower_bound=1)
    command.string("cache_dir", "Where models, features and logs go.", "runs/priming")
    folders.define_data_dir(command)
    values = command.parse(argv)
    data, cache = (
        Path(os.path.abspath(x)) for x in (data_folder(values.data_dir), values.cache_dir)
    )
    jobs = [
        workers.WorkItem(x, [functools.partial(_perform, x, data, cache)], cache / f"{x}.log")
        for x in lists.names("recipe", values.recipes, list(RECIPES))
        if not (RESULTS / f"{x}.json").exists()
    ]
    if values.jobs > 1 and jobs:  # Or each run would guess the nouns.
        nouns = functools.partial(_material, data, cache)
        running.failures([workers.WorkItem("nouns", [nouns], cache / "nouns.log")], 1)
    failed = running.failures(jobs, values.jobs)
    manual.fill(_ROOT / "docs/benchmarks.md", {"priming": table(RESULTS)})
    if failed:
        raise UserError(f"{failed} runs failed. Their logs are in {cache}.")


if __name__ == "__main__":
    console.run(main)
