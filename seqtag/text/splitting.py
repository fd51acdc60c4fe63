"""Which rules split raw text into sentences and tokens. A model keeps its own."""

from __future__ import annotations

import dataclasses
import re
from typing import Any

from seqtag.system.errors import UserError

TREEBANK, UNICODE = 1, 2  # The versions of the rules.

_UNITS = ("word", "character", "unspaced")
_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*")


@dataclasses.dataclass(frozen=True)
class Splitting:
    """The rules for raw text.

    Attributes:
        language: A code such as "de" or "pt-BR". None is English, which suits most languages.
        version: 1 is the Penn Treebank's rules alone. 2 is Unicode's word boundaries.
        unit: What a token is. "word"; "character" for every character; or "unspaced" for each
            character of a script that is written without spaces, and words elsewhere.
    """

    language: str | None = None
    version: int = UNICODE
    unit: str = "word"

    def __post_init__(self) -> None:
        code = self.language
        if code is not None and not (isinstance(code, str) and _CODE.fullmatch(code)):
            raise UserError(f"{code!r} is not a language code such as de, zh or pt-BR.")
        if self.version not in (TREEBANK, UNICODE) or self.unit not in _UNITS:
            raise UserError(
                f"The rules for splitting text of version {self.version!r}, by {self.unit!r}, are "
                "not known to this release. Upgrade ssd-tf."
            )

    @classmethod
    def of(cls, language: Language) -> Splitting:
        """The rules that a `language` argument asks for."""
        return language if isinstance(language, Splitting) else cls(language)

    @classmethod
    def from_json(cls, value: dict[str, Any] | None) -> Splitting:
        """The rules that a model stored. One that stored none has version 1."""
        if value is None:
            return cls(None, TREEBANK)
        return cls(value["language"], value["version"], value.get("unit", "word"))

    @property
    def base_language(self) -> str | None:
        """The code without its region or script, in lower case."""
        return self.language and re.split("[-_]", self.language)[0].lower()

    def to_json(self) -> dict[str, Any]:
        """The rules as a model stores them."""
        return dataclasses.asdict(self)


Language = str | Splitting | None
