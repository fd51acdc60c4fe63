"""Where a run keeps its files, whom it reports to, and how long it may take."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from time import monotonic

from seqtag.system import cache
from seqtag.system.progress import OnProgress, ignore


@dataclasses.dataclass(frozen=True)
class Places:
    """The places of a run, or of a part of one. None of them changes what an unhurried run learns.

    Attributes:
        checkpoint: The file that an unfinished run's state is kept in.
        log_dir: The folder for curves.
        cache: The folder for work that other runs can use.
        progress: Told how far the run is.
        deadline: The `time.monotonic` at which neural training ends with its best so far.
        features: The folder for an encoder's features, if that is not `cache`.
    """

    checkpoint: Path | None = None
    log_dir: Path | None = None
    cache: Path | None = None
    progress: OnProgress = ignore
    deadline: float | None = None
    features: Path | None = None

    @property
    def feature_cache(self) -> Path:
        """Where an encoder's features are kept."""
        return self.features or self.cache or cache.folder("features")

    def part(self, name: str, ending: str = "") -> Places:
        """A part has its checkpoint beside the run's, and its curves in a folder within the run's.

        The checkpoint's suffix becomes `name`, followed by `ending`.
        """
        return dataclasses.replace(
            self,
            checkpoint=self.checkpoint and self.checkpoint.with_suffix(f".{name}{ending}"),
            log_dir=self.log_dir and self.log_dir / name,
        )

    def titled(self, title: str) -> Places:
        """The same, but each task is reported as `title` with its name in place of {}."""
        return dataclasses.replace(
            self, progress=lambda at: self.progress(at._replace(task=title.format(at.task)))
        )

    def with_time(self, share: float) -> Places:
        """The same, with a `share` of any time that is left."""
        if self.deadline is None:
            return self
        now = monotonic()
        return dataclasses.replace(self, deadline=now + share * (self.deadline - now))

    def is_late(self) -> bool:
        """Whether the deadline has come."""
        return self.deadline is not None and monotonic() >= self.deadline

    def discard(self) -> None:
        """Removes the checkpoint of a part that has ended. One with a deadline may yet go on."""
        from seqtag.system.checkpoint import discard  # It loads NumPy.

        if self.checkpoint and self.deadline is None:
            discard(self.checkpoint)
