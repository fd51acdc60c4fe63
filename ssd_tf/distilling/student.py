"""Training the student: on the teacher's lessons, and then briefly on the labelled sentences."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Set

from seqtag.evaluation.outcomes import is_span_task
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import TARGET, Tagger
from seqtag.text.sentence import tags_of
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.student import StudentConfig
from ssd_tf.distilling import lessons, pieces, teaching
from ssd_tf.model.context import Context
from ssd_tf.training.fitting import Start, fit_network

_BATCH, _ROUND, _CHECKPOINT_STEPS, _DROPOUT = 32, 20, 500, 0.2
_GOLD_BATCH, _GOLD_RATE = 16, 0.1  # A higher share of the rate would undo the lessons.
_WORD_SIZE = 50  # Only common words have a vector, and the LSTM's time goes with its input's width.


def fit(
    job: Job, teacher: Tagger, config: StudentConfig, embeddings: PathLike | None, words: Set[str]
) -> Tagger:
    """The student of `teacher`, from the job's unlabelled text and its target.

    Its vocabulary has none but these `words`, and any of the `embeddings`.
    """
    text = [*job.unlabelled, *job.target]
    context = Context(pieces=pieces.of_teacher(teacher, text, config.piece_size))
    corpus = teaching.taught(teacher, job.unlabelled, config, job.seed, job.places)
    corpus += [*job.target] * config.passes
    if config.swap_share and is_span_task(tags_of(corpus)):
        corpus = lessons.swapped(corpus, config.swap_share, job.seed)
    network = NeuralConfig(
        units=config.units,
        word_size=_WORD_SIZE,
        learning_rate=config.learning_rate,
        dropout=_DROPOUT,
        rare_dropout=config.passes,  # A word that the text has once is in that many copies.
        batch_size=_BATCH,
        pretrain_steps=0,
        rounds=math.ceil(max(config.least_steps, len(corpus) / _BATCH) / _ROUND),
        model_steps=_ROUND,
        eval_steps=_CHECKPOINT_STEPS,
    )
    method, tags = NEURAL_METHODS[job.method], teacher.tag_sets[TARGET]
    first = Job(job.method, target=corpus, seed=job.seed, places=job.places.part("network"))
    student = fit_network(
        first, network, method, Start(context, embeddings, tags=tags, words=words)
    )
    if job.target and config.gold_passes:
        network = dataclasses.replace(
            student.network.config,
            learning_rate=config.learning_rate * _GOLD_RATE,
            batch_size=_GOLD_BATCH,
            rounds=config.gold_passes,
            model_steps=math.ceil(len(job.target) / _GOLD_BATCH),
        )
        places = job.places.titled("{} on the labels")
        last = Job(job.method, target=job.target, seed=job.seed, places=places)
        start = Start(context, None, student.network, tags=tags)
        used = student.summary["embeddings"]
        student = fit_network(last, network, method, start)
        student.summary["embeddings"] = used
    return student
