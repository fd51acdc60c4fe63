"""From grids to the runs that they need: each once, however many tables show it."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from experiments.cli.console import logger
from experiments.cli.workers import WorkItem
from experiments.papers import adaptation, corpus_counts, grids, probing, runs, transfer
from experiments.papers.grids import Grid
from experiments.papers.published import Pair
from experiments.papers.tasks import DataSpec
from seqtag.corpora.datasets import Dataset
from seqtag.system.errors import UserError
from ssd_tf.request import config_for


class GridOptions(NamedTuple):
    """Which part of the grids to run, where, and with what settings.

    Attributes:
        methods, pairs: Only these, if there are any.
        neural_settings, feature_settings: What to change of the preset, for each family.
    """

    data_dir: Path
    output_dir: Path
    preset: str
    seeds: Sequence[int]
    methods: Sequence[str]
    pairs: Sequence[Pair]
    fractions: Sequence[float]
    neural_settings: Mapping[str, Any]
    feature_settings: Mapping[str, Any]


class Plan:
    """The runs of the grids that have been added.

    Attributes:
        unfinished: The work of each unfinished run, by a name that only the same run has.
        missing_corpora: The reason for each corpus that a grid needs and cannot have.
    """

    def __init__(self, options: GridOptions) -> None:
        self._options = options
        self.unfinished: dict[str, WorkItem] = {}
        self.missing_corpora: dict[str, str] = {}
        self._fetch_errors: dict[str, str] = {}
        # Grids that name the same data share one object, which reads and fingerprints it once.
        self._transfer_data = functools.cache(transfer.TransferData)
        self._adaptation_data = functools.cache(adaptation.AdaptationData)

    def add(self, grid: Grid) -> tuple[set[str], set[str]]:
        """Returns the names of the grid's runs, and of the corpora that it lacks."""
        options, missing = self._options, set[str]()
        methods = [m for m in grid.methods if m in (options.methods or grid.methods)]
        if grid.command in transfer.EXPERIMENTS:
            pairs, missing = self._fetch_corpora(grid, grid.pairs if methods else ())
            data, settings = self._directions(grid, pairs), options.neural_settings
        else:
            data, settings = self._sizes(grid) if methods else [], options.feature_settings
        names = set()
        for seed, method, each in itertools.product(options.seeds, methods, data):
            own = {**settings, "primed": True} if grid.primed else dict(settings)
            config = config_for(method, options.preset, own, encoder=grid.primed)
            spec = runs.RunSpec(each, method, config, options.preset, seed, options.output_dir)
            names.add(self._add_run(spec, probe=grid.probes and method in grids.PROBED))
        return names, missing

    def _fetch_corpora(self, grid: Grid, pairs: Sequence[Pair]) -> tuple[list[Pair], set[str]]:
        """Writes the grid's counts, and returns the pairs to run and the missing corpora."""
        options, experiment = self._options, transfer.EXPERIMENTS[grid.command]
        wanted = [pair for pair in pairs if pair in (options.pairs or pairs)]
        needed = {*grid.corpora, *itertools.chain(*wanted)}
        missing = {name for name in sorted(needed) if not self._have(name)}
        wanted, counted = [p for p in wanted if not missing & set(p)], set(grid.corpora) - missing
        every = itertools.chain(*experiment.directions)
        if missing and not options.pairs and not any(map(self._have, every)):
            demo = experiment.demo
            logger.warning("Taking the SYNTHETIC pair %s → %s: no corpus can be had", *demo)
            wanted = [demo] if pairs and not grid.primed else []  # That is worth no download.
            counted, missing = set(grid.corpora and demo), set()
        for name in counted:
            corpus_counts.write(Dataset(name, options.data_dir), grid.command, options.output_dir)
        self.missing_corpora |= {name: self._fetch_errors[name] for name in sorted(missing)}
        return wanted, missing

    def _have(self, name: str) -> bool:
        if name not in self._fetch_errors:
            try:
                Dataset(name, self._options.data_dir).fetch()
            except UserError as error:
                self._fetch_errors[name] = str(error)
        return name not in self._fetch_errors

    def _directions(self, grid: Grid, pairs: Sequence[Pair]) -> list[DataSpec]:
        papers_share = transfer.EXPERIMENTS[grid.command].papers_share
        data = functools.partial(self._transfer_data, grid.command, encoder=grid.primed)
        return [
            data(*pair, self._options.data_dir, share)
            # Neighbours then differ in source, and so do not wait for the same source model.
            for pair in sorted(pairs, key=lambda pair: pair[1])
            for share in (
                self._options.fractions if grid.curve else [grid.share or papers_share(pair[1])]
            )
        ]

    def _sizes(self, grid: Grid) -> list[DataSpec]:
        data = functools.partial(self._adaptation_data, grid.command, self._options.data_dir)
        total = len(data().tasks["crf"].source)
        return [data(), *(data(size) for size in grids.SIZES if grid.curve and size < total)]

    def _add_run(self, spec: runs.RunSpec, probe: bool) -> str:
        name, finished = f"{spec.task.target_name}/{spec.folder.name}", spec.finished()
        folder = finished or spec.folder
        if not finished and name not in self.unfinished:
            self._work(name, folder).steps.append(functools.partial(runs.execute, spec))
        if probe and not (folder / probing.PROBES).exists():
            self._work(name, folder).steps.append(functools.partial(probing.probe_run, folder))
        return name

    def _work(self, name: str, folder: Path) -> WorkItem:
        title = str(folder.relative_to(self._options.output_dir))
        return self.unfinished.setdefault(name, WorkItem(title, [], folder / runs.LOG))
