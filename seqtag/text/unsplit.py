"""Raw text that a reader passes on whole, so that another process can split it.

Splitting takes about as long as a fast model takes to tag.
"""

from __future__ import annotations

import dataclasses

from seqtag.text.sentence import Sentence
from seqtag.text.splitting import Splitting

LONGEST_PASSAGE = 400_000  # Characters. A longer one is split as it is read, to keep memory flat.


class Deferred(Splitting):
    """Rules under which a reader may give `Unsplit` text in place of sentences."""


@dataclasses.dataclass
class Unsplit(Sentence):
    """Stands for the sentences of its `text`, or for a single one if it is a record's."""

    is_record: bool = False
