"""Label Studio's tasks: its JSON, JSON-MIN and CSV exports, and the JSON that it imports."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import IO, Any

from seqtag.formats.input_file import InputFile
from seqtag.formats.parts import json_records, records, sheet_of_texts, standoff, unchecked
from seqtag.formats.registry import Fit, Format
from seqtag.system.errors import excerpt, unknown
from seqtag.text.document import Document

_Json = dict[str, Any]

# What JSON-MIN puts beside a task's own data.
_MIN_KEYS = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_NAMES = {"from_name": "label", "to_name": "text"}  # As in Label Studio's template for entities.
_FLAT_KEYS = {"annotation_id", "annotator"}
_ADDRESS = re.compile(r"(?:(/data/(?:upload|local-files)/).+|[a-z][a-z0-9-]+://\S+)")


def recognise(file: InputFile) -> Fit:
    """Whether the records are tasks."""
    for record in json_records.sample(file):
        task = isinstance(record.get("data"), dict) and not {"text", "tokens"} & record.keys()
        if task or _FLAT_KEYS.issubset(record):
            return Fit.TOOL
    return Fit.TOOL if file.labelled and _sheet(file) else Fit.NO


def _sheet(file: InputFile) -> sheet_of_texts.Layout | None:
    layout = None if json_records.opens(file) else sheet_of_texts.find(file)
    return layout if layout and _FLAT_KEYS.issubset(layout.headings) else None


def _sheet_rows(file: InputFile, layout: sheet_of_texts.Layout) -> Iterator[tuple[int, _Json]]:
    """The CSV export as JSON-MIN, which it is but for the regions being JSON in a cell."""
    for number, cells in sheet_of_texts.rows(file, layout):
        row: _Json = dict(cells)
        for name, cell in cells.items():
            if name != layout.text and re.match(r'\s*\[\s*\{.*"start"', cell, re.DOTALL):
                try:
                    row[name] = json.loads(cell)
                except (ValueError, RecursionError) as error:
                    problem = f"the spans under {excerpt(name)} are cut short or damaged."
                    raise file.error(number, f"{problem} Export JSON.") from error
        yield number, row


def read(file: InputFile) -> Iterator[Document]:
    """The text of each task that has a finished annotation. Predictions are no labels."""
    names: set[str] = set()
    for number, task in _tasks(file):
        annotation = _chosen(file, task) if file.labelled else {}
        if annotation is None:
            continue
        results = _labels(file, number, _objects(annotation.get("result")))
        names.update(str(result.get("from_name")) for result in results)
        results = [r for r in results if file.tag_column in (None, r.get("from_name"))]
        data, key = task["data"], _text_key(file, number, task["data"], results)
        document = records.document(file, number, {"id": task.get("id")} | data, key)
        spans = [
            value | {"label": label}
            for value in _objects([result.get("value") for result in results])
            for label in value.get("labels") or []
        ]
        stated = standoff.stated(file, number, spans)
        address = _ADDRESS.fullmatch(document.text) if file.labelled else None
        if address and (
            address[1] or any(not s.quote or s.quote not in address[0] for s in stated)
        ):
            problem = f"the task has only the address of its text, {excerpt(document.text)}."
            raise file.error(number, f"{problem} Put the text itself under {excerpt(key)}.")
        yield standoff.completed(file, number, document, stated, utf16=False)
    if names and file.tag_column not in (None, *names):
        raise unknown("set of labels", str(file.tag_column), sorted(names))


def _labels(file: InputFile, number: int, results: list[_Json]) -> list[_Json]:
    """The results that are spans of a text. Others may describe those, or the whole task."""

    def place(result: _Json) -> str | None:
        value = result.get("value")
        has_place = isinstance(value, dict) and "start" in value
        return f"{result['value']['start']} {result['value'].get('end')}" if has_place else None

    labels = [result for result in results if result.get("type") == "labels"]
    known = {None, *map(place, labels)}
    for result in results:
        if place(result) not in known and file.tag_column in (None, result.get("from_name")):
            raise file.error(
                number,
                f"the spans of {excerpt(str(result.get('from_name')))} were marked on HTML, on "
                "paragraphs or with another tag. Only those of <Labels> on a <Text> can be read.",
            )
    others = len(labels) < len(results)
    file.tally["task(s) with results that are not spans of text, which are ignored"] += others
    return labels


def _objects(value: object) -> list[_Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _tasks(file: InputFile) -> Iterator[tuple[int, _Json]]:
    """Each task in full form. JSON-MIN has a flat row for each annotation instead."""
    layout = _sheet(file)
    numbered = _sheet_rows(file, layout) if layout else json_records.objects(file)
    for _, group in groupby(numbered, lambda pair: pair[1].get("id", -pair[0])):
        rows = list(group)
        number, first = rows[0]
        if all(isinstance(row.get("data"), dict) for _, row in rows):
            yield from rows
            continue
        annotations = [_unflattened(row) for _, row in rows if row.get("annotation_id")]
        data = {k: v for k, v in first.items() if k not in _MIN_KEYS and not _regions(v)}
        yield number, {"data": data, "annotations": annotations}


def _regions(value: object) -> list[_Json]:
    return [region for region in _objects(value) if "labels" in region or "start" in region]


def _unflattened(row: _Json) -> _Json:
    results = [
        {"type": "labels" if "labels" in region else None, "from_name": name, "value": region}
        for name, value in row.items()
        for region in _regions(value)
    ]
    return {"result": results, "updated_at": row.get("updated_at")}


def _chosen(file: InputFile, task: _Json) -> _Json | None:
    """The annotation that is marked as the ground truth, or else the latest."""
    given = _objects(task.get("annotations", task.get("completions")))
    if file.predicted and "predictions" in task:
        given = _objects(task["predictions"]) or given
    done = [
        each
        for each in given
        if not (each.get("was_cancelled") or each.get("skipped"))
        and each.get("last_action") != "rejected"
    ]
    if not done:
        why = "skipped or rejected task(s)" if given else "task(s) with no annotation"
        file.tally[f"{why} left out"] += 1
        return None
    if len(done) > 1:
        file.tally["task(s) annotated more than once; the ground truth or latest is taken"] += 1
    return max(
        reversed(done),
        key=lambda a: (bool(a.get("ground_truth")), str(a.get("updated_at") or "")),
    )


def _text_key(file: InputFile, number: int, data: _Json, results: list[_Json]) -> str:
    """Which of a task's data was shown. The export does not say, but the names usually agree."""
    targets = {str(result["to_name"]) for result in results if "to_name" in result}
    if len(targets) > 1:
        shown = excerpt(", ".join(sorted(targets)))
        problem = f"its spans are in several texts, {shown}. Name one set of labels with"
        raise file.error(number, f"{problem} `tag_column`, and its text with `text_column`.")
    strings = [key for key, value in data.items() if isinstance(value, str) and key != "id"]
    named = [key for key in (*targets, "text") if key in strings]
    return named[0] if named else strings[0] if len(strings) == 1 else "text"


def write(documents: Iterable[Document], out: IO[str]) -> None:
    """Writes an array of tasks. A model's entities are predictions, and others annotations."""
    out.write("[")
    for i, document in enumerate(documents):
        task: _Json = {"data": records.with_its_text(document)}
        if document.predicted:
            scores = [e.confidence for e in document.entities if e.confidence is not None]
            score = {"score": min(scores)} if scores else {}
            guess = {"model_version": unchecked.PREDICTOR, **score, "result": _results(document)}
            task["predictions"] = [guess]
        elif document.is_labelled:
            task["annotations"] = [{"result": _results(document)}]
        out.write(("," if i else "") + "\n" + json_records.dumps(task))
    out.write("\n]\n")


def _results(document: Document) -> list[_Json]:
    results = []
    for i, entity in enumerate(document.entities, 1):
        value = {"start": entity.start, "end": entity.end, "text": entity.text}
        result: _Json = {"id": f"e{i}", **_NAMES, "type": "labels"}
        result["value"] = value | {"labels": [entity.label]}
        results.append(result | ({} if entity.confidence is None else {"score": entity.confidence}))
    return results


FORMAT = Format("label_studio", (), recognise, read, write, of_documents=True, marks_guesses=True)
