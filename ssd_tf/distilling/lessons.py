"""The student's corpus: tags drawn from the teacher's probabilities, and entities swapped about.

The likelihood of paths that are drawn from a CRF is, on average, the cross-entropy with its whole
distribution. So the student needs no loss of its own, and any kind of tagger can teach.
"""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from seqtag.tagging.decoding import CRFScores
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of

_MOST_WEIGHT = 8  # Of a name among those to swap in: a name seen once has a copy in each pass.


def drawn_paths(scores: CRFScores, count: int, generator: np.random.Generator) -> np.ndarray:
    """`count` paths, each as likely as the CRF makes it. [count, T]

    The draws are stratified, so that a tag of probability 1/2 is in about half of the paths.
    """
    ahead, transitions = (each.astype(np.float64) for each in scores)
    length, last = len(ahead), len(transitions) - 1
    for t in range(length - 1, 0, -1):
        ahead[t - 1] += np.logaddexp.reduce(transitions[min(t, last)] + ahead[t], axis=1)
    strata = generator.permuted(np.tile(np.arange(count), (length, 1)), axis=1)
    chances = (strata + generator.random(strata.shape)) / count
    paths = np.empty((length, count), np.uint16)
    for t in range(length):
        logs = transitions[min(t, last), paths[t - 1]] + ahead[t] if t else ahead[:1]
        totals = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1)
        paths[t] = (totals <= chances[t, :, None] * totals[:, -1:]).sum(axis=1)
    return paths.T


def swapped(sentences: Sequence[Sentence], share: float, seed: int) -> list[Sentence]:
    """The sentences, with a `share` of their entities replaced by others of the same type.

    A rare name is drawn about as often as a common one, and so is seen in more contexts.
    """
    found = [schemes.spans(tags) for tags in tags_of(sentences)]
    counts: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for sentence, spans in zip(sentences, found, strict=True):
        for label, start, end in spans:
            counts[label][tuple(sentence.tokens[start:end])] += 1
    names = {
        label: [name for name, count in own.items() for _ in range(min(count, _MOST_WEIGHT))]
        for label, own in counts.items()
    }
    generator, made = random.Random(seed), []
    for sentence, spans in zip(sentences, found, strict=True):
        tokens, tags = list(sentence.tokens), list(sentence.tags or ())
        for label, start, end in reversed(spans):
            if generator.random() < share:
                tokens[start:end] = name = generator.choice(names[label])
                tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (len(name) - 1)]
        made.append(Sentence(tokens, tags))
    return made
