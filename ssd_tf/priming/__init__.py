"""Priming: teaching an encoder what entities are in general, once, from open corpora."""
