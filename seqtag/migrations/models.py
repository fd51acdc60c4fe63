"""The description in a model folder of an earlier version, as today's."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from seqtag.system import atomic

_Json = dict[str, Any]

# Version 1 says true or false of each of these, and lists the losses only if there is another.
_FIRST_LOSSES = ("domain", "adversary", "language_model", "reconstruction", "mutual_information")


def upgraded(description: _Json, version: int) -> _Json:
    """`description`, which was stored in that `version`."""
    return _from_version_1(description) if version == 1 else description


def _from_version_1(old: _Json) -> _Json:
    # No rules, or their version 1, meant the Treebank's. Today's score no lower on raw text.
    rules = old.get("splitting") or {}
    splitting = {"language": rules.get("language"), "unit": rules.get("unit", "word")}
    new = {"calibration": None, "encoder": None} | old
    new["splitting"] = splitting | {"marks": "", "number_marks": "", "prefixes": [], "suffixes": []}
    if "guides" in old:
        return _with_plain_em(new)
    if architecture := old.get("architecture"):
        losses = architecture.get("losses") or list(filter(architecture.get, _FIRST_LOSSES))
        rest = {name: value for name, value in architecture.items() if name not in _FIRST_LOSSES}
        new["architecture"] = rest | {"losses": losses}
    return new


def _with_plain_em(tagger: _Json) -> _Json:
    guides = {role: _with_plain_em(guide) for role, guide in tagger["guides"].items()}
    return tagger | {"config": {"em_steps": 1} | tagger["config"], "guides": guides}


def set_aside(folder: Path) -> list[Path]:
    """The old models that killed saves of the first release left beside `folder`."""
    return atomic.drafts(folder, "previous")
