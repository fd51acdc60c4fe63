"""Make the runs behind the papers' tables and figures. The same command carries on after a stop."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ddn.config import FeatureConfig
from experiments.cli import console, workers
from experiments.cli.console import logger
from experiments.papers import grids, planning, published, runs
from flags import folders, resources, settings
from flags.command import Command
from seqtag.corpora.datasets import data_folder
from seqtag.system.errors import UserError
from seqtag.system.progress import Progress
from ssd_tf.api import METHODS
from ssd_tf.config.settings import NeuralConfig

_T = TypeVar("_T")
_PAIRS = {"-".join(pair): pair for pair in (*published.CROSS_DOMAIN, *published.CROSS_LINGUAL)}


def _command() -> Command:
    command = Command("reproduce", __doc__)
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
    return command


def _numbers(name: str, flag: str, kind: Callable[[str], _T]) -> list[_T]:
    try:
        numbers = list(dict.fromkeys(kind(part) for part in flag.split(",") if part.strip()))
    except ValueError:
        numbers = []
    if not numbers:
        raise UserError(f"--{name} must be numbers with commas between, not {flag!r}.")
    return numbers


def _scope(values: Any) -> planning.Scope:
    seeds = _numbers("seeds", values.seeds, int)
    if not all(0 <= seed < 2**31 for seed in seeds):
        raise UserError(f"A seed must be from 0 to {2**31 - 1}.")
    pairs = runs.chosen("pair", values.pairs, list(_PAIRS)) if values.pairs else []
    return planning.Scope(
        data_dir=Path(os.path.abspath(data_folder(values.data_dir))),
        output_dir=Path(os.path.abspath(values.output_dir)),
        preset=values.preset,
        seeds=seeds if "," in values.seeds else range(max(1, seeds[0])),
        methods=runs.chosen("method", values.method, METHODS) if values.method else [],
        pairs=[_PAIRS[name] for name in pairs],
        fractions=_numbers("fractions", values.fractions, float),
        settings={
            "neural": settings.overrides(values, NeuralConfig),
            "feature": settings.overrides(values, FeatureConfig),
        },
    )


def _plan(scope: planning.Scope, tables: Sequence[str]) -> planning.Plan:
    """Works the plan out, and prints it."""
    logger.info("Reading the corpora, to see which runs are finished")
    plan, rows, every = planning.Plan(scope), [], set()
    with console.warnings_alone():
        for table in tables:
            parts = [plan.add(grid) for grid in grids.TABLES[table]]
            names, lacking = (set().union(*each) for each in zip(*parts, strict=True))
            rows.append((table, names, ", ".join(sorted(lacking))))
            every |= names
    rows.append(("together", every, ""))
    console.print_table(
        ["table", "runs", "finished", "to do", "corpora lacking"],
        [
            [
                table,
                len(names),
                len(names - plan.left.keys()),
                len(names & plan.left.keys()),
                lacking,
            ]
            for table, names, lacking in rows
        ],
    )
    plan.lacking = {
        n: why for n, why in plan.lacking.items() if any(n in r[2].split(", ") for r in rows)
    }
    return plan


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    command.require("table")
    tables = runs.chosen("table", values.table, ["all", *grids.TABLES])
    plan = _plan(_scope(values), list(grids.TABLES) if "all" in tables else tables)
    for why in plan.lacking.values():
        logger.warning("%s", why)
    if values.dry_run:
        return
    works, failed = list(plan.left.values()), []
    scheduler = values.scheduler
    ended = workers.on_cluster(works, scheduler) if scheduler else workers.here(works, values.jobs)
    with console.progress_bars() as show, contextlib.closing(ended):
        show(Progress("runs", 0, len(works)))
        for done, (work, failure) in enumerate(ended, 1):
            failed += [[work.name, failure, work.log]] if failure else []
            logger.info("%s %s", "FAILED" if failure else "Finished", work.name)
            show(Progress("runs", done, len(works), f"{len(failed)} failed" if failed else ""))
    if failed:
        console.print_table(["failed run", "why", "log"], failed)
    print(f"Tables and plots: ssd-tf report --output_dir={values.output_dir}")
    if failed:
        raise UserError(
            f"{len(failed)} of {len(works)} runs failed. The same command retries them."
        )
    if plan.lacking:
        raise UserError(f"The runs that need {' or '.join(plan.lacking)} were left out.")


if __name__ == "__main__":
    console.run(main)
