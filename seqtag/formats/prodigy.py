"""Prodigy's JSON Lines: what `db-out` exports, and the tasks that its recipes take."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO, Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records, standoff
from seqtag.formats.parts.offset_units import StatedSpan
from seqtag.formats.registry import Fit, Format
from seqtag.text import alignment
from seqtag.text.corpus import with_entities_of
from seqtag.text.document import Document, Gap
from seqtag.text.sentence import Entity, Sentence

_Json = dict[str, Any]

_ANSWERS = ("accept", "reject", "ignore")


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
        used = [key for key in record if key in ("tokens", "spans", "answer") or key[:1] == "_"]
        document = records.document(file, number, record, used=used)
        standoff.completed(file, number, document, spans, words=_words(record))
        if file.labelled and _is_yes_or_no(record):
            file.tally["text(s) of yes-or-no tasks labelled only where a span was accepted"] += 1
            document.gaps = _around_the_entities(document)
        yield document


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


def _accepted(
    file: InputFile, tasks: list[tuple[int, _Json]]
) -> Iterable[tuple[int, _Json, list[StatedSpan]]]:
    """Each input once, with the spans of its accepted tasks. Of two that clash, the later wins."""
    # Other programs write labelled data in this form too, with no answers and no guesses.
    asked = any("answer" in task or "predicted_by" in task for _, task in tasks)
    if file.predicted and not any("answer" in task for _, task in tasks):
        asked = False
    texts: dict[object, tuple[int, _Json, list[StatedSpan]]] = {}
    accepted = ((number, task) for number, task in tasks if task.get("answer") == "accept")
    whole = {_input_of(number, task) for number, task in accepted if not _is_yes_or_no(task)}
    for number, task in tasks:
        key = _input_of(number, task)
        answer = task.get("answer", None if asked or "spans" not in task else "accept")
        if answer != "accept":
            file.tally[f"{'rejected or ignored' if answer else 'unanswered'} task(s) left out"] += 1
        elif _is_yes_or_no(task) and (key in whole or not task.get("spans")):
            file.tally["yes-or-no task(s) left out, as they add no label"] += 1
        else:
            spans = task.get("spans") or []
            if isinstance(spans, list):
                spans = [s for s in spans if not isinstance(s, dict) or s.get("answer") != "reject"]
            file.tally["task(s) merged with an earlier one of the same text"] += key in texts
            merged = texts.setdefault(key, (number, task, []))[2]
            new = standoff.stated(file, number, spans)
            apart = (
                old for old in merged if all(old.end <= s.start or s.end <= old.start for s in new)
            )
            merged[:] = [*new, *apart]
    return texts.values()


def write(documents: Iterable[Document], out: IO[str]) -> None:
    """Writes a task for each document. A model's guesses have scores, and no answer."""
    for document in documents:
        view = document.sentences
        spans = map(_span, with_entities_of(document, view).entities)
        own: _Json = {"tokens": _tokens(document, view), "spans": list(spans)}
        if document.predicted:
            own["predicted_by"] = standoff.PREDICTOR
        elif document.is_labelled:
            own["answer"] = "accept"
        else:
            del own["spans"]
        out.write(json_records.dumps(records.with_its_text(document, **own)) + "\n")


def _tokens(document: Document, view: list[Sentence]) -> list[_Json]:
    text = document.text
    return [
        {"text": text[a:b], "start": a, "end": b, "id": i, "ws": text[b : b + 1].isspace()}
        for i, (a, b) in enumerate(standoff.token_offsets(document, view))
    ]


def _span(entity: Entity) -> _Json:
    span = {"start": entity.start, "end": entity.end, "label": entity.label}
    span |= {"token_start": entity.token_span.start, "token_end": entity.token_span.end - 1}
    guess = {"source": standoff.PREDICTOR, "score": entity.confidence}
    return span | ({} if entity.confidence is None else guess)


FORMAT = Format("prodigy", (), recognise, read, write, of_documents=True)
