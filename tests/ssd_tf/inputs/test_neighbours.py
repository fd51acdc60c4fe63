import numpy as np
import pytest

import seqtag
import ssd_tf
from ssd_tf.inputs import neighbours


def test_short_sentences_of_one_document_are_read_together_and_get_their_own_vectors():
    sizes, follows = [2, 3, 20, 4, 50, 1, 1], [True, True, True, True, True, False, False]
    numbers = iter(range(sum(sizes)))
    sentences, asked = [[str(next(numbers)) for _ in range(size)] for size in sizes], []

    def encode(runs):
        asked.extend(map(len, runs))
        return [np.array(run, int) for run in runs]

    found = neighbours.encoded(sentences, follows, encode)
    assert asked == [25, 4, 50, 1, 1]
    assert [list(map(str, each)) for each in found] == sentences


@pytest.fixture
def read(tiny_primed, monkeypatch):
    """What the general model's encoder is given for some documents."""
    tagger, asked = ssd_tf.general(), []
    features = tagger.encoder.features
    monkeypatch.setattr(
        tagger.encoder, "features", lambda runs, *rest: asked.extend(runs) or features(runs, *rest)
    )

    def read(documents, is_general=True):
        asked.clear()
        tagger.reading = tagger.reading._replace(is_general=is_general)
        found = list(tagger.extract(documents))
        assert not any(sentence.continues for each in found for sentence in each.sentences)
        return [" ".join(run) for run in asked]

    return read


def test_the_general_model_reads_across_sentences_but_never_across_documents(read, write):
    texts = ["It rained. We left.", "Ada sang."]
    assert read(texts) == ["It rained . We left .", "Ada sang ."]
    assert read(texts, is_general=False) == ["It rained .", "We left .", "Ada sang ."]
    rows = "A O\n\nB B-X\n\n"
    assert read(seqtag.read(write(rows, "plain.conll")).documents) == ["A", "B"]
    marked = seqtag.read(write(f"-DOCSTART- O\n\n{rows}" * 3, "marked.conll"))
    assert read(seqtag.text.corpus.documents_of(marked))[-2:] == ["A B", "A B"]
