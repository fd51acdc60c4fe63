"""Tokenised text: a sentence a line, with spaces between its tokens."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from typing import IO

from seqtag.formats import text
from seqtag.formats.input_file import InputFile
from seqtag.formats.registry import Fit, Format
from seqtag.system import limits
from seqtag.system.errors import UserError, excerpt
from seqtag.text import alignment
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence
from seqtag.text.wrapping import unbroken


def recognise(file: InputFile) -> Fit:
    """Whether the punctuation of these lines stands apart from the words."""
    return Fit.LIKELY if not file.labelled and text.is_tokenised(file) else Fit.NO


def read(file: InputFile) -> Iterator[Sentence | Document]:
    """A sentence for each line. A blank line is an empty one, so that output stays in step."""
    if not file.documents:
        yield from (_sentence(file, number, line) for number, line in file.lines())
        return
    for document in text.read(file):
        start, sentences = document.text_start, []
        for number, line in enumerate(io.StringIO(document.text, newline=""), document.line):
            sentence = _sentence(file, number, line)
            sentence.text, sentence.text_start = line.rstrip(), start
            sentence.offsets = alignment.offsets_of(sentence.tokens, line)
            sentences.append(sentence)
            start += len(line)
        yield document.changed(tokenised=sentences, tokens_given=True)


def _sentence(file: InputFile, number: int, line: str) -> Sentence:
    words = line.split()
    if len(words) > limits.SENTENCE_TOKENS:
        raise file.error(number, f"it has over {limits.SENTENCE_TOKENS:,} tokens. Split it.")
    return Sentence(words, line=number)


def write(sentences: Iterable[Sentence], out: IO[str]) -> None:
    """Writes the tokens alone."""
    for sentence in sentences:
        tokens = [unbroken(token) for token in sentence.tokens]
        for token in tokens:
            if token.split() != [token]:
                raise UserError(
                    f"The token {excerpt(token)} in the sentence at line {sentence.line} is empty "
                    'or holds a space, which this format cannot keep. Write `format="jsonl"`.'
                )
        out.write(" ".join(tokens) + "\n")


FORMAT = Format("tokens", recognise=recognise, read=read, write=write, has_tags=False)
