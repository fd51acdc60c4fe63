"""Sequence taggers for a domain or language with few labels, or none.

The names in `__all__` are the public interface. Importing this does not import TensorFlow.
"""

import importlib
from typing import TYPE_CHECKING, Any

from seqtag.tagging.tagger import Tagger
from ssd_tf.api import train
from ssd_tf.loading import load

if TYPE_CHECKING:
    from ssd_tf.recipes.distil import distil
    from ssd_tf.recipes.suggest import suggest

__version__ = "0.1.0"
__all__ = ["Tagger", "distil", "load", "suggest", "train"]

if not TYPE_CHECKING:  # Or a misspelt name would pass the type checker.

    def __getattr__(name: str) -> Any:
        """Imports a recipe on first use, so that the other commands start without it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"ssd_tf.recipes.{name}"), name)
