"""Scores as tables."""

from __future__ import annotations

from experiments.console import print_table
from seqtag.scores import Scores

_RATES = ("precision", "recall", "f1", "support")


def print_by_type(scores: Scores) -> None:
    """Precision, recall and F1 of each type, and of all types together for spans."""
    rows = list(scores["by_type"].items()) + ([("all", scores)] if "f1" in scores else [])
    print_table(
        ["type", "precision", "recall", "F1", "gold"],
        [[label, *(rates[key] for key in _RATES)] for label, rates in rows],
    )


def headline(scores: Scores) -> str:
    """The main figures, in a few words."""
    if "f1" in scores:
        return f"F1 {scores['f1']:.2f}"
    unseen = f" ({scores['oov_accuracy']:.2f} on OOV words)" if scores.get("oov_tokens") else ""
    return f"accuracy {scores['accuracy']:.2f}{unseen}"
