"""The `ssd-tf` script, which is also `python -m ssd_tf`. No library code imports this.

It starts here because the commands' packages have common names, which a user's own may hide.
"""

from __future__ import annotations

import importlib
import os
import sys
from importlib.machinery import PathFinder

_COMMON_NAMES = ("experiments", "flags")


def prefer_own_packages() -> None:
    """Moves each entry of `sys.path` that has another `experiments` or `flags` behind ours.

    Processes that `multiprocessing` or joblib start inherit the new order.
    """
    root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    rivals = [
        entry
        for entry in sys.path
        if os.path.realpath(entry) != os.path.realpath(root)
        and any(PathFinder.find_spec(name, [entry]) for name in _COMMON_NAMES)
    ]
    if rivals:
        sys.path[:] = [*(entry for entry in sys.path if entry not in rivals), root, *rivals]


def main() -> None:
    """Runs the command that the first argument names."""
    prefer_own_packages()
    importlib.import_module("experiments.__main__").main()


if __name__ == "__main__":
    main()
