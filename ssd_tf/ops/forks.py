"""TensorFlow's threads do not survive a fork, so work that is given to them then never ends.

This does not import TensorFlow, so that it can watch for forks before anything else does.
"""

from __future__ import annotations

import os
import sys

from seqtag.system.errors import UserError

_forked_from_tensorflow = False


def refuse_if_forked() -> None:
    """Raises in a process that was forked after TensorFlow had started, where it would hang."""
    if _forked_from_tensorflow:
        raise UserError(
            "A neural tagger cannot work in a process that was forked after TensorFlow started. "
            'Start the workers with "spawn", as in multiprocessing.get_context("spawn").Pool().'
        )


def _after_fork() -> None:
    global _forked_from_tensorflow
    # An import alone starts no threads, and no public function tells the two apart.
    module = sys.modules.get("tensorflow.python.eager.context")
    _forked_from_tensorflow = getattr(getattr(module, "_context", None), "_initialized", False)


if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(after_in_child=_after_fork)
