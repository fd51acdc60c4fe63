"""Running the teacher over the text. It is the slow part, so it keeps what it has done."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from seqtag.system.checkpoint import Checkpoint, Stages, fingerprint
from seqtag.system.progress import Progress
from seqtag.tagging import decoding
from seqtag.tagging.calibrator import Calibrator
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.places import Places
from seqtag.tagging.tagger import TARGET, Tagger
from seqtag.text import schemes
from seqtag.text.gaps import token_gaps
from seqtag.text.sentence import Sentence
from ssd_tf.config.student import StudentConfig
from ssd_tf.distilling.lessons import drawn_paths

_CHUNK = 500  # Sentences between checkpoints.


def taught(
    teacher: Tagger, text: Sequence[Sentence], config: StudentConfig, seed: int, places: Places
) -> list[Sentence]:
    """A copy of each sentence for each pass, with tags drawn from the teacher's distribution."""
    file, words = places.part("teacher").checkpoint, [sentence.tokens for sentence in text]
    copies, heat = config.passes, config.temperature
    stages = Stages(Checkpoint(file, _identity(teacher, words, copies, heat, seed) if file else ""))
    firsts = range(0, len(text), _CHUNK)
    for first in firsts:
        if str(first) not in stages.arrays:
            places.progress(Progress("teacher", first, len(text)))
            generator = np.random.default_rng([seed, first])
            with teacher.caching(places.cache):
                scored = list(teacher.tag_scores(text[first : first + _CHUNK]))
            sharpened = (CRFScores(*(x / heat for x in scores)) for scores in scored)
            paths = [drawn_paths(scores, copies, generator) for scores in sharpened]
            stages.save({str(first): np.hstack(paths)})
    places.progress(Progress("teacher", len(text), len(text)))
    ids = np.hstack([stages.arrays[str(first)] for first in firsts])
    tags = np.array(teacher.tag_sets[TARGET], object)[ids]
    each = np.split(tags, np.cumsum(list(map(len, words)))[:-1], axis=1)
    return [Sentence(w, path) for w, own in zip(words, each, strict=True) for path in own.tolist()]


def completed(teacher: Tagger, labelled: Sequence[Sentence]) -> list[Sentence]:
    """The sentences, with the teacher's answers wherever they are not labelled."""
    found = list(labelled)
    partial = [i for i, sentence in enumerate(found) if token_gaps(sentence)]
    has_spans = schemes.are_span_tags(teacher.tag_set())
    for i, guesses in zip(partial, teacher.tag([found[i].tokens for i in partial]), strict=True):
        tags = list(found[i].tags or guesses)
        unknown = {(t, x) for start, end, x in token_gaps(found[i]) for t in range(start, end)}
        singles = ((tag, t, t + 1) for t, tag in enumerate(guesses))
        for label, start, end in schemes.spans(guesses) if has_spans else singles:
            is_open = all(unknown & {(t, None), (t, label)} for t in range(start, end))
            if is_open and not (has_spans and set(tags[start:end]) - {"O"}):
                tags[start:end] = guesses[start:end]
        found[i] = Sentence(found[i].tokens, tags)
    return found


def calibrator(student: Tagger, teacher: Tagger, text: Sequence[Sentence]) -> Calibrator | None:
    """The curve under which the student is as sure of its entities in `text` as the teacher is."""
    tags, curve, guesses = teacher.tag_set(), teacher.calibrator or float, []
    for sentence, scores in zip(student.annotate(text), teacher.tag_scores(text), strict=True):
        path = np.array([tags.index(tag) for tag in sentence.tags or ()])
        chances = decoding.span_probabilities(*scores, path, tags)
        for entity in sentence.entities or ():
            guesses.append((entity.confidence or 0.0, curve(chances[entity.token_span.start])))
    return Calibrator.fit(guesses)


def _identity(teacher: Tagger, *rest: object) -> str:
    files = teacher.stored().files
    return fingerprint([*(np.frombuffer(files[name], np.uint8) for name in sorted(files)), *rest])
