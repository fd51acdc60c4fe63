"""From a checked job to a tagger of either family, which is imported only when it is needed."""

from __future__ import annotations

import copy
import dataclasses
import logging
from typing import Any

from ddn.config import FeatureConfig
from seqtag.corpora import splits
from seqtag.system.textfile import PathLike
from seqtag.tagging.gazetteer import Gazetteer
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from ssd_tf import validation
from ssd_tf.config.methods import AUTO, NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.ops import forks

logger = logging.getLogger(__name__)

_DEFAULT_MINUTES = 30.0
_DEFAULT_FOLDS = 3
FEW_SENTENCES = 500  # Of fewer, a tenth would be too many to lose and too few to score on.


@dataclasses.dataclass(frozen=True)
class Recipe:
    """How to train, whatever the corpora. A feature method has no `neural` settings.

    Attributes:
        start: The tagger to adapt.
        minutes: How long `auto` may take.
        folds: How many to cross-validate in. None leaves that to the method and the data.
        calibrate: Whether to fit the confidences to the sentences that the tagger is scored on.
    """

    feature: FeatureConfig
    neural: NeuralConfig | None
    start: Tagger | None
    embeddings: PathLike | None
    encoder: str | None
    gazetteer: Gazetteer | None
    minutes: float | None
    folds: int | None
    calibrate: bool = True

    def fit(self, job: Job) -> Tagger:
        """Trains the job's method, and scores it on its dev set, a held-out part or folds."""
        if self.neural:
            forks.refuse_if_forked()
            from ssd_tf.ops import device

            logger.info("Training on the %s", device.name())
            device.warn_of_unusable_gpu()
            if self.neural.int8_features:
                from ssd_tf.training import int8_features

                encoder = self.start.summary.get("encoder") if self.start else self.encoder
                job = int8_features.cached(job, self.neural, encoder)
        folds, method = self.folds, NEURAL_METHODS.get(job.method)
        needs_dev = not (method and method.few_labels)
        if folds is None and not job.dev and not needs_dev:
            if len(job.target) < FEW_SENTENCES and len(splits.folds(job.target, 2)) == 2:
                folds = _DEFAULT_FOLDS
                logger.info(
                    "With no dev set, the model trains on all %d sentences, and %d more runs score "
                    "it by cross-validation. Set `folds` to 0 to skip those.",
                    *(len(job.target), folds),
                )
            needs_dev = not folds

        def with_dev(own: Job) -> Job:
            return _with_dev(own) if needs_dev and not own.dev else own

        def train(own: Job) -> Tagger:
            return self._fit_once(with_dev(own))

        if not folds:
            job = with_dev(job)
            return self._calibrated(train(job), job)
        from ssd_tf.methods import cross_validation

        if self.neural and method and job.target:  # Once, so that the folds share its model.
            from ssd_tf.training.preparation import capped_source

            job = dataclasses.replace(job, source=capped_source(job, self.neural))
        tagger = cross_validation.fit(job, folds, train, self._identity(job.method))
        tagger.summary["dev"] = (
            tagger.summary["dev"] or tagger.summary["cross_validation"]["scores"]
        )
        return self._calibrated(tagger, job)

    def _calibrated(self, tagger: Tagger, job: Job) -> Tagger:
        """A dev set's calibration replaces that of any folds, since it is of this very model."""
        if not self.calibrate:
            tagger.calibrator = None
        elif job.dev:
            with tagger.caching(job.places.feature_cache):
                tagger.calibrate(job.dev)
        return tagger

    def _fit_once(self, job: Job) -> Tagger:
        start = self.start
        if start and start.gazetteer:  # Its list is weighed anew, and must not count twice.
            start = copy.copy(start)
            start.gazetteer = None
        tagger = self._fit_method(job, start)
        if self.gazetteer:
            tagger.gazetteer = self.gazetteer.weighed_on(job.target or job.source)
            with tagger.caching(job.places.feature_cache):
                tagger.summary["dev"] = tagger.evaluate(job.dev) if job.dev else None
        return tagger

    def _fit_method(self, job: Job, start: Tagger | None) -> Tagger:
        if self.neural is None:
            from ddn.tagger import training as feature_training

            return feature_training.fit(job, self.feature, start)
        from ssd_tf.methods import auto, stages
        from ssd_tf.training import preparation

        if job.method == AUTO:
            search = auto.Search(job, self.neural, self.feature, self.embeddings, self.encoder)
            return search.run(self.minutes or _DEFAULT_MINUTES)
        if not job.target:  # The network learns from the source in its place.
            source = preparation.capped_source(job, self.neural)
            job = dataclasses.replace(job, source=(), target=source, unlabelled=())
        settings = self.neural, self.encoder, self.feature
        context = None if start else preparation.context_for(job, *settings)
        return stages.fit(job, self.neural, self.embeddings, start, context)

    def _identity(self, method: str) -> list[Any]:
        configs = filter(None, (self.feature, self.neural))
        return [
            *(config.that_matter(method, encoder=self.encoder) for config in configs),
            *(self.encoder, str(self.embeddings)),
            self.gazetteer and self.gazetteer.names,
            self.start and self.start.summary,
        ]


def _with_dev(job: Job) -> Job:
    """The job with a tenth of its target, or else of its source, as its dev set."""
    rest, held_out = splits.hold_out(job.target or job.source)
    logger.info("With no dev set given, %d training sentences are held out", len(held_out))
    validation.check_dev(held_out, rest)
    if job.target:
        return dataclasses.replace(job, target=rest, dev=held_out)
    return dataclasses.replace(job, source=rest, dev=held_out)
