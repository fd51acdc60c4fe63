"""What a model alone finds in a stream of sentences, before any rule or choice of types."""

from __future__ import annotations

import abc
import contextlib
import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from seqtag.system.errors import UserError
from seqtag.tagging import route
from seqtag.tagging.doubts import Doubt
from seqtag.tagging.storing import Storable
from seqtag.text import schemes
from seqtag.text.arguments import as_sentence, each_sentence
from seqtag.text.document import Document
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, Tokens, parts
from seqtag.text.splitting import Language

if TYPE_CHECKING:
    import numpy as np

    from seqtag.tagging.decoding import CRFScores

TARGET, SOURCE = "target", "source"
WINDOW = 256  # A longer sentence is read in overlapping windows, so that memory is bounded.


class Found(NamedTuple):
    """A sentence's `tags`, and its `spans` in order, each with its probability if wanted.

    `inside` gives the chance that each word is in an entity of each type. [words, types]
    """

    tags: list[str]
    spans: dict[Span, float | None]
    inside: Callable[[], np.ndarray] | None = None


class Guesser(Storable):
    """The part of a `Tagger` that runs its model."""

    @abc.abstractmethod
    def _find(self, sentences: Iterable[Sentence], labels: str, sure: bool) -> Iterator[Found]:
        """What is in each sentence of a stream, with probabilities if it is asked how `sure`."""

    @abc.abstractmethod
    def _tag_scores(self, sentences: Iterable[Sentence], labels: str) -> Iterator[CRFScores]:
        """`tag_scores`, of checked sentences."""

    def caching(self, folder: Path | None) -> contextlib.AbstractContextManager[None]:
        """Within this, what is costly to compute of a sentence is kept in `folder`.

        Example:
            >>> from pathlib import Path
            >>> with tagger.caching(Path("features")):
            ...     tagger.tag([["Ada", "left"]])
            [['B-PER', 'O']]
        """
        return contextlib.nullcontext()

    def guess(self, documents: Iterable[Document], **options: Any) -> Iterator[Document]:
        """What the model alone finds, before any rule. `options` are `tag_parcel`'s.

        With `doubt`, it also gives each run of other words that have at least that chance of being
        in an entity. Such a run has no confidence. It may be a chance with the types that count.

        Example:
            >>> [document] = tagger.guess([seqtag.Document("Ada left")], doubt=1e-9)
            >>> [(entity.text, entity.confidence is None) for entity in document.entities]
            [('Ada', False), ('left', True)]
        """
        tag = functools.partial(self.tag_parcel, **options)
        return route.predicted(documents, functools.partial(map, tag))

    def tag_parcel(
        self,
        parcel: route.Parcel,
        labels: str = TARGET,
        language: Language = None,
        doubt: float | Doubt | None = None,
        skip: bool = False,
    ) -> route.Tagged:
        """The part of `guess` that another process can do. To `skip` the model is only to split.

        Example:
            >>> [[sentence]] = tagger.tag_parcel([seqtag.Sentence(["Ada", "left"])])
            >>> sentence.tags
            ['B-PER', 'O']
        """
        doubt = Doubt(doubt) if isinstance(doubt, int | float) else doubt
        guess = functools.partial(self._guessed, labels=labels, doubt=doubt)
        annotate = route.untagged if skip else guess
        return route.tag(annotate, self.splitting.with_language(language or None), parcel)

    def tag_scores(
        self, sentences: Iterable[Sentence | Tokens], *, labels: str = TARGET
    ) -> Iterator[CRFScores]:
        """How likely each way of tagging each sentence is, as scores of the tags of `tag_set`.

        Suggestions, the audit and distillation learn from these what a tagger is unsure of.

        Example:
            >>> [scores] = tagger.tag_scores([["Ada", "left"]])
            >>> scores.emissions.shape, scores.transitions.shape
            ((2, 5), (1, 5, 5))
        """
        return self._tag_scores(map(as_sentence, each_sentence(sentences)), labels)

    def tag_set(self, labels: str = TARGET) -> list[str]:
        """The tags that it gives with these `labels`.

        Example:
            >>> tagger.tag_set()
            ['O', 'B-LOC', 'I-LOC', 'B-PER', 'I-PER']
        """
        if labels not in self.tag_sets:
            kept = " or ".join(self.tag_sets)
            raise UserError(f"This {self.method} model has no {labels} labels. Choose {kept}.")
        return self.tag_sets[labels]

    def _guessed(
        self, sentences: Iterable[Sentence | Tokens], labels: str, doubt: Doubt | None = None
    ) -> Iterator[Sentence]:
        curve = (labels == TARGET and self.calibrator) or float
        for sentence, (tags, spans, _) in self._stream(sentences, labels, True, doubt):
            found = [
                sentence.entity(*span, None if chance is None else curve(chance))
                for span, chance in spans.items()
            ]
            yield sentence.changed(tags=tags, entities=found, predicted=True)

    def _stream(
        self,
        sentences: Iterable[Sentence | Tokens],
        labels: str,
        sure: bool,
        doubt: Doubt | None = None,
    ) -> Iterator[tuple[Sentence, Found]]:
        """Each checked sentence with what is in it. A record's sentences are tagged one by one."""
        waiting: deque[Sentence] = deque()

        def each_part() -> Iterator[Sentence]:
            for sentence in map(as_sentence, each_sentence(sentences)):
                waiting.append(sentence)
                yield from parts(sentence)

        found = self._find(each_part(), labels, sure)
        if doubt:
            own = schemes.types(self.tag_set(labels))
            found = (_with_doubts(each, doubt, own) for each in found)
        for tags, spans, _ in found:
            sentence = waiting.popleft()
            for first in sentence.breaks:
                more = next(found)
                tags += more.tags
                spans |= {Span(x, first + a, first + b): p for (x, a, b), p in more.spans.items()}
            yield sentence, Found(tags, spans)


def _with_doubts(found: Found, doubt: Doubt, types: Sequence[str]) -> Found:
    if found.inside is None:
        return found
    spans = dict.fromkeys(doubt.spans(found.inside(), types, list(found.spans))) | found.spans
    ordered = sorted(spans, key=lambda span: (span.start, -span.end))
    return Found(schemes.tags_for(ordered, len(found.tags)), {x: spans[x] for x in ordered})
