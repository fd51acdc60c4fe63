"""From corpora to a feature tagger: first the representation, then each CRF (Section 4.2)."""

from __future__ import annotations

import dataclasses
import itertools
import logging
import random
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ddn.config import FeatureConfig
from ddn.representations import learners
from ddn.representations.features import Features, forget_words
from ddn.representations.parts_of_speech import POS, as_pos, has_pos
from ddn.representations.representation import Representation
from ddn.tagger.crfsuite import LinearCRF
from ddn.tagger.feature_tagger import Extractor, FeatureTagger
from seqtag.evaluation.scores import known_words, main_metric
from seqtag.system.checkpoint import Checkpoint, Stages, fingerprint
from seqtag.system.errors import UserError
from seqtag.system.progress import Progress
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import SOURCE, TARGET, Tagger
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of

logger = logging.getLogger(__name__)

_SELF_TRAINING_SENTENCES = 20_000
_SENTENCES_AT_ONCE = 2000
_EXAMPLES_OF_A_TAG, _EXAMPLE_TOKENS = 10, 12  # Of following a guide.
_TRIAL_SENTENCES, _TRIAL_ITERATIONS = 3000, 40
_TRIAL_MARGIN = 0.5  # Shape nearly always helps, so a slight gain does not drop it.

_Words = Container[str] | None  # Those that a CRF's features may spell, if not all.


def fit(job: Job, config: FeatureConfig, start: Tagger | None = None) -> FeatureTagger:
    """Trains `job.method`.

    Given a source and a target, or a tagger to `start` from, the earlier tagger's tags become
    features of the target's CRF. That works whatever their labels are.
    """
    run = _Run(job, config, start)
    guides: dict[str, FeatureTagger] = {}
    if isinstance(start, FeatureTagger):
        if job.unlabelled and job.method != "self_crf":
            raise UserError(
                "The model of `init_from` keeps its own states. Leave `unlabelled` out."
            )
        learned, guides[SOURCE] = start.extractor.representation, start
    else:
        learned = learners.learn(job, config, run.stages)
        if job.source and job.target:
            guides[SOURCE] = run.tagger(SOURCE, job.source, (), learned, {})
    tagger = run.tagger(TARGET, job.labelled, job.dev, learned, guides)
    tagger.summary = {
        "config": dataclasses.asdict(config),
        "word_shape": run.word_shapes,
        "log_likelihoods": run.stages.facts.get("curve", []),
    }
    return tagger


class _Run:
    """The stages of one job. Each EM iteration and each CRF is checkpointed as it ends."""

    def __init__(self, job: Job, config: FeatureConfig, start: Tagger | None) -> None:
        self._job, self._config = job, config
        given = itertools.chain(
            job.labelled_content(),
            [config.that_matter(job.method), start.summary if start else None],
            (sentence.columns.get(POS) for sentence in (*job.source, *job.target)),
            (sentence.tokens for sentence in (*job.unlabelled_source, *job.unlabelled)),
        )
        file = job.places.checkpoint
        self.stages = Stages(Checkpoint(file, fingerprint(given) if file else ""))
        if self.stages.arrays:
            logger.info("Resuming from the checkpoint")
        self.word_shapes: dict[str, str] = {}

    def tagger(
        self,
        stage: str,
        sentences: Sequence[Sentence],
        dev: Sequence[Sentence],
        learned: Representation,
        guides: Mapping[str, FeatureTagger],
    ) -> FeatureTagger:
        """A CRF for `sentences`, with a POS tagger of its own if they have spans and POS tags."""
        if has_pos(sentences):
            pos_dev = as_pos(dev) if has_pos(dev) else ()
            pos_tagger = self.tagger(f"{stage} POS", as_pos(sentences), pos_dev, learned, {})
            guides = {**guides, POS: pos_tagger}

        def trained(
            name: str, data: Sequence[Sentence], words: _Words = None, **changes: Any
        ) -> FeatureTagger:
            config = dataclasses.replace(self._config, **changes)
            return self._crf(f"{stage} {name}", data, Extractor(config, learned, guides), words)

        def trial(shape: str) -> float:
            few = sentences[:: 1 + len(sentences) // _TRIAL_SENTENCES]
            iterations = min(_TRIAL_ITERATIONS, self._config.crf_iterations)
            tagger = trained(
                f"trial, shape {shape}", few, word_shape=shape, crf_iterations=iterations
            )
            scores = tagger.evaluate(dev)
            return float(scores[main_metric(scores)])

        shape = self._config.word_shape
        if shape == "auto":
            shape = "off" if dev and trial("off") > trial("on") + _TRIAL_MARGIN else "on"
        self.word_shapes[stage] = shape
        tagger = trained("CRF", sentences, word_shape=shape)
        if self._job.method != "self_crf" or stage != TARGET or not self._job.unlabelled:
            return tagger
        text = self._job.unlabelled[:: 1 + len(self._job.unlabelled) // _SELF_TRAINING_SENTENCES]
        logger.info("Self-training on %d sentences", len(text))
        guessed = [Sentence(s.tokens, tags) for s, tags in zip(text, tagger.tag(text), strict=True)]
        words = learners.keepable(self._job, self._config)
        retrained = trained("self-trained CRF", [*sentences, *guessed], words, word_shape=shape)
        retrained.known_words = tagger.known_words
        return retrained

    def _crf(
        self, task: str, sentences: Sequence[Sentence], extractor: Extractor, words: _Words
    ) -> FeatureTagger:
        kept = self._job.kept_tags if SOURCE in extractor.guides else ()
        config, tags = extractor.config, schemes.tag_set([*tags_of(sentences), kept])

        def report(done: int) -> None:
            self._job.places.progress(Progress(task, done, config.crf_iterations))

        if task in self.stages.arrays:
            crf = LinearCRF(self.stages.arrays[task].tobytes(), tags, self.stages.facts[task])
        else:
            report(0)
            examples = zip(_features(extractor, sentences, words), tags_of(sentences), strict=True)
            every = itertools.chain(examples, _following(extractor, kept))
            crf = LinearCRF.fit(every, tags, config.crf_l2, config.crf_iterations, report)
            self.stages.facts[task] = crf.names
            self.stages.save({task: np.frombuffer(crf.model, np.uint8)})
            report(config.crf_iterations)
        tagger = FeatureTagger(self._job.method, extractor, crf, known_words(sentences))
        tagger.splitting = self._job.splitting
        return tagger


def _following(extractor: Extractor, tags: Sequence[str]) -> Iterator[tuple[Features, list[str]]]:
    """Examples with no words, which teach a CRF to follow its guide in each of these `tags`."""
    generator, (opening, moves) = random.Random(0), schemes.allowed_transitions(tags)
    odds = np.array([1 if tag[:2] == "B-" else len(tags) / 2 for tag in tags])  # B tags are many.
    for _ in range(_EXAMPLES_OF_A_TAG * len(tags)):
        own, allowed = list[str](), opening
        for _ in range(_EXAMPLE_TOKENS):
            [number] = generator.choices(range(len(tags)), odds * allowed)
            own, allowed = [*own, tags[number]], moves[number]
        yield extractor.add_guide([{"bias": 1.0} for _ in own], SOURCE, own), own


def _features(
    extractor: Extractor, sentences: Sequence[Sentence], words: _Words
) -> Iterator[Features]:
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        some = sentences[start : start + _SENTENCES_AT_ONCE]
        for sentence, features in zip(some, extractor(some, training=True), strict=True):
            if words is not None:
                forget_words(features, sentence.tokens, words)
            yield features
