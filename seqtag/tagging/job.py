"""What either family of methods is given to train on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from seqtag.tagging.places import Places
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
        places: Its files, its listener and its deadline.
        jobs: Threads for the E-step.
        scheduler: The address of a Dask cluster for the E-step.
    """

    method: str
    source: Sequence[Sentence] = ()
    target: Sequence[Sentence] = ()
    dev: Sequence[Sentence] = ()
    unlabelled: Sequence[Sentence] = ()
    unlabelled_source: Sequence[Sentence] = ()
    seed: int = 0
    places: Places = field(default_factory=Places)
    jobs: int | None = None
    scheduler: str | None = None

    def labelled_content(self) -> list[object]:
        """The labelled data and the seed as JSON, to tell this run from another."""
        corpora = (self.source, self.target, self.dev)
        return [self.method, self.seed, *([[s.tokens, s.tags] for s in c] for c in corpora)]
