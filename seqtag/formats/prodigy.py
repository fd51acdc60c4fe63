"""Prodigy's JSON Lines: what `db-out` exports, and the tasks that its recipes take."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records, standoff, unchecked
from seqtag.formats.parts.offset_units import StatedSpan
from seqtag.formats.registry import Fit, Format
from seqtag.text import alignment
from seqtag.text.document import Document, Gap
from seqtag.text.sentence import Entity

_Json = dict[str, Any]
_Task = tuple[int, _Json, list[StatedSpan]]

_ANSWERS = ("accept", "reject", "ignore")
_UNNAMED = re.compile(r".*\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d")  # Such a session is named by its time.


def _words(record: _Json) -> list[str] | None:
    tokens = record.get("tokens")
    if isinstance(tokens, list) and tokens and all(isinstance(token, dict) for token in tokens):
        return [str(token.get("text")) for token in tokens]
    return None


def recognise(file: InputFile) -> Fit:
    """Whether the records have Prodigy's tokens, or its spans or answers beside a raw text."""
    for record in json_records.sample(file):
        judged = isinstance(record.get("spans"), list) or record.get("answer") in _ANSWERS
        if _words(record) or (file.labelled and judged and "tokens" not in record):
            return Fit.TOOL if "text" in record else Fit.NO
    return Fit.NO


def read(file: InputFile) -> Iterator[Document]:
    """The accepted texts, with the tokens that the annotator saw."""
    numbered = json_records.objects(file)
    tasks = _accepted(file, list(numbered)) if file.labelled else ((*t, []) for t in numbered)
    for number, record, spans in tasks:
        used = ["tokens", "spans", "answer", *unchecked.KEYS, *(k for k in record if k[:1] == "_")]
        document = records.document(file, number, record, used=used)
        standoff.completed(file, number, document, spans, words=_words(record))
        if file.labelled and _is_yes_or_no(record):
            file.tally["text(s) of yes-or-no tasks labelled only where a span was accepted"] += 1
            document.gaps = _around_the_entities(document)
        yield document if "answer" in record else unchecked.exported(document)


def _is_yes_or_no(task: _Json) -> bool:
    """Whether the task judges its spans alone, and says nothing of the rest of its text."""
    return task.get("_view_id") == "ner" and not task.get("no_missing")


def _around_the_entities(document: Document) -> list[Gap]:
    gaps, position, size = [], 0, len(document.text)
    for start, end in [*(entity.span[1:] for entity in document.entities), (size, size)]:
        if document.text[position:start].strip():
            gaps.append(Gap(*alignment.stripped(document.text, position, start)))
        position = max(position, end)
    return gaps


def _input_of(number: int, task: _Json) -> tuple[str, str]:
    return str(task.get("_input_hash", f"line {number}")), str(task.get("text"))


def _accepted(file: InputFile, tasks: list[tuple[int, _Json]]) -> Iterator[_Task]:
    """Each input that has an accepted task, once, with the spans that its answers leave."""
    # Other programs write labelled data in this form too, with no answers and no guesses.
    asked = any("answer" in task for _, task in tasks)
    asked |= not file.predicted and any(unchecked.BY in task for _, task in tasks)
    texts: dict[object, list[_Task]] = defaultdict(list)
    types: dict[str, set[str]] = defaultdict(set)
    for number, task in tasks:
        answer = task.get("answer", None if asked or "spans" not in task else "accept")
        if answer != "accept":
            file.tally[f"{'rejected or ignored' if answer else 'unanswered'} task(s) left out"] += 1
        if answer in ("accept", "reject"):
            spans = task.get("spans") or []
            if answer == "reject" and not _is_yes_or_no(task):
                spans = []
            elif answer == "accept" and isinstance(spans, list):
                spans = [s for s in spans if not isinstance(s, dict) or s.get("answer") != "reject"]
            stated = standoff.stated(file, number, spans)
            texts[_input_of(number, task)].append((number, task, stated))
            types[_session(task)].update(span.label for span in stated)
    for answers in texts.values():
        if all(isinstance(task.get("_timestamp"), int | float) for _, task, _ in answers):
            answers.sort(key=lambda answer: answer[1]["_timestamp"])
        if standing := _standing(answers, types):
            file.tally["text(s) with several accepted tasks, which are merged"] += len(standing) > 1
            merged: list[StatedSpan] = []
            for _, _, new in standing:
                apart = (
                    o for o in merged if all(o.end <= s.start or s.end <= o.start for s in new)
                )
                merged = [*new, *apart]
            number, task, _ = min(standing, key=lambda answer: _is_yes_or_no(answer[1]))
            yield number, task, merged


def _session(task: _Json) -> str:
    return str(task.get("_annotator_id") or task.get("_session_id") or "")


def _standing(answers: list[_Task], types: dict[str, set[str]]) -> list[_Task]:
    """The accepted answers to one text, without what their annotators later took back."""

    def is_revised(earlier: _Json, later: _Json) -> bool:
        """Sessions with no name are one person's, unless each was for other `types`."""
        first, second = _session(earlier), _session(later)
        other_types = types[first] and types[second] and types[first].isdisjoint(types[second])
        unnamed = all(not name or _UNNAMED.fullmatch(name) for name in (first, second))
        return first == second or (unnamed and not other_types)

    standing: list[_Task] = []
    for number, task, spans in answers:
        if not _is_yes_or_no(task):
            standing = [each for each in standing if not is_revised(each[1], task)]
        if task.get("answer") != "reject":
            standing.append((number, task, spans))
            continue
        wrong = {span[:3] for span in spans}
        for _, earlier, own in standing:
            own[:] = (s for s in own if s[:3] not in wrong or not is_revised(earlier, task))
    return [each for each in standing if each[2] or not _is_yes_or_no(each[1])]


def write(documents: Iterable[Document], out: IO[str]) -> None:
    """Writes a task for each document. A model's guesses have scores, and no answer."""
    for document in documents:
        tokens = [
            {"text": document.text[a:b], "start": a, "end": b, "id": i, "ws": spaced}
            for i, (a, b, spaced) in enumerate(standoff.spaced_tokens(document, document.sentences))
        ]
        starts = [token["start"] for token in tokens]
        own: _Json = {"tokens": tokens, "spans": [_span(e, starts) for e in document.entities]}
        if document.predicted:
            own[unchecked.BY] = unchecked.PREDICTOR
        elif document.is_labelled:
            own["answer"] = "accept"
        else:
            del own["spans"]
        out.write(json_records.dumps(records.with_its_text(document, **own)) + "\n")


def _span(entity: Entity, starts: list[Any]) -> _Json:
    label, start, end = entity.span
    span = {"start": start, "end": end, "label": label}
    span |= {"token_start": bisect_left(starts, start), "token_end": bisect_left(starts, end) - 1}
    guess = {"source": unchecked.PREDICTOR, "score": entity.confidence}
    return span | ({} if entity.confidence is None else guess)


FORMAT = Format("prodigy", (), recognise, read, write, of_documents=True, marks_guesses=True)
