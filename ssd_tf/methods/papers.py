"""One network of the SSD paper's methods, after the model of the source that some start from."""

from __future__ import annotations

from seqtag.tagging.job import Job
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.methods import source_model
from ssd_tf.model.neural_tagger import NeuralTagger
from ssd_tf.training.fitting import Start, fit_network


def fit(job: Job, config: NeuralConfig, start: Start) -> NeuralTagger:
    """Trains one network of `job.method`."""
    method = NEURAL_METHODS[job.method]
    if not job.source:  # A transfer model is being adapted to a target alone.
        method = method.on_target_alone()
    if start.network or not method.source_first:
        return fit_network(job, config, method, start)
    first = source_model.fit(job, config, NEURAL_METHODS["in_domain"], start)
    tagger = fit_network(job, config, method, Start(start.context, network=first.network, crfs=()))
    tagger.summary |= {
        "embeddings": first.summary["embeddings"],
        "source_dev": first.summary["dev"],
    }
    return tagger
