"""From a job to a span model: where it starts, which types it has, and what it learns from."""

from __future__ import annotations

import copy
import dataclasses
import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import safetensors.numpy

from seqtag.evaluation.outcomes import is_span_task
from seqtag.evaluation.scores import known_words
from seqtag.system.checkpoint import fingerprint
from seqtag.system.errors import UserError
from seqtag.system.progress import OnProgress, ignore
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import SOURCE, TARGET, Tagger
from seqtag.text.sentence import tags_of
from ssd_tf.config.priming import PrimingConfig
from ssd_tf.config.spans import PRIMING, SpanConfig
from ssd_tf.encoders import adapters, hub, primed
from ssd_tf.encoders.trainable import TrainableEncoder
from ssd_tf.inputs.candidates import Example, words_of_name
from ssd_tf.methods.spans import examples, first_guesses, general, memory, tuning
from ssd_tf.methods.spans.lessons import Course, Lessons
from ssd_tf.model.keras_span_tagger import KerasSpanTagger, adapted
from ssd_tf.model.saved_span_tagger import SavedSpanTagger
from ssd_tf.model.span_head import SpanHead
from ssd_tf.model.span_tagger import Reading, Types
from ssd_tf.ops import device, stack

logger = logging.getLogger(__name__)

_BIAS = 0.6
_SAMPLE = 100  # Sentences of a type, on which means and deviations are measured.


def fit(job: Job, config: SpanConfig, encoder: str | None, start: Tagger | None) -> SavedSpanTagger:
    """Trains on the job's target and its near source, or on that source alone."""
    labelled, source = (job.target, job.near_source) if job.target else (job.near_source, ())
    if not all(is_span_task(tags_of(each)) for each in (labelled, source) if each):
        raise UserError("spans finds entities, but these tags are of single tokens.")
    texts = {TARGET: examples.examples_of(labelled), SOURCE: examples.examples_of(source)}
    old = start if isinstance(start, SavedSpanTagger) else _untrained(str(encoder), texts, job)
    if old.is_general:
        old = copy.copy(old)
        old.types = {} if PRIMING in old.summary else old.types
        guesses = _is_primed(old) and examples.have_capitals(texts[TARGET])
        old.reading = old.reading._replace(guesses_capitals=guesses)
    _vectors(old, _sample(texts[TARGET]), job, job.places.progress)
    share, held = 1.0, list[int]()
    with old.caching(job.places.feature_cache):
        rows, table = _table(old, texts, job)
        if old.types:
            taught = {rows[x][label] for x in rows for label in examples.labels_of(texts[x])}
            held = sorted({rows[TARGET][label] for label in old.types[TARGET].labels} - taught)
            texts[TARGET] = first_guesses.with_known_types(old, texts[TARGET])
        sample = _sample(texts[TARGET])
        if (old.types or _is_primed(old)) and not source:
            untaught = old.with_types(Types(list(rows[TARGET]), table))
            share = first_guesses.rate_share(untaught, sample)
    reading = Reading(examples.widest(texts[TARGET]), examples.are_nested(texts[TARGET]), _BIAS)
    reading = reading._replace(guesses_capitals=old.reading.guesses_capitals)
    if not old.is_general:
        widest, nested = max(reading.widest, old.reading.widest), old.reading.nested
        reading = reading._replace(widest=widest, nested=nested or reading.nested)
    courses = [Course(texts[domain], rows[domain]) for domain in rows]
    lessons = Lessons(courses, len(table), reading.widest, config, job.seed)
    passes = math.ceil(config.span_epochs * len(texts[TARGET]) / config.span_batch)
    steps, words = max(config.span_steps, passes), _words(old, lessons, config, job)
    first = old.weights | {tuning.TYPES: table}
    given = [old.encoder.cache_key, config.that_matter(job.method), job.seed, rows, texts]
    learnt = [old.weights[name] for name in sorted(old.weights)] if old.types else []
    run = fingerprint([*given, sorted(words.variables), *learnt])
    schedule = tuning.Schedule(steps, share, held)
    weights, done = tuning.tuned(first, words, lessons, schedule, config, job.seed, job.places, run)
    table = weights.pop(tuning.TYPES)
    types = {domain: Types(list(x), table[list(x.values())]) for domain, x in rows.items()}
    known = {*old.known_words, *known_words([*labelled, *source])}
    # Adapters that were tuned are not compiled for the sake of one fold's score.
    kind = KerasSpanTagger if words.variables else type(old)
    tagger = kind(old.base, weights, types, reading, known)
    tagger.weights = memory.remembered(sample, _vectors(tagger, sample, job)) | weights
    tagger.summary = {
        "config": dataclasses.asdict(config),
        "encoder": dict(old.encoder.record),
        "device": device.name(),
        "steps": done,
        "adapters_tuned": bool(words.variables),
        "source_sentences_used": len(source),
    }
    return tagger


def _untrained(encoder: str, texts: Mapping[str, Sequence[Example]], job: Job) -> SavedSpanTagger:
    """The primed model of `encoder`, or else one with random span layers."""
    located = primed.locate(encoder)
    if weights := primed.weights(located):
        return general.of_weights(located, safetensors.numpy.load(weights))
    bare = adapted(located, {})
    head = SpanHead(bare.width, min(bare.width, PrimingConfig().head_units), job.seed)
    text = [example.tokens for example in _sample(texts[TARGET])]
    head.standardise_by(np.concatenate(bare.features(text, job.places.feature_cache, ignore)))
    return general.of_weights(located, {name: x.numpy() for name, x in head.variables.items()})


def _is_primed(model: SavedSpanTagger) -> bool:
    return any(name.startswith(adapters.PREFIX) for name in model.weights)


def _sample(every: Sequence[Example]) -> list[Example]:
    """The first few examples of each type."""
    counts, chosen = Counter[str](), []
    for example in every:
        labels = examples.labels_of([example])
        if any(counts[label] < _SAMPLE for label in labels):
            counts.update(labels)
            chosen.append(example)
    return chosen or list(every[:_SAMPLE])


def _vectors(
    model: SavedSpanTagger, own: Sequence[Example], job: Job, report: OnProgress = ignore
) -> list[np.ndarray]:
    text = [example.tokens for example in own]
    return model.reading.features(model.encoder, text, job.places.feature_cache, report)


def _table(
    old: SavedSpanTagger, texts: Mapping[str, Sequence[Example]], job: Job
) -> tuple[dict[str, dict[str, int]], np.ndarray]:
    """Each domain's rows by label, and the vectors that those start from.

    A source's type shares the row of the target's that has its name, or that the job maps to it.
    """
    kept = dict(zip(*old.types[TARGET], strict=True)) if old.types else {}
    labels = {*kept, *job.label_map, *examples.labels_of(texts[TARGET])}
    others = examples.labels_of(texts[SOURCE])
    labels |= others & examples.labels_of(examples.examples_of(job.dev))  # A sample may lack one.
    if labels < others and len(labels) > len(others) / 2 and _is_primed(old):
        asking, sample = old.with_types(old.named(sorted(others))), _sample(texts[TARGET])
        if absent := first_guesses.absent_by_chance(asking, sample, others - labels):
            logger.info(
                "The target seems to lack %s by chance, so the source's is kept.",
                ", ".join(sorted(absent)),
            )
            labels |= absent
    names = sorted(labels)
    rows = {TARGET: {label: row for row, label in enumerate(names)}}
    alike = {words_of_name(label): row for label, row in rows[TARGET].items()}
    alike |= {words_of_name(theirs): rows[TARGET][ours] for ours, theirs in job.label_map.items()}
    for label in sorted(others):
        row = alike.pop(words_of_name(label), len(names))
        rows.setdefault(SOURCE, {})[label] = row
        names += [label] if row == len(names) else []
    table = old.named(names).vectors
    for label, vector in kept.items():
        table[rows[TARGET][label]] = vector
    return rows, table


def _words(
    old: SavedSpanTagger, lessons: Lessons, config: SpanConfig, job: Job
) -> tuning.Frozen | tuning.Adapting:
    if config.tune_adapters == "on" or (config.tune_adapters == "auto" and stack.HAS_GPU):
        own = adapters.among(old.weights)
        bare = TrainableEncoder(hub.found(old.base), adapters.depth(own), 0)
        start = own or adapters.fresh(bare.weights, PrimingConfig().rank, job.seed)
        return tuning.Adapting(bare, start)
    text = lessons.text()
    vectors = old.reading.features(old.encoder, text, job.places.feature_cache, job.places.progress)
    return tuning.Frozen(dict(zip(text, vectors, strict=True)))
