"""Result files, grouped so that no figure mixes runs of different recipes."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ddn.config import FeatureConfig
from experiments.cli.console import logger
from experiments.papers import runs, transfer
from experiments.papers.corpus_counts import COUNTS
from experiments.papers.grids import Grid
from experiments.papers.probing import COLUMNS, PROBES
from experiments.papers.published import Pair
from experiments.reporting.tables import Cell, PValue, Score
from seqtag.evaluation import significance
from seqtag.evaluation.correctness import Correctness
from seqtag.evaluation.scores import main_metric
from seqtag.system.checkpoint import fingerprint
from seqtag.system.errors import UserError
from seqtag.system.settings import Settings
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig

Result = dict[str, Any]
RunsBySeed = Mapping[int, Result]
Metric = Callable[[Result], Any]  # A number, or None if the run lacks it.

_RUN_KEYS = ("command", "method", "source", "target", "seed", "preset", "overrides", "synthetic")
_NEEDED = {
    runs.RESULT: (*_RUN_KEYS, "config", "test", "test_outcomes", "finished"),
    COUNTS: ("command", "name", "title", "synthetic", "tokens", "types"),
    PROBES: (*COLUMNS, "points"),
}
_UNSEEDED = ("crf", "self_crf")  # Nothing in them is random.
COMPARISON = ["best baseline", "gap", "p, sentences", "p, seeds"]
COMPARISON_NOTE = (
    "The best baseline is the other method with the highest mean test score. The p-value over "
    "sentences is from a paired randomisation test, which pools the seeds that both methods have "
    "and ignores the spread between them. The p-value over seeds is from Welch's t-test."
)


def read(file: Path) -> Result:
    """One file, checked."""
    try:
        found = json.loads(file.read_bytes())
        if found["format_version"] > runs.RESULT_VERSION:
            raise UserError(f"{file} is from a newer release. Upgrade ssd-tf.")
        return {**found, **{key: found[key] for key in _NEEDED[file.name]}}
    except json.JSONDecodeError as error:
        raise UserError(f"{file}, line {error.lineno}: {error.msg}. Mend or move it.") from error
    except (KeyError, TypeError, UnicodeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "it is not ours"
        raise UserError(f"{file} is not a result file: {cause}. Move it.") from error


def by_recipe(folder: Path) -> dict[str, Results]:
    """The runs under `folder`, by a name for their preset and what they changed of it.

    A run also serves each recipe that differs from its own only in settings that it ignores.
    """
    found = []
    for file in sorted(folder.rglob(runs.RESULT)):
        probes = file.with_name(PROBES)
        found.append(read(file) | {"probes": read(probes) if probes.exists() else None})
    groups = {}
    for name, recipe in {_recipe(result): result for result in found}.items():
        groups[name] = Results([r for r in found if _recipe(recipe, r) == _recipe(r, r)])
    return dict(sorted(groups.items()))


def _recipe(result: Result, seen_by: Result | None = None) -> str:
    """A folder's name, without the settings that the run `seen_by` ignores."""
    ignored = set()
    if seen_by:
        ignored = _family(seen_by).ignored_by(seen_by["method"], encoder=seen_by.get("encoder"))
    changes = [
        f"{name}={x}" for name, x in sorted(result["overrides"].items()) if name not in ignored
    ]
    words = [result["preset"], *(["synthetic"] if result["synthetic"] else []), *changes]
    name = re.sub(r"[^\w=.-]+", "_", "-".join(words))
    return name if len(name) < 80 else f"{name[:70]}-{fingerprint(words)[:6]}"


def _family(result: Result) -> type[Settings]:
    return NeuralConfig if result["method"] in NEURAL_METHODS else FeatureConfig


class Results:
    """The runs of one recipe."""

    def __init__(self, results: Sequence[Result]) -> None:
        self._results = sorted(results, key=lambda result: result["finished"], reverse=True)
        self.synthetic = results[0]["synthetic"]
        self.primed = any(result["overrides"].get("primed") for result in results)
        self._warned: set[str] = set()
        self._cells: dict[str, dict[int, Result]] = {}
        for result in self._results:
            self._cells.setdefault(_cell_key(result), {}).setdefault(result["seed"], result)

    def of(self, command: str) -> list[Result]:
        """A command's runs, the newest first."""
        return [result for result in self._results if result["command"] == command]

    def pairs(self, command: str, papers: Sequence[Pair]) -> list[Pair]:
        """The paper's directions, then any others that were run. None if the command never was."""
        found = sorted({(result["source"], result["target"]) for result in self.of(command)})
        return list(dict.fromkeys([*(papers if found and not self.synthetic else ()), *found]))

    def cells(self, command: str, **facts: Any) -> list[RunsBySeed]:
        """A command's runs with those `facts`, grouped with those that differ in seed alone.

        A cell has the newest run at each seed, and the cell with the newest run comes first.
        """
        wanted = {"command": command, **facts}.items()
        return [
            dict(sorted(cell.items()))
            for cell in self._cells.values()
            if wanted <= next(iter(cell.values())).items()
        ]

    def _newest(self, command: str, method: str, **facts: Any) -> RunsBySeed:
        newest, *older = self.cells(command, method=method, **facts) or [{}]
        if older and method not in self._warned:
            self._warned.add(method)
            logger.warning("Leaving out the %s runs with older settings or data", method)
        return newest

    def with_share(
        self, command: str, method: str, pair: Pair, share: float | None = None
    ) -> RunsBySeed:
        """A direction's runs with that `share` of the target, or else with the paper's."""
        share = share or transfer.EXPERIMENTS[command].papers_share(pair[1])
        source = {} if _serves_any_source(method) else {"source": pair[0]}
        return self._newest(command, method, **source, target=pair[1], target_fraction=share)

    def by_method(self, grid: Grid, pair: Pair) -> dict[str, RunsBySeed]:
        """A direction's runs of each of the grid's methods, at the grid's share of the target."""
        return {m: self.with_share(grid.command, m, pair, grid.share) for m in grid.methods}

    def with_labels(self, command: str, method: str, size: float | None = None) -> RunsBySeed:
        """The runs of a DDN experiment with `size` labelled sentences, or else with all."""
        size = size or next((result["source_sentences"] for result in self.of(command)), 0)
        return self._newest(command, method, labelled_sentences=size)


def _serves_any_source(method: str) -> bool:
    """The runs of a method that uses no source serve every direction."""
    return method in NEURAL_METHODS and not NEURAL_METHODS[method].needs_source


def _cell_key(result: Result) -> str:
    """What a cell's runs share: the method, the data, and the settings that matter to them."""
    method, family = result["method"], _family(result)
    config = family.from_stored({n: x for n, x in result["config"].items() if n in family.names()})
    settings = config.that_matter(method, encoder=result.get("encoder"))
    source = None if _serves_any_source(method) else result["source"]
    data = [result.get(k) for k in ("command", "target", "target_fraction", "labelled_sentences")]
    return fingerprint([method, source, data, result["test"]["tokens"], settings])


def main_score(result: Result) -> float:
    """Test F1, or accuracy."""
    return float(result["test"][main_metric(result["test"])])


def oov_accuracy(result: Result) -> float | None:
    """Test accuracy on OOV words, if there are any."""
    return result["test"]["oov_accuracy"] if result["test"]["oov_tokens"] else None


def score(seeds: RunsBySeed, paper: float | None = None, metric: Metric = main_score) -> Score:
    """A figure of each seed that has it, beside the paper's."""
    return Score([x for x in map(metric, seeds.values()) if x is not None], paper)


def correctness(result: Result) -> Correctness:
    """What a run got right on test."""
    return Correctness.from_json(result["test_outcomes"])


def seeded(seeds: RunsBySeed) -> bool:
    """Whether the seed matters to these runs."""
    return any(result["method"] not in _UNSEEDED for result in seeds.values())


def _single(seeds: RunsBySeed) -> bool:
    return len(seeds) == 1 or not seeded(seeds)


def paired(first: RunsBySeed, second: RunsBySeed) -> list[tuple[Result, Result]]:
    """The two systems' runs at each seed that both have. A system's only run serves every seed."""
    seeds = sorted(first.keys() | second.keys())
    first, second = (
        dict.fromkeys(seeds, runs[min(runs)]) if runs and _single(runs) else runs
        for runs in (first, second)
    )
    return [(first[seed], second[seed]) for seed in seeds if seed in first and seed in second]


def comparison(methods: Mapping[str, RunsBySeed], ours: str) -> list[Cell]:
    """The `COMPARISON` of the method `ours` with the best of the others."""
    from scipy.stats import ttest_ind

    figures = {method: score(seeds).values for method, seeds in methods.items() if seeds}
    mine = figures.pop(ours, None)
    if not mine or not figures:
        return [None] * len(COMPARISON)
    best = max(figures, key=lambda method: float(np.mean(figures[method])))
    counts = [
        [correctness(r).sentences for r in two] for two in paired(methods[ours], methods[best])
    ]
    alike = counts and counts[0][0].shape == counts[0][1].shape
    spread = min(len(mine), len(figures[best])) > 1 and min(map(np.std, (mine, figures[best]))) > 0
    return [
        best,
        float(np.mean(mine) - np.mean(figures[best])),
        PValue(significance.randomisation_of(*np.sum(counts, axis=0))) if alike else None,
        PValue(ttest_ind(mine, figures[best], equal_var=False).pvalue) if spread else None,
    ]
