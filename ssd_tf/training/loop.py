"""Algorithm 1: the one training loop of every neural method."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from seqtag.evaluation.scores import Scores, main_metric
from seqtag.system.checkpoint import Checkpoint, State
from seqtag.system.curves import Curves
from seqtag.system.errors import UserError
from seqtag.system.progress import Progress
from seqtag.tagging.places import Places
from seqtag.tagging.tagger import SOURCE
from ssd_tf.inputs.batches import TrainingBatches
from ssd_tf.model.network import Network
from ssd_tf.ops import device
from ssd_tf.training.objective import Objective
from ssd_tf.training.steps import Reading, Steps

logger = logging.getLogger(__name__)

_TICK = 10  # Steps between readings of the losses, and between updates of the averaged weights.

Weights = dict[str, np.ndarray]


class Loop:
    """Trains `network`, and leaves it with the weights that were best on dev.

    Args:
        batches: Each domain's training batches.
        score_dev: Scores the network, as it stands, on dev. With none, the last weights stay.
        rates: The share of the learning rate for variables whose names have these beginnings.
        monitor: Scores the network on other sentences, whenever it could be chosen. Its scores are
            only recorded.
    """

    def __init__(
        self,
        network: Network,
        batches: Mapping[str, TrainingBatches],
        score_dev: Callable[[], Scores] | None,
        seed: int,
        rates: Mapping[str, float] | None = None,
        monitor: Callable[[], Scores] | None = None,
    ) -> None:
        self._network, self._config, self._batches = network, network.config, batches
        self._score_dev, self._monitor, self._seed = score_dev, monitor, seed
        self._objective = Objective(network, batches)
        self._steps = Steps(self._objective, rates)
        self._average = self._best = self._weights()
        self._facts: dict[str, Any] = {"steps": 0, "best_step": 0, "dev": None}
        self._unread: list[Reading] = []

    def run(self, places: Places, fingerprint: str) -> dict[str, Any]:
        """Runs what is left of the schedule, or what fits before the deadline.

        It resumes from a checkpoint of the run with this `fingerprint`.
        Returns `steps`, `best_step` and its `dev` scores, and any points of the curve `monitored`.
        """
        sizes = {"batch_size": self._config.batch_size}
        if SOURCE in self._batches:
            sizes["source_batch_size"] = self._config.source_batch_size
        try:
            with device.memory_set_by(sizes):
                return self._run(places, fingerprint)
        except tf.errors.InvalidArgumentError:
            self._read()  # Some operations refuse the weights that a diverged step has left.
            raise

    def _run(self, places: Places, fingerprint: str) -> dict[str, Any]:
        config, facts, report = self._config, self._facts, places.progress
        checkpoint = Checkpoint(places.checkpoint, fingerprint)
        curves = Curves(places.log_dir, self._restore(checkpoint.load()))
        stopped = places.is_late() and facts["steps"] > 0
        # No later model could be chosen over a perfect one.
        while facts["steps"] < config.total_steps and self._best_score() < 100 and not stopped:
            report(Progress("training", facts["steps"], config.total_steps, self._note()))
            self._unread.append(self._step(facts["steps"]))
            step = facts["steps"] = facts["steps"] + 1
            stopped = places.is_late()
            scoring = step % config.eval_steps == 0 or step == config.total_steps or stopped
            if step % _TICK == 0 or scoring:
                recent = self._read()
                curves.add(step, _means(recent))
                self._update_average(step, len(recent))
            if scoring:
                curves.add(step, self._select(step))
                checkpoint.save(self._state(curves))
        report(Progress("training", facts["steps"], facts["steps"], self._note()))
        self._network.assign(self._best)
        return facts

    def _step(self, step: int) -> Reading:
        """One model step, and before it the critics' phase if a round starts here."""
        config = self._config
        into_rounds = step - config.pretrain_steps
        pretraining = into_rounds < 0
        round_starts = not pretraining and into_rounds % config.model_steps == 0
        if round_starts and self._objective.with_critics:
            # The critics draw from beyond the model's batches, and so do not shift them.
            first = config.total_steps + into_rounds // config.model_steps * config.critic_batches
            numbers = range(first, first + config.critic_batches)
            pools = {domain: [each[n] for n in numbers] for domain, each in self._batches.items()}
            self._steps.critics(pools, np.array([self._seed, first]))
        batches = {domain: each[step] for domain, each in self._batches.items()}
        return self._steps.model(batches, np.array([self._seed, step]), pretraining)

    def _read(self) -> list[dict[str, float]]:
        """The values of each step since the last reading. It raises if one is not finite."""
        recent = [read() for read in self._unread]
        self._unread.clear()
        for step, values in enumerate(recent, self._facts["steps"] - len(recent) + 1):
            if broken := [f"{name} is {x}" for name, x in values.items() if not math.isfinite(x)]:
                raise UserError(
                    f"Training diverged at step {step}: {', '.join(broken)}. Lower "
                    f"`learning_rate` (now {self._config.learning_rate}) or that loss's weight."
                )
        return recent

    def _weights(self) -> Weights:
        return {name: v.numpy() for name, v in self._network.variables.items() if v.trainable}

    def _update_average(self, step: int, elapsed: int) -> None:
        """An exponential moving average, whose span starts short so as to forget the start."""
        if self._config.average_steps:
            share = min(1.0, elapsed / min(self._config.average_steps, step / 4))
            self._average = {
                name: self._average[name] + share * (value - self._average[name])
                for name, value in self._weights().items()
            }

    def _select(self, step: int) -> dict[str, float]:
        """Scores the averaged weights on dev, and keeps them if they are the best yet."""
        current = self._weights()
        candidate = self._average if self._config.average_steps else current
        self._network.assign(candidate)
        scores = self._score_dev() if self._score_dev else None
        if self._monitor:
            other = self._monitor()
            point = {"step": step, "dev": scores and scores[main_metric(scores)]}
            point["score"] = other[main_metric(other)]
            self._facts.setdefault("monitored", []).append(point)
        self._network.assign(current)
        if scores is None:
            self._best, self._facts["best_step"] = candidate, step
            return {}
        if scores[main_metric(scores)] > self._best_score() or not self._best_score():
            self._best = candidate
            self._facts |= {"best_step": step, "dev": scores}
        shown = ("precision", "recall", "f1", "accuracy")
        return {f"dev/{name}": scores[name] for name in shown if name in scores}

    def _best_score(self) -> float:
        dev = self._facts["dev"]
        return dev[main_metric(dev)] if dev else 0.0

    def _note(self) -> str:
        dev = self._facts["dev"]
        return f"best dev {main_metric(dev)} {self._best_score():.1f}" if dev else ""

    def _state(self, curves: Curves) -> State:
        arrays = {name: variable.numpy() for name, variable in self._steps.state.items()}
        arrays |= {f"average/{name}": value for name, value in self._average.items()}
        arrays |= {f"best/{name}": value for name, value in self._best.items()}
        return State(arrays, {"progress": self._facts, "curves": curves.points})

    def _restore(self, state: State | None) -> list[Any]:
        if state is None:
            return []
        for name, variable in self._steps.state.items():
            variable.assign(state.arrays[name])
        self._average = {name: state.arrays[f"average/{name}"] for name in self._average}
        self._best = {name: state.arrays[f"best/{name}"] for name in self._best}
        self._facts |= state.facts["progress"]
        logger.info("Resuming from step %d", self._facts["steps"])
        return list(state.facts["curves"])


def _means(steps: list[dict[str, float]]) -> dict[str, float]:
    return {
        name: float(np.mean([values[name] for values in steps if name in values]))
        for name in steps[-1]
    }
