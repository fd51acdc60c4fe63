"""One run of the SSD paper's Table 5: transfer between domains."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console
from experiments.papers import transfer, transfer_command
from flags.command import Command

_EXAMPLES = [
    "ssd-tf cross_domain --src=ON --tgt=R1",
    "ssd-tf cross_domain --src=GUM --tgt=R1 --method=in_domain,multi,ssd",
]


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = Command("cross_domain", __doc__, examples=_EXAMPLES)
    transfer_command.run(transfer.CROSS_DOMAIN, command, argv)


if __name__ == "__main__":
    console.run(main)
