"""What a loss is: an object with its layers, its weight and its curves."""

from __future__ import annotations

import abc
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import tensorflow as tf

from ssd_tf.inputs.batches import TrainingBatches
from ssd_tf.model.network import Network
from ssd_tf.training.forward_pass import ForwardPass

Passes = Mapping[str, ForwardPass]  # By domain.
Sample = Mapping[str, tf.Tensor]  # Tensors [N, features] whose rows belong together.


class Setup(NamedTuple):
    """What a loss is built from. `losses` has those that the method lists before it, by name."""

    network: Network
    batches: Mapping[str, TrainingBatches]
    losses: Mapping[str, Any]


class Value(NamedTuple):
    """A scalar `loss` before its weight, and other scalars by their names in TensorBoard."""

    loss: tf.Tensor
    curves: Mapping[str, tf.Tensor] = {}


class Loss(abc.ABC):
    """One term of the objective. Its layers serve training alone, and are not saved in the model.

    Attributes:
        weight: Its factor in the total.
        variables: Its layers' variables that a model step trains, by their names in checkpoints.
        in_pretraining: False makes it wait for the first round.
    """

    weight: float
    variables: Mapping[str, tf.Variable] = {}
    in_pretraining = True

    @abc.abstractmethod
    def __call__(self, passes: Passes) -> Value:
        """The loss of one step. It sees a batch of each domain, and so may compare them."""


class PerDomainLoss(Loss):
    """A loss that is computed within each domain's batch, and summed."""

    def __call__(self, passes: Passes) -> Value:
        return over_domains(map(self.of_domain, passes.values()))

    @abc.abstractmethod
    def of_domain(self, forward: ForwardPass) -> Value:
        """The loss of one domain's batch."""


class CriticLoss(Loss):
    """A loss that is measured by critics, which train between rounds while the network is fixed.

    Attributes:
        critic_variables: What the critics' steps train, by their names in checkpoints.
        critic_state: Other variables that those steps change.
    """

    critic_variables: Mapping[str, tf.Variable]
    critic_state: Mapping[str, tf.Variable] = {}
    in_pretraining = False

    @abc.abstractmethod
    def sample(self, forward: ForwardPass) -> Sample:
        """What the critics see of a batch."""

    @abc.abstractmethod
    def critic_loss(self, samples: Mapping[str, Sample]) -> tf.Tensor:
        """What the critics descend, given rows of each domain's samples in random order."""


def over_domains(values: Iterable[Value]) -> Value:
    """The sum of the domains' losses, and the means of their curves."""
    losses, curves = zip(*values, strict=True)
    means = {name: sum(each[name] for each in curves) / len(curves) for name in curves[0]}
    return Value(sum(losses), means)
