"""What a tagger of any kind holds, and how that is saved, opened and pickled."""

from __future__ import annotations

import abc
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from seqtag.rules.rule_set import Rules
from seqtag.system.textfile import PathLike
from seqtag.tagging import model_folder
from seqtag.tagging.calibrator import Calibrator
from seqtag.tagging.gazetteer import Gazetteer
from seqtag.tagging.model_folder import Stored
from seqtag.tagging.trained_on import TrainedOn
from seqtag.text.splitting import Splitting

_GAZETTEER, _TRAINED_ON = "gazetteer.json", "trained_on.bin"

_T = TypeVar("_T", bound="Storable")


class Storable(abc.ABC):
    """The part of a `Tagger` that is data. `Tagger` describes the attributes."""

    def __init__(
        self, method: str, tag_sets: Mapping[str, Sequence[str]], known_words: Iterable[str]
    ) -> None:
        self.method = method
        self.tag_sets = {domain: list(tags) for domain, tags in tag_sets.items()}
        self.summary: dict[str, Any] = {}
        self.known_words = frozenset(known_words)
        self.splitting = Splitting()
        self.gazetteer: Gazetteer | None = None
        self.rules = Rules()
        self.calibrator: Calibrator | None = None
        self.trained_on: TrainedOn | None = None

    @abc.abstractmethod
    def _contents(self) -> Stored:
        """What this kind of model stores. `stored` adds what every kind does."""

    @classmethod
    @abc.abstractmethod
    def _from_contents(cls: type[_T], stored: Stored) -> _T:
        """The tagger whose `_contents` are in `stored`."""

    def save(self, folder: PathLike, *, overwrite: bool = False) -> None:
        """Writes a model folder that needs nothing else to tag.

        Example:
            >>> tagger.save("places")
            >>> ssd_tf.load("places").tag([["Ada", "left", "Oslo"]])
            [['B-PER', 'O', 'B-LOC']]
        """
        model_folder.write(folder, self.stored(), overwrite)

    def stored(self) -> Stored:
        """The model as data.

        Example:
            >>> tagger.stored().description["method"]
            'crf'
        """
        stored = self._contents()
        common = {
            "summary": self.summary,
            "splitting": self.splitting.to_json(),
            "calibration": self.calibrator and self.calibrator._asdict(),
        }
        files = {_GAZETTEER: self.gazetteer.to_bytes()} if self.gazetteer else {}
        files |= {_TRAINED_ON: self.trained_on.data} if self.trained_on else {}
        files |= self.rules.to_files()
        return Stored(stored.kind, stored.description | common, stored.files | files)

    @classmethod
    def from_stored(cls: type[_T], stored: Stored) -> _T:
        """The tagger that was saved as `stored`. Programs call `ssd_tf.load`, which calls this."""
        tagger = cls._from_contents(stored)
        tagger.summary = stored.description["summary"]
        tagger.splitting = Splitting.from_json(stored.description["splitting"])
        if line := stored.description["calibration"]:
            tagger.calibrator = Calibrator(**line)
        if _GAZETTEER in stored.files:
            tagger.gazetteer = Gazetteer.from_bytes(stored.files[_GAZETTEER])
        tagger.rules = Rules.from_files(stored.files)
        if _TRAINED_ON in stored.files:
            tagger.trained_on = TrainedOn(stored.files[_TRAINED_ON])
        return tagger

    def __getstate__(self) -> dict[str, Stored]:
        return {"_pickled": self.stored()}

    if not TYPE_CHECKING:  # Or a misspelt attribute would pass the type checker.

        def __getattr__(self, name: str) -> Any:
            """Builds an unpickled tagger on first use.

            That can fail, and a `multiprocessing.Pool` waits for ever if unpickling raises.
            """
            own = vars(self)
            if not name.startswith("__") and (stored := own.get("_pickled")):
                own.update(vars(self.from_stored(stored)) | own)
                own.pop("_pickled", None)
            return object.__getattribute__(self, name)
