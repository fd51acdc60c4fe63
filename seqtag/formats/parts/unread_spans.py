"""Spans in a record that no reader has taken, which must not pass for a text with no labels."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from seqtag.formats.input_file import InputFile
from seqtag.system.errors import excerpt

_PLACE, _TYPE = "start|begin|offset", "label|type|tag|entity|class|categor"
_IN_A_CELL = re.compile(  # As JSON or Python writes them.
    rf"""\s*[\[{{](?:(?=.*["']\w*(?:{_PLACE})\w*["']: ?\[?\d)(?=.*["']\w*(?:{_TYPE})\w*["']:)"""
    r"""|.*[\[(]\d+, ?\d+, ?["'])""",
    re.IGNORECASE | re.DOTALL,
)
_DEEPEST = 8


def refuse(file: InputFile, number: int, record: Mapping[str, Any], text_key: str) -> None:
    """Refuses a record with spans, if labels were looked for and none was found."""
    for key, value in record.items() if file.lacks_labels else ():
        if key not in (text_key, "tokens") and _has_spans(value):
            raise file.error(
                number,
                f"{excerpt(key)} holds spans in a layout that cannot be read. Write each record as "
                'JSON such as {"text": "Ada left", "label": [[0, 3, "PER"]]}, or remove the field.',
            )


def _has_spans(value: object, depth: int = 0) -> bool:
    match value:
        case str():
            return _IN_A_CELL.match(value) is not None
        case [int(), int(), str(), *_] | [str(), int(), int(), *_]:
            return depth > 0
        case dict() if all(
            re.search(p, " ".join(map(str, value)).lower()) for p in (_PLACE, _TYPE)
        ):
            places = (v for key, v in value.items() if re.search(_PLACE, str(key).lower()))
            if any(re.match(r"\[*\d{1,9}(\.0)?([,\]]|$)", str(place)) for place in places):
                return True
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth < _DEEPEST and any(_has_spans(item, depth + 1) for item in items)
