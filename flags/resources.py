"""How much of the machine, or of a cluster, a command uses."""

from __future__ import annotations

from typing import Any

from absl import flags as absl_flags

from flags.command import Command


def define(command: Command, what: str = "the E-step", jobs: int | None = None) -> None:
    """Adds --jobs and --scheduler, which spread `what`."""
    help = f"How many cores to use for {what}."
    help += "" if jobs else " By default all are used, up to eight."
    command.define(absl_flags.DEFINE_integer, "jobs", jobs, help, lower_bound=1)
    command.string("scheduler", f"The address of a Dask scheduler, whose workers run {what}.")


def given(values: Any) -> dict[str, Any]:
    """Those flags as arguments of `ssd_tf.train`."""
    return {"jobs": values.jobs, "scheduler": values.scheduler}
