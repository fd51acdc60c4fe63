"""Where corpora are, and where runs go."""

from __future__ import annotations

from flags.command import Command


def define_data_dir(command: Command) -> None:
    """Adds --data_dir."""
    command.string("data_dir", "The corpora's folder. Else $SSD_TF_DATA, else the user's cache.")


def define_output_dir(command: Command) -> None:
    """Adds --output_dir."""
    command.string("output_dir", "Each run gets a folder of its own in here.", "runs")
