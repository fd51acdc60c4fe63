"""The three kinds of step in Algorithm 1, each a `tf.function` that is traced once.

The algorithm's signs are corrected: each critic ascends its own bound, and the model descends
Eq. 24. docs/ssd.md says why.
"""

from __future__ import annotations

import functools
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from ssd_tf.inputs.batches import Batch
from ssd_tf.ops import mine
from ssd_tf.training.objective import Objective, Sample, choose, fold
from ssd_tf.training.optimizer import LazyAdam

_SEED = tf.TensorSpec([2], tf.int64)


class Steps:
    """Updates for an objective's variables.

    Attributes:
        state: Every variable that training changes, by name, for checkpoints.
    """

    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._config = config = objective.network.config
        domains = list(objective.network.crfs)
        inherited = ("words/", "characters/", "encoder/")
        slow = dict.fromkeys(
            inherited if objective.network.method.adapters else (), config.source_rate
        )
        slow["pretrained/"] = config.finetune_rate / config.learning_rate
        self._model_optimizer = LazyAdam(objective.model_variables, config.clip_norm, slow)
        self._critic_optimizer = LazyAdam(objective.critic_variables, config.clip_norm)
        self._log_averages = {
            f"critic/{term}/log_average/{domain}": tf.Variable(0.0, trainable=False)
            for term in objective.critics
            for domain in domains
        }
        self.state = objective.model_variables | objective.critic_variables | self._log_averages
        self.state |= self._model_optimizer.state | self._critic_optimizer.state

        batch, network = objective.network.batch_spec, objective.network
        widths = network.latent_size, network.latent_size, network.input_size
        sample = Sample(*(tf.TensorSpec([None, width]) for width in widths))
        compiled = functools.partial(tf.function, autograph=False)
        signature = [dict.fromkeys(domains, batch), _SEED]
        self._model_steps = {
            phase: compiled(functools.partial(self._model_step, phase), input_signature=signature)
            for phase in (False, True)
        }
        self._samples = {
            d: compiled(functools.partial(objective.sample, d), input_signature=[batch, _SEED])
            for d in domains
        }
        self._critic_step = compiled(
            self._train_critics, input_signature=[dict.fromkeys(domains, sample), _SEED]
        )

    def model(
        self, batches: Mapping[str, Batch], seed: np.ndarray, disentangle: bool
    ) -> dict[str, float]:
        """One step on everything but the critics: lines 2-3, or 10-12 if `disentangle`."""
        disentangle = disentangle and self._objective.network.method.reconstruction
        with warnings.catch_warnings():
            # Tracing warns of each sparse gradient that it makes dense. All of ours are small.
            warnings.filterwarnings("ignore", "Converting sparse IndexedSlices")
            values = self._model_steps[disentangle](batches, seed)
        return {name: float(value) for name, value in values.items()}

    def critics(self, batches: Mapping[str, Sequence[Batch]], seed: np.ndarray) -> None:
        """K_m steps on the critics alone: lines 6-8. The latents are computed once for them all."""
        seeds = iter(np.random.default_rng(seed).integers(2**62, size=(self._seeds(batches), 2)))
        pools = {}
        for domain, some in batches.items():
            samples = [self._samples[domain](batch, next(seeds)) for batch in some]
            pools[domain] = Sample(
                *(tf.concat(part, axis=0) for part in zip(*samples, strict=True))
            )
        for step_seed in seeds:
            self._critic_step(pools, step_seed)

    def _seeds(self, batches: Mapping[str, Sequence[Batch]]) -> int:
        return sum(map(len, batches.values())) + self._config.critic_steps

    def _model_step(
        self, disentangle: bool, batches: Mapping[str, Batch], seed: tf.Tensor
    ) -> dict[str, tf.Tensor]:
        values = self._objective.losses(batches, seed, disentangle)
        norm = self._model_optimizer.minimise(values["loss/total"], self._config.learning_rate)
        return values | {"gradient/norm": norm}

    def _train_critics(self, pools: Mapping[str, Sample], seed: tf.Tensor) -> None:
        loss = 0.0
        for i, (domain, pool) in enumerate(pools.items()):
            rows = choose(tf.shape(pool.specific)[0], self._config.mi_tokens, fold(seed, i))
            sample = Sample(*(tf.gather(part, rows) for part in pool))
            for term, scores in self._objective.critic_scores(sample).items():
                average = self._log_averages[f"critic/{term}/log_average/{domain}"]
                loss += mine.critic_loss(*scores, average)
        self._critic_optimizer.minimise(loss, self._config.critic_learning_rate)
