"""The column of parts of speech that a corpus of spans may also have."""

from __future__ import annotations

from collections.abc import Sequence

from seqtag.evaluation.outcomes import is_span_task
from seqtag.text.sentence import Sentence, tags_of

POS = "pos"  # The guide that gives a chunker its parts of speech, and the column that holds them.


def has_pos(sentences: Sequence[Sentence]) -> bool:
    """Whether these are span-labelled sentences that all have parts of speech too."""
    return all(POS in s.columns for s in sentences) and is_span_task(tags_of(sentences))


def as_pos(sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentences, labelled with their parts of speech."""
    return [Sentence(sentence.tokens, sentence.columns[POS]) for sentence in sentences]
