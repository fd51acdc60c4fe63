"""The runs of the comparison. Their samples are those of `benchmarks.few_labels`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.few_labels.grid import MBERT, ROBERTA, SAMPLES

BROAD = {"PER": "person", "ORG": "organisation", "LOC": "location"}
BY_BROAD_NAMES = ("E", "D", "S")
NEW_TYPE = "award"  # What an adapted model learns last.
ALL = 10_000  # More sentences than any training set here has.


class Task(NamedTuple):
    """A corpus, with `size` labelled sentences. `encoder` is what the `_plus` methods get."""

    title: str
    corpus: str
    size: int
    source: str | None = None
    encoder: str = ROBERTA
    language: str | None = None


CROSSNER = {x: Task(f"CrossNER {x}", f"crossner_{x}", 100) for x in ("ai", "literature", "music")}
TASKS = CROSSNER | {
    "wnut17": Task("WNUT-17", "wnut17", 100),
    "D": Task("Dutch", "D", 30, encoder=MBERT, language="nl"),
    "S": Task("Spanish", "S", 30, encoder=MBERT, language="es"),
    "E-D": Task("Dutch, with CoNLL-2003", "D", 30, "E", MBERT),
    "E-S": Task("Spanish, with CoNLL-2003", "S", 30, "E", MBERT),
    "litbank": Task("LitBank, nested", "litbank", 200),
    "R1": Task("Ritter's tweets", "R1", ALL),
    "re3d": Task("re3d, nested", "re3d", 100),
    "GUM": Task("GUM, not tuned on", "GUM", 100),
    "mit_movie_eng": Task("MIT Movie, not tuned on", "mit_movie_eng", 100),
}
UNLABELLED = {"E": Task("CoNLL-2003", "E", 0)} | {
    name: TASKS[name] for name in ("D", "S", *CROSSNER, "wnut17")
}
RECASED = ("music", "wnut17", "D", "E")  # These are also scored in lower case and in capitals.

DEFAULT, PLUS, GENERAL = "default", "plus", "general"
PARTIAL = {
    "half": "50 sentences with every type",
    "partial": "and 50 labelled for half of the types",
    "partial_off": "the same, taken as fully labelled",
}
ADAPTED = {
    "before": "90 sentences that are labelled for all types but award",
    "adapted": "adapted on 10 that are labelled for award alone",
}
FINE_TUNED, SPACY = RIVALS = "fine_tuned", "spacy"  # Other libraries, on CrossNER.
SYSTEMS = (DEFAULT, GENERAL, *PARTIAL, *ADAPTED, PLUS, *RIVALS)


class Run(NamedTuple):
    """One system on one sample, whose number is also the seed."""

    task: str
    sample: int
    system: str

    @property
    def name(self) -> str:
        """What its files are called."""
        return "-".join(map(str, self))


IN_DOCUMENTS = Run("E", 0, GENERAL)  # It is also scored as `evaluate` scores the whole file.


def runs() -> Iterator[Run]:
    """Every run. Those of a task are together, since they share its features."""
    for task in TASKS | UNLABELLED:
        if task in UNLABELLED:
            yield Run(task, 0, GENERAL)
        systems = [DEFAULT, PLUS] * (task in TASKS) + [*PARTIAL, *ADAPTED] * (task == "music")
        systems += RIVALS * (task in CROSSNER)
        yield from (Run(task, i, system) for system in systems for i in range(SAMPLES))
