"""From corpora to a trained neural tagger."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Container, Sequence

import numpy as np

from seqtag.corpora.vectors import read_vectors
from seqtag.evaluation.scores import known_words
from seqtag.system import threads
from seqtag.system.checkpoint import fingerprint
from seqtag.system.textfile import PathLike
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import SOURCE, TARGET, WINDOW, Tagger
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.inputs.batches import TrainingBatches
from ssd_tf.inputs.vocabulary import Vocabulary, by_key, coverage, word_counts
from ssd_tf.model.context import Context
from ssd_tf.model.network import Network
from ssd_tf.model.neural_tagger import NeuralTagger
from ssd_tf.ops import device
from ssd_tf.training import ensemble, source_model, warm_start
from ssd_tf.training.loop import Loop
from ssd_tf.training.preparation import capped_source, identity


def fit(
    job: Job,
    config: NeuralConfig,
    embeddings: PathLike | None = None,
    start: Tagger | None = None,
    context: Context | None = None,
) -> NeuralTagger:
    """Trains `job.method` from scratch, or from the tagger `start` and with its context."""
    job = dataclasses.replace(job, source=capped_source(job, config))
    olds = start.networks if isinstance(start, NeuralTagger) else [None]
    single, jobs = dataclasses.replace(config, ensemble=1), []

    def member(own: Job, index: int) -> NeuralTagger:
        jobs.append(own)
        return _fit_member(own, single, embeddings, olds[index % len(olds)], context)

    tagger = ensemble.fit(job, config.ensemble, member)
    for own in jobs:  # Not before: a resumed ensemble starts each member from its source's model.
        source_model.discard(own)
    return tagger


def _fit_member(
    job: Job,
    config: NeuralConfig,
    embeddings: PathLike | None,
    start: Network | None,
    context: Context | None,
) -> NeuralTagger:
    context = (start.context if start else context or Context()).for_training()
    if start:
        return _fit(job, config, None, start, context)
    if not NEURAL_METHODS[job.method].source_first:
        return _fit(job, config, embeddings, None, context)
    with source_model.job_for(job, config, embeddings, context) as source_job:
        source_config = dataclasses.replace(config, batch_size=config.source_batch_size)
        first = _fit(source_job, source_config, embeddings, None, context)
    config = dataclasses.replace(config, word_size=first.network.config.word_size)
    tagger = _fit(job, config, None, first.network, context, new_crf=True)
    tagger.summary |= {
        "embeddings": first.summary["embeddings"],
        "source_dev": first.summary["dev"],
    }
    return tagger


def _fit(
    job: Job,
    config: NeuralConfig,
    embeddings: PathLike | None,
    old: Network | None,
    context: Context,
    new_crf: bool = False,
) -> NeuralTagger:
    method = NEURAL_METHODS[job.method]
    if not job.source:  # A transfer model is being adapted to a target alone.
        method = method.on_target_alone()
    corpora = {TARGET: job.target} | ({SOURCE: job.source} if method.source else {})
    sentences = [sentence for corpus in corpora.values() for sentence in corpus]

    vectors: dict[str, np.ndarray] = {}
    used = None
    if old is not None:
        vectors = warm_start.word_vectors(old)
    elif embeddings is not None:
        vectors = by_key(read_vectors(embeddings, config.max_vectors))
        config = dataclasses.replace(config, word_size=len(next(iter(vectors.values()))))
        name = os.path.basename(embeddings)
        used = {"file": name, "coverage": coverage(name, vectors, job.target)}

    vocabulary = Vocabulary.of(sentences, vectors, old.vocabulary.characters if old else ())
    tag_sets = {domain: schemes.tag_set(tags_of(corpus)) for domain, corpus in corpora.items()}
    network = Network(config, method, vocabulary, tag_sets, context, job.seed)
    warm_start.load_vectors(network, vectors)
    tagger = NeuralTagger(job.method, [network], known_words(sentences))
    with tagger._caching(job.places.feature_cache, job.places.progress):
        # mtcl has a word table for each language, so a word's own language decides its rarity.
        batches = {
            domain: TrainingBatches(
                corpus,
                vocabulary,
                tag_sets[domain],
                width=config.char_width,
                size=config.source_batch_size if domain == SOURCE else config.batch_size,
                even=config.even_batches,
                unknown_chance=_unknown_chance(
                    network, corpus if method.hierarchical else sentences, vectors
                ),
                seed=[job.seed, i],
                context=context,
            )
            for i, (domain, corpus) in enumerate(corpora.items())
        }
        if old is None:
            network.assign(context.moments([sentence.tokens[:WINDOW] for sentence in job.target]))
        else:
            warm_start.copy_weights(old, network, crfs=not new_crf)
        given = [
            *job.labelled_content(),
            *identity(job.method, config, context),
            *vectors.values(),
        ]
        loop = Loop(network, batches, lambda: tagger.evaluate(job.dev), job.seed)
        with threads.one_thread():
            tagger.summary = loop.run(job.places, fingerprint(given))
    tagger.summary |= {
        "config": dataclasses.asdict(config),
        "embeddings": used,
        "device": device.name(),
    }
    tagger.summary |= {"encoder": context.description(), "source_sentences_used": len(job.source)}
    return tagger


def _unknown_chance(
    network: Network, sentences: Sequence[Sentence], pretrained: Container[str]
) -> np.ndarray:
    """For each word id, how often training shows it as the unknown word.

    Rare words are hidden most, as in Kiperwasser and Goldberg (2016): they are the ones that
    resemble the unseen words of new text.
    """
    config, vocabulary = network.config, network.vocabulary
    chance = np.full(vocabulary.trained_size, config.word_dropout)
    for word, count in word_counts(sentences).items():
        if word not in pretrained:
            rare = config.rare_dropout / (config.rare_dropout + count)
            chance[vocabulary.word_ids[word]] = max(rare, config.word_dropout)
    return chance
