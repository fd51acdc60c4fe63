"""Sequence taggers for a domain or language with few labels, or none.

The names in `__all__` are the public interface. Importing this does not import TensorFlow.
"""

from seqtag.tagging.tagger import Tagger
from ssd_tf.api import train
from ssd_tf.loading import load

__version__ = "0.1.0"
__all__ = ["Tagger", "load", "train"]
