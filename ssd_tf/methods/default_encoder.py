"""The encoder of a run that names none: choosing it by the language, and fetching it."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence

from seqtag.system.errors import UserError
from seqtag.text.splitting import Splitting
from ssd_tf.encoders import primed
from ssd_tf.inputs.language import is_english

logger = logging.getLogger(__name__)

WITHOUT_GENERAL = (
    "The general model cannot do without its encoder, but a model of your own labels can be "
    "trained with none."
)


def chosen(rules: Splitting, texts: Mapping[str, Sequence[str]], source: Sequence[str] = ()) -> str:
    """The English encoder if all that it must read is English, and else the multilingual one.

    Args:
        rules: If they have a language, it is that of the `texts`.
        texts: The text of the domain to tag, by what a note calls each part.
        source: The text of another domain, which may be in another language.

    >>> chosen(Splitting("en"), {}, ["De minister kwam gisteren met de trein naar Gent."])
    'FacebookAI/xlm-roberta-base'
    """
    tested = {**({} if rules.language else texts), "source": source}
    foreign = next((name for name, text in tested.items() if not is_english(text)), None)
    if rules.base_language not in (None, "en", "eng"):
        encoder, reason = primed.MULTILINGUAL, f"the language is {rules.language}"
    elif foreign:
        encoder, reason = primed.MULTILINGUAL, f"the {foreign} does not look English"
    elif rules.language:
        encoder, reason = primed.ENGLISH, "the language is English"
    elif source or any(texts.values()):
        encoder, reason = primed.ENGLISH, "the text looks English"
    else:
        encoder, reason = primed.ENGLISH, "no language is given"
    advice = "" if rules.language else " `language` overrules that."
    logger.info("Using the encoder %s, since %s.%s", encoder, reason, advice)
    return encoder


def fetch(encoder: str, otherwise: str) -> None:
    """Downloads the encoder unless it is at hand. An error ends with what to do `otherwise`."""
    try:
        primed.locate(encoder)
    except UserError as error:
        raise UserError(f"{error} {otherwise}") from error
