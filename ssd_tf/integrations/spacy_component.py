"""A spaCy pipeline component that sets `doc.ents`. spaCy imports this through an entry point.

spaCy reads the factory's annotations, and some of its versions cannot if they are postponed.
"""

import functools
import operator
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike
from seqtag.tagging.tagger import TARGET, Tagger
from seqtag.text import schemes
from seqtag.text.sentence import Entity
from ssd_tf.loading import load

_NAME = "ssd_tf"


@Language.factory(_NAME, assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"])
def make_component(
    nlp: Language,
    name: str,
    model_dir: str,
    labels: str = TARGET,
    min_confidence: float = 0.0,
    overwrite_ents: bool = False,
) -> "EntityComponent":
    """What `nlp.add_pipe("ssd_tf", config={"model_dir": ...})` calls."""
    return EntityComponent(model_dir, labels, min_confidence, overwrite_ents)


def _add_confidence() -> None:
    """Not done on import, since spaCy imports this for pipelines that never use the component."""
    if not Span.has_extension("confidence"):
        Span.set_extension("confidence", default=None)


class EntityComponent:
    """Tags each document's text as `Tagger.extract` does, with the model's own tokeniser.

    An entity is widened to spaCy's tokens, and its confidence is in `span._.confidence`. Where it
    overlaps one that an earlier component set, that one stays, unless `overwrite_ents`.
    `doc.ents` cannot overlap, so all that the model found are also in `doc.spans["ssd_tf"]`.
    """

    def __init__(
        self, model_dir: str, labels: str, min_confidence: float, overwrite_ents: bool
    ) -> None:
        self._model_dir = os.path.abspath(model_dir)
        self._labels, self._min_confidence = labels, min_confidence
        self._overwrite_ents = overwrite_ents
        _add_confidence()

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        _add_confidence()

    @functools.cached_property
    def tagger(self) -> Tagger:
        """Loaded on first use, since a saved pipeline has its own copy and needs no `model_dir`."""
        tagger = load(self._model_dir)
        if not schemes.are_span_tags(tagger.tag_sets.get(self._labels, ())):
            raise UserError(f"The model {self._model_dir} tags single tokens, and not entities.")
        return tagger

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Yields each document with its entities set, tagging `batch_size` of them together."""
        for docs in minibatch(stream, batch_size):
            found = self.tagger.extract(
                [doc.text for doc in docs], labels=self._labels, min_confidence=self._min_confidence
            )
            for doc, document in zip(docs, found, strict=True):
                self._set_entities(doc, document.entities)
                yield doc

    def _set_entities(self, doc: Doc, entities: Iterable[Entity]) -> None:
        # Widening can bring two entities onto one token, which goes to the surer of them.
        ours = [
            (span, e.confidence)
            for e in sorted(entities, key=operator.attrgetter("confidence"), reverse=True)
            if (span := doc.char_span(e.span.start, e.span.end, e.label, alignment_mode="expand"))
        ]
        earlier = [(span, span._.confidence) for span in doc.ents]
        doc.spans[_NAME] = sorted(span for span, _ in ours)
        for span, confidence in reversed(ours):
            span._.confidence = confidence
        kept, taken = [], set[int]()
        for span, confidence in ours + earlier if self._overwrite_ents else earlier + ours:
            if taken.isdisjoint(tokens := range(span.start, span.end)):
                taken.update(tokens)
                span._.confidence = confidence
                kept.append(span)
        doc.set_ents(kept)

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        """Saves the model in the pipeline's folder."""
        self.tagger.save(path, overwrite=True)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> "EntityComponent":
        """Loads the model that `to_disk` saved."""
        self.tagger = load(path)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The model's files. It is no pickle, since loading one can run code."""
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            return srsly.msgpack_dumps({f.name: f.read_bytes() for f in Path(folder).iterdir()})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "EntityComponent":
        """Loads the model that `to_bytes` gave."""
        with tempfile.TemporaryDirectory() as folder:
            for name, content in srsly.msgpack_loads(data).items():
                Path(folder, Path(name).name).write_bytes(content)
            return self.from_disk(folder)
