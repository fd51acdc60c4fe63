"""The part of a large corpus that is most like another."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from seqtag.text.sentence import Sentence


def nearest(source: Sequence[Sentence], target: Sequence[Sentence], count: int) -> list[Sentence]:
    """The `count` source sentences nearest the target's mean, by the cosine of TF-IDF vectors.

    Those with no entity come last, as they teach least, and a repeated sentence counts once.
    """
    if len(source) <= count:
        return list(source)
    from sklearn.feature_extraction.text import TfidfVectorizer

    words = [[token.lower() for token in sentence.tokens] for sentence in (*source, *target)]
    vectors = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(words)
    cosines = vectors[: len(source)] @ np.asarray(vectors[len(source) :].mean(axis=0)).ravel()
    firsts = {tuple(source[i].tokens): i for i in reversed(range(len(source)))}.values()
    order = sorted(firsts, key=lambda i: (set(source[i].tags or ()) == {"O"}, -cosines[i], i))
    return [source[i] for i in sorted(order[:count])]
