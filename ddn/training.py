"""From corpora to a trained feature tagger: first the states, then each CRF (Section 4.2)."""

from __future__ import annotations

import dataclasses
import itertools
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from joblib import cpu_count

from ddn.config import FeatureConfig
from ddn.crfsuite import LinearCRF
from ddn.feature_tagger import POS, Extractor, FeatureTagger
from ddn.features import Features
from ddn.hmm import HMM
from ddn.network import DDN
from seqtag import schemes
from seqtag.checkpoint import Checkpoint, State, fingerprint
from seqtag.curves import Curves
from seqtag.errors import UserError
from seqtag.job import Job
from seqtag.progress import Progress
from seqtag.scores import is_span_task, known_words, main_metric
from seqtag.sentence import Sentence, tags_of
from seqtag.tagger import SOURCE, TARGET, Tagger

logger = logging.getLogger(__name__)

_STATE_MODELS = {"hmm": HMM, "ddn": DDN}
_MOST_THREADS = 8  # Each keeps its own table of expected counts.
_SENTENCES_AT_ONCE = 2000
_TRIAL_SENTENCES, _TRIAL_ITERATIONS = 3000, 40
_TRIAL_MARGIN = 0.5  # Shape nearly always helps, so a slight gain does not drop it.


def fit(job: Job, config: FeatureConfig, start: Tagger | None = None) -> FeatureTagger:
    """Trains `job.method`.

    Given a source and a target, or a tagger to `start` from, the earlier tagger's tags become
    features of the target's CRF. That works whatever their labels are.
    """
    run = _Run(job, config, start)
    labelled = job.target or job.source
    guides: dict[str, FeatureTagger] = {}
    if isinstance(start, FeatureTagger):
        if job.unlabelled:
            raise UserError("The model of init_from keeps its own states. Leave unlabelled out.")
        states, guides[SOURCE] = start.extractor.states, start
    else:
        states = run.states()
        if job.source and job.target:
            guides[SOURCE] = run.tagger(SOURCE, job.source, (), states, {})
    tagger = run.tagger(TARGET, labelled, job.dev, states, guides)
    tagger.summary = {
        "dev": tagger.evaluate(job.dev),
        "config": dataclasses.asdict(config),
        "word_shape": run.word_shapes,
        "log_likelihoods": run.facts["curve"],
    }
    return tagger


class _Run:
    """The stages of one job. Each EM iteration and each CRF is checkpointed as it ends."""

    def __init__(self, job: Job, config: FeatureConfig, start: Tagger | None) -> None:
        self._job, self._config = job, config
        given = itertools.chain(
            job.labelled_content(),
            [dataclasses.asdict(config), start.summary if start else None],
            (sentence.columns.get(POS) for sentence in (*job.source, *job.target)),
            (sentence.tokens for sentence in job.unlabelled),
        )
        self._checkpoint = Checkpoint(job.checkpoint, fingerprint(given) if job.checkpoint else "")
        state = self._checkpoint.load()
        if state is not None:
            logger.info("Resuming from the checkpoint")
        self._arrays = dict(state.arrays) if state else {}
        self.facts: dict[str, Any] = state.facts if state else {"curve": []}
        self.word_shapes: dict[str, str] = {}

    def states(self) -> HMM | None:
        """The method's state model, learned from all the text and the first corpus's labels."""
        job, config, curve = self._job, self._config, self.facts["curve"]
        if job.method not in _STATE_MODELS:
            return None
        model = _STATE_MODELS[job.method](
            random_state=job.seed, n_jobs=min(cpu_count(), _MOST_THREADS)
        )
        settings = dataclasses.asdict(config)
        model.set_params(
            **{name: settings[name] for name in model.get_params() if name in settings}
        )
        labelled, more = (job.source, job.target) if job.source else (job.target, ())
        if config.state_labels == POS and _has_pos(labelled):
            labelled = _as_pos(labelled)
        saved = {n.removeprefix("em/"): a for n, a in self._arrays.items() if n.startswith("em/")}
        curves = Curves(
            job.log_dir, [(i, {"em/log_likelihood": x}) for i, x in enumerate(curve, 1)]
        )
        job.progress(Progress("EM", len(curve), config.n_iter))
        text = [*more, *job.unlabelled]
        for value in model._iterate(labelled, tags_of(labelled), text, saved or None):
            curve.append(value)
            curves.add(len(curve), {"em/log_likelihood": value})
            self._save({f"em/{name}": array for name, array in model._state().items()})
            job.progress(Progress("EM", len(curve), config.n_iter, f"log-likelihood {value:.4f}"))
        job.progress(Progress("EM", len(curve), len(curve), f"log-likelihood {curve[-1]:.4f}"))
        return model

    def tagger(
        self,
        stage: str,
        sentences: Sequence[Sentence],
        dev: Sequence[Sentence],
        states: HMM | None,
        guides: Mapping[str, FeatureTagger],
    ) -> FeatureTagger:
        """A CRF for `sentences`, with a POS tagger of its own if they have spans and POS tags."""
        if _has_pos(sentences):
            pos_dev = _as_pos(dev) if _has_pos(dev) else ()
            pos_tagger = self.tagger(f"{stage} POS", _as_pos(sentences), pos_dev, states, {})
            guides = {**guides, POS: pos_tagger}

        def trained(name: str, data: Sequence[Sentence], **changes: Any) -> FeatureTagger:
            config = dataclasses.replace(self._config, **changes)
            return self._crf(f"{stage} {name}", data, Extractor(config, states, guides))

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
        return trained("CRF", sentences, word_shape=shape)

    def _crf(self, task: str, sentences: Sequence[Sentence], extractor: Extractor) -> FeatureTagger:
        config, tags = extractor.config, schemes.tag_set(tags_of(sentences))

        def report(done: int) -> None:
            self._job.progress(Progress(task, done, config.crf_iterations))

        if task in self._arrays:
            crf = LinearCRF(self._arrays[task].tobytes(), tags, self.facts[task])
        else:
            report(0)
            examples = zip(_features(extractor, sentences), tags_of(sentences), strict=True)
            crf = LinearCRF.fit(examples, tags, config.crf_l2, config.crf_iterations, report)
            self.facts[task] = crf.names
            self._save({task: np.frombuffer(crf.model, np.uint8)})
            report(config.crf_iterations)
        return FeatureTagger(self._job.method, extractor, crf, known_words(sentences))

    def _save(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays |= arrays
        self._checkpoint.save(State(self._arrays, self.facts))


def _features(extractor: Extractor, sentences: Sequence[Sentence]) -> Iterator[Features]:
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        yield from extractor(sentences[start : start + _SENTENCES_AT_ONCE], training=True)


def _has_pos(sentences: Sequence[Sentence]) -> bool:
    return all(POS in s.columns for s in sentences) and is_span_task(tags_of(sentences))


def _as_pos(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [Sentence(sentence.tokens, sentence.columns[POS]) for sentence in sentences]
