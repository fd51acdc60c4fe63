"""Sequence taggers for a domain or language with few labels, or none.

The names in `__all__` are the public interface. Importing this does not import TensorFlow.
"""

import importlib
from typing import TYPE_CHECKING, Any

from seqtag.tagging.tagger import Tagger
from ssd_tf.api import general, train
from ssd_tf.loading import load
from ssd_tf.version import VERSION

if TYPE_CHECKING:
    from ssd_tf.distilling.distil import distil
    from ssd_tf.labelling.suggest import suggest

__version__ = VERSION
__all__ = ["Tagger", "distil", "general", "load", "suggest", "train"]

if not TYPE_CHECKING:  # Or a misspelt name would pass the type checker.

    def __getattr__(name: str) -> Any:
        """Imports these on first use, so that the other commands start without them."""
        folder = {"distil": "distilling", "suggest": "labelling"}.get(name)
        if folder is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"ssd_tf.{folder}.{name}"), name)
