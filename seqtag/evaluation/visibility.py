"""How much of the gold entities a redacted copy would still show, and how much else it hides."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from seqtag.evaluation.scores import Scores, percent
from seqtag.text.document import Document

_WORD = re.compile(r"[^\W_]+")


def visible(gold: Iterable[Document], hidden: Iterable[Document]) -> Scores:
    """Scores the entities of `hidden` as masks over the same texts. Their labels do not matter.

    Returns:
        entities: How many the gold has.
        wholly, partly: Of how many no letter or digit is hidden, and of how many only some are.
        share: Those two, in percent of the entities.
        by_type: The same for each type.
        other_words_hidden: The percentage of the words outside them that a mask touches.
    """
    counts: dict[str, Counter[str]] = {}
    others = Counter[bool]()
    for truth, guess in zip(gold, hidden, strict=True):
        named, masked = _covered(truth), _covered(guess)
        for label, start, end in (entity.span for entity in truth.entities):
            own = {masked[i] for i in range(start, end) if truth.text[i].isalnum()}
            kind = "hidden" if 0 not in own else "partly" if 1 in own else "wholly"
            counts.setdefault(label, Counter())[kind] += 1
        words = (slice(*word.span()) for word in _WORD.finditer(truth.text))
        others.update(any(masked[word]) for word in words if not any(named[word]))
    return _rates(sum(counts.values(), Counter())) | {
        "other_words_hidden": percent(others[True], others.total()),
        "by_type": {label: _rates(counts[label]) for label in sorted(counts)},
    }


def _covered(document: Document) -> bytearray:
    covered = bytearray(len(document.text))
    for _, start, end in (entity.span for entity in document.entities):
        covered[start:end] = b"\1" * (end - start)
    return covered


def _rates(counts: Counter[str]) -> Scores:
    wholly, partly = counts["wholly"], counts["partly"]
    share = percent(wholly + partly, counts.total())
    return {"entities": counts.total(), "wholly": wholly, "partly": partly, "share": share}
