"""The names in an exported model's folder. docs/stored.md describes the format."""

EXPORTED_KIND = "exported"
VERSION = 1  # Of the graphs' inputs and outputs, and of the files beside them.
PRECISIONS = FLOAT32, INT8 = "float32", "int8"

TENSORS = "tensors.safetensors"
ENCODER = "encoder.onnx"
SPANS, NAMES = "spans.onnx", "names.onnx"  # A span model's scores, and its types from their names.

# A network's graph takes these in place of a batch's `owners`.
LETTERS = "letters"  # Each spelling's rows of `windows`, padded with its last. [S, longest]
SIZES = "sizes"  # How many windows each spelling has. [S]


def network_file(domain: str) -> str:
    """The graph that scores the tags of `domain`."""
    return f"{domain}.onnx"
