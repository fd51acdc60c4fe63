"""The losses that a method may list, one to a module. `base` says what a loss is."""

from collections.abc import Callable

from ssd_tf.training.losses.adversary import Adversary
from ssd_tf.training.losses.base import Loss, Setup
from ssd_tf.training.losses.correlation import Correlation
from ssd_tf.training.losses.domain import Domain
from ssd_tf.training.losses.domain_distance import DomainDistance
from ssd_tf.training.losses.language_model import LanguageModel
from ssd_tf.training.losses.mutual_information import MutualInformation
from ssd_tf.training.losses.reconstruction import Reconstruction

# By the names that methods list them by. TensorBoard shows each as loss/NAME.
LOSSES: dict[str, Callable[[Setup], Loss]] = {
    "domain": Domain,
    "adversary": Adversary,
    "language_model": LanguageModel,
    "reconstruction": Reconstruction,
    "mutual_information": MutualInformation,
    "domain_distance": DomainDistance,
    "correlation": Correlation,
}
