import numpy as np
import pytest
from scipy.stats import norm

from ssd_tf import probes


@pytest.mark.parametrize("gap", [0, 2])
def test_the_domain_probe_reaches_the_bayes_rate_whatever_the_domains_sizes(gap):
    random = np.random.default_rng(0)
    values = [random.normal(size=(9000, 5)), random.normal([gap, 0, 0, 0, 0], size=(3000, 5))]
    found = probes.domain_accuracy(values, [np.arange(len(each)) // 10 for each in values])
    assert found == pytest.approx(100 * norm.cdf(gap / 2), abs=2)


@pytest.mark.parametrize("correlation", [0.0, 0.7])
def test_the_fresh_critic_finds_the_information_of_gaussians(correlation):
    a, noise = np.random.default_rng(0).normal(size=(2, 16_000, 3))
    b = correlation * a + np.sqrt(1 - correlation**2) * noise
    found = probes.information(a, 50 * b, np.arange(len(a)) // 10, seed=0)
    assert found == pytest.approx(-1.5 * np.log(1 - correlation**2), abs=0.1)
