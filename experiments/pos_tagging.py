"""The DDN paper's Table 2: parts of speech of biomedical text, with only newswire labels."""

from __future__ import annotations

from collections.abc import Sequence

from experiments.cli import console
from experiments.papers import adaptation, published

SETTING = adaptation.Setting(
    command="pos_tagging",
    description=__doc__,
    spans=False,
    target="genia",
    unlabelled="medline-unlabelled",
    published=published.POS_TAGGING,
)


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    adaptation.main(SETTING, argv)


if __name__ == "__main__":
    console.run(main)
