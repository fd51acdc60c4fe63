"""A fixed number of steps that a kill does not lose, with a rate that rises and then falls."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import Any

import tensorflow as tf

from seqtag.system.checkpoint import Checkpoint, State
from seqtag.system.progress import Progress
from seqtag.tagging.places import Places

_WARM_UP, _SECONDS_BETWEEN_SAVES = 0.1, 60


def run_steps(
    task: str,
    steps: int,
    batch_of: Callable[[int], Any],
    train: Callable[[Any, tf.Tensor, tf.Tensor], tf.Tensor],
    state: Mapping[str, tf.Variable],
    places: Places,
    run: str,
) -> int:
    """Calls `train` with each step's batch, number and share of the highest rate.

    A batch must depend on its step's number alone, and all that changes must be in `state`. Then a
    resumed `run` ends as an unbroken one does. It returns the steps made: fewer after a deadline.
    """
    checkpoint, done, saved = Checkpoint(places.checkpoint, run), 0, monotonic()
    if last := checkpoint.load():
        done = last.facts["step"]
        for name, variable in state.items():
            variable.assign(last.arrays[name])
    with ThreadPoolExecutor(1) as ahead:
        coming = ahead.submit(batch_of, done)
        while done < steps:
            batch, coming = coming.result(), ahead.submit(batch_of, done + 1)
            share = min((done + 1) / (_WARM_UP * steps), (steps - done) / ((1 - _WARM_UP) * steps))
            loss = train(batch, tf.constant(done), tf.constant(min(share, 1.0)))
            done, late = done + 1, places.is_late()
            if late or monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                checkpoint.save(State({n: v.numpy() for n, v in state.items()}, {"step": done}))
                saved = monotonic()
            if done % 10 == 0 or done == steps:
                places.progress(Progress(task, done, steps, f"loss {float(loss):.3f}"))
            if late:
                break
    return done
