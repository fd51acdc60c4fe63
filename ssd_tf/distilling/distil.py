"""`distil`: a small, fast tagger from an accurate one. Its neural parts are imported on use."""

from __future__ import annotations

import dataclasses
import logging
import os
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from seqtag.corpora import splits
from seqtag.evaluation.scores import score
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, ignore
from seqtag.system.settings import DEFAULT_PRESET
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.tagging.tagger import TARGET, WINDOW, Tagger
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf import validation
from ssd_tf.config.student import StudentConfig
from ssd_tf.loading import load
from ssd_tf.ops import forks
from ssd_tf.validation import Labelled, Unlabelled

logger = logging.getLogger(__name__)

ENOUGH_WORDS = 50_000
_FEWEST_SENTENCES = 20
_MOST_HELD_OUT = 300


def distil(
    *,
    teacher: Tagger | PathLike,
    unlabelled: Unlabelled,
    target: Labelled = None,
    dev: Labelled = None,
    preset: str = DEFAULT_PRESET,
    seed: int = 0,
    embeddings: PathLike | None = None,
    checkpoint: PathLike | None = None,
    cache_dir: PathLike | None = None,
    progress: OnProgress = ignore,
    **settings: Any,
) -> Tagger:
    """Trains a BiLSTM to tag as `teacher` does. Each corpus is sentences, or a file's path.

    The student's `summary["distillation"]` has the "words" that it learnt from, its "agreement"
    with the teacher on text that was held out, and the teacher's scores on dev, as "teacher_dev".

    Args:
        teacher: Any tagger, or its folder.
        unlabelled: Text like that which the student will tag. The more there is, the better.
        target: Labelled sentences, such as those that the teacher learnt from.
        dev: Labelled sentences that score both taggers, and calibrate the student's confidences.
        preset: "cpu" or "smoke".
        seed: The same seed gives the same student on the same machine.
        embeddings: A file of word vectors for the student.
        checkpoint: A file to keep progress in, with two more beside it. The same call resumes.
        cache_dir: A folder to keep the features of the teacher's encoder in, for later runs.
        progress: As for `train`.
        **settings: Single settings; `ssd-tf distil --helpfull` lists them.

    Raises:
        UserError: If the data or the settings cannot work.

    Example:
        >>> names, cities = ["Ada", "Ben", "Cleo", "Dana", "Eli"], ["Oslo", "Lima", "Pune", "Rome"]
        >>> text = [[name, "left", city] for name in names for city in cities]
        >>> student = ssd_tf.distil(teacher=tagger, unlabelled=text, preset="smoke")
        >>> student.tag([["Ada", "left", "Oslo"]])
        [['B-PER', 'O', 'B-LOC']]
    """
    validation.check_seed(seed)
    config = StudentConfig.from_preset(preset, **settings)
    teacher = load(teacher) if isinstance(teacher, str | os.PathLike) else teacher
    target = validation.corpus_of("target", target, teacher.splitting)
    dev = validation.corpus_of("dev", dev, teacher.splitting)
    _check_labels(teacher, target, dev)
    given = validation.text_of(unlabelled, teacher.splitting)
    text, held_out = _chosen(given, [*target, *dev], config.max_words)
    words = sum(map(len, text))
    if words < ENOUGH_WORDS:
        logger.warning(
            "The student has only %s words to learn from, so it may fall far short of its teacher. "
            "Give %s or more if you can.",
            *(f"{words:,}", f"{ENOUGH_WORDS:,}"),
        )
    forks.refuse_if_forked()
    from ssd_tf.distilling import student as training

    file, cache = (None if path is None else Path(path) for path in (checkpoint, cache_dir))
    places = Places(file, None, cache, progress)
    job = Job("in_domain", target=target, unlabelled=text, seed=int(seed), places=places)
    student = training.fit(job, teacher, config, embeddings)
    student.known_words, student.splitting = teacher.known_words, teacher.splitting
    student.gazetteer = teacher.gazetteer
    with teacher.caching(cache):
        lessons, teacher_dev = list(teacher.annotate(held_out)), dev and teacher.evaluate(dev)
    student.summary["dev"] = student.evaluate(dev) if dev else None
    student.summary["distillation"] = {
        "teacher": teacher.method,
        "config": dataclasses.asdict(config),
        "words": words,
        "agreement": score(lessons, student.tag(held_out)),
        "teacher_dev": teacher_dev or None,
    }
    if dev:
        student.calibrate(dev)
    return student


def _check_labels(teacher: Tagger, target: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
    tags = teacher.tag_sets[TARGET]
    if others := [tag for tag in schemes.tag_set(tags_of(target)) if target and tag not in tags]:
        raise UserError(
            f"The labelled sentences have {', '.join(schemes.types(others) or others)}, which the "
            "teacher never gives. Train the teacher on them first, or leave `target` out."
        )
    if dev:
        validation.check_dev(dev, [Sentence(tags, tags)])


def _chosen(
    text: Sequence[Sentence], labelled: Sequence[Sentence], max_words: int
) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences to learn from, and a twentieth to compare the taggers on.

    Each is taken once, and none that is labelled: the dev set's would flatter the student.
    """
    known = {tuple(part.tokens) for sentence in labelled for part in _parts(sentence)}
    distinct = {tuple(part.tokens): part for sentence in text for part in _parts(sentence)}
    new = [part for tokens, part in distinct.items() if tokens not in known]
    if len(new) < _FEWEST_SENTENCES:
        raise UserError(
            f"The unlabelled text has {len(new)} different sentences besides the labelled ones, "
            f"which is too few to learn from. A student needs about {ENOUGH_WORDS:,} words."
        )
    new, count = splits.sample(new, len(new), "distil"), min(len(new) // 20, _MOST_HELD_OUT)
    before = accumulate(map(len, new[count:]), initial=0)
    kept = [part for part, words in zip(new[count:], before, strict=False) if words < max_words]
    if count + len(kept) < len(new):
        logger.info("Taking %s words of the text. `max_words` sets how many.", f"{max_words:,}")
    return kept, new[:count]


def _parts(sentence: Sentence) -> Iterator[Sentence]:
    """The sentences of a record, each cut to what a tagger reads at once."""
    for start, stop in pairwise([0, *sentence.breaks, len(sentence)]):
        for first in range(start, stop, WINDOW):
            own = slice(first, min(first + WINDOW, stop))
            columns = {name: column[own] for name, column in sentence.columns.items()}
            yield Sentence(sentence.tokens[own], None, columns)
