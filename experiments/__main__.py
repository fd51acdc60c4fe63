"""Choosing a command: `ssd-tf NAME` is `python -m experiments.NAME`."""

from __future__ import annotations

import importlib
from collections.abc import Sequence

import ssd_tf
from experiments.cli import console
from seqtag.system.errors import unknown

COMMANDS = {
    "train": "train a tagger on your own files",
    "tag": "tag new text",
    "redact": "copy text with its names and account numbers hidden",
    "evaluate": "score a model or a file of predictions",
    "suggest": "pick the texts most worth labelling next",
    "learning_curve": "see whether more labels would help",
    "distil": "train a small, fast model from an accurate one",
    "export": "write a model that tags with no TensorFlow",
    "serve": "tag texts over HTTP",
    "data": "list, fetch, inspect, audit or convert corpora",
    "cross_domain": "the SSD paper: transfer between domains",
    "cross_lingual": "the SSD paper: transfer between languages",
    "pos_tagging": "the DDN paper: parts of speech with no target labels",
    "chunking": "the DDN paper: chunks with no target labels",
    "reproduce": "make the runs behind a paper's table or figure",
    "report": "tables and plots from those runs",
    "probe": "measure how far an SSD model is disentangled",
    "prime": "remake the primed weights that ship in the package",
}


def dispatch(argv: Sequence[str]) -> None:
    """Runs the command that `argv` starts with."""
    if not argv or argv[0] in ("--help", "-h", "help"):
        print("Usage: ssd-tf COMMAND [flags]\n")
        print("\n".join(f"  {name:16}{summary}" for name, summary in COMMANDS.items()))
        print("\nssd-tf COMMAND --help gives examples and a command's main flags.")
    elif argv[0] == "--version":
        print(f"ssd-tf {ssd_tf.__version__}")
    elif argv[0] in COMMANDS:
        importlib.import_module(f"experiments.{argv[0]}").main(argv[1:])
    else:
        raise unknown("command", argv[0], COMMANDS)


def main() -> None:
    """Runs the command that the first argument names."""
    console.run(dispatch)


if __name__ == "__main__":
    main()
