"""The tagger that has no model, for a search that needs only rules and built-in patterns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from seqtag.system.errors import UserError
from seqtag.tagging.model_folder import Stored
from seqtag.tagging.tagger import TARGET, Found, Tagger
from seqtag.text.sentence import Sentence

if TYPE_CHECKING:
    from seqtag.tagging.decoding import CRFScores

RULES_KIND = "rules"


class RulesAlone(Tagger):
    """It guesses nothing."""

    def __init__(self) -> None:
        super().__init__(RULES_KIND, {TARGET: ["O"]}, ())

    def _find(self, sentences: Iterable[Sentence], labels: str, sure: bool) -> Iterator[Found]:
        return (Found(["O"] * len(sentence), {}) for sentence in sentences)

    def _tag_scores(self, sentences: Iterable[Sentence], labels: str) -> Iterator[CRFScores]:
        raise UserError("This model has only rules, and is never unsure. Use a trained one.")

    def _contents(self) -> Stored:
        return Stored(RULES_KIND, {"method": self.method, "tag_sets": self.tag_sets}, {})

    @classmethod
    def _from_contents(cls, stored: Stored) -> RulesAlone:
        return cls()
