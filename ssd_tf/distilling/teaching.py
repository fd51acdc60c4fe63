"""Running the teacher over the text. It is the slow part, so it keeps what it has done."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from seqtag.system.checkpoint import Checkpoint, Stages, fingerprint
from seqtag.system.progress import Progress
from seqtag.tagging.decoding import CRFScores
from seqtag.tagging.places import Places
from seqtag.tagging.tagger import TARGET, Tagger
from seqtag.text.sentence import Sentence
from ssd_tf.config.student import StudentConfig
from ssd_tf.distilling.lessons import drawn_paths

_CHUNK = 500  # Sentences between checkpoints.


def taught(
    teacher: Tagger, text: Sequence[Sentence], config: StudentConfig, seed: int, places: Places
) -> list[Sentence]:
    """A copy of each sentence for each pass, with tags drawn from the teacher's distribution.

    No sentence may be longer than a tagger's window.
    """
    file, words = places.part("teacher").checkpoint, [sentence.tokens for sentence in text]
    copies, heat = config.passes, config.temperature
    stages = Stages(Checkpoint(file, _identity(teacher, words, copies, heat, seed) if file else ""))
    firsts = range(0, len(text), _CHUNK)
    for first in firsts:
        places.progress(Progress("teacher", first, len(text)))
        if str(first) not in stages.arrays:
            generator = np.random.default_rng([seed, first])
            with teacher.caching(places.cache):
                scored = list(teacher._scored(text[first : first + _CHUNK], TARGET))
            sharpened = (CRFScores(*(x / heat for x in scores)) for _, [(_, scores)] in scored)
            paths = [drawn_paths(scores, copies, generator) for scores in sharpened]
            stages.save({str(first): np.hstack(paths)})
    places.progress(Progress("teacher", len(text), len(text)))
    ids = np.hstack([stages.arrays[str(first)] for first in firsts])
    tags = np.array(teacher.tag_sets[TARGET], object)[ids]
    each = np.split(tags, np.cumsum(list(map(len, words)))[:-1], axis=1)
    return [Sentence(w, path) for w, own in zip(words, each, strict=True) for path in own.tolist()]


def _identity(teacher: Tagger, *rest: object) -> str:
    files = teacher.stored().files
    return fingerprint([*(np.frombuffer(files[name], np.uint8) for name in sorted(files)), *rest])
