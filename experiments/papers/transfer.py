"""The SSD paper's experiment, which `cross_domain` and `cross_lingual` each set up."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from absl import flags as absl_flags

from experiments.cli import console
from experiments.cli.console import logger
from experiments.cli.score_tables import print_by_type
from experiments.papers import published, runs
from flags import files, folders, settings
from flags.command import Command
from seqtag.corpora import splits
from seqtag.corpora.catalogue import CATALOGUE
from seqtag.corpora.datasets import Dataset, Missing, data_folder, find
from seqtag.corpora.download import Unreachable
from seqtag.evaluation.scores import is_span_task
from seqtag.system.errors import UserError
from seqtag.text.sentence import tags_of
from ssd_tf.api import config_for
from ssd_tf.config.methods import NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig

METHODS = tuple(NEURAL_METHODS)
_VECTORS = ("vectors/glove.6B.100d.txt", "vectors/glove.6B.100d.cut.txt")
_NO_VECTORS = "none"


class Setting(NamedTuple):
    """One of the paper's two settings.

    Attributes:
        directions: Its (source, target) pairs, in the order that they are tried.
        fractions: How much of a target's training set it uses, if not all.
        glove: Whether English runs take GloVe from the data folder.
    """

    command: str
    description: str
    directions: Sequence[tuple[str, str]]
    demo: tuple[str, str]
    fractions: dict[str, float]
    glove: bool


def main(setting: Setting, argv: Sequence[str]) -> None:
    """Runs each method that the flags ask for, and prints the scores."""
    orders, rows = plan(setting, argv), []
    console.import_tensorflow()
    for order in orders:
        task, (folder, result, _, _) = order.task, runs.execute(order)
        print(f"{order.method}, {task.source_name} → {task.target_name}, test set{task.caveat}\n")
        print_by_type(result["test"])
        rows.append([order.method, result["dev"]["f1"], result["test"]["f1"], order.paper, folder])
    console.print_table(["method", "dev F1", "test F1", "paper's F1", "run folder"], rows)
    print(f"Word vectors: {task.embeddings.name if task.embeddings else _NO_VECTORS}")
    print(f"Curves: tensorboard --logdir {order.output_dir}")


def plan(setting: Setting, argv: Sequence[str]) -> list[runs.Order]:
    """The runs that `main` would make, with their corpora fetched and read."""
    values = _command(setting).parse(argv)
    methods = runs.chosen("method", values.method, METHODS)
    changed = settings.overrides(values, NeuralConfig)
    config = config_for(methods[0], values.preset, changed, encoder=values.encoder)
    data_dir = data_folder(values.data_dir)
    source, target = _pair(setting, values.src, values.tgt, data_dir)
    task = _task(setting, source, target, data_dir, values)
    if not is_span_task(tags_of(task.test)):
        raise UserError(f"{target.name} has no entity tags. For other tasks, use `ssd-tf train`.")
    alone = dataclasses.replace(task, source=())
    papers = task.facts["target_fraction"] == setting.fractions.get(target.name, 1.0)
    return [
        runs.Order(
            task if NEURAL_METHODS[method].needs_source else alone,
            *(method, config, values.preset, values.seed, Path(values.output_dir)),
            published.ssd_f1(source.name, target.name, method) if papers else None,
        )
        for method in methods
    ]


def _command(setting: Setting) -> Command:
    command = Command(setting.command, setting.description)
    command.string("src", "The source: a name from `ssd-tf data list`, or a folder of splits.")
    command.string("tgt", "The target, likewise. With neither, the first pair that can be had.")
    command.string("method", f"Any of {', '.join(NEURAL_METHODS)}, with commas between.", "ssd")
    help = "How much of the target's training set to use. By default, as much as the paper."
    command.define(absl_flags.DEFINE_float, "target_fraction", None, help)
    default = "the data folder's 100-d GloVe, for English" if setting.glove else _NO_VECTORS
    command.string("embeddings", f"A file of word vectors, or {_NO_VECTORS}. By default {default}.")
    files.define_encoder(command)
    folders.define_data_dir(command)
    folders.define_output_dir(command)
    settings.define(command, neural=NeuralConfig)
    return command


def _pair(
    setting: Setting, src: str | None, tgt: str | None, data_dir: Path
) -> tuple[Dataset, Dataset]:
    """The two corpora, with their files in place. A named corpus is never replaced."""
    if src is None and tgt is None:
        return _first_available(setting, data_dir)
    if src is None or tgt is None:
        Dataset(src or tgt or "", data_dir)  # An unknown name is the more useful complaint.
        raise UserError("Give both --src and --tgt, or neither.")
    source, target = Dataset(src, data_dir), Dataset(tgt, data_dir)
    for one, other in ((source, target), (target, source)):
        if one.entry and one.entry.contains == other.name:
            raise UserError(f"{one.name} contains all of {other.name}, test set included.")
    try:
        _fetch([source, target])
    except Missing as error:
        a, b = next(p for p in setting.directions if all(CATALOGUE[n].downloadable for n in p))
        raise UserError(f"{error} An open pair runs now: --src={a} --tgt={b}") from None
    return source, target


def _fetch(corpora: Sequence[Dataset]) -> None:
    for corpus in corpora:
        corpus.check_obtainable()
    for corpus in corpora:
        corpus.fetch()


def _first_available(setting: Setting, data_dir: Path) -> tuple[Dataset, Dataset]:
    reasons: dict[str, None] = {}
    online = True
    for names in setting.directions:
        source, target = (Dataset(name, data_dir) for name in names)
        try:
            if online:
                _fetch([source, target])
        except Missing:
            lacking = [c.name for c in (source, target) if not c.present and not c.downloadable]
            reasons |= dict.fromkeys(
                f"{name} is licensed and not in {data_dir}" for name in lacking
            )
        except UserError as error:
            online = False
            cause = "the server does not answer" if isinstance(error, Unreachable) else error
            reasons[f"the open corpora cannot be downloaded ({cause})"] = None
        if source.present and target.present:
            why = "; ".join(reasons) or "both are at hand"
            logger.info("Taking %s → %s, the first pair that can be had: %s", *names, why)
            return source, target
    logger.warning("Taking the SYNTHETIC pair %s → %s: %s", *setting.demo, "; ".join(reasons))
    return Dataset(setting.demo[0], data_dir), Dataset(setting.demo[1], data_dir)


def _task(
    setting: Setting, source: Dataset, target: Dataset, data_dir: Path, values: Any
) -> runs.Task:
    fraction = values.target_fraction
    fraction = setting.fractions.get(target.name, 1.0) if fraction is None else fraction
    train, dev = splits.subset(target.train(), fraction), target.dev()
    embeddings = _embeddings(setting, target, data_dir, values.embeddings)
    encoder = (
        os.path.abspath(values.encoder) if os.path.isdir(values.encoder or "") else values.encoder
    )
    source_train = source.train()
    logger.info(
        "%s: %d sentences. %s: %d to train on, %d in dev. Word vectors: %s",
        *(source.name, len(source_train), target.name, len(train), len(dev)),
        embeddings or _NO_VECTORS,
    )
    flags = {
        "src": source.flag_value,
        "tgt": target.flag_value,
        "target_fraction": fraction,
        "embeddings": embeddings or _NO_VECTORS,
        "encoder": encoder,
        "data_dir": os.path.abspath(data_dir),
    }
    facts = {"target_fraction": fraction, "synthetic": source.synthetic or target.synthetic}
    unusual = {"encoder": Path(encoder).name} if encoder else {}
    if embeddings != _usual_embeddings(setting, target, data_dir):
        unusual["embeddings"] = embeddings.name if embeddings else _NO_VECTORS
    return runs.Task(
        command=setting.command,
        source_name=source.name,
        target_name=target.name,
        source=source_train,
        target=train,
        dev=dev,
        test=target.test(),
        flags=flags,
        facts=facts,
        unusual=unusual,
        embeddings=embeddings,
        encoder=encoder,
    )


def _embeddings(setting: Setting, target: Dataset, data_dir: Path, flag: str | None) -> Path | None:
    if flag is not None:
        return None if flag.lower() in (_NO_VECTORS, "") else Path(os.path.abspath(flag))
    found = _usual_embeddings(setting, target, data_dir)
    if found is None and _takes_glove(setting, target):
        logger.warning(
            "There is no %s, so scores will be well below the paper's", data_dir / _VECTORS[0]
        )
    return found


def _takes_glove(setting: Setting, target: Dataset) -> bool:
    return setting.glove and target.entry is not None and target.entry.language == "English"


def _usual_embeddings(setting: Setting, target: Dataset, data_dir: Path) -> Path | None:
    found = (find(data_dir, file) for file in _VECTORS if _takes_glove(setting, target))
    return next((Path(os.path.abspath(path)) for path in found if path), None)
