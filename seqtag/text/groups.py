"""The sentences that belong together, and that no split may part.

A document repeats its names. A model that is scored on the rest of a document that it learnt from
seems far better than it is, and those sentences are not independent evidence for an interval.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from seqtag.text.sentence import Sentence

_FEWEST_GROUPS, _MOST_NEIGHBOURS = 20, 20


def groups(sentences: Sequence[Sentence]) -> list[list[int]]:
    """The sentences' numbers by document, in order. Short texts are grouped with their neighbours.

    They may come from one document, though nothing says so. A copy goes with its original. A
    document that is most of the corpus is taken as neighbours too, or it could not be divided.

    Example:
        >>> words = "a b c d a".split()
        >>> numbers = [1, 1, 2, 3, 0]
        >>> groups([seqtag.Sentence([w], document_number=n) for w, n in zip(words, numbers)])
        [[0, 1], [2], [3], [4]]
    """
    documents: dict[Hashable, list[int]] = {}
    for i, sentence in enumerate(sentences):
        documents.setdefault(_document_of(sentence) or i, []).append(i)
    distinct: dict[Hashable, list[int]] = {}
    for numbers in documents.values():
        for text in [[i] for i in numbers] if 3 * len(numbers) > 2 * len(sentences) else [numbers]:
            distinct.setdefault(tuple(tuple(sentences[i].tokens) for i in text), []).extend(text)
    size = min(max(len(sentences) // _FEWEST_GROUPS, 1), _MOST_NEIGHBOURS)
    found: list[list[int]] = []
    for numbers in distinct.values():
        if found and len(found[-1]) + len(numbers) <= size:
            found[-1] += numbers
        else:
            found.append(numbers)
    return found


def _document_of(sentence: Sentence) -> Hashable:
    """Parts of a document share its id, even in different files, such as labelled batches."""
    if sentence.document_number:
        return sentence.file, sentence.document_number
    document = sentence.document
    if document is None:
        return None
    return (id(document),) if document.id is None else repr(document.id)
