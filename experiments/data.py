"""List, fetch, inspect, audit or convert corpora.

list              Show the named corpora, and whether each is at hand.
fetch NAME...     Download open corpora.
inspect FILE...   Show a file's counts, labels, scheme and repairs, and what several files share.
audit FILE...     List the labels most likely to be wrong, and sentences that files share.
convert FILE      Write a file's tokens and tags in another format or tag scheme."""

from __future__ import annotations

import itertools
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import seqtag
from experiments.cli import audit_report, console, training
from flags import files, folders
from flags.command import Command
from seqtag.corpora import demo, inspection, priming
from seqtag.corpora.catalogue import CATALOGUE
from seqtag.corpora.datasets import Dataset, data_folder
from seqtag.formats import brat, output_names, registry
from seqtag.formats.highlighting import printable
from seqtag.formats.parts import unchecked
from seqtag.formats.writing import output_format, wants_documents
from seqtag.system.errors import UserError, unknown
from seqtag.text import schemes
from seqtag.text.corpus import Corpus
from seqtag.text.gaps import token_gaps
from ssd_tf.config.methods import NO_ENCODER

_USAGE = "list | fetch NAME... | inspect FILE... | audit FILE... | convert FILE"
_EXAMPLES = (
    "ssd-tf data audit train.conll test.conll",
    "ssd-tf data convert train.conll --output=train.jsonl",
)


def _command() -> Command:
    command = Command("data", __doc__, _USAGE, examples=_EXAMPLES)
    folders.define_data_dir(command)
    files.define_reading(command)
    command.boolean("json", "Make inspect or audit print JSON.")
    help = "How many findings of each kind audit shows. Its JSON has them all."
    command.integer("count", help, 20, lower_bound=1)
    help = "A pretrained encoder for audit's models to build on. It is slower than the default CRF."
    command.input("encoder", help)
    files.define_writing(command)
    command.choice("scheme", schemes.SCHEMES, "The tag scheme that convert writes.", "IOB2")
    command.common("output", "output_format", "tag_column", "json", "count", "data_dir")
    return command


def main(argv: Sequence[str]) -> None:
    """Runs the command."""
    command = _command()
    values = command.parse(argv)
    actions = {
        "list": _list,
        "fetch": _fetch,
        "inspect": _inspect,
        "audit": _audit,
        "convert": _convert,
    }
    action, *arguments = command.arguments or [""]
    if action not in actions:
        raise unknown("action", action, actions)
    wanted = {"list": "no argument", "fetch": "a corpus's name", "convert": "one file"}
    if bool(arguments) == (action == "list") or (action == "convert" and len(arguments) > 1):
        raise UserError(f"data {action} takes {wanted.get(action, 'a file')}. See --help.")
    if action in ("inspect", "audit", "convert"):
        command.reads(*arguments, *brat.texts_of(arguments))
    actions[action](arguments, values)


def _list(_: Sequence[str], values: Any) -> None:
    data_dir = data_folder(values.data_dir)
    rows = []
    for name, entry in CATALOGUE.items():
        absent = "downloads" if entry.downloadable else "bring your own"
        status = "at hand" if Dataset(name, data_dir).present else absent
        rows.append([name, entry.title, status, entry.terms, entry.credit])
    rows += [[name, "SYNTHETIC demo", "built in", "", ""] for name in demo.ENTITY_CORPORA]
    console.print_table(["name", "corpus", "status", "terms", "credit"], rows)
    print(f"Data folder: {data_dir}")


def _fetch(names: Sequence[str], values: Any) -> None:
    data_dir = data_folder(values.data_dir)
    corpora = [Dataset(name, data_dir) for name in names if name != priming.FOLDER]
    if priming.FOLDER in names:
        files = [path for part in priming.PARTS.values() for path in part.paths(data_dir)]
        print(f"The {len(files)} priming files are at hand. The model card has terms and credit.")
    for corpus in corpora:
        corpus.fetch()
        terms = f" Terms: {corpus.entry.terms}. Cite {corpus.entry.credit}." if corpus.entry else ""
        print(f"{corpus.name} is at hand.{terms}")


def _read(path: str, values: Any, documents: bool = False) -> Corpus:
    return seqtag.read(path, labelled=None, documents=documents, **files.reading(values))


def _inspect(paths: Sequence[str], values: Any) -> None:
    corpora = [_read(path, values) for path in paths]
    facts = [inspection.describe(corpus) | _gaps(corpus) for corpus in corpora]
    overlaps = [inspection.overlap(*pair) for pair in itertools.combinations(corpora, 2)]
    if values.json:
        print(
            json.dumps({"files": facts, "overlaps": overlaps} if overlaps else facts[0], indent=1)
        )
        return
    for each in facts:
        _print_facts(each)
    for each in overlaps:
        print(printable(f"{each['second']}, beside {each['first']}"))
        print(f"  shared sentences: {each['shared_sentences']:,}")
        print(printable(f"  shared labels: {', '.join(each['shared_labels']) or 'none'}"))
        print(f"  OOV rate: {each['oov_rate']:.1f}% of its tokens\n")


def _gaps(corpus: Corpus) -> dict[str, Any]:
    """How many tokens are labelled for no type, and how many are not labelled for each."""
    counts: Counter[str | None] = Counter()
    for sentence in corpus:
        gaps = token_gaps(sentence) if sentence.tags else []
        counts.update(label for label, _ in {(g.label, i) for g in gaps for i in range(*g[:2])})
    unknown = counts.pop(None, 0)
    return {"unlabelled_tokens": unknown, "unlabelled_for": dict(sorted(counts.items()))}


def _print_facts(facts: dict[str, Any]) -> None:
    print(printable(f"{facts['file']} ({facts['format']}, {facts['encoding']})"))
    print(f"  {facts['sentences']:,} sentences, {facts['tokens']:,} tokens", end="")
    print(f"; the longest has {facts['longest_sentence']:,}")
    if facts["unlabelled_tokens"]:
        print(f"  {facts['unlabelled_tokens']:,} tokens are not labelled")
    for label, count in facts["unlabelled_for"].items():
        print(printable(f"  {count:,} tokens are not labelled for {label}"))
    if facts["scheme"]:
        print(
            f"  {facts['entities']:,} spans in {facts['scheme']}, {facts['repairs']:,} repaired\n"
        )
    else:
        print("  token-level tags\n" if facts["labels"] else "  no tags\n")
    if facts["labels"]:
        rare = set(facts["rare_labels"])
        rows = [[label, n, "rare" if label in rare else ""] for label, n in facts["labels"].items()]
        console.print_table(["label", "count", ""], rows)


def _audit(paths: Sequence[str], values: Any) -> None:
    corpora = [seqtag.read(path, **files.reading(values)) for path in dict.fromkeys(paths)]
    kinds = {corpus.scheme is None: corpus.name for corpus in corpora}
    if len(kinds) > 1:
        raise UserError(f"{kinds[False]} has span tags, but {kinds[True]} does not.")
    if values.encoder and values.encoder != NO_ENCODER:
        console.import_tensorflow()
    from ssd_tf.labelling.audit import audit

    sentences = Corpus(itertools.chain(*corpora), ", ".join(corpus.name for corpus in corpora))
    with console.progress_bars(resumes=False) as bars, console.warnings_alone(*training.OWN_NOTES):
        suspects = audit(sentences, encoder=values.encoder, progress=bars)
    found = audit_report.findings(corpora, suspects)
    if values.json:
        print(json.dumps(found, indent=1))
    else:
        audit_report.print_findings(found, values.count, len(corpora))


def _convert(paths: Sequence[str], values: Any) -> None:
    values.output_format = output_names.reading_back(values.output, values.output_format)
    corpus = _read(paths[0], values, wants_documents(values.output, values.output_format))
    _refuse_to_unmark(corpus, values)
    if values.scheme != "IOB2":
        if wants_documents(values.output, values.output_format):
            raise UserError("This format keeps spans by offset, so --scheme does not apply.")
        if corpus.scheme is None:
            raise UserError(f"{corpus.name} has no span tags, so --scheme does not apply.")
        if any(schemes.overlap([e.token_span for e in s.entities or ()]) for s in corpus):
            raise UserError(
                f"{corpus.name} has entities that overlap. Convert it with --overlaps first, and "
                "then change its --scheme."
            )
        for sentence in corpus:
            sentence.tags, sentence.entities = (
                schemes.convert(sentence.tags or [], values.scheme),
                None,
            )
    seqtag.write(corpus, values.output, format=values.output_format, overlaps=values.overlaps)


def _refuse_to_unmark(corpus: Corpus, values: Any) -> None:
    """Guesses go only where they are marked as such, or are never read back as labels."""
    if not any(sentence.predicted for sentence in corpus):
        return
    format = output_format(values.output, values.output_format)
    reads_back = format.has_tags and format.name in registry.readable().keys() - {"html"}
    if reads_back and not format.marks_guesses:
        texts = corpus.documents
        raise unchecked.guesses_refused(corpus.name, sum(d.predicted for d in texts), len(texts))


if __name__ == "__main__":
    console.run(main)
