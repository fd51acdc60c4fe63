"""Make the runs behind the papers' tables and figures. The same command carries on after a stop."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ddn.config import FeatureConfig
from experiments.cli import console, workers
from experiments.cli.console import logger
from experiments.papers import grids, planning, published
from flags import folders, lists, resources, settings
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from seqtag.system.errors import UserError
from seqtag.system.progress import Progress
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.usage import METHODS

_EXAMPLES = [
    "ssd-tf reproduce --table=ssd_table8 --seeds=3 --jobs=2",
    "ssd-tf reproduce --table=all --dry_run",
]
_PAIRS = {"-".join(pair): pair for pair in (*published.CROSS_DOMAIN, *published.CROSS_LINGUAL)}


def _command() -> Command:
    command = Command("reproduce", __doc__, examples=_EXAMPLES)
    command.string("table", f"all, or any of {', '.join(grids.TABLES)}, with commas between.")
    command.string("seeds", "How many seeds, from 0; or a list of them, such as 3,4.", "1")
    command.string("method", "Only these methods, with commas between.")
    command.string("pairs", "Only these directions of the SSD paper, such as ON-R1,E-D.")
    fractions = ",".join(map(str, grids.FRACTIONS))
    command.string("fractions", "The shares of the target in ssd_figure4.", fractions)
    command.boolean("dry_run", "Show the plan, and train nothing.")
    resources.define(command, "runs side by side", jobs=1)
    folders.define_data_dir(command)
    folders.define_output_dir(command)
    settings.define(command, seed=False, neural=NeuralConfig, feature=FeatureConfig)
    command.common("table", "seeds", "method", "pairs", "dry_run", "jobs", "preset", "output_dir")
    return command


def _options(values: Any) -> planning.GridOptions:
    seeds = lists.numbers("seeds", values.seeds, int)
    if not all(0 <= seed <= settings.MAX_SEED for seed in seeds):
        raise UserError(f"A seed must be from 0 to {settings.MAX_SEED}.")
    pairs = lists.names("pair", values.pairs, list(_PAIRS)) if values.pairs else []
    return planning.GridOptions(
        data_dir=Path(os.path.abspath(data_folder(values.data_dir))),
        output_dir=Path(os.path.abspath(values.output_dir)),
        preset=values.preset,
        seeds=seeds if "," in values.seeds else range(max(1, seeds[0])),
        methods=lists.names("method", values.method, METHODS) if values.method else [],
        pairs=[_PAIRS[name] for name in pairs],
        fractions=lists.numbers("fractions", values.fractions, float),
        neural_settings=settings.overrides(values, NeuralConfig),
        feature_settings=settings.overrides(values, FeatureConfig),
    )


def _plan(options: planning.GridOptions, tables: Sequence[str]) -> planning.Plan:
    """Works the plan out, and prints it."""
    logger.info("Reading the corpora, to see which runs are finished")
    plan, rows, every = planning.Plan(options), [], set()
    with console.warnings_alone():
        for table in tables:
            parts = [plan.add(grid) for grid in grids.TABLES[table]]
            names, missing = (set().union(*each) for each in zip(*parts, strict=True))
            rows.append((table, names, ", ".join(sorted(missing))))
            every |= names
    left = plan.unfinished.keys()
    console.print_table(
        ["table", "runs", "finished", "to do", "corpora lacking"],
        [
            [table, len(names), len(names - left), len(names & left), missing]
            for table, names, missing in [*rows, ("together", every, "")]
        ],
    )
    return plan


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("table")
    tables = lists.names("table", values.table, ["all", *grids.TABLES])
    plan = _plan(_options(values), list(grids.TABLES) if "all" in tables else tables)
    for why in plan.missing_corpora.values():
        logger.warning("%s", why)
    if values.dry_run:
        return
    runs, failed = list(plan.unfinished.values()), []
    if values.scheduler:
        ended = workers.run_on_cluster(runs, values.scheduler)
    else:  # A smoke run is shorter than the start of a process.
        ended = workers.run_locally(runs, values.jobs, 20 if values.preset == "smoke" else 1)
    with console.progress_bars() as show, contextlib.closing(ended):
        show(Progress("runs", 0, len(runs)))
        for done, (run, failure) in enumerate(ended, 1):
            failed += [[run.name, console.spelt(failure, error=True), run.log]] if failure else []
            logger.info("%s %s", "FAILED" if failure else "Finished", run.name)
            show(Progress("runs", done, len(runs), f"{len(failed)} failed" if failed else ""))
    if failed:
        console.print_table(["failed run", "why", "log"], failed)
    print(f"Tables and plots: ssd-tf report --output_dir={values.output_dir}")
    if failed:
        raise UserError(f"{len(failed)} of {len(runs)} runs failed. The same command retries them.")
    if plan.missing_corpora:
        raise UserError(f"The runs that need {' or '.join(plan.missing_corpora)} were left out.")


if __name__ == "__main__":
    console.run(main)
