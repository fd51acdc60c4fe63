"""What either family of methods is given to train on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seqtag.system import progress as progress_module
from seqtag.text.sentence import Sentence


@dataclass(frozen=True)
class Job:
    """Checked corpora and where to keep state. No sentence is empty, and span tags are IOB2.

    Attributes:
        source: Labelled sentences of the other domain; may be empty.
        target: Labelled sentences of the domain that matters; may be empty for feature methods.
        dev: Labelled sentences that select among models.
        unlabelled: Text of the target's domain, or of either if the method does not mind.
        unlabelled_source: Text of the source's domain.
        checkpoint: The file that an unfinished run's state is kept in.
        log_dir: The folder for curves.
        cache: The folder for work that other runs can use.
        jobs: Threads for the E-step.
        scheduler: The address of a Dask cluster for the E-step.
        deadline: The `time.monotonic` at which neural training ends with its best so far.
    """

    method: str
    source: Sequence[Sentence] = ()
    target: Sequence[Sentence] = ()
    dev: Sequence[Sentence] = ()
    unlabelled: Sequence[Sentence] = ()
    seed: int = 0
    checkpoint: Path | None = None
    log_dir: Path | None = None
    progress: progress_module.OnProgress = progress_module.ignore
    unlabelled_source: Sequence[Sentence] = ()
    cache: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    deadline: float | None = None

    @property
    def feature_cache(self) -> Path:
        """Where an encoder's features are kept."""
        import platformdirs

        return self.cache or Path(platformdirs.user_cache_dir("ssd-tf"), "features")

    def labelled_content(self) -> list[object]:
        """The labelled data and the seed as JSON, to tell this run from another."""
        corpora = (self.source, self.target, self.dev)
        return [self.method, self.seed, *([[s.tokens, s.tags] for s in c] for c in corpora)]
