"""Documents and sentences, their files and their scores: what every tagger shares.

The names in `__all__` are the public interface. Nothing here uses TensorFlow.
"""

from seqtag.evaluation.scores import score
from seqtag.formats.reading import read
from seqtag.formats.writing import write
from seqtag.system.errors import UserError
from seqtag.text.document import Document, Gap
from seqtag.text.sentence import Entity, Sentence
from seqtag.text.tokenising import tokenise

__all__ = [
    "Document",
    "Entity",
    "Gap",
    "Sentence",
    "UserError",
    "read",
    "score",
    "tokenise",
    "write",
]
