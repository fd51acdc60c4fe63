"""Text as arrays: vocabularies and batches. Nothing here uses TensorFlow."""
