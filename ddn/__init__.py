"""Hidden states of words as features for domain adaptation (Xiao, Guo and Yates, 2012).

The names in `__all__` are the public interface. Nothing here uses TensorFlow.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ddn.hmm import HMM
    from ddn.network import DDN

__all__ = ["DDN", "HMM"]

_MODULES = {"HMM": "ddn.hmm", "DDN": "ddn.network"}


def __getattr__(name: str) -> Any:
    """Loads the estimators on first use: scikit-learn takes over a second to import."""
    if name not in _MODULES:
        raise AttributeError(f"module 'ddn' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)
