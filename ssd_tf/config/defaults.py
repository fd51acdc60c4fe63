"""The method that `train` runs when it is not given one. docs/few-labels.md has the evidence."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ssd_tf.config.methods import FEW_LABELS
from ssd_tf.config.usage import Inputs, settings_used


def default_method(
    inputs: Inputs, preset: str, settings: Mapping[str, Any], resumed: Path | None
) -> str:
    """The best method for the `inputs`, unless the call shows that it means the paper's.

    It does with the paper's preset, a setting that only the paper's method has, or the checkpoint
    of an unfinished run of that method, which was the default of release 0.1.
    """
    if not inputs.target:
        return "in_domain" if inputs.encoder else "ddn" if inputs.unlabelled else "crf"
    papers, ours = ("ssd", "multi_plus") if inputs.source else ("in_domain", "in_domain_plus")
    papers_alone = settings_used(papers, *inputs) - settings_used(ours, *inputs)
    if preset == "paper" or settings.get("crf") == "pairwise" or papers_alone & settings.keys():
        return papers
    from seqtag.system.checkpoint import facts_in  # It loads NumPy.

    facts = facts_in(resumed) if resumed else None
    return ours if facts is None or FEW_LABELS in facts else papers
