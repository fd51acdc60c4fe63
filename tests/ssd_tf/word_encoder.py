"""A random encoder that has each word of the tests' texts as one piece, and so tells them apart."""

import json
import string

import numpy as np
import safetensors.numpy

PEOPLE = ["Ada", "Ben", "Cleo", "Dana", "Zoë"]
CITIES = ["Oslo", "Lima", "Pune", "Turin"]
SHIPS = ["Fram", "Vasa"]
FILLERS = ["saw", "left", "near", "with", "then"]

_WIDTH, _INNER = 32, 16
_LINEAR = {f"attention.self.{name}": (_WIDTH, _WIDTH) for name in ("query", "key", "value")} | {
    "attention.output.dense": (_WIDTH, _WIDTH),
    "intermediate.dense": (_INNER, _WIDTH),
    "output.dense": (_WIDTH, _INNER),
}


def write_encoder(folder):
    letters = [*string.ascii_letters, *(f"##{letter}" for letter in string.ascii_letters)]
    words = [*PEOPLE, *CITIES, *SHIPS, *FILLERS, "Bank", "of", *letters]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *words]
    (folder / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    sizes = dict(hidden_size=_WIDTH, num_hidden_layers=1, num_attention_heads=2)
    config = dict(model_type="bert", hidden_act="gelu", max_position_embeddings=64, **sizes)
    (folder / "config.json").write_text(json.dumps(config))
    normal = np.random.default_rng(0).normal
    weights = {
        "embeddings.word_embeddings.weight": normal(0, 1, (len(pieces), _WIDTH)),
        "embeddings.position_embeddings.weight": normal(0, 0.02, (64, _WIDTH)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, _WIDTH)),
    }
    for name, shape in _LINEAR.items():
        weights[f"encoder.layer.0.{name}.weight"] = normal(0, 0.03, shape)
        weights[f"encoder.layer.0.{name}.bias"] = np.zeros(shape[0])
    for name in "embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output":
        weights[f"{name}.LayerNorm.weight"] = np.ones(_WIDTH)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(_WIDTH)
    arrays = {name: array.astype(np.float32) for name, array in weights.items()}
    safetensors.numpy.save_file(arrays, folder / "model.safetensors")
    return folder
