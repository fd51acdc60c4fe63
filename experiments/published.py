"""The figures that the two papers print. They are shown beside ours, and never stand for them."""

from __future__ import annotations

# SSD's Table 5 and Table 8: F1 of each direction. The paper's headline pair is listed first.
_COLUMNS = ("in_domain", "multi", "ssd")
CROSS_DOMAIN = {
    ("ON", "R1"): (64.7, 66.8, 69.1),
    ("R1", "ON"): (85.9, 85.3, 86.4),
    ("R1", "MM"): (72.4, 72.7, 72.9),
    ("R1", "GUM"): (53.1, 53.2, 54.4),
    ("ON", "MM"): (72.4, 72.7, 73.2),
    ("ON", "GUM"): (53.1, 53.5, 54.7),
    ("MM", "ON"): (85.9, 85.6, 86.3),
    ("MM", "R1"): (64.7, 66.9, 68.5),
    ("MM", "GUM"): (53.1, 53.7, 54.1),
    ("GUM", "ON"): (85.9, 85.5, 85.7),
    ("GUM", "R1"): (64.7, 66.5, 68.5),
    ("GUM", "MM"): (72.4, 72.6, 72.8),
}
CROSS_LINGUAL = {
    ("E", "D"): (63.2, 65.1, 69.8),
    ("E", "S"): (71.3, 71.7, 75.0),
    ("S", "E"): (75.7, 76.2, 80.9),
    ("S", "D"): (63.2, 64.8, 68.7),
    ("D", "E"): (75.7, 75.3, 81.0),
    ("D", "S"): (71.2, 71.6, 74.7),
}

# The DDN paper's Table 2 (accuracy on all words) and Table 4 (F1).
POS_TAGGING = {"crf": 88.3, "hmm": 90.5, "ddn": 91.3}
CHUNKING = {"crf": 89.93, "hmm": 91.79, "ddn": 93.05}


def ssd_f1(source: str, target: str, method: str) -> float | None:
    """The SSD paper's F1, if it has one."""
    row = (CROSS_DOMAIN | CROSS_LINGUAL).get((source, target))
    return row[_COLUMNS.index(method)] if row and method in _COLUMNS else None
