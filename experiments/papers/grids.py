"""The runs behind each table and figure of the two papers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from experiments.papers import published
from experiments.papers.published import Pair
from ssd_tf.encoders import primed

FRACTIONS = (0.2, 0.4, 0.6, 0.8, 1.0)  # Of the target, in SSD's Figure 4.
SIZES = (1000, 2000, 4000, 8000)  # Labelled sentences in the DDN's figures, besides all of them.
SMALL = FRACTIONS[0]
OURS = "ssd_plus"  # It is in no paper. Table 8 shows it after the paper's methods.
COMPARED = ("crf", "scl", "hmm", "ddn")  # In the DDN paper's tests and figures.
PROBED = ("two_encoders", "ssd_rd", "ssd", OURS)


class Grid(NamedTuple):
    """Each of `methods`, run by `command` on each of `pairs`.

    Attributes:
        curve: Vary the amount of labelled data too.
        probes: Probe the latents of those methods that are `PROBED`.
        corpora: Corpora whose counts are needed.
        share: This much of the target, and not the paper's share.
        primed: The primed encoder that the methods read.
    """

    command: str
    methods: Sequence[str] = ()
    pairs: Sequence[Pair] = ()
    curve: bool = False
    probes: bool = False
    corpora: Sequence[str] = ()
    share: float | None = None
    primed: str | None = None


def _of(command: str, table: dict[Pair, dict[str, float]]) -> Grid:
    return Grid(command, list(next(iter(table.values()))), list(table))


_DOMAINS = Grid("cross_domain", corpora=("ON", "R1", "GUM", "MM"))
_TABLE_5, _TABLE_8 = _of("cross_domain", published.TABLE_5), _of("cross_lingual", published.TABLE_8)
_CONTROLLED = ("in_domain", "multi", "two_encoders", "ssd_rd", "ssd")
_PLAINEST = ("in_domain", "multi", "ssd")

TABLES = {
    "ssd_table1": [_DOMAINS],
    "ssd_table2": [_DOMAINS],
    "ssd_table3": [Grid("cross_lingual", corpora=("E", "D", "S"))],
    "ssd_table5": [_TABLE_5],
    "ssd_table6": [_DOMAINS],
    "ssd_table7": [_of("cross_domain", published.TABLE_7["common"])],
    "ssd_table8": [_TABLE_8._replace(methods=[*_TABLE_8.methods, OURS])],
    "ssd_table9": [_of("cross_lingual", published.TABLE_9)],
    "ssd_figure4": [
        _TABLE_5._replace(pairs=[("ON", "R1"), ("ON", "GUM"), ("ON", "MM")], curve=True),
        _TABLE_8._replace(pairs=[("E", "D"), ("E", "S")], curve=True),
    ],
    # Ours, not the paper's: whether z and v come apart, and whether that is what helps; then the
    # same controls with few target labels.
    "disentanglement": [
        Grid("cross_domain", [*_CONTROLLED, OURS], [("ON", "R1")], probes=True),
        Grid("cross_lingual", [*_CONTROLLED, OURS], [("E", "D")], probes=True),
    ],
    "small_target": [Grid("cross_domain", _CONTROLLED, [("ON", "R1")], share=SMALL)],
    # Ours: whether disentangling adds anything to a modern encoder.
    "primed": [
        Grid("cross_domain", _PLAINEST, [("ON", "R1")], primed=primed.ENGLISH),
        Grid("cross_lingual", _PLAINEST, [("E", "D")], primed=primed.MULTILINGUAL),
    ],
    "ddn_table2": [Grid("pos_tagging", list(published.POS_TAGGING))],
    "ddn_table3": [Grid("pos_tagging", COMPARED)],
    "ddn_figure2": [Grid("pos_tagging", COMPARED, curve=True)],
    "ddn_table4": [Grid("chunking", list(published.CHUNKING))],
    "ddn_table5": [Grid("chunking", COMPARED)],
    "ddn_figure3": [Grid("chunking", COMPARED, curve=True)],
}
