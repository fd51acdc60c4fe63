"""Cross-validate recipes on ON→R1, without R1's test set. The same command resumes.

R1's dev and test sets have under 200 entities each, which is too few to tell recipes apart. Five
folds over its train and dev sets score every one of their entities instead. With the default
--results_dir, it rewrites the table and the picture of docs/ssd.md.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import ssd_tf
from benchmarks import manual, mi_curves
from experiments.cli import console, workers
from experiments.papers.transfer import TransferData
from experiments.reporting import plots
from experiments.reporting.tables import Cell, PValue, Table
from flags import folders, lists
from flags.command import Command
from seqtag.corpora import splits
from seqtag.corpora.datasets import data_folder
from seqtag.evaluation.correctness import Correctness
from seqtag.evaluation.significance import randomisation_of
from seqtag.system import atomic
from seqtag.system.errors import UserError
from seqtag.text.sentence import Sentence
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.usage import settings_used

FORMAT_VERSION, FOLDS = 1, 5
METHODS = ("in_domain", "multi", "ssd", "ssd_plus")
BASE = "cpu"
_SCHEDULE = (
    *("pretrain_steps", "rounds", "model_steps", "eval_steps", "critic_steps", "critic_batches"),
    "compiled_crf",  # It changes only the speed and the rounding.
)
# What each recipe changes of the cpu preset. Most take one thing from the paper's.
RECIPES: dict[str, dict[str, Any]] = {
    BASE: {},
    "dropout": {"dropout": 0.5},
    "rate": {"learning_rate": 0.001},
    "width": {"units": 200},
    "heads": {"heads": 8, "head_size": 50},
    "batch": {"batch_size": 64, "source_batch_size": 64},
    "share": {"batch_size": 32},
    "length": {"rounds": 116},
    "words": {"word_dropout": 0.0, "rare_dropout": 0.0},
    "paper": {n: x for n, x in NeuralConfig.presets["paper"].items() if n not in _SCHEDULE},
    "mi_weight": {"mi_weight": 0.1},
    "low_mi_weight": {"mi_weight": 0.001},
    "domain_weight": {"domain_weight": 0.1},
}
_ROOT = Path(__file__).parent.parent
RESULTS, PAGE, PICTURE = (
    _ROOT / "results/tuning",
    _ROOT / "docs/ssd.md",
    _ROOT / "docs/mi-curves.png",
)


class Run(NamedTuple):
    """One fold, whose number is also the seed."""

    method: str
    recipe: str
    fold: int

    @property
    def name(self) -> str:
        """What its files are called."""
        return "-".join(map(str, self))


Results = dict[tuple[str, str], list[dict[str, Any]]]  # Every fold, by method and recipe.


def parts(pool: Sequence[Sentence], fold: int) -> tuple[list[Sentence], ...]:
    """The sentences to train on, to choose a step on, and to score."""
    # Tweets stand alone, so the folds are dealt by the sentence. Copies stay together.
    texts = dict.fromkeys(tuple(s.tokens) for s in splits.sample(pool, len(pool), "folds"))
    own = set(list(texts)[fold::FOLDS])
    rest, scored = splits.split(pool, [i for i, s in enumerate(pool) if tuple(s.tokens) in own])
    return *splits.scattered_tenth(rest), scored


def _perform(run: Run, data_dir: Path, folder: Path, cache: Path) -> None:
    console.import_tensorflow()
    task = TransferData("cross_domain", "ON", "R1", data_dir).tasks[run.method]
    target, dev, scored = parts([*task.target, *task.dev], run.fold)
    started = time.process_time()
    tagger = ssd_tf.train(
        source=task.source or None,
        target=target,
        dev=dev,
        method=run.method,
        seed=run.fold,
        embeddings=task.embeddings,
        cache_dir=cache,
        log_dir=cache / run.name,
        calibrate=False,
        monitor=scored,
        **RECIPES[run.recipe],
    )
    seconds = round(time.process_time() - started, 1)
    result = {"format_version": FORMAT_VERSION, **run._asdict(), "cpu_seconds": seconds}
    result |= {name: tagger.summary[name] for name in ("config", "best_step", "monitored")}
    result["outcomes"] = Correctness.of(tagger.compare(scored)).to_json()
    result["mi"] = mi_curves.read(cache / run.name)
    atomic.write_text(folder / f"{run.name}.json", json.dumps(result) + "\n")


def read(folder: Path) -> Results:
    """The recipes whose folds are all finished."""
    found = {}
    for method, recipe in itertools.product(METHODS, RECIPES):
        files = [folder / f"{Run(method, recipe, i).name}.json" for i in range(FOLDS)]
        if all(file.exists() for file in files):
            found[method, recipe] = [json.loads(file.read_bytes()) for file in files]
    return found


def table(results: Results) -> Table:
    """Each recipe's F1 over all folds, and its gap to the same method's with the cpu preset."""
    counts = {
        key: [Correctness.from_json(each["outcomes"]).sentences for each in runs]
        for key, runs in results.items()
    }
    rows: list[list[Cell]] = []
    for (method, recipe), folds in counts.items():
        pooled, gap = np.concatenate(folds), list[Cell]([None, None])
        if recipe != BASE and (method, BASE) in counts:
            base = np.concatenate(counts[method, BASE])
            gap = [f"{_f1(pooled) - _f1(base):+.1f}", PValue(randomisation_of(pooled, base))]
        each = ", ".join(f"{_f1(fold):.1f}" for fold in folds)
        late = np.mean([_late_score(run["monitored"]) for run in results[method, recipe]])
        rows.append([method, _change(recipe), f"{_f1(pooled):.1f}", each, *gap, f"{late:.1f}"])
    return Table("", ["method", "change", "F1", "by fold", "gain", "p", "late F1"], rows)


def curves(results: Results) -> dict[str, list[mi_curves.Curves]]:
    """The folds' estimates of MI with the cpu preset, for each method that has critics."""
    found = {
        m: [run.get("mi", {}) for run in runs] for (m, r), runs in results.items() if r == BASE
    }
    return {method: each for method, each in found.items() if all(each)}


def _change(recipe: str) -> str:
    if recipe == "paper":
        return "all of --preset=paper but its schedule"
    return " ".join(f"--{name}={value}" for name, value in RECIPES[recipe].items()) or "none"


def _late_score(monitored: Sequence[dict[str, float]]) -> float:
    """The mean over the second half of training, which the luck of a small dev set cannot move."""
    return float(np.mean([point["score"] for point in monitored[len(monitored) // 2 :]]))


def _f1(counts: np.ndarray) -> float:
    return float(100 * counts[:, 0].sum() / counts[:, 1].sum())


def main(argv: Sequence[str]) -> None:
    """Makes the runs that have no result yet, and prints the table."""
    command = Command("benchmarks.tuning", __doc__, program="python -m")
    command.string("methods", "The methods, with commas between.", ",".join(METHODS))
    command.string("recipes", f"Any of {', '.join(RECIPES)}, with commas between.", BASE)
    command.integer("jobs", "Runs side by side.", 2, lower_bound=1)
    command.string("results_dir", "Where result files go.", str(RESULTS))
    command.string("cache_dir", "Where sources' models and logs go.", "runs/shared")
    folders.define_data_dir(command)
    values = command.parse(argv)
    methods = lists.names("method", values.methods, METHODS)
    recipes = lists.names("recipe", values.recipes, list(RECIPES))
    paths = data_folder(values.data_dir), values.results_dir, values.cache_dir
    data, folder, cache = (Path(os.path.abspath(path)) for path in paths)
    jobs = [
        workers.WorkItem(
            run.name,
            [functools.partial(_perform, run, data, folder, cache)],
            cache / f"{run.name}.log",
        )
        for run in itertools.starmap(Run, itertools.product(methods, recipes, range(FOLDS)))
        if run.recipe == BASE or RECIPES[run.recipe].keys() & settings_used(run.method)
        if not (folder / f"{run.name}.json").exists()
    ]
    failed = 0
    if jobs:
        with contextlib.closing(workers.run_locally(jobs, values.jobs, FOLDS)) as ends:
            for job, failure in ends:
                console.logger.info("%s: %s", job.name, failure or "finished")
                failed += bool(failure)
    results = read(folder)
    print(rows := table(results).markdown_rows())
    if folder == RESULTS:
        manual.fill(PAGE, {"tuning": rows})
        if not plots.shows(PICTURE, mi_curves.table(drawn := curves(results))):
            mi_curves.plot(drawn, PICTURE)
    if failed:
        raise UserError(f"{failed} runs failed. Their logs are in {cache}.")


if __name__ == "__main__":
    console.run(main)
