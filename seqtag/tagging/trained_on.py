"""Which sentences a model has learnt from, so that no score or calibration takes them for new."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence

from seqtag.evaluation.outcomes import Outcome
from seqtag.text.sentence import Sentence

_SIZE = 8  # Bytes of a digest.


class TrainedOn:
    """Digests of sentences, however they were spaced or split into tokens. It holds no text."""

    def __init__(self, data: bytes = b"") -> None:
        self.data = data

    def with_(self, sentences: Iterable[Sentence]) -> TrainedOn:
        """These and `sentences`."""
        return TrainedOn(b"".join(sorted(self._digests().union(map(_digest, sentences)))))

    def among(self, sentences: Iterable[Sentence]) -> list[bool]:
        """Whether each of `sentences` is one of them."""
        digests = self._digests()
        return [_digest(sentence) in digests for sentence in sentences]

    def lacks_most_of(self, sentences: Sequence[Sentence]) -> bool:
        """Whether over half of `sentences` are new. It is false if there are none."""
        return 2 * sum(self.among(sentences)) < len(sentences)

    def unseen(self, compared: Sequence[Outcome]) -> list[Outcome]:
        """The outcomes of the sentences that are not among them."""
        marks = self.among(outcome.sentence for outcome in compared)
        return [outcome for outcome, seen in zip(compared, marks, strict=True) if not seen]

    def _digests(self) -> set[bytes]:
        return {self.data[i : i + _SIZE] for i in range(0, len(self.data), _SIZE)}


def _digest(sentence: Sentence) -> bytes:
    letters = "".join("".join(sentence.tokens).split()).encode(errors="surrogatepass")
    return hashlib.blake2b(letters, digest_size=_SIZE).digest()
