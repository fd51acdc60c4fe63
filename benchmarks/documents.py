"""Score one text in each kind of office file, and time `tag` on folders of PDFs."""

from __future__ import annotations

import functools
import os
import re
import resource
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby
from pathlib import Path

import ssd_tf
from benchmarks import isolate, office_files
from experiments import tag
from experiments.cli import console
from flags import folders
from flags.command import Command
from seqtag.corpora.datasets import Dataset, data_folder
from seqtag.formats.files import Files
from seqtag.text.document import Document
from seqtag.text.sentence import Sentence, entities_of

_TRAINING, _ARTICLES, _SENTENCES = 3000, 27, 3  # Articles in a file, and sentences in a paragraph.
_DISTINCT, _WORDS = 100, 450  # The PDFs that a folder repeats, and the words on their one page.
_COUNTS = 1_000, 10_000

Writer = Callable[[Sequence[str], Path], None]
Place = tuple[str, int, int]  # A label, and the letters and digits before its start and its end.


def _kinds(chromium: str | None) -> dict[str, tuple[str, Writer]]:
    kinds: dict[str, tuple[str, Writer]] = {
        "Plain text": ("txt", office_files.text),
        "PDF, one column": ("pdf", office_files.pdf),
        "PDF, two columns, hyphenated": ("pdf", functools.partial(office_files.pdf, columns=2)),
        "Word": ("docx", office_files.word),
        "HTML": ("html", office_files.web_page),
        "E-mail, plain and wrapped": ("eml", office_files.mail),
        "E-mail, HTML": ("eml", functools.partial(office_files.mail, as_html=True)),
    }
    for columns in (1, 2) if chromium else ():
        writer = functools.partial(office_files.printed, chromium=chromium or "", columns=columns)
        kinds[f"PDF from Chromium, {columns} column(s)"] = "pdf", writer
    return kinds


def paragraphs_of(sentences: Iterable[Sentence]) -> list[str]:
    """Sentences as they were before they were tokenised. One with no full stop ends a paragraph."""
    paragraphs: list[list[str]] = [[]]
    for sentence in sentences:
        spelt = re.sub(r" ([.,!?;:%)]|'s|n't)(?= |$)", r"\1", " ".join(sentence.tokens))
        paragraphs[-1].append(re.sub(r'" ([^"]*?) ?"', r'"\1"', spelt.replace("( ", "(")))
        if len(paragraphs[-1]) == _SENTENCES or "." not in sentence.tokens[-2:]:
            paragraphs.append([])
    return [" ".join(each) for each in paragraphs if each]


def _gold(sentences: Iterable[Sentence]) -> set[Place]:
    places, before = set(), [0]
    for sentence in sentences:
        sizes = (sum(map(str.isalnum, token)) for token in sentence.tokens)
        before = list(accumulate(sizes, initial=before[-1]))
        spans = (entity.token_span for entity in entities_of(sentence))
        places |= {(label, before[first], before[end]) for label, first, end in spans}
    return places


def _found(document: Document) -> set[Place]:
    """A word that is lost or out of order moves every later entity, and so makes it wrong."""
    text = office_files.ADDED.sub(lambda match: " " * len(match[0]), document.text)
    before = list(accumulate(map(str.isalnum, text), initial=0))
    spans = (entity.span for entity in document.entities)
    return {(label, before[a], before[b]) for label, a, b in spans if before[a] < before[b]}


def f1(tagger: ssd_tf.Tagger, files: list[list[Sentence]], writer: Writer, path: Path) -> float:
    """The score of what is found in each of the `files`, once the `writer` has saved it."""
    right = total = 0
    for sentences in files:
        writer(paragraphs_of(sentences), path)
        [document] = tagger.predict(Files([str(path)]))
        gold, found = _gold(sentences), _found(document)
        right, total = right + len(gold & found), total + len(gold) + len(found)
    return round(200 * right / total, 2)


def bare(folder: str) -> isolate.Figures:
    """PDFium alone, which gives each page's text in one call."""
    import pypdfium2

    started = time.process_time()
    for path in sorted(Path(folder).iterdir()):
        with pypdfium2.PdfDocument(path) as pdf:
            for page in pdf:
                page.get_textpage().get_text_range()
    return {"seconds": time.process_time() - started, "reader_mb": 0}


def ours(folder: str, model: str | None) -> isolate.Figures:
    """Reading, or with a `model` all of `tag`. The time includes that of the reader's process."""
    import psutil

    started = time.process_time()
    if model:
        output = [f"--output={folder}.csv", "--output_format=entities"]
        tag.main([f"--model_dir={model}", f"--input={folder}", *output])
    else:
        sum(1 for _ in Files([folder]))
    children, ended = psutil.Process().children(), resource.getrusage(resource.RUSAGE_CHILDREN)
    others = sum(sum(each.cpu_times()[:2]) for each in children) + ended.ru_utime + ended.ru_stime
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in children)
    peak = sum(int(each.split("VmHWM:")[1].split()[0]) for each in statuses)
    return {"seconds": time.process_time() - started + others, "reader_mb": peak / 1024}


def _time(sentences: list[Sentence], model: Path, work: Path) -> None:
    prose = [each for each in paragraphs_of(sentences) if len(each.split()) > 30]
    ends = accumulate(len(each.split()) for each in prose)
    pages = groupby(zip(prose, ends, strict=True), lambda each: each[1] // _WORDS)
    for number, (_, page) in zip(range(_DISTINCT), pages, strict=False):
        office_files.pdf([each for each, _ in page], work / f"page{number}.pdf", columns=2)
    originals, rows = sorted(work.glob("page*.pdf")), []
    for count in _COUNTS:
        (folder := work / str(count)).mkdir()
        for number in range(count):
            os.link(originals[number % len(originals)], folder / f"{number}.pdf")
        for name, function, options in (
            ("pypdfium2 alone", "bare", {}),
            ("Our reader", "ours", {"model": None}),
            ("tag", "ours", {"model": str(model)}),
        ):
            got = isolate.measure(f"documents.{function}", 2, folder=str(folder), **options)
            seconds, megabytes = got["seconds"], got["peak_mb"] + got["reader_mb"]
            rows.append([name, count, round(seconds, 1), round(count / seconds), round(megabytes)])
            console.logger.info("Finished: %s", rows[-1])
    console.print_table(["work", "PDFs", "CPU-seconds", "pages a second", "peak MB"], rows)


def main(argv: Sequence[str]) -> None:
    """Prints the figures of docs/benchmarks.md."""
    command = Command("benchmarks.documents", __doc__, program="python -m")
    folders.define_data_dir(command)
    command.choice("only", ("scores", "speed"), "Make one of the two tables.")
    command.string("chromium", "Chromium's program, to score the PDFs that it prints too.")
    values = command.parse(argv)
    corpus = Dataset("E", data_folder(values.data_dir))
    tagger = ssd_tf.train(target=corpus.train()[:_TRAINING], method="crf", folds=0)
    with tempfile.TemporaryDirectory() as work:
        if values.only != "speed":
            grouped = groupby(corpus.dev(), lambda each: (each.document_number - 1) // _ARTICLES)
            files = [list(sentences) for _, sentences in grouped]
            rows = [
                [name, f1(tagger, files, writer, Path(work, f"text.{ending}"))]
                for name, (ending, writer) in _kinds(values.chromium).items()
            ]
            console.print_table(["file", "F1"], rows)
        if values.only != "scores":
            tagger.save(model := Path(work, "model"))
            _time(corpus.dev(), model, Path(work))


if __name__ == "__main__":
    console.run(main)
