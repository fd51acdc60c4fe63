"""Texts that nothing shows a person to have checked: a model's guesses, and untouched texts.

Most tools export a text in the same way whether or not anyone has opened it. So a writer marks its
guesses with a digest of them, and a reader that finds the same guesses again gives the text as
`predicted`. A reader gives a text with no span as not labelled, if its tool cannot say more.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from seqtag.formats.input_file import InputFile
from seqtag.system.errors import NoTags, UserError, unknown
from seqtag.text.document import EVERYTHING, Document
from seqtag.text.sentence import Sentence

PREDICTOR = "ssd-tf"  # The name that a model's guesses go under.
BY, DIGEST = KEYS = "predicted_by", "predicted_digest"
CHOICES = KEEP, SKIP = "keep", "skip"

_MARK = re.compile(rf"[Pp]redicted.by\W+{PREDICTOR}(?:.*#([0-9a-f]{{8}}))?")
_SHORTEST_RUN, _CHANCE = 10, 0.001  # Of the texts with no span at the end of a file.

Item = Sentence | Document
Spans = Iterable[Sequence[Any]]


def digest(spans: Spans) -> str:
    """What tells these spans, in any order, from others. It is text to any tool."""
    return f"#{zlib.crc32(json.dumps(sorted(map(list, spans))).encode()):08x}"


def fields(spans: Spans) -> dict[str, str]:
    """What marks guesses in a record."""
    return {BY: PREDICTOR, DIGEST: digest(spans)}


def are_in_record(record: Mapping[str, Any], spans: Spans) -> bool:
    """Whether `spans` are the guesses that a record's `fields` were made for."""
    return record.get(BY) == PREDICTOR and record.get(DIGEST) in (None, "", digest(spans))


def are_in_note(note: str, spans: Spans) -> bool:
    """The same for a line of text, such as "predicted_by = ssd-tf #0a1b2c3d"."""
    match = _MARK.search(note)
    return match is not None and match[1] in (None, digest(spans)[1:])


def have_confidences(entities: object) -> bool:
    """Whether a record's list of entities is a tagger's."""
    listed = entities if isinstance(entities, list) else ()
    return any(isinstance(e, dict) and e.get("confidence") is not None for e in listed)


def exported(document: Document, guessed: bool = False) -> Document:
    """A text from a tool that does not say who has seen it. It may be as it was `guessed`."""
    if document.is_labelled:
        document.predicted = guessed
        document.gaps = document.gaps if document.entities else (EVERYTHING,)
    return document


def settled(file: InputFile, items: Iterable[Item]) -> Iterable[Item]:
    """A reader's items, of which the unchecked are kept, skipped or refused as the user chose."""
    if file.unchecked not in (None, *CHOICES):
        raise unknown("choice for unchecked texts", str(file.unchecked), CHOICES)
    if not file.labelled:
        return items
    items = list(items)
    blank = [isinstance(item, Document) and not item.is_labelled for item in items]
    guessed = [False] * len(items) if file.predicted else _guessed(items)
    doubtful = [a or b for a, b in zip(blank, guessed, strict=True)]
    if file.unchecked == SKIP and not file.predicted:
        file.tally["unchecked text(s) left out"] += sum(doubtful)
        return [item for item, left_out in zip(items, doubtful, strict=True) if not left_out]
    undecided = file.unchecked is None and not file.predicted
    if undecided and any(guessed):
        if file.must_have_tags:
            raise guesses_refused(file.name, sum(guessed), len(items))
        file.tally["text(s) with a model's guesses, which are not labels"] += sum(guessed)
    elif undecided and any(blank):
        _refuse_untouched(file, blank)
        file.tally["text(s) with no span taken to have no entity"] += sum(blank)
    for item, is_blank, is_guess in zip(items, blank, guessed, strict=True):
        item.predicted = undecided and is_guess
        if is_blank and isinstance(item, Document):
            item.gaps = ()
    return items


def guesses_refused(name: str, count: int, total: int) -> UserError:
    """The error for guesses that would pass for a person's labels."""
    return UserError(
        f"{name}: {count:,} of {total:,} text(s) are as a model left them, and the file does not "
        f'say whether a person has checked them. To take them as labels, give `unchecked="{KEEP}"`.'
        f' To use only the texts that a person has changed, give `unchecked="{SKIP}"`.'
    )


def _guessed(items: Sequence[Item]) -> list[bool]:
    """Most formats mark each entity, so beside any guess a text with none may be one too."""
    marked = [
        item.predicted or (isinstance(item, Sentence) and any(item.columns.get("confidence", ())))
        for item in items
    ]
    if not any(marked):
        return marked
    return [own or _has_no_entity(item) for own, item in zip(marked, items, strict=True)]


def _has_no_entity(item: Item) -> bool:
    return not item.entities if isinstance(item, Document) else set(item.tags or ()) <= {"O"}


def _refuse_untouched(file: InputFile, blank: Sequence[bool]) -> None:
    """Refuses a file if most texts have no span, or if the work seems to have stopped part way."""
    count, run = sum(blank), sum(takewhile(bool, reversed(blank)))
    share_before = (count - run + 1) / (len(blank) - run + 2)
    stopped = run >= _SHORTEST_RUN and share_before**run < _CHANCE
    if 2 * count <= len(blank) and not stopped:
        return
    which = f"the last {run:,}" if run == count < len(blank) else f"{count:,}"
    raise (NoTags if count == len(blank) else UserError)(
        f"{file.name}: {which} of {len(blank):,} text(s) have no span, and the file does not say "
        "whether they have no entity or nobody has labelled them. If they have no entity, give "
        f'`unchecked="{KEEP}"`. If nobody has labelled them, give `unchecked="{SKIP}"`.'
    )
