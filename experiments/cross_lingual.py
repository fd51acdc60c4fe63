"""One run of the SSD paper's Table 8: transfer between languages."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console
from experiments.papers import published, transfer

SETTING = transfer.Setting(
    command="cross_lingual",
    description=__doc__,
    directions=list(published.CROSS_LINGUAL),
    demo=("demo_english", "demo_dutch"),
    fractions=dict.fromkeys(("E", "S", "D"), 0.2),
    glove=False,
)


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    transfer.main(SETTING, argv)


if __name__ == "__main__":
    console.run(main)
