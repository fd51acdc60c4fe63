"""Data to train on: the named and synthetic corpora, their splits, and word vectors."""
