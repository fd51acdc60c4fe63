"""Independent runs of one method, side by side where that is faster and gives the same models."""

from __future__ import annotations

import copy
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from seqtag.system import crew, threads
from seqtag.tagging.job import Job
from seqtag.tagging.tagger import Tagger
from ssd_tf.config.spans import SPANS
from ssd_tf.encoders import primed
from ssd_tf.methods.plan import Plan

_WORDS_AT_ONCE = 500_000  # In all the runs that are in progress. A word's vectors take 2 KB.


class Run(NamedTuple):
    """A `prepared` job, its plan, and the `work` to do with them."""

    job: Job
    plan: Plan
    work: Callable[[Job, Plan], Any]


def results(runs: Sequence[Run]) -> list[Any]:
    """What each run's work returns. Their progress is reported on the calling thread."""
    # While this is open, no run loads or compiles its encoder anew.
    start = _compiled_start(runs[0].job, runs[0].plan) if runs else None
    size = _how_many([run.job for run in runs]) if start else 1
    if size == 1:
        return [work(job, plan) for job, plan, work in runs]
    return crew.results([functools.partial(_beside_others, run) for run in runs], size)


def _compiled_start(job: Job, plan: Plan) -> Tagger | None:
    """The span model that the runs start from, if its encoder stays frozen and is compiled.

    Only then are a sentence's vectors the same in any batch, and so whichever run caches them.
    Other runs go one by one: CRFsuite holds Python's lock, and a GPU has the memory for one.
    """
    if job.method != SPANS or not plan.spans or plan.spans.tune_adapters == "on":
        return None
    from ssd_tf.methods.spans import general
    from ssd_tf.onnx.compiled import CompiledSpanTagger
    from ssd_tf.ops import stack

    if stack.HAS_GPU:
        return None
    start = plan.start
    if not start and primed.is_primed(encoder := str(plan.encoder)):
        start = general.general(["name"], encoder)
    return start if isinstance(start, CompiledSpanTagger) else None


def _how_many(jobs: Sequence[Job]) -> int:
    words = max(sum(map(len, (*job.target, *job.near_source))) for job in jobs)
    room = max(1, _WORDS_AT_ONCE // max(1, words))
    return min(jobs[0].jobs or threads.useful_threads(), len(jobs), room)


def _beside_others(run: Run) -> Any:
    job, plan, work = run
    places = dataclasses.replace(
        job.places, progress=functools.partial(crew.tell, job.places.progress)
    )
    own = dataclasses.replace(plan, start=copy.copy(plan.start))  # The run sets where that caches.
    return work(dataclasses.replace(job, places=places), own)
