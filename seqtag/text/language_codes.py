"""The many ways to write a language, as the one code that its rules are filed under."""

from __future__ import annotations

import contextlib
import functools
import re

from seqtag.system.errors import UserError

# A country's code, such as ua, may also be the name of some small language.
_NAME = re.compile(r"(?![A-Za-z]{1,3}(?![^\W_]))")


def standard_code(language: str) -> str:
    """The BCP 47 code of a language, given any of its ISO codes, a locale or its name.

    Example:
        >>> [standard_code(each) for each in ("deu", "DE", "German", "Deutsch", "de_AT.UTF-8")]
        ['de', 'de', 'de', 'de', 'de-AT']
    """
    if isinstance(language, str) and (code := _code(language.strip())):
        return code
    raise UserError(
        f"{language!r} is not a language code such as de, zh or pt-BR, nor a language's name."
    )


@functools.cache
def _code(language: str) -> str | None:
    import langcodes

    code = language.partition(".")[0]
    if not (langcodes.tag_is_valid(code) or _NAME.match(language)):
        return None
    with contextlib.suppress(LookupError):
        found = langcodes.get(code) if langcodes.tag_is_valid(code) else langcodes.find(language)
        if found.language and found.language.isalpha():  # Not "und", nor one for private use.
            return str(found.prefer_macrolanguage())
    return None
