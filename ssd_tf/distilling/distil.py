"""`distil`: a small, fast tagger from an accurate one. Its neural parts are imported on use."""

from __future__ import annotations

import copy
import dataclasses
import functools
import logging
import os
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from seqtag.evaluation.scores import score
from seqtag.migrations import checkpoints
from seqtag.migrations.checkpoints import Way
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, ignore
from seqtag.system.settings import DEFAULT_PRESET
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.tagging.rules_alone import RulesAlone
from seqtag.tagging.tagger import TARGET, WINDOW, Tagger
from seqtag.tagging.trained_on import TrainedOn
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, part_of, parts, tags_of
from ssd_tf import corpora, validation
from ssd_tf.config.student import StudentConfig
from ssd_tf.corpora import Labelled, Unlabelled
from ssd_tf.inputs.vocabulary import keepable_keys
from ssd_tf.loading import load
from ssd_tf.onnx.compiled_network import CompiledNetworkTagger
from ssd_tf.ops import forks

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
    """Trains a BiLSTM to tag as `teacher` does. Each corpus is as for `train`.

    The student tags without TensorFlow, and can still be adapted and exported.
    It holds no rare word of the unlabelled text, and no address or number from it.
    Its `summary["distillation"]` has the "words" that it learnt from, its "agreement" with the
    teacher on text that was held out, and the teacher's scores on dev, as "teacher_dev".

    Args:
        teacher: Any tagger, or its folder.
        unlabelled: Text like that which the student will tag. The more there is, the better.
        target: Labelled sentences, such as those that the teacher learnt from. It fills their gaps.
        dev: Labelled sentences that score both taggers, and calibrate the student's confidences.
            Without them it is calibrated on the teacher's.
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
    if isinstance(teacher, RulesAlone):
        raise UserError(
            "The teacher has only rules and built-in types, which are fast already. Tag with those."
        )
    kept, teacher = teacher.rules, teacher.with_rules(None)  # They are passed on, not learnt.
    rules = teacher.splitting
    labelled, dev = corpora.labelled("target", target, rules), corpora.labelled("dev", dev, rules)
    _check_labels(teacher, labelled, dev)
    file, cache = (None if path is None else Path(path) for path in (checkpoint, cache_dir))
    job = Job(
        "in_domain",
        target=labelled,
        dev=dev,
        unlabelled=corpora.unlabelled(unlabelled, rules),
        seed=int(seed),
        places=Places(file, None, cache, progress),
    )
    student = checkpoints.resumed(functools.partial(_student, teacher, job, config, embeddings))
    student.rules = kept
    return student


def _student(
    teacher: Tagger, job: Job, config: StudentConfig, embeddings: PathLike | None, way: Way
) -> Tagger:
    target, dev = job.target, job.dev
    if way.learns_splitting:
        target = corpora.split_anew(target, teacher.splitting)
    known = [*target, *corpora.split_anew(dev, teacher.splitting)]
    text, held_out = _chosen(job.unlabelled, known, config.max_words, way)
    words = sum(map(len, text))
    if words < ENOUGH_WORDS:
        logger.warning(
            "The student has only %s words to learn from, so it may fall far short of its teacher. "
            "Give %s or more if you can.",
            *(f"{words:,}", f"{ENOUGH_WORDS:,}"),
        )
    forks.refuse_if_forked()
    from ssd_tf.distilling import student as training
    from ssd_tf.distilling import teaching

    with teacher.caching(job.places.cache):
        own = dataclasses.replace(job, target=teaching.completed(teacher, target), unlabelled=text)
    keys = keepable_keys(job.unlabelled, target)
    student = CompiledNetworkTagger.of(training.fit(own, teacher, config, embeddings, keys))
    student.known_words, student.splitting = teacher.known_words, teacher.splitting
    student.gazetteer = teacher.gazetteer
    student.trained_on = (teacher.trained_on or TrainedOn()).with_(target)
    with teacher.caching(job.places.cache):
        lessons, teacher_dev = list(teacher.annotate(held_out)), dev and teacher.evaluate(dev)
        if student.trained_on.lacks_most_of(dev):
            student.calibrate(dev)
        elif schemes.are_span_tags(teacher.tag_set()):
            student.calibrator = teaching.calibrator(
                student, _calibrated(teacher, target), held_out
            )
    student.summary["dev"] = student.evaluate(dev) if dev else None
    student.summary["distillation"] = {
        "teacher": teacher.method,
        "config": dataclasses.asdict(config),
        "words": words,
        "agreement": score(lessons, student.tag(held_out)),
        "teacher_dev": teacher_dev or None,
    }
    return student


def _calibrated(teacher: Tagger, labelled: Sequence[Sentence]) -> Tagger:
    """A teacher that is not calibrated becomes so, if it is known not to have seen the labels."""
    if teacher.calibrator or not teacher.trained_on or all(teacher.trained_on.among(labelled)):
        return teacher
    teacher = copy.copy(teacher)
    teacher.calibrate(labelled)
    return teacher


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
    text: Sequence[Sentence], labelled: Sequence[Sentence], max_words: int, way: Way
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
    rest, held_out = way.set_aside(new, min(len(new) // 20, _MOST_HELD_OUT), "distil")
    before = accumulate(map(len, rest), initial=0)
    kept = [part for part, words in zip(rest, before, strict=False) if words < max_words]
    if len(kept) < len(rest):
        logger.info("Taking %s words of the text. `max_words` sets how many.", f"{max_words:,}")
    return kept, held_out


def _parts(sentence: Sentence) -> Iterator[Sentence]:
    """The sentences of a record, each cut to what a tagger reads at once."""
    for part in parts(sentence):
        for first in range(0, len(part), WINDOW):
            yield part_of(part, first, min(first + WINDOW, len(part)))
