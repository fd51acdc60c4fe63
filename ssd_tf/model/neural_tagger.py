"""A trained network as a tagger, and as a model folder."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import tensorflow as tf

from ddn.representations.representation import Representation, numbered
from seqtag.system import threads
from seqtag.system.progress import OnProgress, ignore
from seqtag.tagging import decoding
from seqtag.tagging.model_folder import Stored
from seqtag.tagging.tagger import Tagger
from seqtag.text.sentence import Decoded, Sentence, Tokens
from ssd_tf.config.methods import NEURAL_KIND, Method
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.inputs.batches import Batch, Encoded
from ssd_tf.inputs.vocabulary import Vocabulary
from ssd_tf.model.context import Context, open_encoder
from ssd_tf.model.network import Network


class NeuralTagger(Tagger):
    """Tags with a `Network`, or with the mean scores of several that share a vocabulary."""

    def __init__(
        self, method: str, networks: Sequence[Network], known_words: Iterable[str]
    ) -> None:
        network = networks[0]
        super().__init__(method, {d: crf.tags for d, crf in network.crfs.items()}, known_words)
        self.network, self.networks = network, list(networks)
        self._predictors = {
            domain: tf.function(
                functools.partial(self._predict, domain),
                input_signature=[network.batch_spec],
                autograph=False,
            )
            for domain in network.crfs
        }

    def _predict(self, domain: str, batch: Batch) -> tuple[tf.Tensor, ...]:
        each = zip(*(network.scores(batch, domain) for network in self.networks), strict=True)
        emissions, transitions = (sum(rest, first) / len(self.networks) for first, *rest in each)
        scores = emissions, transitions
        crf = self.network.crfs[domain]
        return scores if crf.compiled else (*scores, crf.decode(scores, batch.lengths))

    def _decode(self, pieces: Sequence[Sentence], domain: str, confidence: bool) -> list[Decoded]:
        tags = self.tag_sets[domain]
        encoded = self._encoded([piece.tokens for piece in pieces])
        results = [Decoded([])] * len(pieces)
        groups, predict = list(encoded.by_length()), self._predictors[domain]
        with threads.one_thread(), ThreadPoolExecutor(threads.useful_threads()) as pool:
            found = list(pool.map(predict, map(encoded.batch, groups)))
        for rows, outputs in zip(groups, found, strict=True):
            emissions, transitions, *paths = (output.numpy() for output in outputs)
            for i, row in enumerate(rows.tolist()):
                length = len(pieces[row])
                pairs = transitions[None] if transitions.ndim == 2 else transitions[i, :length]
                scores = emissions[i, :length], pairs
                path = paths[0][i, :length] if paths else decoding.best_path(*scores)
                results[row] = decoding.decoded(*scores, path, tags, confidence)
        return results

    @contextlib.contextmanager
    def _caching(self, folder: Path | None, report: OnProgress = ignore) -> Iterator[None]:
        context = self.network.context
        before, context.cache, context.report = (context.cache, context.report), folder, report
        try:
            yield
        finally:
            context.cache, context.report = before

    def latents(self, sentences: Sequence[Tokens], domain: str) -> list[dict[str, np.ndarray]]:
        """Each sentence's latent variables by their encoder's role. [tokens, latent_size]"""
        network, encoded = self.network, self._encoded(sentences)
        results: list[dict[str, np.ndarray]] = [{} for _ in sentences]
        for rows in encoded.by_length():
            batch = tf.nest.map_structure(tf.constant, encoded.batch(rows))
            with threads.one_thread():
                found = network.encode(network.embed(batch, domain), batch.lengths, domain)
            for role, values in found.items():
                for row, padded in zip(rows, values.numpy(), strict=True):
                    results[row][role] = padded[: len(sentences[row])]
        return results

    def _encoded(self, sentences: Sequence[Tokens]) -> Encoded:
        network = self.network
        return Encoded(sentences, network.vocabulary, network.config.char_width, network.context)

    def _stored(self) -> Stored:
        network, vocabulary = self.network, self.network.vocabulary
        description = {
            "method": self.method,
            "tag_sets": self.tag_sets,
            "architecture": dataclasses.asdict(network.method),
            "config": dataclasses.asdict(network.config) | {"ensemble": len(self.networks)},
            "encoder": network.context.description(),
            "summary": self.summary,
        }
        words = {
            "trained": vocabulary.trained,
            "frozen": vocabulary.frozen,
            "characters": vocabulary.characters,
            "known": sorted(self.known_words),
        }
        files = {"vocabulary.json": json.dumps(words).encode()}
        first, *others = ({n: v.numpy() for n, v in e.variables.items()} for e in self.networks)
        # What training left alone, such as pretrained vectors, is stored once.
        others = [{n: v for n, v in e.items() if not np.array_equal(v, first[n])} for e in others]
        for index, weights in enumerate([first, *others]):
            files[_weights_file(index)] = safetensors.numpy.save(weights)
        return Stored(NEURAL_KIND, description, files | network.context.states.files())

    @classmethod
    def from_stored(cls, stored: Stored) -> NeuralTagger:
        """The tagger that was saved as `stored`."""
        description, words = stored.description, json.loads(stored.files["vocabulary.json"])
        architecture: dict[str, Any] = dict(description["architecture"])
        architecture["encoders"] = tuple(architecture["encoders"])
        config = NeuralConfig.from_stored(description["config"])
        encoder = open_encoder(config, description.get("encoder"))
        context = Context(encoder, Representation.from_files(stored.files))
        vocabulary = Vocabulary(words["trained"], words["frozen"], words["characters"])
        shared = config, Method(**architecture), vocabulary, description["tag_sets"]
        first, networks = safetensors.numpy.load(stored.files[_weights_file(0)]), []
        for index in range(config.ensemble):
            own = safetensors.numpy.load(stored.files[_weights_file(index)]) if index else {}
            network = Network(*shared, context.for_training() if index else context)
            network.assign({name: own.get(name, first[name]) for name in network.variables})
            networks.append(network)
        tagger = cls(description["method"], networks, words["known"])
        tagger.summary = description["summary"]
        return tagger


def _weights_file(index: int) -> str:
    return f"{numbered('weights', index)}.safetensors"
