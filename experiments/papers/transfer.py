"""The SSD paper's experiments: their directions, and the data that each method gets."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from experiments.cli.console import logger
from experiments.papers import published
from experiments.papers.published import Pair
from experiments.papers.tasks import DataSpec, Task
from seqtag.corpora import splits
from seqtag.corpora.catalogue import CATALOGUE
from seqtag.corpora.datasets import Dataset, MissingCorpus, find
from seqtag.corpora.download import ServerUnreachable
from seqtag.evaluation.outcomes import is_span_task
from seqtag.system.errors import UserError
from seqtag.text.sentence import tags_of
from ssd_tf.config.methods import NEURAL_METHODS

METHODS = tuple(NEURAL_METHODS)
_VECTORS = ("vectors/glove.6B.100d.txt", "vectors/glove.6B.100d.cut.txt")
NO_VECTORS = "none"


class Experiment(NamedTuple):
    """Transfer across domains, or across languages.

    Attributes:
        directions: Its (source, target) pairs, with the headline pair first.
        demo: The synthetic pair that stands in when no corpus can be had.
        shares: How much of a target's training set the paper uses, if not all.
        glove: Whether English runs take GloVe from the data folder.
    """

    directions: Sequence[Pair]
    demo: Pair
    shares: Mapping[str, float]
    glove: bool

    def papers_share(self, target: str) -> float:
        """The share of `target`'s training set that the paper's tables use."""
        return self.shares.get(target, 1.0)

    def papers_f1(self, pair: Pair, method: str, share: float) -> float | None:
        """The paper's F1 with that `share` of the target, if it prints one."""
        return published.ssd_f1(*pair, method) if share == self.papers_share(pair[1]) else None


EXPERIMENTS = {
    "cross_domain": Experiment(
        directions=published.CROSS_DOMAIN,
        demo=("demo_news", "demo_social"),
        shares={"ON": 0.1},
        glove=True,
    ),
    "cross_lingual": Experiment(
        directions=published.CROSS_LINGUAL,
        demo=("demo_english", "demo_dutch"),
        shares=dict.fromkeys(("E", "S", "D"), 0.2),
        glove=False,
    ),
}


@dataclasses.dataclass(frozen=True)
class TransferData(DataSpec):
    """A direction of one of `EXPERIMENTS`. The fields are the flags of its `command`."""

    command: str
    src: str
    tgt: str
    data_dir: Path
    target_fraction: float | None = None
    embeddings: str | None = None
    encoder: str | None = None

    def _read(self) -> Mapping[str, Task]:
        task = _task(self)
        if not is_span_task(tags_of(task.test)):
            raise UserError(
                f"{task.target_name} has no entity tags. For other tasks, use `ssd-tf train`."
            )
        alone = dataclasses.replace(task, source=())
        return {name: task if m.needs_source else alone for name, m in NEURAL_METHODS.items()}


def choose_pair(experiment: Experiment, src: str | None, tgt: str | None, data_dir: Path) -> Pair:
    """The two corpora's names, once their files are in place. A named one is never replaced."""
    if src is None and tgt is None:
        return _first_available(experiment, data_dir)
    if src is None or tgt is None:
        Dataset(src or tgt or "", data_dir)  # An unknown name is the more useful complaint.
        raise UserError("Give both --src and --tgt, or neither.")
    source, target = Dataset(src, data_dir), Dataset(tgt, data_dir)
    for one, other in ((source, target), (target, source)):
        if one.entry and one.entry.contains == other.name:
            raise UserError(f"{one.name} contains all of {other.name}, test set included.")
    try:
        _fetch([source, target])
    except MissingCorpus as error:
        a, b = next(p for p in experiment.directions if all(CATALOGUE[n].downloadable for n in p))
        raise UserError(f"{error} An open pair runs now: --src={a} --tgt={b}") from error
    return source.name, target.name


def _fetch(corpora: Sequence[Dataset]) -> None:
    for corpus in corpora:
        corpus.check_obtainable()
    for corpus in corpora:
        corpus.fetch()


def _first_available(experiment: Experiment, data_dir: Path) -> Pair:
    reasons: dict[str, None] = {}
    online = True
    for names in experiment.directions:
        source, target = (Dataset(name, data_dir) for name in names)
        try:
            if online:
                _fetch([source, target])
        except MissingCorpus:
            lacking = [c.name for c in (source, target) if not c.present and not c.downloadable]
            reasons |= dict.fromkeys(
                f"{name} is licensed and not in {data_dir}" for name in lacking
            )
        except UserError as error:
            online = False
            cause = "the server does not answer" if isinstance(error, ServerUnreachable) else error
            reasons[f"the open corpora cannot be downloaded ({cause})"] = None
        if source.present and target.present:
            why = "; ".join(reasons) or "both are at hand"
            logger.info("Taking %s → %s, the first pair that can be had: %s", *names, why)
            return names
    logger.warning("Taking the SYNTHETIC pair %s → %s: %s", *experiment.demo, "; ".join(reasons))
    return experiment.demo


def _task(data: TransferData) -> Task:
    experiment, data_dir, fraction = EXPERIMENTS[data.command], data.data_dir, data.target_fraction
    source, target = Dataset(data.src, data_dir), Dataset(data.tgt, data_dir)
    fraction = experiment.papers_share(target.name) if fraction is None else fraction
    train, dev = splits.subset(target.train(), fraction), target.dev()
    embeddings, usual_embeddings = _embeddings(data, target)
    encoder = data.encoder
    if encoder and os.path.isdir(encoder):
        encoder = os.path.abspath(encoder)
    source_train = source.train()
    logger.info(
        "%s: %d sentences. %s: %d to train on, %d in dev. Word vectors: %s",
        *(source.name, len(source_train), target.name, len(train), len(dev)),
        embeddings or NO_VECTORS,
    )
    flags = {
        "src": source.flag_value,
        "tgt": target.flag_value,
        "target_fraction": fraction,
        "embeddings": embeddings or NO_VECTORS,
        "encoder": encoder,
        "data_dir": os.path.abspath(data_dir),
    }
    metadata = {"target_fraction": fraction, "synthetic": source.synthetic or target.synthetic}
    overrides = {"encoder": Path(encoder).name} if encoder else {}
    if embeddings != usual_embeddings:
        overrides["embeddings"] = embeddings.name if embeddings else NO_VECTORS
    return Task(
        command=data.command,
        source_name=source.name,
        target_name=target.name,
        source=source_train,
        target=train,
        dev=dev,
        test=target.test(),
        flags=flags,
        metadata=metadata,
        overrides=overrides,
        published={
            m: experiment.papers_f1((source.name, target.name), m, fraction) for m in METHODS
        },
        embeddings=embeddings,
        encoder=encoder,
    )


def _embeddings(data: TransferData, target: Dataset) -> tuple[Path | None, Path | None]:
    """The file of word vectors to use, and the one that is used when no flag names any."""
    english = target.entry is not None and target.entry.language == "English"
    wanted = _VECTORS if EXPERIMENTS[data.command].glove and english else ()
    found = (find(data.data_dir, file) for file in wanted)
    usual = next((Path(os.path.abspath(path)) for path in found if path), None)
    if (flag := data.embeddings) is not None:
        return None if flag.lower() in (NO_VECTORS, "") else Path(os.path.abspath(flag)), usual
    if wanted and not usual:
        logger.warning(
            "There is no %s, so scores will be well below the paper's", data.data_dir / wanted[0]
        )
    return usual, usual
