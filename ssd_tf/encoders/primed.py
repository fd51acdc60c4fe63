"""The encoders whose primed weights ship in `weights/`. The README there is their model card."""

from __future__ import annotations

import os
from importlib import resources
from typing import NamedTuple

from ssd_tf.encoders import hub

ENGLISH, MULTILINGUAL = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"


class _Primed(NamedTuple):
    """A `file` of weights, which fit only the encoder's files of this `revision` and `digest`."""

    file: str
    revision: str
    digest: str


_PRIMED = {
    ENGLISH: _Primed(
        "english.safetensors",
        "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        "5650d363c2cce99d7207d01feeb30c44000209d0a8be16a8ee997c3691eda2e0",
    ),
    MULTILINGUAL: _Primed(
        "multilingual.safetensors",
        "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
        "29fff5b338c21d6471bf51b8337461b26b4a90642b50cd2c6632ce91e177549c",
    ),
}


def is_primed(encoder: str) -> bool:
    """Whether weights ship for the encoder of this name or folder. It downloads nothing."""
    if os.path.isdir(encoder):
        return has_weights(hub.locate(encoder))
    return _full_name(encoder) in _PRIMED


def locate(encoder: str) -> hub.Located:
    """`hub.locate`, which for a primed encoder takes the revision that was primed."""
    known = named(encoder)
    return hub.locate(known.name, known.revision) if known else hub.locate(encoder)


def named(encoder: str) -> hub.Named | None:
    """What `locate` would find for a primed encoder's name, without looking."""
    name = _full_name(encoder)
    if name not in _PRIMED or os.path.isdir(encoder):
        return None
    return hub.Named(name, _PRIMED[name].revision, _PRIMED[name].digest)


def has_weights(encoder: hub.Encoder) -> bool:
    """Whether these are the files of a primed encoder."""
    return _file_for(encoder) is not None


def weights(encoder: hub.Encoder) -> bytes | None:
    """The safetensors file of the encoder's adapters and span layers, if one ships."""
    file = _file_for(encoder)
    return (resources.files(__package__) / "weights" / file).read_bytes() if file else None


def _file_for(encoder: hub.Encoder) -> str | None:
    return next((each.file for each in _PRIMED.values() if each.digest == encoder.digest), None)


def _full_name(encoder: str) -> str:
    return encoder if "/" in encoder else f"FacebookAI/{encoder}"
