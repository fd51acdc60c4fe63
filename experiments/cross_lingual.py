"""One run of the SSD paper's Table 8: transfer between languages."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console
from experiments.papers import transfer, transfer_command
from flags.command import Command

_EXAMPLES = [
    "ssd-tf cross_lingual --src=E --tgt=D",
    "ssd-tf cross_lingual --src=S --tgt=D --method=in_domain,multi,ssd",
]


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("cross_lingual", __doc__, examples=_EXAMPLES)
    transfer_command.run(transfer.CROSS_LINGUAL, command, argv)


if __name__ == "__main__":
    console.run(main)
