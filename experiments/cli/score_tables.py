"""Scores as tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from experiments.cli.console import print_table
from seqtag.evaluation.scores import Scores, trained_on_note
from seqtag.text import schemes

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


def print_trained_on(scores: Scores) -> None:
    """Says how much of the scored text the model was trained on, if any."""
    if note := trained_on_note(scores):
        print(note)


def print_visible(visible: Scores) -> None:
    """Says what a redacted copy would still show."""
    print(
        "Redacted, {share:.1f}% of the entities stay visible: {wholly:,} wholly and {partly:,} "
        "partly. {other_words_hidden:.1f}% of the other words are hidden.".format(**visible)
    )


def print_matching(matching: Mapping[str, Any], source_tags: Sequence[str]) -> None:
    """Which of the source's types each of the target's shares what is learnt with."""
    pairs = matching["types"]
    rows = [[name, pair["source"] or "(none)", pair["by"]] for name, pair in pairs.items()]
    used = {pair["source"] for pair in pairs.values()}
    rows += [
        ["(never given)", name, None] for name in schemes.types(source_tags) if name not in used
    ]
    print_table(["target's type", "source's type", "matched by"], rows)


def print_search(search: Mapping[str, Any], metric: str) -> None:
    """What `auto` tried, and whether the source helped."""
    rows = [
        [
            each["method"],
            "yes" if each["source"] else "no",
            each["score"],
            "{:.1f} to {:.1f}".format(*each["interval"]) if each["interval"] else "",
            each["seconds"] / 60,
            each["status"],
        ]
        for each in search["candidates"]
    ]
    print_table(["method", "uses the source", f"dev {metric}", "95% interval", "minutes", ""], rows)
    if source := search["source"]:
        verdict = (
            "made no clear difference" if source["verdict"] == "unclear" else source["verdict"]
        )
        print(
            f"The source {verdict}: {source['gap']:+.2f} on dev over the best on the target alone "
            f"(p = {source['p_value']:.2g})."
        )
    print("Dev chose these models, so its scores flatter them. Judge on a test set.")
