"""The three kinds of step in Algorithm 1, each a `tf.function` that is traced once."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import tensorflow as tf

from ssd_tf.config.methods import PRIVATE
from ssd_tf.inputs.batches import Batch
from ssd_tf.ops import stack
from ssd_tf.ops.stack import Function
from ssd_tf.training.losses.base import Sample
from ssd_tf.training.objective import Objective
from ssd_tf.training.optimizer import LazyAdam
from ssd_tf.training.sampling import SEED, choose, fold

# Tokens in the domains' batches when they are padded as one. The paper's never have more.
_MOST_TOGETHER = 128 * 128

Reading = Callable[[], dict[str, float]]  # Fetches a step's losses and curves from the device.


class Steps:
    """Updates for an objective's variables.

    Attributes:
        state: Every variable that training changes, by name, for checkpoints.
    """

    def __init__(self, objective: Objective, rates: Mapping[str, float] | None = None) -> None:
        self._objective, network = objective, objective.network
        self._config = config = network.config
        inherited = ("words/", "characters/", "encoder/") if network.method.adapters else ()
        slow = dict.fromkeys(inherited, config.source_rate) | dict(rates or {})
        slow["pretrained/"] = config.finetune_rate / config.learning_rate
        self._model_optimizer = LazyAdam(objective.model_variables, config.clip_norm, slow)
        self._critic_optimizer = LazyAdam(objective.critic_variables, config.clip_norm)
        self.state = objective.model_variables | objective.critic_variables
        self.state |= self._model_optimizer.state | self._critic_optimizer.state
        for loss in objective.with_critics.values():
            self.state |= loss.critic_state

        self._model_steps: dict[tuple[bool, bool], Function] = {}
        self._samples = {
            d: Function(functools.partial(objective.samples, d), [network.batch_spec, SEED])
            for d in objective.domains
        }
        self._critic_step: Function | None = None  # Its signature follows from the first samples.

    def model(
        self, batches: Mapping[str, Batch], seed: np.ndarray, pretraining: bool = False
    ) -> Reading:
        """One step on everything but the critics: lines 10-12, or 2-3 in `pretraining`."""
        pretraining &= not all(loss.in_pretraining for loss in self._objective.losses.values())
        step = self._model_step(pretraining, self._go_together(batches))
        with warnings.catch_warnings():
            # Tracing warns of each sparse gradient that it makes dense. All of ours are small.
            warnings.filterwarnings("ignore", "Converting sparse IndexedSlices")
            [(names, values)] = step(batches, seed).items()
        return lambda: dict(zip(names, values.numpy().tolist(), strict=True))

    def _go_together(self, batches: Mapping[str, Batch]) -> bool:
        """Whether to encode the domains as one batch: half the operations, but more padding."""
        sizes, steps = zip(*(batch.words.shape for batch in batches.values()), strict=True)
        can = len(batches) > 1 and PRIVATE not in self._objective.network.method.encoders
        return stack.HAS_GPU and can and sum(sizes) * max(steps) <= _MOST_TOGETHER

    def _model_step(self, pretraining: bool, together: bool) -> Function:
        if (kind := (pretraining, together)) not in self._model_steps:
            batches = dict.fromkeys(self._objective.domains, self._objective.network.batch_spec)
            train = functools.partial(self._train_model, *kind)
            self._model_steps[kind] = Function(train, [batches, SEED])
        return self._model_steps[kind]

    def critics(self, batches: Mapping[str, Sequence[Batch]], seed: np.ndarray) -> None:
        """K_m steps on the critics alone: lines 6-8. The latents are computed once for them all."""
        count = sum(map(len, batches.values())) + self._config.critic_steps
        seeds = iter(np.random.default_rng(seed).integers(2**62, size=(count, 2)))
        pools = {}
        for domain, some in batches.items():
            samples = [self._samples[domain](batch, next(seeds)) for batch in some]
            pools[domain] = tf.nest.map_structure(lambda *parts: tf.concat(parts, 0), *samples)
        if self._critic_step is None:
            spec = tf.nest.map_structure(
                lambda pool: tf.TensorSpec([None, *pool.shape[1:]], pool.dtype), pools
            )
            self._critic_step = Function(self._train_critics, [spec, SEED])
        for step_seed in seeds:
            self._critic_step(pools, step_seed)

    def _train_model(
        self, pretraining: bool, together: bool, batches: Mapping[str, Batch], seed: tf.Tensor
    ) -> dict[tuple[str, ...], tf.Tensor]:
        """The step's values as one vector, under their names."""
        values = self._objective.values(batches, seed, pretraining, together)
        norm = self._model_optimizer.minimise(values["loss/total"], self._config.learning_rate)
        return {(*values, "gradient/norm"): tf.stack([*values.values(), norm])}

    def _train_critics(self, pools: Mapping[str, Mapping[str, Sample]], seed: tf.Tensor) -> None:
        total = 0.0
        for name, loss in self._objective.with_critics.items():
            samples = {
                domain: self._some_rows(pool[name], fold(seed, i))
                for i, (domain, pool) in enumerate(pools.items())
            }
            total += loss.critic_loss(samples)
        self._critic_optimizer.minimise(total, self._config.critic_learning_rate)

    def _some_rows(self, pool: Sample, seed: tf.Tensor) -> Sample:
        rows = choose(tf.shape(next(iter(pool.values())))[0], self._config.mi_tokens, seed)
        return {name: tf.gather(values, rows) for name, values in pool.items()}
