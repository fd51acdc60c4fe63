"""Telling an earlier run's findings from the documents that they lie among."""

from __future__ import annotations

import re

from seqtag.system import receipts
from seqtag.system.textfile import TextFile

_HEADERS = (
    "id,start,end,label,text,confidence",
    "id,label,text,count,start,context",
    "sentence,token,(?:pos,)?tag,confidence",
)
_TABLE = "|".join(_HEADERS).replace(",", "[,\\t]")
_MARKS = re.compile(
    rf"""(?:\xef\xbb\xbf)?(?:{_TABLE})
    | <!doctype\ html>\n<html\ lang="en">\n(?:<meta[^>]*>\n)*<title>Tagged\ text</title>
    | [\[{{] (?s:.*?) (?: "(?:model_version|source|predicted_by)":\ "ssd-tf"
        | "entities":\ \[\{{"label":\ "[^"]*",\ "text":\ [^{{}}]{{1,999}}\d,\ "confidence":\ \d )
    """.encode(),
    re.VERBOSE,
)


def is_one(path: str) -> bool:
    """Whether `tag` wrote the file, or it opens with a mark that only our tagger's output has."""
    if receipts.writer_of(path) == "tag":
        return True
    return _MARKS.match(TextFile(path).opening()) is not None
