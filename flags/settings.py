"""The preset and seed, and a flag for each field of a family's config."""

from __future__ import annotations

import dataclasses
from typing import Any

from absl import flags as absl_flags

from flags.command import Command
from seqtag.system.settings import DEFAULT_PRESET, PRESETS, Settings

_DEFINERS: dict[type, Any] = {
    bool: absl_flags.DEFINE_boolean,
    int: absl_flags.DEFINE_integer,
    float: absl_flags.DEFINE_float,
}


def define(command: Command, seed: bool = True, **families: type[Settings]) -> None:
    """Adds the flags. Those of settings have no default, which leaves the preset to give it."""
    help = "How long to train: smoke takes seconds, cpu takes minutes, and paper is as published."
    command.choice("preset", PRESETS, help, DEFAULT_PRESET)
    if seed:
        help, most = "The random seed. It repeats a result on the same machine.", 2**31 - 1
        command.define(absl_flags.DEFINE_integer, "seed", 0, help, lower_bound=0, upper_bound=most)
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
        command.define(_DEFINERS[type(field.default)], field.name, None, help)


def overrides(values: Any, *configs: type[Settings]) -> dict[str, Any]:
    """The settings that the user gave."""
    names = (name for config in configs for name in config.names())
    return {name: values[name].value for name in names if values[name].value is not None}
