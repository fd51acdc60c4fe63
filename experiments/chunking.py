"""The DDN paper's Table 4: chunks of fiction, with only newswire labels."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console
from experiments.papers import adaptation, adaptation_command
from flags.command import Command

_EXAMPLES = [
    "ssd-tf chunking --method=crf,hmm,ddn",
    "ssd-tf chunking --labelled_sentences=1000 --show_states",
]


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("chunking", __doc__, examples=_EXAMPLES)
    adaptation_command.run(adaptation.CHUNKING, command, argv)


if __name__ == "__main__":
    console.run(main)
