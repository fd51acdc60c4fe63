"""Which rules split raw text into sentences and tokens. A model keeps its own."""

from __future__ import annotations

import dataclasses
import re
from typing import Any

from seqtag.system.errors import UserError
from seqtag.text.language_codes import standard_code

UNITS = ("word", "unspaced", "character")
_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*")


@dataclasses.dataclass(frozen=True)
class Splitting:
    """The rules for raw text. Training learns all but the language from the labelled text.

    Attributes:
        language: A code such as "de" or "pt-BR". None is English, which suits most languages.
        unit: What a token is. "word"; "character" for every character; or "unspaced" for each
            character of a script that is written without spaces, and words elsewhere.
        marks: The characters that are tokens of their own even inside a word, such as a hyphen.
        number_marks: Those that are so even between two digits.
        prefixes, suffixes: The letters that are split off the start or the end of any word.
    """

    language: str | None = None
    unit: str = "word"
    marks: str = ""
    number_marks: str = ""
    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        code = self.language
        if code is not None and not (isinstance(code, str) and _CODE.fullmatch(code)):
            raise UserError(f"{code!r} is not a language code such as de, zh or pt-BR.")
        if self.unit not in UNITS:
            raise UserError(f"This release cannot split text by {self.unit!r}. Upgrade ssd-tf.")

    def with_language(self, language: Language) -> Splitting:
        """The rules that a `language` argument asks for. A code or name keeps what was learnt."""
        if isinstance(language, Splitting):
            return language
        if language is None:
            return self
        return dataclasses.replace(self, language=standard_code(language))

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Splitting:
        """The rules that a model stored."""
        affixes = tuple(value["prefixes"]), tuple(value["suffixes"])
        return cls(
            value["language"], value["unit"], value["marks"], value["number_marks"], *affixes
        )

    @property
    def base_language(self) -> str | None:
        """The code without its region or script, in lower case."""
        return self.language and re.split("[-_]", self.language)[0].lower()

    def to_json(self) -> dict[str, Any]:
        """The rules as a model stores them."""
        return dataclasses.asdict(self)


Language = str | Splitting | None
