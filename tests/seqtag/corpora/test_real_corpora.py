"""The published corpora, read with no flag, against their published counts."""

import gzip
import hashlib

import pytest

import seqtag
from seqtag.corpora import download, inspection
from seqtag.corpora.datasets import Dataset, find
from seqtag.text import schemes

# Sentences, tokens and entities.
COUNTS = {
    "conll2002/esp.testa": (1915, 52923, 4352),
    "conll2002/esp.testb": (1517, 51533, 3559),
    "conll2002/esp.train": (8323, 264715, 18798),
    "conll2002/ned.testa": (2895, 37687, 2616),
    "conll2002/ned.testb": (5195, 68875, 3941),
    "conll2002/ned.train": (15806, 202644, 13344),
    "conll2003/eng.testa": (3250, 51362, 5942),
    "conll2003/eng.testb": (3453, 46435, 5648),
    "conll2003/eng.train": (14041, 203621, 23499),
    "crossner/ai/dev.txt": (350, 10919, 1549),
    "crossner/ai/test.txt": (431, 12991, 1809),
    "crossner/ai/train.txt": (100, 3782, 532),
    "crossner/literature/dev.txt": (400, 14503, 2130),
    "crossner/literature/test.txt": (416, 16157, 2266),
    "crossner/literature/train.txt": (100, 3782, 541),
    "crossner/music/dev.txt": (380, 15591, 2679),
    "crossner/music/test.txt": (465, 19605, 3336),
    "crossner/music/train.txt": (100, 3909, 648),
    "gum/gum-test.conll": (1000, 18236, 3439),
    "gum/gum-train.conll": (2495, 44111, 8285),
    "mit_movie/trivia10k13test.bio": (1953, 39035, 5686),
    "mit_movie/trivia10k13train.bio": (7816, 158823, 23030),
    "mit_movie_eng/engtest.bio.txt": (2443, 24686, 5339),
    "mit_movie_eng/engtrain.bio.txt": (9775, 99491, 21295),
    "mit_restaurant/restauranttest.bio": (1521, 14256, 3151),
    "mit_restaurant/restauranttrain.bio": (7660, 70525, 15363),
    "ontonotes/nw.conll-2012-test.gold_conll": (1898, 49235, 4696),
    "ontonotes/nw.development.gold_conll": (5771, 144319, 13632),
    "ontonotes/nw.train.gold_conll": (33908, 848220, 77722),
    "ritter/dev": (239, 4641, 174),
    "ritter/ner.txt": (2394, 46469, 1496),
    "ritter/test": (240, 4730, 171),
    "ritter/train": (1915, 37098, 1151),
    "wnut17/emerging.dev.conll": (1009, 15733, 836),
    "wnut17/emerging.test.annotated": (1287, 23394, 1079),
    "wnut17/wnut17train.conll": (3394, 62730, 1975),
    "conll2000/test.txt": (2012, 47377, None),
    "conll2000/train.txt": (8936, 211727, None),
    "genia/dev.conllu": (1361, 36180, None),
    "genia/dev.txt": (308, 8234, None),
    "genia/test.conllu": (1360, 35639, None),
    "genia/test.txt": (1360, 35639, None),
    "masc-fiction/dev.txt": (168, 2794, None),
    "masc-fiction/test.txt": (2397, 35415, None),
    "ptb-sample/wsj_0001-0199.mrg": (3914, 94084, None),
    "ptb-sample/wsj_0001-0199.txt": (3914, 94084, None),
    "ritter-twitter/chunk.txt": (788, 15211, None),
    "ritter-twitter/pos.txt": (787, 15185, None),
}


def located(real_data, file):
    return find(real_data, file) or pytest.skip(f"{file} is not in the data folder")


@pytest.mark.parametrize("file", COUNTS)
def test_counts(real_data, file):
    facts = inspection.describe(seqtag.read(located(real_data, file)))
    sentences, tokens, entities = COUNTS[file]
    assert (facts["sentences"], facts["tokens"]) == (sentences, tokens)
    assert entities is None or facts["entities"] == entities


def test_pinned_checksums_are_those_of_the_real_files(real_data):
    for file, pin in download.pinned().items():
        path = located(real_data, file)
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        # The pinned copy of one Spanish file is UTF-8, where the original is Latin-1.
        copies = data, data.decode("latin-1").encode()
        assert pin["sha256"] in [hashlib.sha256(copy).hexdigest() for copy in copies], file


def test_ontonotes_keeps_the_papers_eleven_types(real_data):
    located(real_data, "ontonotes/nw.conll-2012-test.gold_conll")
    spans = [span for s in Dataset("ON", real_data).test() for span in schemes.spans(s.tags)]
    assert (len(spans), len({span.label for span in spans})) == (2863, 11)
