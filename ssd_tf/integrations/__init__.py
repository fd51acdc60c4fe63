"""A tagger inside other software: a spaCy pipeline, or an HTTP service."""
