"""Exported models: a neural model as ONNX graphs."""
