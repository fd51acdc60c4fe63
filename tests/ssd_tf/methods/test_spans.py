"""The method spans, on a tiny encoder with random weights and text whose entities are plain."""

import dataclasses
import pickle
import random
import unicodedata

import numpy as np
import pytest
import safetensors.numpy
from scipy import special, stats

import ssd_tf
from seqtag.system.errors import UserError
from seqtag.tagging import decoding, model_folder
from seqtag.tagging.gazetteer import Gazetteer
from seqtag.tagging.job import Job
from seqtag.tagging.places import Places
from seqtag.text.document import Document, Gap
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence
from ssd_tf.config.spans import SpanConfig
from ssd_tf.encoders import primed
from ssd_tf.inputs.candidates import Candidates, Example, plain
from ssd_tf.methods.spans import examples, first_guesses, general, memory, training
from ssd_tf.methods.spans.lessons import Course, Lessons
from ssd_tf.model.span_head import SpanHead
from ssd_tf.training import resumable
from tests.ssd_tf.word_encoder import CITIES, FILLERS, PEOPLE, SHIPS, write_encoder

CONFIG = SpanConfig(
    span_steps=150, span_epochs=0, span_rate=0.02, type_rate=0.05, span_dropout=0.0, recased=0.0
)


def documents(count, seed, kinds=("PER", "LOC"), labelled=None, long=0):
    """Texts of one sentence. An ORG is "Bank of" and a city, which is then a LOC inside it."""
    generator, made = random.Random(seed), []
    for _ in range(count):
        text, spans = "", []
        for kind in generator.sample(kinds, min(2, len(kinds))):
            text += " ".join(generator.choices(FILLERS, k=generator.randint(1, 3))) + " "
            name = generator.choice({"PER": PEOPLE, "SHIP": SHIPS}.get(kind, CITIES))
            whole = f"Bank {'of ' * (1 + long)}{name}" if kind == "ORG" else name
            end = len(text) + len(whole)
            spans += [(len(text), end, kind), *[(end - len(name), end, "LOC")] * (kind == "ORG")]
            text += whole + " "
        kept = [span for span in spans if labelled is None or span[2] in labelled]
        made.append(Document(text + "then", entities=kept))
    return made


def sentences(*arguments, **options):
    return [s for document in documents(*arguments, **options) for s in document.sentences]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(write_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.fixture(scope="module")
def fit(encoder, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")

    def fit(target, source=(), start=None, places=None, label_map=None, **settings):
        places = dataclasses.replace(places or Places(), cache=cache)
        job = Job("spans", source, target, near_source=source, places=places)
        job = dataclasses.replace(job, label_map=label_map or {})
        return training.fit(job, dataclasses.replace(CONFIG, **settings), encoder, start)

    return fit


@pytest.fixture(scope="module")
def flat(fit):
    return fit(sentences(60, 0))


@pytest.fixture(scope="module")
def nested(fit):
    return fit(sentences(60, 0, ("PER", "ORG")))


def found(tagger, texts):
    return [[(e.span, e.confidence) for e in each.entities] for each in tagger.extract(texts)]


def assert_alike(one, other, tolerance=1e-3):
    assert [[span for span, _ in each] for each in one] == [[s for s, _ in x] for x in other]
    assert any(one)
    chances = ([chance for each in side for _, chance in each] for side in (one, other))
    np.testing.assert_allclose(*chances, atol=tolerance)


def test_it_learns_a_task_and_gives_no_inner_entities_unless_it_saw_them(flat):
    assert flat.evaluate(documents(40, 1))["f1"] > 97
    assert flat.tag_sets == {"target": ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]}
    assert not flat.reading.nested


def test_it_gives_nested_entities_and_the_outer_ones_as_tags(nested):
    assert nested.evaluate(documents(40, 1, ("PER", "ORG")))["f1"] > 97
    [document] = nested.extract(["saw Bank of Oslo then"])
    assert [(e.label, e.text) for e in document.entities] == [
        ("ORG", "Bank of Oslo"),
        ("LOC", "Oslo"),
    ]
    assert nested.tag([document.text.split()]) == [["O", "B-ORG", "I-ORG", "I-ORG", "O"]]


def test_it_learns_entities_of_thirty_words(fit):
    tagger = fit(sentences(40, 0, ("PER", "ORG"), labelled=("PER", "ORG"), long=27))
    scores = tagger.evaluate(documents(20, 1, ("PER", "ORG"), labelled=("PER", "ORG"), long=27))
    assert scores["f1"] > 95


@pytest.mark.parametrize(("model", "kind"), [("flat", "LOC"), ("nested", "ORG")])
def test_the_best_path_of_its_tag_scores_is_its_tags(model, kind, request):
    tagger, text = request.getfixturevalue(model), sentences(20, 2, ("PER", kind))
    paths = [decoding.decode(x, tagger.tag_set(), False).tags for x in tagger.tag_scores(text)]
    assert paths == tagger.tag(text)
    [empty] = tagger.tag_scores([[]])
    assert empty.emissions.shape == (0, len(tagger.tag_set()))


def test_a_batch_gives_what_its_sentences_give_alone(nested):
    texts = [each.text for each in documents(30, 3, ("PER", "ORG"))] + [""]
    assert_alike(found(nested, texts), [found(nested, [text])[0] for text in texts])


def test_a_sentence_of_many_windows_has_each_entity_once(flat):
    parts = sentences(150, 4)
    tokens, tags = ([x for s in parts for x in getattr(s, name)] for name in ("tokens", "tags"))
    assert len(tokens) > 900
    assert flat.evaluate([Sentence(tokens, tags)])["f1"] > 97


def test_accents_and_invisible_marks_change_nothing(flat):
    clean = ["saw", "Zoë", "near", "Oslo"]
    typed = ["saw", unicodedata.normalize("NFD", "Zoë"), "near", "Os\u200blo"]
    assert flat.tag([typed]) == flat.tag([clean]) == [["O", "B-PER", "O", "B-LOC"]]


def test_a_word_that_was_broken_at_a_lines_end_is_read_whole():
    assert plain(["in", "Ber-\ngen"]) == ("in", "Bergen")


def test_a_sentence_in_capitals_is_read_in_lower_case_unless_it_is_short():
    assert plain(["SAW", "-LRB-", "ZOË", "NEAR", "2"]) == ("saw", "(", "zoë", "near", "2")
    assert plain(["NATO", ",", "UN"]) == ("NATO", ",", "UN")
    assert plain(["NATO", "UN", "EU", "met"]) == ("NATO", "UN", "EU", "met")


def test_a_primed_model_guesses_capitals_unless_it_learns_from_lower_case(fit, monkeypatch):
    monkeypatch.setattr(training, "_is_primed", lambda model: True)
    cased = sentences(60, 0)
    model = fit(cased)
    lower = [Sentence([word.lower() for word in s.tokens], s.tags) for s in cased]
    assert not fit(lower, span_steps=1).reading.guesses_capitals
    assert fit(lower, start=model, span_steps=1).reading.guesses_capitals

    guessing = model.evaluate(lower)["f1"]
    model.reading = model.reading._replace(guesses_capitals=False)
    assert guessing > model.evaluate(lower)["f1"] + 20


def test_a_lesson_keeps_every_entity_and_its_weights_make_up_for_what_it_leaves_out():
    example = Example(("word",) * 40, [Span("A", 3, 12), Span("A", 20, 21)])
    lessons = Lessons([Course([example], {"A": 0})], 1, 12, SpanConfig(span_batch=1), seed=0)
    drawn = [lessons.lesson(step, list) for step in range(200)]
    every = sum(40 - width + 1 for width in range(1, 13))
    assert np.mean([each.weights.sum() for each in drawn]) == pytest.approx(every, rel=0.03)
    for _, (first, last, _), _, gold, weights in drawn:
        assert [*zip(first[gold == 0], last[gold == 0], strict=True)] == [(3, 11), (20, 20)]
        assert set(weights[gold == 0]) == {1}
        assert len(first) < every / 2


def test_a_model_that_makes_no_mistakes_changes_little(fit, flat, monkeypatch):
    def change():
        weights = fit(sentences(20, 12), start=flat, span_steps=20).weights
        return np.abs(weights["spans/parts/kernel"] - flat.weights["spans/parts/kernel"]).mean()

    gentle = change()
    monkeypatch.setattr(first_guesses, "_LEAST_SHARE", 1.0)
    assert 0 < gentle < change() / 2


def test_a_saved_or_pickled_model_finds_the_same(nested):
    texts = [each.text for each in documents(10, 5, ("PER", "ORG"))]
    nested.save("model")
    for other in ssd_tf.load("model"), pickle.loads(pickle.dumps(nested)):
        assert found(other, texts) == found(nested, texts)
        assert other.known_words == nested.known_words


def test_a_model_of_a_newer_release_is_refused(flat):
    stored = flat.stored()
    stored.description["spans"]["version"] += 1
    model_folder.write("model", stored, False)
    with pytest.raises(UserError, match="newer release"):
        ssd_tf.load("model")


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("int8", 0.1)])
def test_its_export_finds_the_same(nested, precision, tolerance):
    from ssd_tf.onnx.export.model import export

    model_folder.write("exported", export(nested.stored(), precision), False)
    texts = [each.text for each in documents(10, 6, ("PER", "ORG"))] + ["Ada", ""]
    exported = pickle.loads(pickle.dumps(ssd_tf.load("exported")))
    assert_alike(found(exported, texts), found(nested, texts), tolerance)
    vectors = (each.named(["war ship"]).vectors for each in (exported, nested))
    np.testing.assert_allclose(*vectors, atol=10 * tolerance)


def test_a_gazetteer_adds_to_the_score_of_a_listed_name(flat):
    listing = pickle.loads(pickle.dumps(flat))
    listing.gazetteer = dataclasses.replace(Gazetteer.of([("near", "LOC")]), bonuses=(0, 100))
    text = [["Ada", "then", "near", "then"]]
    assert (flat.tag(text)[0][2], listing.tag(text)[0][2]) == ("O", "B-LOC")


def test_a_type_that_a_file_was_not_labelled_for_is_no_negative_there(fit):
    people = documents(80, 7, labelled=("PER",))
    recalls = []
    for gaps in (), [Gap(label="LOC")]:
        partial = [s for each in people for s in each.changed(gaps=gaps).sentences]
        tagger = fit([*sentences(15, 8), *partial])
        recalls.append(tagger.evaluate(documents(40, 9, ("LOC",)))["recall"])
    assert recalls[0] < 50 < 90 < recalls[1]


def test_a_source_teaches_the_types_that_it_shares_and_keeps_its_own(fit):
    def renamed(sentence):
        return Sentence(sentence.tokens, [tag.replace("PER", "who") for tag in sentence.tags])

    target = [renamed(s) for s in sentences(60, 0, ("PER",)) if "Ada" in s.tokens]
    tagger = fit(target, sentences(60, 1), label_map={"who": "PER"})
    assert tagger.tag([["saw", name, "then"] for name in PEOPLE]) == [["O", "B-who", "O"]] * len(
        PEOPLE
    )
    assert tagger.tag([["saw", "Oslo", "then"]], labels="source") == [["O", "B-LOC", "O"]]


def test_a_type_that_the_text_lacks_is_told_from_one_that_was_left_unlabelled(flat):
    for kinds, absent in (("PER",), {"LOC"}), (("PER", "LOC"), set()):
        own = examples.examples_of(sentences(10, 13, kinds, labelled=("PER",)))
        assert first_guesses.absent_by_chance(flat, own, {"LOC"}) == absent


def test_adapting_to_a_new_type_keeps_the_old_ones(fit, flat):
    before = found(flat, ["saw Ada near Oslo then"])
    tagger = fit(sentences(12, 10, ("SHIP", "PER"), labelled=("SHIP",)), start=flat)
    assert tagger.evaluate(documents(40, 11, ("PER", "LOC", "SHIP")))["f1"] > 95
    assert found(flat, ["saw Ada near Oslo then"]) == before


def test_only_the_types_that_nothing_new_teaches_are_held(fit, flat, monkeypatch):
    schedules = []

    def record(start, words, lessons, schedule, *_):
        schedules.append(schedule)
        return dict(start), 0

    monkeypatch.setattr(training.tuning, "tuned", record)
    ships = sentences(12, 10, ("SHIP", "PER"), labelled=("SHIP",))
    fit(ships, start=flat)
    fit(sentences(12, 10, ("SHIP", "PER")), start=flat)
    fit(ships, sentences(12, 11, ("LOC",)), start=flat)
    fit(ships)
    assert [each.held for each in schedules] == [[0, 1], [0], [1], []]  # LOC, PER and SHIP.


def test_the_anchor_is_the_divergence_of_the_held_types_from_their_start(flat):
    head, types = SpanHead.of(flat.weights), flat.types["target"].vectors
    words = np.random.default_rng(0).normal(size=(5, head.width)).astype(np.float32)
    spans = Candidates.of([5], 3)
    first = head.scores(words, spans, types).numpy()
    moved = first + np.random.default_rng(1).normal(size=first.shape).astype(np.float32)
    anchor = memory.Anchor(flat.weights, types, [1])
    before, now = (special.expit(each[:, 1] / 2.0) for each in (first, moved))
    wanted = stats.entropy([before, 1 - before], [now, 1 - now]).sum() * 4 * memory._HOLD
    assert float(anchor.loss(moved, words, spans)) == pytest.approx(wanted, rel=1e-2)
    assert float(anchor.loss(first + np.float32([7, 0]), words, spans)) == pytest.approx(
        0, abs=1e-4
    )


def test_a_new_type_moves_the_old_ones_less_for_the_anchor(fit, flat, monkeypatch):
    text = [each.tokens for each in sentences(20, 12)]
    words = np.concatenate(flat.encoder.features(text, None, lambda at: None), dtype=np.float32)
    spans = Candidates.of(list(map(len, text)), 3)

    def old_scores(model):
        return SpanHead.of(model.weights).scores(words, spans, model.types["target"].vectors[:2])

    def moved():
        tagger = fit(sentences(12, 10, ("SHIP", "PER"), labelled=("SHIP",)), start=flat)
        chances = (special.expit(old_scores(each) / 2) for each in (tagger, flat))
        return np.abs(np.subtract(*chances)).mean()

    held = moved()
    monkeypatch.setattr(memory, "_HOLD", 0.0)
    assert held < 0.7 * moved()


def test_tuned_adapters_change_the_encoder_and_are_saved(fit, flat):
    tagger = fit(sentences(30, 0), tune_adapters="on", span_steps=60)
    assert tagger.summary["adapters_tuned"] and not flat.summary["adapters_tuned"]
    assert all(np.any(array) for array in tagger.encoder.adapters.values())
    tagger.save("model")
    assert ssd_tf.load("model").evaluate(documents(20, 1))["f1"] > 90


def test_a_killed_run_resumes_to_the_same_weights(fit, flat, tmp_path, monkeypatch):
    def kill(progress):
        if (progress.task, progress.done) == ("training", 70):
            raise KeyboardInterrupt

    monkeypatch.setattr(resumable, "_SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        fit(sentences(60, 0), places=Places(tmp_path / "run", progress=kill))
    with pytest.raises(UserError, match="other data or settings"):
        fit(sentences(60, 1), places=Places(tmp_path / "run"))
    monkeypatch.setattr(resumable, "_SECONDS_BETWEEN_SAVES", 60)
    seen = []
    again = fit(sentences(60, 0), places=Places(tmp_path / "run", progress=seen.append))
    assert seen[0].done == 80
    assert again.stored().files == flat.stored().files


def test_tags_of_single_tokens_are_refused(fit):
    with pytest.raises(UserError, match="single tokens"):
        fit([Sentence(["Ada", "left"], ["NNP", "VBD"])])


def test_only_a_primed_encoder_has_a_general_model(encoder, flat):
    assert not primed.is_primed(encoder) and primed.is_primed("roberta-base")
    with pytest.raises(UserError, match="not primed"):
        general.general(["person"], encoder)
    with pytest.raises(UserError, match="only the types that it learnt"):
        flat.asking_for(["ship"])


def test_a_general_model_keeps_the_types_asked_of_it_and_is_not_scored_on_them(flat):
    asking = general.of_weights(flat.base, flat.weights).with_types(flat.types["target"])
    ships = documents(60, 2, ("PER", "SHIP"), labelled=["SHIP"])
    options = dict(folds=0, calibrate=False, **dataclasses.asdict(CONFIG))
    tagger = ssd_tf.train(target=ships[:40], dev=ships[40:], init_from=asking, **options)
    [document] = tagger.extract([f"saw {PEOPLE[0]} saw {SHIPS[0]} then"])
    assert [entity.label for entity in document.entities] == ["PER", "SHIP"]
    assert tagger.summary["dev"]["f1"] > 95


def test_a_saved_model_outlasts_the_primed_weights_that_it_came_from(
    encoder, fit, flat, monkeypatch
):
    shipped = safetensors.numpy.save(flat.weights)
    with monkeypatch.context() as patch:
        patch.setattr(primed, "weights", lambda located: shipped)
        asking = general.general(["ship", "person"], encoder)
        asking.save("general")
    loaded = ssd_tf.load("general")
    assert loaded.tag_set() == ["O", "B-person", "I-person", "B-ship", "I-ship"]
    np.testing.assert_array_equal(
        loaded.asking_for("ship").types["target"].vectors[0], asking.named(["ship"]).vectors[0]
    )
