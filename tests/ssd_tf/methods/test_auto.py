import pytest

import seqtag
import ssd_tf
from seqtag import UserError
from seqtag.corpora import demo
from seqtag.tagging import places
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.methods import auto


@pytest.mark.costly
def test_the_command_keeps_the_best_and_says_whether_the_source_helped(
    cli, corpora, tmp_path, monkeypatch
):
    monkeypatch.setitem(NEURAL_METHODS, "ssd", NEURAL_METHODS["multi"])  # It is quicker to trace.
    for role, corpus in (corpora | {"target": corpora["target"][:4]}).items():
        seqtag.write(corpus, f"{role}.conll")
    files = [f"--{role}={role}.conll" for role in corpora]
    # Pre-training is one more step to trace.
    quick = ["--encoder=none", "--preset=smoke", "--pretrain_steps=0"]
    out = cli("train", *files, "--method=auto", *quick, "--model_dir=model").out
    tagger = ssd_tf.load("model")
    rows, source = (tagger.summary["auto"][key] for key in ("candidates", "source"))
    assert {(row["method"], row["source"]) for row in rows} == {
        *(("crf", False), ("in_domain", False), ("crf", True)),
        *(("multi", True), ("init_tuning", True), ("ssd", True)),
    }
    assert tagger.evaluate(corpora["dev"])["f1"] == max(row["score"] for row in rows)
    assert all(row["interval"][0] <= row["score"] <= row["interval"][1] for row in rows)
    best = [max(row["score"] for row in rows if row["source"] == flag) for flag in (True, False)]
    assert source["gap"] == pytest.approx(best[0] - best[1])
    assert f"{source['gap']:+.2f} on dev over the best on the target alone" in out
    assert not list(tmp_path.rglob("*.safetensors"))[1:]


def test_the_budget_holds_and_a_stopped_candidate_carries_on(corpora, monkeypatch):
    seen = []
    for module in (auto, places):  # A second passes with each report of progress.
        monkeypatch.setattr(module, "monotonic", lambda: len(seen))
    # No model can be perfect on this dev set, so none ends early.
    dev = [*corpora["dev"], seqtag.Sentence(["the"], ["B-nothing"])]
    options = {"encoder": "none", "preset": "smoke", "rounds": 10**6, "progress": seen.append}
    tagger = ssd_tf.train(
        target=corpora["target"], dev=dev, method="auto", time_budget=2, **options
    )
    assert 120 <= len(seen) <= 121  # The last report says that training has ended.
    steps = [now.done for now in seen if now.task == "in_domain_target: training"]
    assert steps == sorted(steps)
    assert len(steps) - len(set(steps)) == 2  # It was stopped and resumed twice.
    statuses = {row["method"]: row["status"] for row in tagger.summary["auto"]["candidates"]}
    assert statuses == {"crf": "finished", "in_domain": "out of time"}


def test_the_weaker_half_is_dropped_but_for_the_best_on_the_target_alone():
    def candidate(method, source, f1):
        tagger = type("Scored", (), {"summary": {"dev": {"f1": f1}}})() if f1 else None
        return auto._Candidate(method, source, tagger=tagger)

    given = [("a", False, 10), ("b", False, 20), ("c", True, 30), ("d", True, 40), ("e", True, 50)]
    everyone = [candidate(*each) for each in [*given, ("f", True, 60), ("g", True, None)]]
    assert [each.method for each in auto._survivors(everyone)] == list("bdefg")
    assert [each.method for each in everyone if each.status == "dropped"] == ["a", "c"]


def test_with_no_target_labels_the_text_is_used(write):
    source, dev = demo.syntax("source", "train", 200), demo.syntax("target", "dev", 100)
    text = demo.syntax("target", "train", 1500)
    notes = write("Mine.", "run.auto/notes.txt")
    options = {"method": "auto", "encoder": "none", "preset": "smoke", "checkpoint": "run"}
    tagger = ssd_tf.train(source=source, dev=dev, unlabelled=text, **options)
    assert list(notes.parent.iterdir()) == [notes]  # Only its own checkpoints are removed.
    rows = {row["method"]: row["score"] for row in tagger.summary["auto"]["candidates"]}
    assert rows.keys() == {"crf", "in_domain", "ddn"}
    assert rows["ddn"] > rows["crf"] + 5
    assert rows["in_domain"] > rows["crf"]  # By how much depends on the stack's initial weights.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"time_budget": 5}, "for the method auto"),
        ({"method": "auto", "time_budget": 0}, "above 0"),
        ({"method": "crf", "encoder": "x"}, "cannot use an encoder"),
        ({"finetune_layers": 1, "encoder": "none"}, "needs an encoder"),
        ({"encoder": "./nowhere"}, "no such encoder folder"),
    ],
)
def test_what_cannot_work_is_refused(arguments, message, corpora):
    with pytest.raises(UserError, match=message):
        ssd_tf.train(target=corpora["target"], **arguments)
