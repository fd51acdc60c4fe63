"""The preset and seed, and a flag for each field of a family's config."""

from __future__ import annotations

import dataclasses
from typing import Any

from flags.command import Command
from seqtag.system.settings import DEFAULT_PRESET, PRESETS, Settings

MAX_SEED = 2**31 - 1
_DEFINERS: dict[type, Any] = {bool: Command.boolean, int: Command.integer, float: Command.real}


def define(command: Command, seed: bool = True, **families: type[Settings]) -> None:
    """Adds the flags. Those of settings have no default, which leaves the preset to give it."""
    help = "How long to train: smoke takes seconds, cpu takes minutes, and paper is as published."
    command.choice("preset", PRESETS, help, DEFAULT_PRESET)
    if seed:
        help = "The random seed. It repeats a result on the same machine."
        command.integer("seed", help, 0, lower_bound=0, upper_bound=MAX_SEED)
    for family, config in families.items():
        for group in config.groups():
            title = str(group.__doc__).rstrip(".")
            command.section(
                f"{title} ({family} methods, with the {DEFAULT_PRESET} preset's values)"
            )
            for field in dataclasses.fields(group):
                _define(command, field)


def _define(command: Command, field: dataclasses.Field[Any]) -> None:
    help = f"{field.metadata['help']} [{field.default}]"
    if field.metadata["choices"]:
        command.choice(field.name, field.metadata["choices"], help)
    else:
        _DEFINERS[type(field.default)](command, field.name, help, default=None)


def overrides(values: Any, *configs: type[Settings]) -> dict[str, Any]:
    """The settings that the user gave."""
    names = (name for config in configs for name in config.names())
    return {name: values[name].value for name in names if values[name].value is not None}
