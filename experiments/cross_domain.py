"""One run of the SSD paper's Table 5: transfer between domains."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console
from experiments.papers import published, transfer

SETTING = transfer.Setting(
    command="cross_domain",
    description=__doc__,
    directions=list(published.CROSS_DOMAIN),
    demo=("demo_news", "demo_social"),
    fractions={"ON": 0.1},
    glove=True,
)


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    transfer.main(SETTING, argv)


if __name__ == "__main__":
    console.run(main)
