import json
from statistics import fmean

import pytest

from benchmarks import defaults
from ssd_tf.config.usage import Given, default_method

DEV = json.loads(defaults.RESULTS.read_bytes())["dev"]


def test_every_run_has_a_result():
    assert sorted(DEV) == sorted(run.name for run in defaults.runs())


@pytest.mark.parametrize(
    ("corpora", "given"),
    [
        (defaults.ENTITIES, Given(source=False)),
        (defaults.ENTITIES, Given()),
        (defaults.TOKENS, Given(source=False, encoder=True)),
        (defaults.TOKENS, Given(target=False, encoder=True)),
    ],
)
def test_the_default_has_the_highest_mean_of_what_was_tried(corpora, given):
    scores = {}
    for run in defaults.runs():
        if run.corpus in corpora and (run.source, run.size > 0) == given[:2]:
            score = DEV[run.name].get("f1", DEV[run.name].get("accuracy"))
            scores.setdefault((run.method, bool(run.encoder)), []).append(score)
    assert len(scores) > 1
    assert max(scores, key=lambda key: fmean(scores[key])) == (default_method(given), given.encoder)
