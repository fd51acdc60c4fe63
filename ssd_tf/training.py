"""From corpora to a trained neural tagger."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np

from seqtag import atomic, blas, schemes, splits
from seqtag.checkpoint import Checkpoint, fingerprint
from seqtag.job import Job
from seqtag.scores import known_words
from seqtag.sentence import Sentence, tags_of
from seqtag.tagger import SOURCE, TARGET, Tagger
from seqtag.textfile import PathLike
from seqtag.vectors import read_vectors
from ssd_tf import warm_start
from ssd_tf.batches import TrainingBatches
from ssd_tf.config import NeuralConfig
from ssd_tf.loop import Loop
from ssd_tf.methods import NEURAL_METHODS
from ssd_tf.network import Network
from ssd_tf.neural_tagger import NeuralTagger
from ssd_tf.stack import KERAS_3, keras
from ssd_tf.vocabulary import Vocabulary, by_key, coverage, word_counts

_SOURCE_DEV_SENTENCES = 1500


def fit(
    job: Job,
    config: NeuralConfig,
    embeddings: PathLike | None = None,
    start: Tagger | None = None,
) -> NeuralTagger:
    """Trains `job.method` from scratch, or from the tagger `start`."""
    if start is not None or not NEURAL_METHODS[job.method].source_first:
        return _fit(job, config, embeddings, start)
    with _source_checkpoint(job, config, embeddings) as checkpoint:
        rest, held_out = splits.hold_out(job.source)
        source_job = dataclasses.replace(
            job,
            method="in_domain",
            source=(),
            target=rest,
            dev=held_out[:_SOURCE_DEV_SENTENCES],
            checkpoint=checkpoint,
            log_dir=job.log_dir and job.log_dir / "source",
            progress=lambda now: job.progress(now._replace(task=f"source {now.task}")),
        )
        source_config = dataclasses.replace(config, batch_size=config.source_batch_size)
        source = _fit(source_job, source_config, embeddings, None)
    config = dataclasses.replace(config, word_size=source.network.config.word_size)
    tagger = _fit(job, config, None, source, new_crf=True)
    tagger.summary |= {
        "embeddings": source.summary["embeddings"],
        "source_dev": source.summary["dev"],
    }
    if checkpoint and not job.cache:
        checkpoint.unlink()
    return tagger


def _source_checkpoint(
    job: Job, config: NeuralConfig, embeddings: PathLike | None
) -> contextlib.AbstractContextManager[Path | None]:
    """Where the source's model trains. In the cache, any later run resumes it at its end."""
    if job.cache is None:
        return contextlib.nullcontext(job.checkpoint and job.checkpoint.with_suffix(".source"))
    file = embeddings and [os.path.abspath(embeddings), os.path.getmtime(embeddings)]
    content = ([sentence.tokens, sentence.tags] for sentence in job.source)
    key = fingerprint([job.seed, config.that_matter(), file, KERAS_3, *content])[:12]
    return atomic.alone(job.cache / f"source-{key}.safetensors")


def _fit(
    job: Job,
    config: NeuralConfig,
    embeddings: PathLike | None,
    start: Tagger | None,
    new_crf: bool = False,
) -> NeuralTagger:
    old = start.network if isinstance(start, NeuralTagger) else None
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

    keras.utils.set_random_seed(job.seed)  # For the initial weights.
    characters = old.vocabulary.characters if old else ()
    tag_sets = {domain: schemes.tag_set(tags_of(corpus)) for domain, corpus in corpora.items()}
    network = Network(config, method, Vocabulary.of(sentences, vectors, characters), tag_sets)
    warm_start.load_vectors(network, vectors)
    if old is not None:
        warm_start.copy_weights(old, network, crfs=not new_crf)
    tagger = NeuralTagger(job.method, network, known_words(sentences))

    # mtcl's languages have a word table each, so a word is rare if it is so in its own language.
    batches = {
        domain: TrainingBatches(
            corpus,
            network.vocabulary,
            tag_sets[domain],
            width=config.char_width,
            size=config.batch_size if domain == TARGET else config.source_batch_size,
            even=config.even_batches,
            unknown_chance=_unknown_chance(
                network, corpus if method.hierarchical else sentences, vectors
            ),
            seed=[job.seed, i],
        )
        for i, (domain, corpus) in enumerate(corpora.items())
    }
    given = [*job.labelled_content(), config.that_matter(job.method), *vectors.values()]
    checkpoint = Checkpoint(job.checkpoint, fingerprint(given))
    loop = Loop(network, batches, lambda: tagger.evaluate(job.dev), job.seed)
    with blas.one_thread():
        tagger.summary = loop.run(checkpoint, job.log_dir, job.progress)
    tagger.summary |= {"config": dataclasses.asdict(config), "embeddings": used}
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
