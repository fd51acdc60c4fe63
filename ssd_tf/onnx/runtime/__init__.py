"""Tagging with an exported model. Nothing here uses TensorFlow."""
