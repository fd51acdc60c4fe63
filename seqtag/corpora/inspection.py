"""What is in a corpus, and what two corpora have in common."""

from __future__ import annotations

from collections import Counter
from typing import Any

from seqtag.evaluation.scores import percent
from seqtag.text.corpus import Corpus
from seqtag.text.sentence import entities_of, tags_of

RARE_BELOW = 10


def _labels(corpus: Corpus) -> Counter[str]:
    if corpus.scheme is None:
        return Counter(tag for tags in tags_of(corpus) for tag in tags)
    return Counter(entity.label for sentence in corpus for entity in entities_of(sentence))


def describe(corpus: Corpus) -> dict[str, Any]:
    """Counts, labels and how the file was read, as JSON data."""
    labels = _labels(corpus)
    return {
        "file": corpus.name,
        "format": corpus.format,
        "encoding": corpus.encoding,
        "sentences": len(corpus),
        "tokens": sum(map(len, corpus)),
        "longest_sentence": max(map(len, corpus)),
        "entities": labels.total() if corpus.scheme else 0,
        "scheme": corpus.scheme,
        "repairs": corpus.repairs,
        "labels": dict(labels.most_common()),
        "rare_labels": sorted(label for label, n in labels.items() if n < RARE_BELOW),
        "notes": corpus.notes,
    }


def overlap(first: Corpus, second: Corpus) -> dict[str, Any]:
    """How much of `second` a model trained on `first` would have seen, as JSON data."""
    sentences = {tuple(sentence.tokens) for sentence in first}
    words = {token for tokens in sentences for token in tokens}
    unseen = sum(token not in words for sentence in second for token in sentence.tokens)
    return {
        "first": first.name,
        "second": second.name,
        "shared_sentences": sum(tuple(s.tokens) in sentences for s in second if s.tokens),
        "shared_labels": sorted(_labels(first).keys() & _labels(second).keys()),
        "oov_rate": percent(unseen, sum(map(len, second))),
    }
