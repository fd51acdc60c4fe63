"""The names in an exported model's folder. docs/deploy.md describes the format."""

EXPORTED_KIND = "exported"
VERSION = 1  # Of the graphs' inputs and outputs, and of the files beside them.
PRECISIONS = FLOAT32, INT8 = "float32", "int8"

TENSORS = "tensors.safetensors"
ENCODER = "encoder.onnx"


def network_file(domain: str) -> str:
    """The graph that scores the tags of `domain`."""
    return f"{domain}.onnx"
