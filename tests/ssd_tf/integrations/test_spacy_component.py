import inspect
import pickle
import re
import shutil
import subprocess
import sys

import pytest

import seqtag
import ssd_tf
from seqtag.corpora import demo
from tests.conftest import ROOT

spacy = pytest.importorskip("spacy")
# A clone that is not installed has no entry point.
component = pytest.importorskip("ssd_tf.integrations.spacy_component")

TEXTS = ["😀  " + " ".join(s.tokens) for s in demo.entities("demo_news", "test")[:8]] + ["", " \n"]


def pipeline(model_dir, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("ssd_tf", config={"model_dir": str(model_dir), **config})
    return nlp


def found(docs):
    return [[(e.label_, e.start_char, e.end_char, e._.confidence) for e in d.ents] for d in docs]


@pytest.fixture(scope="module")
def expected(crf_model):
    documents = ssd_tf.load(crf_model).extract(TEXTS)
    entities = [[(e.label, e.start, e.end, e.confidence) for e in d.entities] for d in documents]
    assert sum(map(len, entities)) > 8
    return entities


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    labelled = [seqtag.Sentence(["Ada", "Lee", "left", "Oslo"], ["B-PER", "I-PER", "O", "B-LOC"])]
    folder = tmp_path_factory.mktemp("names")
    ssd_tf.train(target=labelled * 9, dev=labelled, method="crf", preset="smoke").save(folder)
    return folder


def test_calls_and_pipes_give_the_taggers_entities(crf_model, expected):
    nlp = pipeline(crf_model)
    assert found(nlp.pipe(TEXTS, batch_size=3, n_process=2)) == expected
    assert found(map(nlp, TEXTS)) == expected
    assert found(nlp.pipe(iter(TEXTS), batch_size=3)) == expected


def test_min_confidence_leaves_out_the_less_sure(crf_model, expected):
    least = sorted(entity[-1] for each in expected for entity in each)[4]
    kept = [[entity for entity in each if entity[-1] >= least] for each in expected]
    assert found(pipeline(crf_model, min_confidence=least).pipe(TEXTS)) == kept != expected


def test_a_saved_pipeline_needs_no_model_folder(crf_model, expected):
    nlp = pipeline(shutil.copytree(crf_model, "model"))
    nlp.to_disk("saved"), nlp.to_disk("saved")
    data, pickled = nlp.to_bytes(), pickle.dumps(nlp)
    shutil.rmtree("model")
    rebuilt = spacy.util.load_model_from_config(nlp.config).from_bytes(data)
    for copy in (spacy.load("saved"), rebuilt):
        assert found(copy.pipe(TEXTS)) == expected
    spacy.tokens.Span.remove_extension("confidence")  # As in a new process.
    assert found(pickle.loads(pickled).pipe(TEXTS)) == expected


def test_spacy_finds_the_component_by_the_entry_point_in_setup(crf_model, expected, write):
    [entry] = re.findall(r'"spacy_factories": \["(.+?)"\]', (ROOT / "setup.py").read_text("utf-8"))
    write("Name: here\nVersion: 1\n", "here-1.dist-info/METADATA")
    write(f"[spacy_factories]\n{entry}\n", "here-1.dist-info/entry_points.txt")
    pipeline(crf_model).to_disk("saved")
    script = "import spacy, sys; print(len(spacy.load('saved')(sys.argv[1]).ents))"
    done = subprocess.run([sys.executable, "-c", script, TEXTS[0]], capture_output=True, text=True)
    assert done.stdout == f"{len(expected[0])}\n", done.stderr


@pytest.mark.parametrize(
    ("overwrite", "entities"),
    [
        (False, ["Lee NAME", "left ACT", "Oslo LOC"]),
        (True, ["Ada Lee PER", "left ACT", "Oslo LOC"]),
    ],
)
def test_earlier_entities_stay_unless_overwritten(names, overwrite, entities):
    nlp = pipeline(names, overwrite_ents=overwrite)
    patterns = [{"label": "NAME", "pattern": "Lee"}, {"label": "ACT", "pattern": "left"}]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    assert [f"{e.text} {e.label_}" for e in nlp("Ada Lee left Oslo").ents] == entities


def test_entities_widen_to_spacys_tokens_and_the_surer_gets_a_shared_one(names):
    nlp = pipeline(names)
    [document] = ssd_tf.load(names).extract(["Ada Lee left Oslo"])
    surer = max(document.entities, key=lambda entity: entity.confidence)
    doc = nlp(spacy.tokens.Doc(nlp.vocab, [document.text], [False]))
    [span], every = doc.ents, doc.spans["ssd_tf"]
    assert sorted(each.label_ for each in every) == ["LOC", "PER"]
    assert (span.text, span.label_) == (document.text, surer.label)


def test_the_factorys_annotations_are_not_postponed():
    """spaCy 3.8.11 and earlier cannot check a config against annotations that are strings."""
    parameters = inspect.signature(component.make_component).parameters.values()
    assert [each.name for each in parameters if isinstance(each.annotation, str)] == []


def test_a_model_without_entities_is_refused():
    labelled = [seqtag.Sentence(["It", "ran"], ["PRON", "VERB"])]
    ssd_tf.train(target=labelled * 9, dev=labelled, method="crf", preset="smoke").save("m")
    with pytest.raises(seqtag.UserError, match="tags single tokens"):
        pipeline("m")("Ada left.")
