"""Plant wrong labels in real corpora, and count those that `data audit` and cleanlab rank first.

The same command resumes. It rewrites the table of docs/benchmarks.md."""

from __future__ import annotations

import json
import random
import statistics
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import manual
from experiments.cli import console
from experiments.reporting.tables import Table
from flags import folders, lists
from flags.command import Command
from seqtag.corpora.datasets import Dataset, data_folder
from seqtag.system import atomic
from seqtag.tagging import decoding
from seqtag.text import schemes
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf.labelling import audit

_ROOT = Path(__file__).parent.parent
RESULTS, PAGE = _ROOT / "results/audit.json", _ROOT / "docs/benchmarks.md"
# The ranking was designed on the training files of E and wnut17. The latter stays as a hard case.
CORPORA = {
    "E": ("CoNLL-2003 English, dev", Dataset.dev),
    "D": ("CoNLL-2002 Dutch", Dataset.train),
    "S": ("CoNLL-2002 Spanish", Dataset.train),
    "mit_restaurant": ("MIT Restaurant", Dataset.train),
    "GUM": ("GUM", Dataset.train),
    "wnut17": ("WNUT-17 tweets (used in design)", Dataset.train),
}
KINDS = ("type", "dropped", "boundary", "spurious")
_SEEDS, _SENTENCES, _SHARE, _FIRST = (0, 1, 2), 4000, 0.03, 50
_TOKEN_SCORES = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")


def corruptions(sentence: Sentence, kind: str, types: Sequence[str]) -> list[list[str]]:
    """Every way to give `sentence` one error of `kind`.

    A boundary moves by one word. A spurious entity is a word of four characters or more, and a
    capitalised one if there is any.
    """
    tokens, tags = sentence.tokens, sentence.tags or []
    spans = schemes.spans(tags)
    free = [i for i, tag in enumerate(tags) if tag == "O" and tokens[i][0].isalpha()]
    changes: list[tuple[Span | None, Span | None]] = []
    if kind == "type":
        changes = [(s, s._replace(label=t)) for s in spans for t in types if t != s.label]
    elif kind == "dropped":
        changes = [(span, None) for span in spans]
    elif kind == "boundary":
        for span in spans:
            label, start, end = span
            edges = [(start + 1, end), (start, end - 1)] * (end - start > 1)
            edges += [(start - 1, end)] * (start - 1 in free) + [(start, end + 1)] * (end in free)
            changes += [(span, Span(label, *each)) for each in edges]
    else:
        words = [i for i in free if len(tokens[i]) > 3]
        words = [i for i in words if tokens[i][0].isupper()] or words
        changes = [(None, Span(label, i, i + 1)) for i in words for label in types]
    return [
        schemes.encode(filter(None, [*(s for s in spans if s != old), new]), len(tags))
        for old, new in changes
    ]


def plant(clean: Sequence[Sentence], seed: int) -> tuple[list[Sentence], dict[int, str]]:
    """A copy with errors of each kind in turn, and the kind of each sentence that has one."""
    chance, types = random.Random(seed), schemes.types(schemes.tag_set(tags_of(clean)))
    noisy, planted = list(clean), dict[int, str]()
    for i in chance.sample(range(len(clean)), len(clean)):
        kind = KINDS[len(planted) % len(KINDS)]
        if len(planted) < round(_SHARE * len(clean)) and (
            ways := corruptions(clean[i], kind, types)
        ):
            noisy[i], planted[i] = Sentence(clean[i].tokens, chance.choice(ways)), kind
    return noisy, planted


def measure(ranking: Sequence[int], planted: dict[int, str]) -> dict[str, Any]:
    """Percentages for a ranking of sentences. A planted one that it leaves out counts as 0."""
    ranks = [rank for rank, i in enumerate(ranking, 1) if i in planted]
    first = [planted[i] for i in ranking[:_FIRST] if i in planted]
    precisions = (found / rank for found, rank in enumerate(ranks, 1))
    return {
        "first_50": 100 * len(first) / _FIRST,
        "average_precision": 100 * sum(precisions) / len(planted),
        "kinds_in_first_50": {kind: first.count(kind) for kind in KINDS},
    }


def _run(clean: Sequence[Sentence], seed: int) -> dict[str, Any]:
    from cleanlab.token_classification.rank import get_label_quality_scores

    noisy, planted = plant(clean, seed)
    predictions = list(audit.predict(noisy))
    rankings = {"audit": [suspect.sentence for suspect in audit.rank(noisy, predictions)]}

    tags = schemes.tag_set(tags_of(noisy))
    pieces: list[list[np.ndarray]] = [[] for _ in noisy]
    for prediction in predictions:
        pieces[prediction.sentence].append(decoding.marginals(prediction.scores).clip(0, 1))
    chances = [np.concatenate(each) for each in pieces]
    # cleanlab's tutorial merges the B- and I- tags of a type, so it is run both ways.
    merged = [
        np.hstack([each[:, :1], each[:, 1::2] + each[:, 2::2]]).clip(0, 1) for each in chances
    ]
    labels = [[tags.index(tag) for tag in each] for each in tags_of(noisy)]
    types = [[(number + 1) // 2 for number in each] for each in labels]
    for classes, given in {"tags": (labels, chances), "types": (types, merged)}.items():
        for method in _TOKEN_SCORES:
            quality, _ = get_label_quality_scores(*given, token_score_method=method)
            rankings[f"cleanlab {method} {classes}"] = np.argsort(quality, kind="stable").tolist()
    return {
        "sentences": len(noisy),
        "planted": len(planted),
        "cleanlab_version": metadata.version("cleanlab"),
        "rankings": {name: measure(ranking, planted) for name, ranking in rankings.items()},
    }


def markdown(results: dict[str, Any]) -> str:
    """The page's table: each figure's mean over the seeds, and then each seed's."""

    def cell(runs: Sequence[Any], name: str, key: str) -> str:
        each = [
            max(
                scores[key] for system, scores in run["rankings"].items() if system.startswith(name)
            )
            for run in runs
        ]
        return f"{statistics.mean(each):.0f} ({', '.join(f'{x:.0f}' for x in each)})"

    columns = [(n, k) for k in ("first_50", "average_precision") for n in ("audit", "cleanlab")]
    rows = []
    for corpus, by_seed in results["corpora"].items():
        runs = list(by_seed.values())
        counts = runs[0]["sentences"], runs[0]["planted"]
        rows.append([CORPORA[corpus][0], *counts, *(cell(runs, *each) for each in columns)])
    header = ["Corpus", "Sentences", "Planted", "First 50: audit", "First 50: cleanlab"]
    return Table("", [*header, "AP: audit", "AP: cleanlab"], rows).markdown_rows() + "\n"


def main(argv: Sequence[str]) -> None:
    """Makes the runs that the result file lacks, and rewrites the page's table."""
    command = Command("benchmarks.planted_errors", __doc__, program="python -m")
    command.string("corpora", "The corpora, with commas between.", ",".join(CORPORA))
    folders.define_data_dir(command)
    values = command.parse(argv)
    results: dict[str, Any] = {"format_version": 1, "corpora": {}}
    if RESULTS.exists():
        results = json.loads(RESULTS.read_text("utf-8"))
    for name in lists.names("corpus", values.corpora, list(CORPORA)):
        done = results["corpora"].setdefault(name, {})
        for seed in (seed for seed in _SEEDS if str(seed) not in done):
            corpus = CORPORA[name][1](Dataset(name, data_folder(values.data_dir)))
            done[str(seed)] = _run(corpus[:_SENTENCES], seed)
            atomic.write_text(RESULTS, json.dumps(results, indent=1) + "\n")
            console.logger.info("%s, seed %d: finished", name, seed)
    manual.fill(PAGE, {"planted errors": markdown(results)})
    print(markdown(results))


if __name__ == "__main__":
    console.run(main)
