import json
import shutil

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from ssd_tf.encoders import encoder_files, tokenizer
from ssd_tf.encoders.piece_vectors import PieceVectors
from tests.conftest import ROOT

ENCODERS = ROOT / "tests/stored/encoders"
WORDS = ["the", "crossing", "reporters", "told", "in", "and", "on", "rose", ".", "road", "talks"]


@pytest.mark.parametrize("older_files", [False, True])
def test_a_word_is_the_mean_of_its_word_pieces_principal_components(tmp_path, older_files):
    """BERT's own tokenizer takes the longest match too."""
    folder = shutil.copytree(ENCODERS / "bert", tmp_path / "bert")
    if older_files:
        ids = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        (folder / "vocab.txt").write_text("\n".join(sorted(ids, key=ids.get)), "utf-8")
        marks = {"unk_token": "<unk>", "cls_token": "<s>", "sep_token": "</s>"}
        (folder / "tokenizer_config.json").write_text(json.dumps(marks))
        (folder / "tokenizer.json").unlink()
    rows = encoder_files.read_weights(folder, encoder_files.read_sizes(folder), 0)["pieces"]
    pieces = [tokenizer.load(folder).encode(word) for word in WORDS]
    rows, used = normalize(rows), sorted({piece for word in pieces for piece in word})
    components = PCA(3).fit(rows[used]).transform(rows)
    expected = np.array([components[word].mean(axis=0) for word in pieces])
    expected /= components[used].std()

    stored = PieceVectors.from_files(PieceVectors.of_encoder(folder, 3, WORDS).files())
    found = stored.lookup([WORDS[:4], WORDS[4:]])(np.arange(len(WORDS)))

    assert max(map(len, pieces)) > 1
    assert found * np.sign((found * expected).sum(axis=0)) == pytest.approx(expected, abs=0.5 / 24)


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_the_spellings_of_a_texts_pieces_make_up_the_text(family):
    ids = tokenizer.load(ENCODERS / family).encode(" the crossing")
    spellings = tokenizer.spellings(ENCODERS / family, max(ids) + 1)
    assert "".join(spellings[i] for i in ids) == " the crossing"


@pytest.mark.parametrize(
    ("word", "lower", "expected"),
    [
        ("Oslos", False, [" Oslo", "s"]),
        ("Oslo-Os", False, [" Oslo", "-", " Os"]),
        ("Os☃lo", False, [" Os", "lo"]),
        ("LOS", True, ["lo", "s"]),
        ("-LRB-", False, [" ("]),
        ("☃", False, [""]),
        ("", False, [""]),
    ],
)
def test_words_are_split_by_the_longest_match(word, lower, expected):
    pieces = ["", " ", " Os", " Oslo", "lo", "s", "-", " ("]
    vectors = PieceVectors(pieces, lower, 24 * np.eye(len(pieces), dtype=np.int8))
    shares = [expected.count(piece) / len(expected) for piece in pieces]
    assert vectors.lookup([[word]])(np.array(0)) == pytest.approx(shares)
