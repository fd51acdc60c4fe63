"""Where corpora are, and where runs go."""

from __future__ import annotations

from flags.command import Command


def define_data_dir(command: Command) -> None:
    """Adds --data_dir."""
    help = "The folder that holds the corpora. By default it is $SSD_TF_DATA, or else your cache."
    command.string("data_dir", help)


def define_output_dir(command: Command) -> None:
    """Adds --output_dir."""
    command.string("output_dir", "The folder in which each run gets its own.", "runs")
