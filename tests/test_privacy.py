"""No byte of a model, its export or its checkpoints spells a secret of the unlabelled text."""

import contextlib
from pathlib import Path

import pytest

import seqtag
import ssd_tf
from seqtag.corpora import demo
from seqtag.text.privacy import keepable_words

NEWS = demo.entities("demo_news", "train")
LINES = [" ".join(sentence.tokens) for sentence in NEWS[100:220]]
COMMON = "zeppelins"
EVERYWHERE = ["kvx.morrow@surgery.example", "NL91QZWB0417164300", "https://wiki.example/jxq7"]
SECRETS = ["oddfellowe", "vantongeren", "brzezicka", "kvx", "morrow", "qzwb", "0417164300", "jxq"]
VERBS = ["saw", "met", "paid", "rang", "told", "asked"]


@pytest.fixture
def letters(write):
    """A name in one place, a signature, a letter in several drafts, and addresses in every one."""
    for i in range(12):
        verb = VERBS[i % len(VERBS)]
        own = [f"They {verb} {word} today." for word in (COMMON, *EVERYWHERE)]
        signature = f"Case {i} is with Vantongeren {i} now."
        write("\n\n".join([*LINES[10 * i : 10 * i + 10], *own, signature]), f"letters/{i}.txt")
    about = [f"We {verb} Brzezicka again." for verb in VERBS] * 2
    for i in range(4):
        write("\n\n".join([*about, LINES[i]]), f"letters/draft{i}.txt")
    write("Write to Oddfellowe soon.", "letters/note.txt")
    return "letters"


def found_in(*folders):
    files = [file for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
    data = b"".join(file.read_bytes() for file in files).lower()
    return [word for word in (COMMON, *SECRETS) if word.encode() in data]


def trained(letters, method, **options):
    given = {"source": NEWS[:40]} if method in ("scl", "multi_plus") else {}
    given |= {"target": NEWS[40:80], "dev": NEWS[80:100], "unlabelled": letters, "preset": "smoke"}
    Path("work").mkdir()
    ssd_tf.train(**given, method=method, checkpoint="work/state", **options).save("model")


@pytest.mark.parametrize(
    "method",
    [
        *("ddn", "self_crf"),
        *(
            pytest.param(method, marks=pytest.mark.costly)
            for method in ("hmm", "sem_crf", "plain_sem", "aso", "scl")
        ),
    ],
)
def test_a_feature_model_keeps_only_common_words(letters, method):
    trained(letters, method)
    assert found_in("model", "work") == [COMMON]


def test_the_papers_setting_keeps_every_word(letters):
    trained(letters, "self_crf", keep_rare_words=True)
    assert found_in("model") == [COMMON, *SECRETS]


@pytest.mark.costly
def test_a_network_with_states_keeps_only_common_words(cli, letters):
    trained(letters, "in_domain_plus")
    cli("export", "--model_dir=model", "--output=exported")
    assert found_in("model", "work") == found_in("exported") == [COMMON]


@pytest.mark.costly
def test_a_student_keeps_only_common_words(cli, letters, crf_model):
    flags = f"--teacher={crf_model}", f"--unlabelled={letters}", "--preset=smoke"
    cli("distil", *flags, "--model_dir=model")
    cli("export", "--model_dir=model", "--output=exported")
    assert found_in("model") == found_in("exported") == [COMMON]


@pytest.mark.costly
def test_word_vectors_do_not_tell_which_rare_words_the_text_had(letters, crf_model, write):
    words = ["absent", "oddfellowe", "missing"]
    vectors = write("".join(f"{word} {i} 1\n" for i, word in enumerate(words)), "vectors.txt")
    student = ssd_tf.distil(
        teacher=crf_model, unlabelled=letters, embeddings=vectors, preset="smoke"
    )
    assert student.trainable().network.vocabulary.frozen == words


@pytest.mark.costly
def test_an_interrupted_distillation_leaves_no_word(letters, crf_model):
    def stop(now):
        if now.task == "training" and now.done >= 20:
            raise KeyboardInterrupt

    Path("work").mkdir()
    given = {"teacher": crf_model, "unlabelled": letters, "preset": "smoke"}
    with contextlib.suppress(KeyboardInterrupt):
        ssd_tf.distil(**given, checkpoint="work/state", progress=stop)
    assert any(Path("work").iterdir())
    assert found_in("work") == []


def test_only_ordinary_words_are_kept_however_common():
    ordinary = ["Oslo", "IL-2", "p53", "U.S.", "Dr.", "n't", "'s", "AT&T", "हिन्दी", "北京", "..."]
    others = ["a@b.example", "@handle", "b.example", "10.0.0.1", "555-0142", "C:\\Users\\ada"]
    others += ["/home/ada", "ada_lee", "AB1234", "4111", "key=abc", "x" * 31]
    text = [seqtag.Sentence([verb, word]) for verb in VERBS for word in ordinary + others]
    assert keepable_words(text) - set(VERBS) == set(ordinary)
    assert set(others) <= keepable_words([], [seqtag.Sentence(others)])
