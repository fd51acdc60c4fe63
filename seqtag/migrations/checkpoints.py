"""Finishing a run whose checkpoint is of version 1 or 2, in the way that it was begun.

Today's code may divide the same files otherwise, or choose another method for them, and a
checkpoint refuses any run but its own. So each earlier way is tried in turn. The predictions of
version 1's folds and learning curves are not taken up: they were of splits that parted documents.
"""

from __future__ import annotations

import contextlib
import glob
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from seqtag.corpora import splits
from seqtag.system.checkpoint import OtherRun, header_of
from seqtag.system.textfile import PathLike
from seqtag.text.sentence import Sentence

logger = logging.getLogger(__name__)

_T = TypeVar("_T")


class Way(NamedTuple):
    """What releases have done differently with the same call.

    Attributes:
        hold_out: How a dev set is taken from the training sentences.
        set_aside: How a student's text is divided.
        learns_splitting: If not, the tokens are trained on as they were read, cut to fit the spans.
        primes: If not, no encoder is used unless it is named, and `spans` is never the default.
            And an adapted model has only the labels of its new sentences.
        methods: What stands in for each default method.
        settings: The values of settings that did not exist.
    """

    hold_out: Callable[[Sequence[Sentence]], splits.Split] = splits.hold_out
    set_aside: Callable[[Sequence[Sentence], int, str], splits.Split] = splits.set_aside
    learns_splitting: bool = True
    primes: bool = True
    methods: Mapping[str, str] = {}
    settings: Mapping[str, Any] = {}


def _scattered(sentences: Sequence[Sentence], count: int, name: str) -> splits.Split:
    shuffled = splits.sample(sentences, len(sentences), name)
    return shuffled[count:], shuffled[:count]


TODAY = Way()
CURVE_FILES = ("predictions.safetensors", "sample[0-9]*-[0-9]*")  # What version 1's curves left.
_UNPRIMED = Way(primes=False, settings={"word_crf": False})
_EARLIER = _UNPRIMED._replace(
    hold_out=splits.scattered_tenth, set_aside=_scattered, learns_splitting=False
)
_WAYS = _EARLIER, _EARLIER._replace(settings={**_EARLIER.settings, "em_steps": 1})
_PAPERS = {"multi_plus": "ssd", "in_domain_plus": "in_domain"}
MARK = "earlier-release"
_FIRST_PRIMED = 3  # The version.
_PART = re.compile(r"\.(folds|auto|source|states|network\d+\.\w+)")  # Beside an earlier checkpoint.


@contextlib.contextmanager
def defaults_of(files: Iterable[Path], mark: Path) -> Iterator[Way]:
    """The way that has the defaults of the release that wrote these `files`.

    The run may end its old parts and begin new ones, so the file `mark` lasts until it is over.
    """
    versions = [header[0] for header in map(header_of, filter(Path.is_file, files)) if header]
    if versions and min(versions) < _FIRST_PRIMED:
        mark.touch()
    elif not versions:
        mark.unlink(missing_ok=True)
    yield _UNPRIMED if mark.exists() else TODAY
    mark.unlink(missing_ok=True)


def resumed(run: Callable[[Way], _T], checkpoint: PathLike | None = None) -> _T:
    """What `run` gives in today's way, or else in the way that its checkpoints accept."""
    if checkpoint is None:
        return _resumed(run, TODAY, None)
    path = Path(checkpoint)
    parts = list(path.parent.glob(f"{glob.escape(path.stem)}.*"))
    own = [part for part in parts if _PART.fullmatch(part.name[len(path.stem) :])]
    files = [path, *own, *(file for part in own for file in part.glob("*"))]
    with defaults_of(files, path.with_suffix(f".{MARK}")) as way:
        return _resumed(run, way, path)


def _resumed(run: Callable[[Way], _T], first: Way, checkpoint: Path | None) -> _T:
    version, facts = (checkpoint and header_of(checkpoint)) or (0, {})
    # The papers' methods could be the default. Version 1 marks the networks of the others.
    methods = _PAPERS if version == 1 and "progress" in facts and "few_labels" not in facts else {}
    try:
        return run(first._replace(methods=methods))
    except OtherRun as error:
        for way in _WAYS if error.version == 1 else ():
            with contextlib.suppress(OtherRun):
                result = run(way._replace(methods=methods))
                logger.warning(
                    "An earlier release began this run, so it was finished in that release's way. "
                    "Unless it had a dev set, its score may be too high. Train again to be sure."
                )
                return result
        raise


def states(begun: Callable[..., _T], config: Any, counted: object) -> tuple[_T, Any]:
    """The checkpoint of a network's hidden states, and the settings to finish them with.

    The first release always learnt them with the default settings, and its fingerprint has none.
    """
    try:
        return begun(counted), config
    except OtherRun:
        return begun(), type(config)()
