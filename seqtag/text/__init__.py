"""Sentences and entities, their tag schemes, and how raw text becomes tokens."""
