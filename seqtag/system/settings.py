"""Frozen settings whose fields carry their own help and bounds, so that each is written once."""

from __future__ import annotations

import dataclasses
import math
import numbers
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from seqtag.system.errors import UserError, unknown

PRESETS = ("smoke", "cpu", "paper")
DEFAULT_PRESET = "cpu"

_T = TypeVar("_T")
_S = TypeVar("_S", bound="Settings")


def setting(
    default: _T,
    help: str,
    *,
    least: float = 0,
    below: float = math.inf,
    choices: Sequence[str] = (),
    only: Sequence[str] = (),
    counted: bool = True,
) -> _T:
    """A dataclass field. A number must lie in [`least`, `below`); a string must be in `choices`.

    Args:
        only: The parts of a run that use it, if not every run does. See `Settings.parts_of`.
        counted: Whether it is in the fingerprint of a run that uses it. One that changes only
            rounding, or only data that is fingerprinted itself, is not.
    """
    metadata = dict(help=help, least=least, below=below, choices=choices)
    metadata |= dict(only=frozenset(only), counted=counted)
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass(frozen=True)
class Settings:
    """A group of settings, or a family's config, which inherits from each of its groups.

    So a config is flat, as its flags and its stored form are. The defaults are the `cpu` preset;
    `presets` holds what the others change. `added` and `always_counted` are those of
    `seqtag.migrations.settings`.
    """

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    added: ClassVar[Mapping[str, Any]] = {}
    always_counted: ClassVar[Collection[str]] = ()

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _checked(field, getattr(self, field.name)))

    @classmethod
    def names(cls) -> list[str]:
        """The names of the settings."""
        return [field.name for field in dataclasses.fields(cls)]

    @classmethod
    def groups(cls) -> list[type[Settings]]:
        """The groups of a config, in the order of its fields. Their docstrings are their titles."""
        return list(reversed(cls.__bases__))

    @classmethod
    def parts_of(cls, method: str) -> set[str]:
        """What `method` is made of, in the names that a setting's `only` uses, and its own name."""
        return {method}

    @classmethod
    def unused_by(cls, parts: Collection[str]) -> set[str]:
        """The settings that have no effect on a run with these `parts`."""
        users = {field.name: field.metadata["only"] for field in dataclasses.fields(cls)}
        return {name for name, only in users.items() if only and only.isdisjoint(parts)}

    @classmethod
    def ignored_by(cls, method: str, *, encoder: object = None) -> set[str]:
        """The settings that count for other methods, or for an `encoder` when there is none."""
        unused = cls.unused_by(cls.parts_of(method) | ({"encoder"} if encoder else set()))
        counted = {field.name for field in dataclasses.fields(cls) if field.metadata["counted"]}
        return (unused & counted).difference(cls.always_counted)

    def that_matter(self, method: str, *, encoder: object = None) -> dict[str, Any]:
        """The settings that tell a run of `method` from another.

        A setting that a later release adds disowns no earlier checkpoint or result.
        """
        ignored = self.ignored_by(method, encoder=encoder)
        return {
            field.name: value
            for field in dataclasses.fields(self)
            if field.name not in ignored and field.metadata["counted"]
            if (value := getattr(self, field.name)) != self.added.get(field.name)
        }

    @classmethod
    def from_stored(cls: type[_S], stored: Mapping[str, Any]) -> _S:
        """The settings that a saved model or result records."""
        for name in stored.keys() - cls.names():
            raise UserError(
                f"The model has the setting {name}, of a newer release. Upgrade ssd-tf."
            )
        return cls(**stored)

    @classmethod
    def from_preset(cls: type[_S], preset: str = DEFAULT_PRESET, **overrides: Any) -> _S:
        """A preset, with single settings changed."""
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        for name in overrides:
            if name not in cls.names():
                raise unknown("setting", name, cls.names())
        return cls(**{**cls.presets.get(preset, {}), **overrides})


def _checked(field: dataclasses.Field[Any], value: Any) -> Any:
    """`value` as the field's own plain type."""
    kind: type = type(field.default)
    wanted = {int: numbers.Integral, float: numbers.Real}.get(kind, kind)
    if not isinstance(value, wanted) or (isinstance(value, bool) and kind is not bool):
        raise UserError(f"{field.name} must be of type {kind.__name__}, not {value!r}.")
    value = kind(value)
    least, below, choices = (field.metadata[key] for key in ("least", "below", "choices"))
    if kind is str and value not in choices:
        raise unknown(field.name, value, choices)
    if kind in (int, float) and not least <= value < below:
        upper = f" and below {below}" if below < math.inf else " and finite"
        raise UserError(f"{field.name} is {value}, but must be at least {least}{upper}.")
    return value
