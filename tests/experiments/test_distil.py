import pickle
import re
import shutil
from pathlib import Path

import pytest

import seqtag
import ssd_tf
from seqtag.corpora import demo
from seqtag.system.errors import UserError
from seqtag.text.gaps import with_gaps
from ssd_tf.distilling import pieces, teaching
from ssd_tf.inputs.vocabulary import word_key
from ssd_tf.loading import needs_tensorflow
from tests.conftest import ROOT

NEWS = demo.entities("demo_news", "train")
TEXT, DEV = [s.tokens for s in NEWS[300:700]], demo.entities("demo_news", "dev")[:60]


@pytest.fixture
def files(write):
    write("".join(" ".join(tokens) + "\n" for tokens in TEXT), "text.txt")
    seqtag.write(DEV, "dev.conll")
    seqtag.write(NEWS[:20], "target.conll")
    return "--unlabelled=text.txt", "--model_dir=student", "--preset=smoke"


def test_a_student_learns_its_teachers_tags_from_raw_text(cli, files, crf_model):
    printed = cli("distil", f"--teacher={crf_model}", "--dev=dev.conll", *files)

    scores = [ssd_tf.load(folder).evaluate(DEV)["f1"] for folder in (crf_model, "student")]
    assert scores[1] > 0.8 * scores[0] > 60
    for name, f1 in zip(("teacher", "student"), scores, strict=True):
        assert re.search(rf"{name} +{f1:.2f} +[\d,]+ +[\d.]+\s", printed.out)
    assert re.search(r"warning: The student has only [\d,]+ words", printed.err)
    assert not Path("student.training").exists()
    assert not needs_tensorflow("student")


@pytest.mark.costly
def test_with_no_teacher_the_general_model_teaches_the_types_named(cli, files, tiny_primed):
    printed = cli("distil", "--types=ship,email", *files)

    assert "the general model teaches ship" in printed.err
    student, teacher = ssd_tf.load("student"), ssd_tf.general("ship")
    assert student.tag_set() == ["O", "B-ship", "I-ship"]
    assert [e.label for e in next(student.extract(["to a@b.example"])).entities] == ["email"]
    assert student.evaluate(list(teacher.annotate(DEV)))["f1"] > 50


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--teacher="], "needs --teacher"), (["--teacher=teacher", "--types=PER"], "Leave --types")],
)
def test_the_general_model_never_stands_in_for_a_named_teacher(cli, files, flags, cause):
    Path("teacher").mkdir()
    assert cause in cli("distil", *flags, *files, status=1).err


def test_built_in_types_alone_need_no_student(cli, files):
    assert "fast already" in cli("distil", "--types=email", *files, status=1).err


def test_too_little_text_is_refused_and_labelled_sentences_do_not_count(crf_model):
    text = [*[["Take", str(i % 5)] for i in range(50)], *(sentence.tokens for sentence in DEV)]
    with pytest.raises(UserError, match="has 5 different sentences besides the labelled ones"):
        ssd_tf.distil(teacher=crf_model, unlabelled=text, dev=DEV)


def test_a_type_that_the_teacher_lacks_is_refused(crf_model):
    target = [seqtag.Sentence(["Eat", "figs"], ["O", "B-FOOD"])]
    with pytest.raises(UserError, match="have FOOD, which the teacher never gives"):
        ssd_tf.distil(teacher=crf_model, unlabelled=TEXT, target=target)


def test_the_student_never_replaces_its_teacher(cli, files, crf_model):
    flags = f"--teacher={crf_model}", files[0], f"--model_dir={crf_model}", "--overwrite"
    assert "teacher's own folder" in cli("distil", *flags, status=1).err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "done"), [("teacher", 200), ("training", 510), ("training on the labels", 1)]
)
def test_an_interrupted_run_resumes_to_the_same_student(crf_model, monkeypatch, task, done):
    monkeypatch.setattr(teaching, "_CHUNK", 100)
    given = dict(teacher=crf_model, unlabelled=TEXT, target=NEWS[:20], preset="smoke")
    given |= {"least_steps": 520}

    def stop(now):
        if now.task == task and now.done >= done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ssd_tf.distil(**given, checkpoint="state", progress=stop)
    drawn, draw = [], teaching.drawn_paths
    monkeypatch.setattr(teaching, "drawn_paths", lambda *each: drawn.append(1) or draw(*each))
    resumed, again = ssd_tf.distil(**given, checkpoint="state"), len(drawn)

    assert resumed.stored().files == ssd_tf.distil(**given).stored().files
    whole = len(drawn) - again
    assert again == (whole - 200 if task == "teacher" else 0)


def test_a_resumed_teacher_shows_only_the_sentences_that_are_left(crf_model, monkeypatch):
    monkeypatch.setattr(teaching, "_CHUNK", 100)
    given = dict(teacher=crf_model, unlabelled=TEXT, preset="smoke", checkpoint="state")

    def shown_until(done):
        shown = []

        def stop(now):
            if now.task == "teacher":
                shown.append(now.done)
                if now.done >= done:
                    raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            ssd_tf.distil(**given, progress=stop)
        return shown

    assert shown_until(200) == [0, 100, 200]
    assert shown_until(200) == [200]


def test_what_is_labelled_in_a_sentence_is_kept_and_the_teacher_fills_its_gaps():
    words = ["Ada", "left", "Oslo", "for", "Lima"]
    taught = [seqtag.Sentence(words, ["B-PER", "O", "B-LOC", "O", "B-LOC"])]
    teacher = ssd_tf.train(target=taught * 9, dev=taught, method="crf", preset="smoke")
    own = seqtag.Sentence(words, ["B-LOC", "O", "O", "O", "O"])
    gaps = [], [seqtag.Gap(2, 3)], [seqtag.Gap(label="LOC")], [seqtag.Gap(label="PER")]
    completed = teaching.completed(teacher, with_gaps([own] * 4, gaps))
    assert [" ".join(sentence.tags) for sentence in completed] == [
        "B-LOC O O O O",
        "B-LOC O B-LOC O O",
        "B-LOC O B-LOC O B-LOC",
        "B-LOC O O O O",
    ]


@pytest.mark.costly
def test_a_student_learns_from_sentences_that_are_all_partly_labelled(crf_model):
    target = with_gaps(NEWS[:20], [[seqtag.Gap(0, 1)]] * 20)
    student = ssd_tf.distil(teacher=crf_model, unlabelled=TEXT, target=target, preset="smoke")
    known = student.trainable().network.vocabulary.trained
    assert {word_key(t) for s in target for t in s.tokens} <= {*known}


@pytest.mark.costly
@pytest.mark.parametrize(("precision", "most_change"), [("float32", 0), ("int8", 0.05)])
def test_an_exported_teacher_gives_its_own_word_pieces(cli, files, precision, most_change):
    shutil.copytree(ROOT / "tests/stored/encoders/roberta", "encoder")
    options = {"method": "spans", "preset": "smoke", "folds": 0, "calibrate": False}
    teacher = ssd_tf.train(target=NEWS[:40], encoder="encoder", **options)
    teacher.save("trained")
    cli("export", "--model_dir=trained", "--output=teacher", f"--precision={precision}")
    wanted = pieces.of_teacher(teacher, NEWS, 2)
    shutil.rmtree("encoder")

    found = pieces.of_teacher(ssd_tf.load("teacher"), NEWS, 2)
    assert found.files()["pieces.json"] == wanted.files()["pieces.json"]
    assert abs(abs(found.table) - abs(wanted.table)).mean() <= most_change * wanted.table.std()
    cli("distil", "--teacher=teacher", *files)
    assert ssd_tf.load("student").trainable().network.context.pieces


@pytest.mark.slow
@pytest.mark.parametrize("exported", [False, True])
def test_a_student_of_an_encoder_needs_none_and_exports(cli, files, monkeypatch, exported):
    encoder = ROOT / "tests/stored/encoders/roberta"
    teacher = ssd_tf.train(target=NEWS[:300], dev=DEV, encoder=encoder, preset="smoke")
    teacher.save("trained" if exported else "teacher")
    if exported:
        cli("export", "--model_dir=trained", "--output=teacher")
    one_type = [s for s in NEWS[:300] if {tag[2:] for tag in s.tags} == {"", "PER"}][:5]
    seqtag.write(one_type, "target.conll")

    printed = cli("distil", "--teacher=teacher", "--target=target.conll", *files).out

    monkeypatch.setenv("SSD_TF_ENCODER", "nowhere")
    cli("export", "--model_dir=student", "--output=fast")
    student = ssd_tf.load("student")
    assert "on dev" not in printed
    assert "pieces.json" in student.stored().files
    assert student.tag_sets == teacher.tag_sets
    assert student.evaluate(DEV)["f1"] > 50
    assert pickle.loads(pickle.dumps(ssd_tf.load("fast"))).tag(DEV) == student.tag(DEV)


@pytest.mark.slow
def test_a_tagger_of_single_tokens_teaches_too():
    sentences = demo.syntax("source", "train", 600)
    tagged = [seqtag.Sentence(s.tokens, s.columns["pos"]) for s in sentences]
    teacher = ssd_tf.train(target=tagged[:200], method="crf", preset="smoke")
    text = [*(s.tokens for s in tagged[250:]), ["the"] * 600]
    student = ssd_tf.distil(teacher=teacher, unlabelled=text, dev=tagged[200:250], preset="smoke")
    assert student.summary["dev"]["accuracy"] > 80
