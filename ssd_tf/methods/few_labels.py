"""Our own methods, whose names end in `_plus`. They are made for a target with few labels.

A network learns the source first. Its predictions on the target then match the two sets of types,
and it goes on with both corpora for a time that follows the target's size. Last, a classifier
learns the types of whole entities, or if the target was all that it had, a CRF over words joins it.
None of this needs a dev set.
"""

from __future__ import annotations

import dataclasses
import math

from seqtag.evaluation.outcomes import is_span_task
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import SOURCE, TARGET, WINDOW
from seqtag.text import schemes
from seqtag.text.sentence import tags_of
from ssd_tf.config.methods import NEURAL_METHODS, Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.inputs import label_matching
from ssd_tf.inputs.label_matching import Matching
from ssd_tf.methods import source_model
from ssd_tf.model.network import Network
from ssd_tf.model.neural_tagger import NeuralTagger
from ssd_tf.model.span_typer import SpanTyper
from ssd_tf.model.word_crf import WordCRF
from ssd_tf.training.fitting import Start, fit_network

_FEWEST_TO_SELECT = 100  # Dev sentences. With fewer, the best step is the luckiest.


def fit(job: Job, config: NeuralConfig, start: Start) -> NeuralTagger:
    """Trains one network of `job.method`."""
    method, facts = NEURAL_METHODS[job.method], {}
    if start.network:
        method = dataclasses.replace(method, shared_labels=start.network.method.shared_labels)
    elif job.source and method.source:
        same_task = is_span_task(tags_of(job.source)) == is_span_task(tags_of(job.target))
        method = dataclasses.replace(
            method, shared_labels=same_task and config.share_labels != "off"
        )
        schedule = _sized(config, len(job.source) / config.source_batch_size, config.source_epochs)
        alone = Method(method.encoders, method.attention)
        first = source_model.fit(job, schedule, alone, start, select=False)
        facts["embeddings"] = first.summary["embeddings"]
        # Words that the source's model learnt are not pretrained, and are still hidden when rare.
        start = Start(start.context, None, first.network, [SOURCE], bool(start.embeddings))
    if not job.source:
        method = method.on_target_alone()
    matching = _match(job, start.network) if start.network and method.shared_labels else None
    if matching:
        facts["label_matching"] = matching.to_json()
    own = job if len(job.dev) >= _FEWEST_TO_SELECT else dataclasses.replace(job, dev=())
    schedule = _sized(config, len(job.target) / config.batch_size, config.target_epochs)
    tagger = fit_network(own, schedule, method, start, matching)
    tagger.summary |= facts
    tagger.summary["config"]["rounds"] = config.rounds  # The limit, as it was given.
    return tagger


def finish(tagger: NeuralTagger, job: Job, config: NeuralConfig) -> None:
    """Gives a network, or an ensemble, its classifier of whole entities or its CRF over words."""
    network, places = tagger.network, job.places
    encoder, has_vectors = network.context.encoder, network.vocabulary.frozen
    has_more = encoder or has_vectors or network.context.fixed_widths or SOURCE in network.crfs
    if config.word_crf and not has_more:
        tagger.word_crf = WordCRF.fit(job.target, tagger.tag_sets[TARGET])
    if config.type_spans and network.reads_vectors and encoder:
        text = [sentence.tokens[:WINDOW] for sentence in job.target]
        gold = [tags[:WINDOW] for tags in tags_of(job.target)]
        if is_span_task(gold):
            vectors = encoder.features(text, places.feature_cache, places.progress)
            novelty = tagger.summary.get("label_matching", {}).get("novelty", 1.0)
            tagger.typer = SpanTyper.fit(vectors, gold, tagger.tag_sets[TARGET], novelty)


def _sized(config: NeuralConfig, batches: float, epochs: int) -> NeuralConfig:
    """The schedule with no more rounds than `epochs` passes over that many `batches` need."""
    needed = math.ceil(epochs * math.ceil(batches) / config.model_steps)
    return dataclasses.replace(config, rounds=min(config.rounds, needed))


def _match(job: Job, network: Network) -> Matching:
    """Matches the target's types with those of the CRF in `network` that knows the source.

    A small sample can lack a type by chance, so those of the dev set and of the map count too.
    """
    sentences, domain = [*job.target, *job.dev], SOURCE if SOURCE in network.crfs else TARGET
    model = NeuralTagger(job.method, [network], ())
    with model.caching(job.places.feature_cache, job.places.progress):
        predicted = model.tag(sentences, labels=domain)
    gold = tags_of(sentences)
    prefix = "B-" if is_span_task(gold) else ""
    target_tags = schemes.tag_set([*gold, job.kept_tags, [prefix + x for x in job.label_map]])
    source_tags = schemes.tag_set([model.tag_sets[domain], *tags_of(job.source)])
    return label_matching.match(source_tags, target_tags, predicted, gold, job.label_map)
