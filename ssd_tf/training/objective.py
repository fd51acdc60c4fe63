"""A method's losses together, as the one sum that training descends."""

from __future__ import annotations

from collections.abc import Mapping

import tensorflow as tf

from ssd_tf.inputs.batches import Batch, TrainingBatches
from ssd_tf.model.network import Network
from ssd_tf.training.forward_pass import ForwardPass
from ssd_tf.training.losses import LOSSES
from ssd_tf.training.losses.base import CriticLoss, Loss, Sample, Setup
from ssd_tf.training.losses.tagging import Tagging
from ssd_tf.training.sampling import fold


class Objective:
    """Each domain's tagging loss, and the losses that the network's method lists.

    Attributes:
        losses: All of them by name.
        with_critics: Those that have critics, which train in a phase of their own.
        model_variables: What a model step trains: the paper's Θ, ψ and θ_d.
        critic_variables: What a critics' step trains: the paper's Φ.
    """

    def __init__(self, network: Network, batches: Mapping[str, TrainingBatches]) -> None:
        self.network, self.domains = network, list(batches)
        self.losses: dict[str, Loss] = {}
        setup = Setup(network, batches, self.losses)
        self.losses |= {f"tagging_{domain}": Tagging(setup, domain) for domain in batches}
        with network.initialising():
            for name in network.method.losses:
                self.losses[name] = LOSSES[name](setup)
        self.with_critics = {n: x for n, x in self.losses.items() if isinstance(x, CriticLoss)}
        self.model_variables = {n: v for n, v in network.variables.items() if v.trainable}
        self.critic_variables: dict[str, tf.Variable] = {}
        for loss in self.losses.values():
            self.model_variables |= loss.variables
        for loss in self.with_critics.values():
            self.critic_variables |= loss.critic_variables

    def values(
        self,
        batches: Mapping[str, Batch],
        seed: tf.Tensor,
        pretraining: bool = False,
        together: bool = False,
    ) -> dict[str, tf.Tensor]:
        """Each loss and curve by its name in TensorBoard. "loss/total" is the one to descend.

        Args:
            batches: One for each domain.
            seed: [2]. Every random choice is a function of it.
            pretraining: Leave out the losses that wait for the first round.
            together: Encode the domains as one batch, which changes no value.
        """
        passes = {
            domain: ForwardPass(self.network, domain, batch, fold(seed, i))
            for i, (domain, batch) in enumerate(batches.items())
        }
        if together:
            ForwardPass.encode_together(list(passes.values()))
        values: dict[str, tf.Tensor] = {}
        total = 0.0
        for name, loss in self.losses.items():
            if loss.in_pretraining or not pretraining:
                value, curves = loss(passes)
                values |= {f"loss/{name}": value, **curves}
                total += loss.weight * value
        return values | {"loss/total": total}

    def samples(self, domain: str, batch: Batch, seed: tf.Tensor) -> dict[str, Sample]:
        """What each loss's critics train on, just as a model step would compute it."""
        forward = ForwardPass(self.network, domain, batch, seed)
        return {name: loss.sample(forward) for name, loss in self.with_critics.items()}
