"""The former place of `seqtag.text.iob2.normalised`."""

from seqtag.text.iob2 import normalised

__all__ = ["normalised"]
