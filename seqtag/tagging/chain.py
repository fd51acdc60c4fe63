"""The taggers that find entities through a linear-chain CRF's scores."""

from seqtag.tagging.tagger import Tagger


class ChainTagger(Tagger):
    """A new kind implements `_scores`, `_contents` and `_from_contents`."""
