"""`auto`: successive halving (Jamieson and Talwalkar, 2016) over the methods that fit the data.

Each round shares its time among the candidates that are left, and each resumes from its checkpoint.
`spans` is the likeliest to win and has a fixed schedule, so it may take all the time that it needs.
"""

from __future__ import annotations

import contextlib
import dataclasses
import logging
import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from time import monotonic
from typing import Any

from ddn.config import FEATURE_METHODS
from ddn.tagger import training as feature_training
from seqtag.evaluation import significance
from seqtag.evaluation.outcomes import Outcome
from seqtag.evaluation.scores import main_metric
from seqtag.system import checkpoint
from seqtag.system.progress import Progress
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.tagging.tagger import Tagger
from ssd_tf.config import usage
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.spans import SPANS
from ssd_tf.methods import neural
from ssd_tf.methods.plan import Plan
from ssd_tf.methods.spans import training as span_training
from ssd_tf.training import preparation

logger = logging.getLogger(__name__)

_DEFAULT_MINUTES = 30.0
_ROUNDS = 3
_SIGNIFICANT = 0.05


class _OutOfTime(Exception):
    pass


@dataclasses.dataclass
class _Candidate:
    method: str
    source: bool
    status: str = "out of time"
    tagger: Tagger | None = None
    seconds: float = 0.0

    @property
    def name(self) -> str:
        return self.method + ("" if self.source else "_target")

    @property
    def score(self) -> float:
        dev = self.tagger.summary["dev"] if self.tagger else None
        return float(dev[main_metric(dev)]) if dev else -1.0


class Search:
    """One search, by a `plan` whose settings for networks are `config`."""

    def __init__(self, job: Job, plan: Plan, config: NeuralConfig) -> None:
        self._job, self._plan, self._config = job, plan, config

    def run(self) -> Tagger:
        """The tagger that is best on dev. Its summary has the whole table under "auto"."""
        job, plan = self._job, self._plan
        end = monotonic() + 60 * (plan.minutes or _DEFAULT_MINUTES)
        has = job.source, job.target, job.unlabelled, plan.encoder, None, plan.spans
        everyone = left = [_Candidate(*x) for x in usage.candidates(usage.Given(*map(bool, has)))]
        with contextlib.ExitStack() as stack:
            kept = job.places.part("auto").checkpoint
            self._folder = kept or Path(stack.enter_context(tempfile.TemporaryDirectory()))
            shared = dataclasses.replace(job.places, checkpoint=self._folder / "shared")
            self._context = preparation.context_for(
                dataclasses.replace(job, places=shared), self._config, plan.encoder, plan.feature
            )
            preparation.prepare_features(job, self._context)
            if monotonic() > end:
                logger.warning("The features took the whole time budget. They are kept for a rerun")
            for rounds_left in range(_ROUNDS, 0, -1):
                running = [each for each in left if each.status != "finished"]
                round_end = monotonic() + (end - monotonic()) / rounds_left
                for i, each in enumerate(running):
                    share = (round_end - monotonic()) / (len(running) - i)
                    if each is everyone[0]:  # However short the time, there must be a result.
                        self._train(each, math.inf)
                    elif each.method == SPANS and monotonic() < end:
                        self._train(each, end)
                        round_end = monotonic() + (end - monotonic()) / rounds_left
                    elif monotonic() < end:
                        self._train(each, monotonic() + share)
                left = _survivors(left) if rounds_left > 1 else left
        if kept:
            checkpoint.discard_folder(kept)
        ranked = sorted(everyone, key=lambda each: -each.score)
        [best, *_] = [each.tagger for each in ranked if each.tagger]
        best.summary["auto"] = self._summary(ranked)
        return best

    def _train(self, candidate: _Candidate, deadline: float) -> None:
        job, plan, started = self._job, self._plan, monotonic()
        places = dataclasses.replace(
            job.places.part(candidate.name).titled(f"{candidate.name}: {{}}"),
            checkpoint=self._folder / f"{candidate.name}.safetensors",
            deadline=deadline,
        )
        own = dataclasses.replace(
            job,
            method=candidate.method,
            source=job.source if candidate.source else (),
            near_source=job.near_source if candidate.source else (),
            places=_interrupting(places) if candidate.method in FEATURE_METHODS else places,
        )
        if plan.spans and candidate.method == SPANS:
            candidate.tagger = span_training.fit(own, plan.spans, plan.encoder, None)
            candidate.status = "out of time" if places.is_late() else "finished"
            with candidate.tagger.caching(places.feature_cache):
                candidate.tagger.summary["dev"] = candidate.tagger.evaluate(job.dev)
        elif candidate.method in NEURAL_METHODS:
            tagger = neural.fit(own, self._config, plan.embeddings, None, self._context)
            ended = tagger.summary["steps"] == self._config.total_steps
            candidate.tagger = tagger
            candidate.status = "finished" if ended or candidate.score == 100 else "out of time"
        else:
            with contextlib.suppress(_OutOfTime):
                candidate.tagger = feature_training.fit(own, plan.feature)
                candidate.tagger.summary["dev"] = candidate.tagger.evaluate(job.dev)
                candidate.status = "finished"
        candidate.seconds += monotonic() - started

    def _summary(self, ranked: Sequence[_Candidate]) -> dict[str, Any]:
        rows = []
        best: dict[bool, tuple[_Candidate, list[Outcome]]] = {}
        for each in ranked:
            row = {key: getattr(each, key) for key in ("method", "source", "status", "seconds")}
            rows.append(row | {"score": None, "interval": None})
            if each.tagger:
                with each.tagger.caching(self._job.places.feature_cache):
                    compared = each.tagger.compare(self._job.dev)
                rows[-1]["score"] = each.score
                rows[-1]["interval"] = list(significance.bootstrap_interval(compared))
                best.setdefault(each.source, (each, compared))
        if len(best) < 2:
            return {"candidates": rows, "source": None}
        gap = best[True][0].score - best[False][0].score
        p = significance.randomisation_test(best[True][1], best[False][1])
        verdict = "unclear" if p >= _SIGNIFICANT else "helped" if gap > 0 else "hurt"
        return {"candidates": rows, "source": {"gap": gap, "p_value": p, "verdict": verdict}}


def _interrupting(places: Places) -> Places:
    """A feature method has no best so far to end with, so it is stopped when it next reports."""

    def report(now: Progress) -> None:
        places.progress(now)
        if places.is_late():
            raise _OutOfTime

    return dataclasses.replace(places, progress=report)


def _survivors(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """The better half of the unfinished, and the best with and without the source.

    One that has no score yet stays too.
    """
    scored = sorted((each for each in candidates if each.tagger), key=lambda each: -each.score)
    running = [each for each in scored if each.status != "finished"]
    leaders = {each.source: each for each in reversed(scored)}.values()
    for each in running[math.ceil(len(running) / 2) :]:
        if each not in leaders:
            each.status = "dropped"
    return [each for each in candidates if each.status != "dropped"]
