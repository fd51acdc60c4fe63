"""The data of a run: the few values that choose it, and the sentences that they stand for."""

from __future__ import annotations

import abc
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from seqtag.system.checkpoint import fingerprint
from seqtag.text.sentence import Sentence


@dataclasses.dataclass(frozen=True)
class Task:
    """The data that a method gets.

    Attributes:
        flags: The command's flags that choose this data.
        metadata: What else `result.json` should say of it.
        overrides: Those of the flags that make it another recipe than the paper's tables have.
        published: The paper's score on it, for each method that has one.
    """

    command: str
    source_name: str
    target_name: str
    source: Sequence[Sentence]
    target: Sequence[Sentence]
    dev: Sequence[Sentence]
    test: Sequence[Sentence]
    flags: Mapping[str, Any]
    metadata: Mapping[str, Any]
    overrides: Mapping[str, Any]
    published: Mapping[str, float | None]
    unlabelled: Sequence[Sentence] = ()
    unlabelled_source: Sequence[Sentence] = ()
    embeddings: Path | None = None
    encoder: str | None = None

    @property
    def caveat(self) -> str:
        """What must be said beside its scores."""
        return " (SYNTHETIC demo data: scores mean nothing)" if self.metadata["synthetic"] else ""

    @functools.cached_property
    def digest(self) -> str:
        """Tells this data from any other."""
        labelled = (self.source, self.target, self.dev, self.test)
        corpora = (*labelled, self.unlabelled_source, self.unlabelled)
        names = [self.embeddings and self.embeddings.name, self.encoder]
        size = self.embeddings.stat().st_size if self.embeddings else 0
        return fingerprint([names, size, *([[s.tokens, s.tags] for s in c] for c in corpora)])


class DataSpec(abc.ABC):
    """The values that choose an experiment's data. Commands and grids both build these.

    The corpora are read once, when they are first needed. They are left out of a pickle, so a
    worker process or a cluster is sent only the values, and reads the corpora for itself.
    """

    @functools.cached_property
    def tasks(self) -> Mapping[str, Task]:
        """What each of the experiment's methods may see."""
        return self._read()

    @abc.abstractmethod
    def _read(self) -> Mapping[str, Task]:
        """Fetches and reads the corpora, and returns `tasks`."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "tasks"}
