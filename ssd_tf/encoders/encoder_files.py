"""An encoder's config and weights, as transformers saves them, under our names."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors

from seqtag.system.errors import UserError
from ssd_tf.encoders.hub import CONFIG, weight_files

_FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert")
_BLOCK = ("query", "key", "value", "merge", "attention_norm", "expand", "contract", "output_norm")
_BERT = "attention.self.query attention.self.key attention.self.value attention.output.dense"
_BERT += " attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm"
_DISTILBERT = "attention.q_lin attention.k_lin attention.v_lin attention.out_lin"
_DISTILBERT += " sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm"


class Sizes(NamedTuple):
    """What a model's config says. RoBERTa's positions start after its padding's id."""

    family: str
    width: int
    depth: int
    heads: int
    first_position: int
    positions: int
    epsilon: float

    def blocks(self, wanted: int) -> int:
        """How many blocks to run. 0 asks for five sixths of them."""
        return wanted or math.ceil(5 * self.depth / 6)


def read_sizes(folder: Path) -> Sizes:
    """The sizes of the encoder in `folder`, if it is of a kind that we run."""
    file = folder / CONFIG
    try:
        config = json.loads(file.read_bytes())
        family = config.get("model_type")
        activation = config.get("hidden_act", config.get("activation"))
        relative = config.get("position_embedding_type", "absolute") != "absolute"
        if family not in _FAMILIES or activation != "gelu" or relative or config.get("is_decoder"):
            raise UserError(
                f"{file} is of a {family} model that cannot be run here. Choose a standard one "
                f"of these kinds: {', '.join(_FAMILIES)}."
            )
        names = ("hidden_size", "num_hidden_layers", "num_attention_heads")
        names = ("dim", "n_layers", "n_heads") if family == "distilbert" else names
        first = 0 if family in ("bert", "distilbert") else config.get("pad_token_id", 1) + 1
        width, depth, heads = (int(config[name]) for name in names)
        positions, epsilon = config["max_position_embeddings"], config.get("layer_norm_eps", 1e-12)
        return Sizes(family, width, depth, heads, first, positions - first, epsilon)
    except json.JSONDecodeError as error:
        raise UserError(f"{file}, line {error.lineno}: {error.msg}.") from error
    except (KeyError, AttributeError, TypeError, UnicodeError) as error:
        raise UserError(f"{file} is not an encoder's config: {error!r}.") from error


def read_weights(
    folder: Path, sizes: Sizes, depth: int, more: Mapping[str, str] | None = None
) -> dict[str, np.ndarray]:
    """The embeddings, the first `depth` blocks and any `more` weights, under our names."""
    import ml_dtypes  # noqa: F401  # Teaches NumPy bfloat16.

    distilled = sizes.family == "distilbert"
    stack, parts = ("transformer", _DISTILBERT) if distilled else ("encoder", _BERT)
    layers = {"norm": "embeddings.LayerNorm"} | {
        f"{i}/{ours}": f"{stack}.layer.{i}.{theirs}"
        for i in range(depth)
        for ours, theirs in zip(_BLOCK, parts.split(), strict=True)
    }
    files: dict[str, tuple[Any, str]] = {}
    for path in map(folder.joinpath, weight_files(folder)):
        try:
            file = safetensors.safe_open(path, "numpy")
        except safetensors.SafetensorError as error:
            raise UserError(f"{path} is damaged ({error}). Get it again.") from error
        files |= {_usual(key): (file, key) for key in file.keys()}  # noqa: SIM118

    def get(name: str) -> np.ndarray:
        if name not in files:
            raise UserError(f"The encoder in {folder} lacks the weight {name!r}.")
        file, key = files[name]
        return file.get_tensor(key).astype(np.float32, copy=False)

    positions = get("embeddings.position_embeddings.weight")[sizes.first_position :]
    segment = 0 if distilled else get("embeddings.token_type_embeddings.weight")[0]
    found = {"pieces": get("embeddings.word_embeddings.weight"), "positions": positions + segment}
    for ours, theirs in layers.items():
        found[f"{ours}/kernel"] = np.ascontiguousarray(get(f"{theirs}.weight").T)
        found[f"{ours}/bias"] = get(f"{theirs}.bias")
    return found | {ours: get(theirs) for ours, theirs in (more or {}).items()}


def _usual(key: str) -> str:
    """A task's model puts the family before each name, and older files say gamma and beta."""
    first, _, rest = key.partition(".")
    key = rest if first in ("bert", "distilbert", "roberta") else key
    return key.replace("LayerNorm.gamma", "LayerNorm.weight").replace(
        "LayerNorm.beta", "LayerNorm.bias"
    )
