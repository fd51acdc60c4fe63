"""How much of the machine, or of a cluster, a command uses."""

from __future__ import annotations

from typing import Any

from flags.command import Command


def define(command: Command, what: str = "the E-step", jobs: int | None = None) -> None:
    """Adds --jobs and --scheduler, which spread `what`."""
    help = f"How many cores to use for {what}."
    help += "" if jobs else " By default all are used, up to eight."
    command.integer("jobs", help, jobs, lower_bound=1)
    command.string("scheduler", f"The address of a Dask scheduler, whose workers run {what}.")


def given(values: Any) -> dict[str, Any]:
    """Those flags as arguments of `ssd_tf.train`."""
    return {"jobs": values.jobs, "scheduler": values.scheduler}
