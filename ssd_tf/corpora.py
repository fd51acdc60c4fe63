"""A caller's files, sentences or documents as the checked sentences that a method learns from."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from seqtag.corpora import datasets
from seqtag.formats.reading import read_all
from seqtag.system import limits
from seqtag.system.errors import UserError
from seqtag.system.textfile import PathLike
from seqtag.tagging.tagger import SOURCE
from seqtag.text import schemes
from seqtag.text.arguments import as_document, as_sentence, each_sentence
from seqtag.text.corpus import documents_of
from seqtag.text.document import Document
from seqtag.text.gaps import token_gaps
from seqtag.text.iob2 import normalised
from seqtag.text.sentence import Sentence, Tokens, tags_of
from seqtag.text.splitting import Splitting

logger = logging.getLogger(__name__)

Labelled = Iterable[Sentence | Document] | PathLike | None
Unlabelled = Iterable[Sentence | Document | Tokens] | PathLike | None


def unlabelled(text: Unlabelled, splitting: Splitting) -> list[Sentence]:
    """The sentences of `text` that are not empty. It may be a file or a folder."""
    if isinstance(text, str | os.PathLike):
        text = read_all([text], labelled=False, language=splitting)
    sentences = map(as_sentence, _sentences(each_sentence(text or ()), splitting))
    return [sentence for sentence in sentences if sentence.tokens]


def labelled(role: str, corpus: Labelled, splitting: Splitting) -> list[Sentence]:
    """The sentences of a labelled corpus, with any spans in IOB2."""
    if corpus is None:
        return []
    if isinstance(corpus, str | os.PathLike):
        corpus = datasets.read_labelled([corpus], names=role == SOURCE, language=splitting)
    name = getattr(corpus, "name", "") or f"the {role} corpus"
    sentences = [s for s in normalised(_sentences(corpus, splitting), name) if s.tokens]
    if not sentences:
        raise UserError(f"There are no sentences in {name}.")
    tags = schemes.tag_set(tags_of(sentences))
    if len(tags) > limits.TAGS:
        raise UserError(
            f"There are {len(tags):,} different tags in {name}, over the limit of "
            f"{limits.TAGS:,}. If they are not in the column taken, see `tag_column`."
        )
    if len(tags) < 2 and role != "dev":
        raise UserError(f"Every tag in {name} is {tags[0]}, so there is nothing to learn.")
    return sentences


def split_anew(sentences: Sequence[Sentence], splitting: Splitting) -> list[Sentence]:
    """The sentences as a tagger with these rules will see them, with no token cut to fit a span."""
    found: list[Sentence] = []
    for alone, run in groupby(sentences, lambda sentence: sentence.document is None):
        views = (document.split(splitting).view(cut=False) for document in documents_of(run))
        found += run if alone else (s for view in views for s in view if s.tokens)
    return found


def to_learn_from(
    role: str, sentences: Sequence[Sentence], splitting: Splitting, keeps_all: bool = False
) -> list[Sentence]:
    """`split_anew`, without the sentences whose tags would call an unlabelled entity none.

    A method that `keeps_all` learns from gaps and inner entities, and so loses no sentence.
    """
    view = split_anew(sentences, splitting)
    if keeps_all:
        if any(map(token_gaps, view)) and not any(map(_has_a_negative, view)):
            raise UserError(
                f"Every token of the {role} is in an entity or is not labelled, so a model would "
                "take every word for an entity. If a mark such as _ means no entity, write O in "
                "its place. Otherwise add some texts that are labelled in full."
            )
        return view
    types = {None, *schemes.types(schemes.tag_set(tags_of(view)))}
    whole = [s for s in view if not any(gap.label in types for gap in token_gaps(s))]
    if view and len(schemes.tag_set(tags_of(whole))) < 2:
        raise UserError(
            f"Every entity of the {role} is in a sentence that is only partly labelled."
        )
    if len(whole) < len(view):
        logger.info(
            "%d partly labelled sentence(s) of the %s are left out", len(view) - len(whole), role
        )
    inner = sum(len(s.entities) - len(schemes.spans(s.tags or ())) for s in whole if s.entities)
    if inner:
        logger.info(
            "%d of the %s's entities overlap longer ones. The model learns the longer ones, and "
            "its scores count the others as missed.",
            *(inner, role),
        )
    return whole


def _sentences(items: Iterable[Any], splitting: Splitting) -> Iterator[Any]:
    for number, item in enumerate(items, 1):
        if isinstance(item, Document):
            yield from as_document(item, number).split(splitting).sentences
        else:
            yield item


def _has_a_negative(sentence: Sentence) -> bool:
    unknown = {i for g in token_gaps(sentence) if g.label is None for i in range(g.start, g.end)}
    return any(tag == "O" and i not in unknown for i, tag in enumerate(sentence.tags or ()))
