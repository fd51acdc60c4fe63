"""Sentences, their files and their scores: what every tagger shares.

The names in `__all__` are the public interface. Nothing here uses TensorFlow.
"""

from seqtag.errors import UserError
from seqtag.formats.text import tokenise
from seqtag.reading import read
from seqtag.scores import score
from seqtag.sentence import Entity, Sentence
from seqtag.writing import write

__all__ = ["Entity", "Sentence", "UserError", "read", "score", "tokenise", "write"]
