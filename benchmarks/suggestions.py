"""Simulate labelling what suggest picks, beside two baselines. The same command resumes.

A corpus's own labels stand in for the annotator's. Each round adds texts up to the next budget of
tokens, trains the crf method on all that is labelled, and scores it. in_domain_plus is then
trained on the first seed's picks, to see whether those help another kind of model.
"""

from __future__ import annotations

import json
import math
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np

import ssd_tf
from benchmarks import manual
from experiments.cli import console
from experiments.reporting.tables import Cell, Table
from flags import folders, lists
from flags.command import Command
from seqtag.corpora import splits
from seqtag.corpora.datasets import Dataset, data_folder
from seqtag.system import atomic
from seqtag.tagging.decoding import CRFScores, best_path
from seqtag.tagging.tagger import Tagger
from seqtag.text.sentence import Sentence
from ssd_tf.labelling.suggest import suggest

FORMAT_VERSION = 1
CORPORA = {"E": "CoNLL-2003 English", "S": "CoNLL-2002 Spanish"}
SEEDS = (0, 1, 2)
BUDGETS = (1000, 2000, 3000, 5000, 7000, 10_000)  # Tokens that are labelled after each round.
POOL_TOKENS = 100_000
NEURAL_BUDGETS = {"random": (7000, 10_000), "suggest": (7000,)}  # Checked at the first seed alone.
_ROOT = Path(__file__).parent.parent

# From the pool, the numbers labelled, the model so far and the seed, to the numbers to label next.
Strategy = Callable[[Sequence[Sentence], Sequence[int], Tagger | None, int], Iterable[int]]
Results = dict[tuple[str, str, int], dict[str, Any]]  # By corpus, strategy and seed.


def _random(pool: Sequence[Sentence], done: Sequence[int], *_: object) -> list[int]:
    return sorted(set(range(len(pool))) - set(done))  # The pool is shuffled.


def _least_confidence(
    pool: Sequence[Sentence], done: Sequence[int], tagger: Tagger | None, seed: int
) -> list[int]:
    """The sentences whose best tagging is least probable. The first batch is random."""
    rest = _random(pool, done)
    if tagger is None:
        return rest
    sureness = map(best_log_probability, tagger.tag_scores(pool[i] for i in rest))
    return [i for _, i in sorted(zip(sureness, rest, strict=True))]


def best_log_probability(scores: CRFScores) -> float:
    """The log probability of the Viterbi path, for transitions that are the same at each token."""
    emissions, [transitions] = scores
    path = best_path(*scores)
    best = emissions[np.arange(len(path)), path].sum() + transitions[path[:-1], path[1:]].sum()
    moved, total, mass = np.exp(transitions), 0.0, np.ones(1)
    for t, emitted in enumerate(np.exp(emissions)):
        mass = (mass @ moved if t else mass) * emitted
        total += math.log(scale := mass.sum())
        mass /= scale
    return float(best - total)


def _suggest(
    pool: Sequence[Sentence], done: Sequence[int], tagger: Tagger | None, seed: int
) -> list[int]:
    picks = suggest(pool, tagger, count=600, exclude=[pool[i] for i in done], seed=seed)
    return [int(str(pick.id)) - 1 for pick in picks]


STRATEGIES: dict[str, Strategy] = {
    "random": _random,
    "least_confidence": _least_confidence,
    "suggest": _suggest,
}


def pool_of(train: Sequence[Sentence], seed: int) -> list[Sentence]:
    """A seed's shuffled part of a training set, as words and tags alone."""
    shuffled = splits.sample(train, len(train), f"suggestions {seed}")
    totals = np.cumsum([len(sentence) for sentence in shuffled])
    return [Sentence(s.tokens, s.tags) for s in shuffled[: (totals <= POOL_TOKENS).sum()]]


def rounds(
    pool: Sequence[Sentence], strategy: Strategy, seed: int, budgets: Sequence[int] = BUDGETS
) -> Iterator[tuple[list[int], Tagger]]:
    """After each round, the numbers of the labelled sentences and the model trained on them."""
    done: list[int] = []
    tagger, spent = None, 0
    for budget in budgets:
        for i in strategy(pool, done, tagger, seed):
            if spent + len(pool[i]) > budget:
                break
            done, spent = [*done, i], spent + len(pool[i])
        labelled = [pool[i] for i in done]
        # This dev set chooses nothing. Giving it keeps a tenth of the labels from being held out.
        tagger = ssd_tf.train(target=labelled, dev=labelled[:20], method="crf", word_shape="on")
        yield done, tagger


def _perform(data: Dataset, split: str, strategy: str, seed: int) -> dict[str, Any]:
    pool, gold = pool_of(data.train(), seed), data.dev() if split == "dev" else data.test()
    gold, curve = [Sentence(s.tokens, s.tags) for s in gold], []
    for done, tagger in rounds(pool, STRATEGIES[strategy], seed):
        tokens = sum(len(pool[i]) for i in done)
        entities = sum(tag.startswith("B-") for i in done for tag in pool[i].tags or ())
        f1 = round(tagger.evaluate(gold)["f1"], 2)
        curve.append({"tokens": tokens, "sentences": len(done), "entities": entities, "f1": f1})
    run = {"corpus": data.name, "split": split, "strategy": strategy, "seed": seed}
    return {"format_version": FORMAT_VERSION, **run, "rounds": curve, "picked": done}


def _train_default(data: Dataset, run: dict[str, Any]) -> dict[str, Any]:
    """The test F1 of in_domain_plus on what a run had picked, by budget."""
    console.import_tensorflow()
    pool, scores = pool_of(data.train(), run["seed"]), {}
    for budget in NEURAL_BUDGETS[run["strategy"]]:
        count = run["rounds"][BUDGETS.index(budget)]["sentences"]
        tagger = ssd_tf.train(
            target=[pool[i] for i in run["picked"][:count]],
            encoder="none",
            word_crf=False,  # That is like the models that picked the texts.
            folds=0,
            calibrate=False,
        )
        scores[str(budget)] = round(tagger.evaluate(data.test())["f1"], 2)
    return {"method": tagger.method, "f1": scores}


def read(folder: Path) -> Results:
    """The finished runs that were scored on a test set."""
    results = (json.loads(file.read_bytes()) for file in folder.glob("*-test-*.json"))
    return {(each["corpus"], each["strategy"], each["seed"]): each for each in results}


def tokens_to_reach(curve: Sequence[tuple[float, float]], goal: float) -> float | None:
    """Where straight lines between a curve's (tokens, F1) points first reach `goal`."""
    for (x0, y0), (x1, y1) in pairwise([(0.0, 0.0), *curve]):
        if y1 >= goal:
            return x0 + (x1 - x0) * (goal - y0) / (y1 - y0)
    return None


def markdown(results: Results) -> str:
    """The tables of the corpora whose runs are all finished."""
    rows: list[list[Cell]] = []
    neural_rows: list[list[Cell]] = []
    checks = [(name, budget) for name, budgets in NEURAL_BUDGETS.items() for budget in budgets]
    for corpus, title in CORPORA.items():
        if not all((corpus, *run) in results for run in product(STRATEGIES, SEEDS)):
            continue
        goal = statistics.mean(results[corpus, "random", s]["rounds"][-1]["f1"] for s in SEEDS)
        for strategy in STRATEGIES:
            by_round = zip(*(results[corpus, strategy, s]["rounds"] for s in SEEDS), strict=True)
            cells, curve = [], []
            for budget, runs in zip(BUDGETS, by_round, strict=True):
                tokens, f1 = (statistics.mean(run[k] for run in runs) for k in ("tokens", "f1"))
                each = ", ".join(f"{run['f1']:.1f}" for run in runs)
                cells.append(f"{f1:.1f} ({each})" if budget in BUDGETS[-2:] else f"{f1:.1f}")
                curve.append((tokens, f1))
            needed = tokens_to_reach(curve, goal)
            shown = "more" if needed is None else f"{round(needed, -2):,.0f}"
            entities = statistics.mean(
                results[corpus, strategy, s]["rounds"][-2]["entities"] for s in SEEDS
            )
            rows.append([title, strategy.replace("_", " "), *cells, shown, f"{entities:,.0f}"])
        first = {name: results[corpus, name, SEEDS[0]].get("neural") for name in NEURAL_BUDGETS}
        scores = (f"{own['f1'][str(n)]:.1f}" if (own := first[s]) else "not run" for s, n in checks)
        neural_rows.append([title, *scores])
    header = ["corpus", "picked by", *(f"{budget:,}" for budget in BUDGETS)]
    header += ["tokens needed", "entities"]
    neural_header = ["with a network", *(f"{name}, {budget:,}" for name, budget in checks)]
    tables = Table("", header, rows), Table("", neural_header, neural_rows)
    return "\n" + "".join(f"{table.markdown_rows()}\n\n" for table in tables)


def main(argv: Sequence[str]) -> None:
    """Makes the runs that have no result yet, and rewrites the page's tables."""
    command = Command("benchmarks.suggestions", __doc__, program="python -m")
    command.string("corpora", "The corpora, with commas between.", ",".join(CORPORA))
    command.string("strategies", "The ways to pick; none only rewrites the page.", "all")
    command.string("seeds", "The seeds.", ",".join(map(str, SEEDS)))
    command.choice("split", ("dev", "test"), "What to score on. Tune on dev alone.", "test")
    command.string("results_dir", "Where result files go.", str(_ROOT / "results/suggestions"))
    folders.define_data_dir(command)
    values = command.parse(argv)
    wanted = lists.names("strategy", values.strategies, ["all", "none", *STRATEGIES])
    strategies = [name for name in STRATEGIES if {"all", name} & set(wanted)]
    seeds = lists.numbers("seeds", values.seeds, int)
    for corpus, seed, strategy in product(values.corpora.split(","), seeds, strategies):
        data = Dataset(corpus, data_folder(values.data_dir))
        file = Path(values.results_dir, f"{data.name}-{values.split}-{strategy}-{seed}.json")
        if not file.exists():
            atomic.write_text(file, json.dumps(_perform(data, values.split, strategy, seed)) + "\n")
        run = json.loads(file.read_bytes())
        checked = values.split == "test" and seed == SEEDS[0] and strategy in NEURAL_BUDGETS
        if checked and "neural" not in run:
            atomic.write_text(file, json.dumps(run | {"neural": _train_default(data, run)}) + "\n")
        console.logger.info("%s: %s", file.stem, [each["f1"] for each in run["rounds"]])
    table = markdown(read(_ROOT / "results/suggestions"))
    manual.fill(_ROOT / "docs/benchmarks.md", {"suggestions": table})


if __name__ == "__main__":
    console.run(main)
