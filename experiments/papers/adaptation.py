"""The DDN paper's experiments: their corpora, and the data that each method gets."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ddn.config import FEATURE_METHODS
from experiments.cli.console import logger
from experiments.papers import published
from experiments.papers.tasks import DataSpec, Task
from seqtag.corpora import demo, splits
from seqtag.corpora.datasets import find, read_kept
from seqtag.evaluation.outcomes import is_span_task
from seqtag.system.errors import UserError
from seqtag.text.sentence import Sentence, tags_of

ROLES = {
    "source": "Labelled source sentences, such as the WSJ's",
    "dev": "Labelled target sentences to tune on",
    "test": "Labelled target sentences to score",
    "unlabelled_source": "Text of the source domain",
    "unlabelled_target": "Text of the target domain",
}
_SOURCE_FILES = {
    "source": ["conll2000/train.txt", "ptb-sample/wsj_0001-0199.txt"],
    "unlabelled_source": ["reuters-unlabelled"],
}

Corpora = dict[str, list[Sentence]]


class Experiment(NamedTuple):
    """Tagging parts of speech, or chunking.

    Attributes:
        spans: Whether the tags are chunks, and not parts of speech.
        target: The folder of the labelled target, in the data folder.
        unlabelled: The folder of the target's unlabelled text.
    """

    spans: bool
    target: str
    unlabelled: str


EXPERIMENTS = {
    "pos_tagging": Experiment(spans=False, target="genia", unlabelled="medline-unlabelled"),
    "chunking": Experiment(spans=True, target="masc-fiction", unlabelled="brown-unlabelled"),
}


@dataclasses.dataclass(frozen=True)
class AdaptationData(DataSpec):
    """The data of one of `EXPERIMENTS`. The fields are the flags of its `command`.

    Attributes:
        files: The user's own files for any of `ROLES`, in place of the data folder's.
    """

    command: str
    data_dir: Path
    labelled_sentences: int | None = None
    files: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)

    def _read(self) -> Mapping[str, Task]:
        task = _task(self)
        # Self-training is transductive, as in the paper: it sees the test set's words.
        texts = {"crf": [], "self_crf": [Sentence(sentence.tokens) for sentence in task.test]}
        return dict.fromkeys(FEATURE_METHODS, task) | {
            method: dataclasses.replace(task, unlabelled=text, unlabelled_source=())
            for method, text in texts.items()
        }


def _paths(experiment: Experiment, data: AdaptationData) -> dict[str, list[str]] | None:
    """Each role's files: the user's, else the data folder's. None means that there are none."""
    data_dir = data.data_dir
    given = {role: [os.path.abspath(path) for path in data.files.get(role, ())] for role in ROLES}
    usual = _SOURCE_FILES | {
        "dev": [f"{experiment.target}/dev.txt"],
        "test": [f"{experiment.target}/test.txt"],
        "unlabelled_target": [experiment.unlabelled],
    }
    if given["test"]:  # Another target's dev set and text would say nothing of this one.
        usual |= {"dev": [], "unlabelled_target": []}
    paths = {}
    for role, names in usual.items():
        found = (data_dir / n if (data_dir / n).is_dir() else find(data_dir, n) for n in names)
        paths[role] = given[role] or [os.path.abspath(path) for path in found if path]
    lacking = [role for role in ("source", "test") if not paths[role]]
    if lacking and any(given.values()):
        raise UserError(f"Give --{lacking[0]} too: {data_dir} has no {usual[lacking[0]][0]}.")
    if lacking:
        logger.warning("Taking SYNTHETIC data: %s has no %s", data_dir, usual[lacking[0]][0])
    return None if lacking else paths


def _demo() -> Corpora:
    sizes = {"source": 300, "dev": 100, "test": 200}
    return {
        role: demo.syntax("source" if "source" in role else "target", role, sizes.get(role, 3000))
        for role in ROLES
    }


def _for_task(experiment: Experiment, sentences: Sequence[Sentence], role: str) -> list[Sentence]:
    """The sentences with this task's tags."""
    if experiment.spans and not is_span_task(tags_of(sentences)):
        raise UserError(
            f"The {role} files have no chunk tags. They need columns: word, POS, chunk."
        )
    if experiment.spans or not is_span_task(tags_of(sentences)):
        return list(sentences)
    if not all("pos" in sentence.columns for sentence in sentences):
        raise UserError(f"The {role} files have span tags, but no column of parts of speech.")
    logger.info("The %s files' parts of speech are used, and not their spans", role)
    return [Sentence(sentence.tokens, sentence.columns["pos"]) for sentence in sentences]


def _task(data: AdaptationData) -> Task:
    experiment = EXPERIMENTS[data.command]
    paths = _paths(experiment, data)
    corpora = _demo() if paths is None else {}
    for role, files in (paths or {}).items():
        corpora[role] = read_kept(files, labelled="unlabelled" not in role)
    source, dev, test = (_for_task(experiment, corpora[r], r) for r in ("source", "dev", "test"))
    if not dev:
        logger.info("With no dev set, a tenth of the source is held out")
        source, dev = splits.scattered_tenth(source)
    wanted = data.labelled_sentences or len(source)
    if wanted > len(source):
        raise UserError(f"--labelled_sentences is {wanted}, but the source has {len(source)}.")
    available, source = len(source), splits.subset(source, wanted / len(source))
    text = corpora["unlabelled_source"] + corpora["unlabelled_target"]
    tokens = sum(map(len, source)) + sum(map(len, text))
    logger.info("%d labelled and %d unlabelled sentences, %d tokens", wanted, len(text), tokens)
    own = {role: files for role, files in (paths or {}).items() if data.files.get(role)}
    usual = ("demo_source", "demo_target") if paths is None else ("wsj", experiment.target)
    names = [
        Path(data.files[role][0]).name if role in own else name
        for role, name in zip(("source", "test"), usual, strict=True)
    ]
    return Task(
        command=data.command,
        source_name=names[0],
        target_name=names[1],
        source=source,
        target=(),
        dev=dev,
        test=test,
        flags={**own, "labelled_sentences": wanted, "data_dir": os.path.abspath(data.data_dir)},
        metadata={
            "labelled_sentences": wanted,
            "source_sentences": available,
            "training_tokens": tokens,
            "synthetic": paths is None,
        },
        overrides={role: [Path(f).name for f in files] for role, files in own.items()},
        published={} if paths is None else published.DDN_SCORES[data.command],
        unlabelled=corpora["unlabelled_target"],
        unlabelled_source=corpora["unlabelled_source"],
    )
