"""From grids to the runs that they need: each once, however many tables show it."""

from __future__ import annotations

import dataclasses
import importlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from experiments.cli.console import logger
from experiments.cli.workers import Work
from experiments.papers import adaptation, corpus_counts, grids, runs, transfer
from experiments.papers.grids import Grid
from experiments.papers.published import Pair
from experiments.probe import PROBES
from seqtag.corpora.datasets import Dataset
from seqtag.system.errors import UserError


class Scope(NamedTuple):
    """The part of the grids to run.

    Attributes:
        methods, pairs: Only these, if there are any.
        settings: The flags of each family's settings: "neural" and "feature".
    """

    data_dir: Path
    output_dir: Path
    preset: str
    seeds: Sequence[int]
    methods: Sequence[str]
    pairs: Sequence[Pair]
    fractions: Sequence[float]
    settings: Mapping[str, Mapping[str, Any]]


class Plan:
    """The runs of the grids that have been added.

    Attributes:
        left: The work of each unfinished run, by a name that only the same run has.
        lacking: Why each corpus that cannot be had cannot.
    """

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.left: dict[str, Work] = {}
        self.lacking: dict[str, str] = {}
        self._orders: dict[tuple[str, ...], dict[str, runs.Order]] = {}

    def add(self, grid: Grid) -> tuple[set[str], set[str]]:
        """Returns the names of the grid's runs, and of the corpora that it lacks."""
        setting, names = importlib.import_module(f"experiments.{grid.command}").SETTING, set()
        methods = [m for m in grid.methods if m in (self._scope.methods or grid.methods)]
        wanted = [pair for pair in grid.pairs if pair in (self._scope.pairs or grid.pairs)]
        needed = {*grid.corpora, *(itertools.chain(*wanted) if methods else ())}
        lacking = {name for name in sorted(needed) if not self._have(name)}
        pairs, corpora = [p for p in wanted if not lacking & set(p)], set(grid.corpora) - lacking
        named = [name for pair in setting.directions for name in pair] if needed else []
        if lacking and not self._scope.pairs and not any(map(self._have, named)):
            logger.warning("Taking the SYNTHETIC pair %s → %s: no corpus can be had", *setting.demo)
            pairs, corpora, lacking = [setting.demo], set(grid.corpora and setting.demo), set()
        for name in corpora:
            corpus_counts.write(
                Dataset(name, self._scope.data_dir), grid.command, self._scope.output_dir
            )
        data = list(self._data(grid, setting, pairs)) if methods else []
        for seed, method, flags in itertools.product(self._scope.seeds, methods, data):
            names.add(self._add_run(grid, setting, method, seed, flags))
        return names, lacking

    def _have(self, name: str) -> bool:
        if name not in self.lacking:
            try:
                Dataset(name, self._scope.data_dir).fetch()
            except UserError as error:
                self.lacking[name] = str(error)
        return name not in self.lacking

    def _data(self, grid: Grid, setting: Any, pairs: Sequence[Pair]) -> Iterator[dict[str, Any]]:
        """The flags that choose each of the grid's tasks."""
        if isinstance(setting, adaptation.Setting):
            total = len(self._order(grid, setting, "crf", {}).task.source)
            sizes = [size for size in grids.SIZES if grid.curve and size < total]
            yield from [{}, *({"labelled_sentences": size} for size in sizes)]
            return
        # Neighbours then differ in source, and so do not wait for the same source model.
        for source, target in sorted(pairs, key=lambda pair: pair[1]):
            for fraction in self._scope.fractions if grid.curve else [grid.share]:
                yield {"src": source, "tgt": target, "target_fraction": fraction}

    def _flags(self, setting: Any, flags: Mapping[str, Any]) -> list[str]:
        scope, family = (
            self._scope,
            "neural" if isinstance(setting, transfer.Setting) else "feature",
        )
        common = {
            "preset": scope.preset,
            "data_dir": scope.data_dir,
            "output_dir": scope.output_dir,
        }
        return runs.flag_lines({**flags, **common, **scope.settings[family]})

    def _order(self, grid: Grid, setting: Any, method: str, flags: Mapping[str, Any]) -> runs.Order:
        """Seed 0's. A task is read and fingerprinted once for all methods and seeds."""
        lines = self._flags(setting, flags)
        if (key := (grid.command, *lines)) not in self._orders:
            module: Any = transfer if isinstance(setting, transfer.Setting) else adaptation
            orders = module.plan(setting, [*lines, "--method=" + ",".join(module.METHODS)])
            self._orders[key] = {order.method: order for order in orders}
        return self._orders[key][method]

    def _add_run(
        self, grid: Grid, setting: Any, method: str, seed: int, flags: Mapping[str, Any]
    ) -> str:
        order = dataclasses.replace(self._order(grid, setting, method, flags), seed=seed)
        name, folder = f"{order.task.target_name}/{order.folder.name}", order.finished()
        if folder is None and name not in self.left:
            command = [
                grid.command,
                *self._flags(setting, {**flags, "method": method, "seed": seed}),
            ]
            self.left[name] = self._work(order.folder, [command])
        folder = folder or order.folder
        if grid.probes and method in grids.PROBED and not (folder / PROBES).exists():
            work = self.left.setdefault(name, self._work(folder, []))
            work.commands.append(["probe", f"--run={folder}", "--nobeside"])
        return name

    def _work(self, folder: Path, commands: list[list[str]]) -> Work:
        return Work(
            str(folder.relative_to(self._scope.output_dir)), commands, str(folder / "log.txt")
        )
