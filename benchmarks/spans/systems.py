"""Making one run of the comparison, and writing its result file."""

from __future__ import annotations

import functools
import json
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ssd_tf
from benchmarks.few_labels.grid import SOURCE_SENTENCES, TEST_SENTENCES
from benchmarks.isolate import measure
from benchmarks.rows import pairs
from benchmarks.spans import corpora, grid
from benchmarks.spans.grid import Run
from experiments.cli import console
from seqtag.corpora.splits import sample
from seqtag.system import atomic
from seqtag.tagging.tagger import Tagger
from seqtag.text import schemes
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, entities_of, tags_of

FORMAT_VERSION = 1
_NEW_SENTENCES, _SPACY_EPOCHS = 10, 30


class Folders(NamedTuple):
    """Where the corpora, the results and the cached features are, and which split is scored.

    `peers_python` has the other libraries.
    """

    data: Path
    results: Path
    cache: Path
    split: str
    peers_python: str

    def result(self, run: Run) -> Path:
        """The file that exists once `run` is finished."""
        return self.results / f"{run.name}.json"


def perform(run: Run, folders: Folders) -> None:
    """Trains the system, and scores it once."""
    task = (grid.TASKS | grid.UNLABELLED)[run.task]
    gold = corpora.sentences(task.corpus, folders.split, folders.data)
    gold = sample(gold, TEST_SENTENCES, "test")
    facts = (_of_rival if run.system in grid.RIVALS else _of_ours)(run, task, gold, folders)
    result = {"format_version": FORMAT_VERSION, **run._asdict(), **facts}
    atomic.write_text(folders.result(run), json.dumps(result, indent=1) + "\n")


def _of_rival(run: Run, task: grid.Task, gold: list[Sentence], folders: Folders) -> dict[str, Any]:
    """It learns from the same sentences. spaCy also gets as many to choose its epoch on."""
    peer = functools.partial(measure, python=folders.peers_python)
    train, dev = (
        pairs(sample(corpora.sentences(task.corpus, split, folders.data), task.size, name))
        for split, name in (("train", f"sample {run.sample}"), ("dev", "dev"))
    )
    if run.system == grid.SPACY:
        given = dict(train=train, dev=dev, test=pairs(gold), epochs=_SPACY_EPOCHS, batch=8)
        f1 = peer("peers.spacy_ner", 1, **given, seed=run.sample)["f1"]
    else:
        with tempfile.TemporaryDirectory() as folder:
            given = dict(encoder=task.encoder, target=train, seed=run.sample)
            peer("fine_tuning.on_target", 1, **given, folder=folder)
            f1 = peer("fine_tuning.saved", 1, folder=folder, test=pairs(gold), int8=False)["f1"]
    return {folders.split: {"as_written": {"f1": f1}}}


def _of_ours(run: Run, task: grid.Task, gold: list[Sentence], folders: Folders) -> dict[str, Any]:
    console.import_tensorflow()
    if run.system != grid.GENERAL:
        tagger = _trained(run, task, folders)
    elif run.task in grid.BY_BROAD_NAMES:
        tagger, gold = ssd_tf.general(language=task.language), renamed(gold, grid.BROAD)
    else:
        tagger = ssd_tf.general(types_in(corpora.sentences(task.corpus, "train", folders.data)))
    scores = {}
    with tagger.caching(folders.cache):
        scores["as_written"] = scores_of(tagger, gold)
        if run.task in grid.RECASED and run.system in (grid.DEFAULT, grid.GENERAL):
            for case in str.lower, str.upper:
                scores[case.__name__] = scores_of(tagger, recased(gold, case))
        if run == grid.IN_DOCUMENTS:
            whole = corpora.sentences(task.corpus, folders.split, folders.data)
            scores["in_documents"] = {"f1": tagger.evaluate(renamed(whole, grid.BROAD))["f1"]}
    encoder = tagger.summary["encoder"]["name"]
    return {"method": tagger.method, "encoder": encoder, folders.split: scores}


def _trained(run: Run, task: grid.Task, folders: Folders) -> Tagger:
    """Folds and calibration change no tag, so they are spared."""
    every = corpora.sentences(task.corpus, "train", folders.data)
    target = sample(every, task.size, f"sample {run.sample}")
    options: dict[str, Any] = dict(seed=run.sample, cache_dir=folders.cache)
    options |= dict(folds=0, calibrate=False)
    if task.source:
        source = corpora.sentences(task.source, "train", folders.data)
        options["source"] = sample(source, SOURCE_SENTENCES, "subset")
    if run.system == grid.PLUS:
        method = "multi_plus" if task.source else "in_domain_plus"
        options |= dict(method=method, encoder=task.encoder)
    elif run.system in grid.PARTIAL:
        more = _kept(target[50:], types_in(target)[run.sample % 2 :: 2], "more")
        target = target[:50] if run.system == "half" else [*target[:50], *more]
        options["partial_labels"] = "off" if run.system == "partial_off" else "auto"
    elif run.system in grid.ADAPTED:
        new = [s for s in target if grid.NEW_TYPE in types_in([s])][:_NEW_SENTENCES]
        rest = [sentence for sentence in target if sentence not in new]
        old = ssd_tf.train(
            target=_kept(rest, {*types_in(rest)} - {grid.NEW_TYPE}, "old"), **options
        )
        if run.system == "before":
            return old
        target, options["init_from"] = _kept(new, [grid.NEW_TYPE], "new"), old
    return ssd_tf.train(target=target, **options)


def scores_of(tagger: Tagger, gold: Sequence[Sentence]) -> dict[str, Any]:
    """Precision, recall and F1, from each type's counts, and the recall of inner entities."""
    right, guessed, wanted, inner = list[Span](), list[Span](), list[Span](), list[bool]()
    for sentence, found in zip(gold, tagger.annotate(gold), strict=True):
        theirs, ours = ({e.token_span for e in entities_of(x)} for x in (sentence, found))
        right += theirs & ours
        guessed += ours
        wanted += theirs
        inner += [span in ours for span in theirs - {*schemes.spans(sentence.tags or ())}]
    counts = {
        label: [sum(span.label == label for span in each) for each in (right, guessed, wanted)]
        for label in sorted({span.label for span in (*guessed, *wanted)})
    }
    return {
        "f1": 200 * len(right) / (len(guessed) + len(wanted)),
        "inner_recall": 100 * sum(inner) / len(inner) if inner else None,
        "right_guessed_wanted": {label: " ".join(map(str, own)) for label, own in counts.items()},
    }


def recased(sentences: Sequence[Sentence], case: Callable[[str], str]) -> list[Sentence]:
    """The sentences, with each token put in that `case`."""
    return [Sentence(list(map(case, s.tokens)), s.tags) for s in sentences]


def types_in(sentences: Sequence[Sentence]) -> list[str]:
    """The types of their entities."""
    return schemes.types(schemes.tag_set(tags_of(sentences)))


def renamed(sentences: Sequence[Sentence], names: Mapping[str, str]) -> list[Sentence]:
    """The sentences with only the types that have `names`."""
    tags = (
        [t[:2] + names[t[2:]] if t[2:] in names else "O" for t in x] for x in tags_of(sentences)
    )
    return [
        Sentence(s.tokens, own, document_number=s.document_number)
        for s, own in zip(sentences, tags, strict=True)
    ]


def _kept(sentences: Sequence[Sentence], types: Collection[str], file: str) -> list[Sentence]:
    return [s.changed(file=file) for s in renamed(sentences, {name: name for name in types})]
