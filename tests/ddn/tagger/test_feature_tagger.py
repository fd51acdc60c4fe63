import numpy as np
import pycrfsuite
import pytest

import ssd_tf
from ddn.config import FeatureConfig
from ddn.hmm import HMM
from ddn.representations import features
from ddn.representations.representation import Representation
from ddn.tagger.crfsuite import LinearCRF
from ddn.tagger.feature_tagger import Extractor
from seqtag import Sentence
from seqtag.corpora import demo
from seqtag.tagging import decoding

SOURCE, DEV = demo.syntax("source", "train", 200), demo.syntax("target", "dev", 100)
TEXT = demo.syntax("target", "train", 1500)


def test_the_paper_preset_has_exactly_table_1s_features():
    sentence = Sentence(["Ionisation", "p53s", "the"])
    states = HMM(2, 1, random_state=0).fit([sentence])
    [found] = Extractor(FeatureConfig.from_preset("paper"), Representation([states]), {})(
        [sentence]
    )
    state = [f"state+0={y}" for y in states.transform([sentence])[0]]
    assert [list(token) for token in found] == [
        ["bias", "word=Ionisation", "suffix=ion", "suffix=tion", "capitalised", state[0]],
        ["bias", "word=p53s", "suffix=s", "digit", state[1]],
        ["bias", "word=the", state[2]],
    ]


def test_our_decoding_is_crfsuites():
    examples = [(features.ordinary(s.tokens, True), s.columns["pos"]) for s in SOURCE]
    tags, seen = sorted({tag for _, row in examples for tag in row}), []
    crf = LinearCRF.fit(examples, tags, 1.0, 10, seen.append)
    assert seen == list(range(1, 11))
    ids, tests = (
        {n: str(i) for i, n in enumerate(crf.names)},
        [features.ordinary(s.tokens, True) for s in DEV],
    )
    theirs = pycrfsuite.Tagger()
    theirs.open_inmemory(crf.model)
    for found, ours in zip(tests, crf.scores(tests), strict=True):
        items = [[ids[name] for name in token if name in ids] for token in found]
        assert decoding.decode(ours, tags, False).tags == [tags[int(k)] for k in theirs.tag(items)]


@pytest.mark.parametrize("method", ["hmm", "ddn"])
def test_states_carry_tags_to_a_domain_with_other_words(method):
    plain = ssd_tf.train(source=SOURCE, dev=DEV, method="crf", preset="smoke")
    adapted = ssd_tf.train(source=SOURCE, dev=DEV, unlabelled=TEXT, method=method, preset="smoke")
    assert adapted.summary["dev"]["f1"] > plain.summary["dev"]["f1"] + 5


@pytest.mark.parametrize("gold_pos", [False, True])
def test_a_chunker_carries_its_pos_tagger_and_reads_gold_only_if_asked(gold_pos, tmp_path):
    ssd_tf.train(source=SOURCE, method="crf", preset="smoke", gold_pos=gold_pos).save(
        tmp_path / "model"
    )
    tagger = ssd_tf.load(tmp_path / "model")
    assert (tagger.tag(DEV) != tagger.tag([s.tokens for s in DEV])) == gold_pos


class Stop(Exception):
    pass


@pytest.mark.parametrize(("task", "done"), [("EM", 2), ("target CRF", 3)])
def test_an_interrupted_run_resumes_to_the_same_model(task, done, tmp_path):
    job = {"source": SOURCE, "dev": DEV, "unlabelled": TEXT[:300], "preset": "smoke"}
    job["method"] = "ddn"

    def stop(now):
        if (now.task, now.done) == (task, done):
            raise Stop

    with pytest.raises(Stop):
        ssd_tf.train(**job, checkpoint=tmp_path / "state", progress=stop)
    seen = []
    resumed = ssd_tf.train(**job, checkpoint=tmp_path / "state", progress=seen.append)
    unbroken = ssd_tf.train(**job)
    assert (resumed.crf.model, resumed.summary) == (unbroken.crf.model, unbroken.summary)
    np.testing.assert_array_equal(
        *(t.extractor.representation.states[0].emissions_ for t in (resumed, unbroken))
    )
    assert seen[0][:2] == ("EM", 2 if task == "EM" else 5)
    assert any(now.task == "target POS CRF" for now in seen) == (task == "EM")


@pytest.mark.parametrize(("target_tag", "shape"), [("NNP", "on"), ("NN", "off")])
def test_word_shape_is_dropped_only_where_dev_shows_that_it_misleads(target_tag, shape):
    def corpus(split, capitals_tag):
        words = [w for s in demo.entities("demo_news", split) for w in s.tokens if w.istitle()][
            :300
        ]
        names = [Sentence(["ab" + w.upper(), "a"], [capitals_tag, "DT"]) for w in words[:100]]
        return names + [Sentence(["ab" + w.lower(), "a"], ["NN", "DT"]) for w in words]

    tagger = ssd_tf.train(
        source=corpus("train", "NNP"), dev=corpus("dev", target_tag), method="crf", preset="smoke"
    )
    assert tagger.summary["word_shape"] == {"target": shape}
