"""Text as arrays: vocabularies, batches, word pieces and cached features. No TensorFlow."""
