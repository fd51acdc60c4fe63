"""The DDN paper's Table 4: chunks of fiction, with only newswire labels."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console
from experiments.papers import adaptation, published

SETTING = adaptation.Setting(
    command="chunking",
    description=__doc__,
    spans=True,
    target="masc-fiction",
    unlabelled="brown-unlabelled",
    published=published.CHUNKING,
)


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    adaptation.main(SETTING, argv)


if __name__ == "__main__":
    console.run(main)
