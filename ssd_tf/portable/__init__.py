"""Exporting a neural model as ONNX graphs, and tagging with those. Nothing here uses TensorFlow."""
