import numpy as np

import ssd_tf
from seqtag.corpora import demo
from ssd_tf.model.word_crf import WordCRF


def test_it_averages_the_scores_of_the_method_crf_with_a_networks(corpora):
    train, [sentence] = corpora["target"][:30], demo.entities("demo_dutch", "dev")[:1]
    crf = ssd_tf.train(target=train, dev=corpora["dev"], method="crf", word_shape="on")
    [theirs] = crf.tag_scores([sentence])
    own = WordCRF.from_files(WordCRF.fit(train, crf.tag_set()).files())
    mean = own.averaged(theirs, sentence.tokens)
    bolder = theirs.emissions - np.eye(len(crf.tag_set()))[0]
    np.testing.assert_allclose(mean.emissions[1:], bolder[1:], atol=1e-4)
    np.testing.assert_allclose(mean.transitions, theirs.transitions, atol=1e-4)
