"""The DDN paper's Table 2: parts of speech of biomedical text, with only newswire labels."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console
from experiments.papers import adaptation, adaptation_command
from flags.command import Command

_EXAMPLES = [
    "ssd-tf pos_tagging --method=crf,hmm,ddn",
    "ssd-tf pos_tagging --source=news.conll --test=mine.conll --unlabelled_target=mine.txt",
]


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("pos_tagging", __doc__, examples=_EXAMPLES)
    adaptation_command.run(adaptation.POS_TAGGING, command, argv)


if __name__ == "__main__":
    console.run(main)
