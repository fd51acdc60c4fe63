"""Low-rank changes to an encoder's matrices (Hu et al., 2022). Merged, they cost nothing to run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

_ADAPTED = ("query", "value", "merge", "expand", "contract")
DOWN, UP = "down", "up"
PREFIX = "adapters/"  # Of their names among a model's other weights.


def fresh(weights: Mapping[str, Any], rank: int, seed: int) -> dict[str, np.ndarray]:
    """Adapters for the matrices among `weights`, which change nothing as yet."""
    generator, made = np.random.default_rng(seed), {}
    for name, weight in weights.items():
        layer, _, kind = name.rpartition("/")
        if kind == "kernel" and layer.endswith(_ADAPTED):
            rows, columns = weight.shape
            made[f"{layer}/{DOWN}"] = generator.normal(0, rows**-0.5, (rows, rank)).astype("f4")
            made[f"{layer}/{UP}"] = np.zeros((rank, columns), np.float32)
    return made


def among(arrays: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """The adapters of a model's weights."""
    own = (name for name in sorted(arrays) if name.startswith(PREFIX))
    return {name.removeprefix(PREFIX): arrays[name].astype(np.float32) for name in own}


def depth(adapters: Mapping[str, Any]) -> int:
    """How many blocks have them."""
    return len({name.partition("/")[0] for name in adapters})


def merged(weights: Mapping[str, Any], adapters: Mapping[str, Any]) -> dict[str, Any]:
    """The `weights` with the `adapters` added."""
    layers = [name.removesuffix(f"/{UP}") for name in adapters if name.endswith(UP)]
    return dict(weights) | {
        f"{layer}/kernel": weights[f"{layer}/kernel"]
        + adapters[f"{layer}/{DOWN}"] @ adapters[f"{layer}/{UP}"]
        for layer in layers
    }
