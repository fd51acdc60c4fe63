"""What either family of methods is given to train on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from seqtag.tagging.places import Places
from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Splitting


@dataclass(frozen=True)
class Job:
    """Checked corpora and where to keep state. No sentence is empty, and span tags are IOB2.

    Attributes:
        source: Labelled sentences of the other domain; may be empty.
        near_source: The part of the source that a network learns from.
        target: Labelled sentences of the domain that matters; may be empty for feature methods.
        dev: Labelled sentences that select among models; may be empty for a method that needs none.
        monitored: Labelled sentences that a network is scored on as it trains, and never chosen by.
        unlabelled: Text of the target's domain, or of either if the method does not mind.
        unlabelled_source: Text of the source's domain.
        label_map: The source's type for each of the target's types that the user has matched.
        kept_tags: Those of a model that is being adapted, which `labelled` may lack.
        splitting: The rules that the sentences were split by, and that raw text will be.
        places: Its files, its listener and its deadline.
        jobs: Threads for the E-step, and how many folds of `spans` are trained at a time.
        scheduler: The address of a Dask cluster for the E-step.
    """

    method: str
    source: Sequence[Sentence] = ()
    target: Sequence[Sentence] = ()
    dev: Sequence[Sentence] = ()
    unlabelled: Sequence[Sentence] = ()
    unlabelled_source: Sequence[Sentence] = ()
    label_map: Mapping[str, str] = field(default_factory=dict)
    seed: int = 0
    places: Places = field(default_factory=Places)
    jobs: int | None = None
    scheduler: str | None = None
    monitored: Sequence[Sentence] = ()
    near_source: Sequence[Sentence] = ()
    splitting: Splitting = field(default_factory=Splitting)
    kept_tags: Sequence[str] = ()

    @property
    def labelled(self) -> Sequence[Sentence]:
        """The sentences whose labels the tagger is to give: the target, or else the source."""
        return self.target or self.source

    def on(self, labelled: Sequence[Sentence]) -> Job:
        """The same job with only a part of its `labelled` sentences."""
        if self.target:
            return replace(self, target=labelled)
        kept = set(map(id, labelled))
        near = [sentence for sentence in self.near_source if id(sentence) in kept]
        return replace(self, source=labelled, near_source=near)

    def labelled_content(self) -> list[object]:
        """The labelled data and the seed as JSON, to tell this run from another."""
        corpora = (self.source, self.target, self.dev)
        return [self.method, self.seed, *([[s.tokens, s.tags] for s in c] for c in corpora)]
