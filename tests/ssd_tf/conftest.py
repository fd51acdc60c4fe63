import functools

import pytest

import ssd_tf
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.ops import stack

stack.configure_process()  # As the commands do: these small models run faster so.


@pytest.fixture(scope="session")
def trained(corpora):
    """A method's smoke model, trained once: tracing takes seconds. No test may change it."""

    @functools.cache
    def trained(method):
        text = None if method in NEURAL_METHODS else corpora["dev"]
        # Their pre-training is one more step to trace. The command's run of ssd covers it.
        two_steps = not text and "reconstruction" in NEURAL_METHODS[method].losses
        steps = {"pretrain_steps": 0, "rounds": 3} if two_steps else {}
        return ssd_tf.train(**corpora, unlabelled=text, method=method, preset="smoke", **steps)

    return trained
