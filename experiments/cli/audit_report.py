"""An audit's findings at their places in the user's files, as JSON data and as tables."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from experiments.cli.console import print_table
from seqtag.evaluation.outcomes import is_span_task
from seqtag.formats.highlighting import printable
from seqtag.text import schemes
from seqtag.text.corpus import Corpus
from seqtag.text.sentence import Sentence, tags_of, with_text
from ssd_tf.labelling import audit_conflicts

if TYPE_CHECKING:
    from ssd_tf.labelling.audit import Suspect

_Json = dict[str, Any]
_CONTEXT = 6  # Tokens shown on each side of a suspect.
_PLACES = 3  # Shown for one name or sentence.


def findings(corpora: Sequence[Corpus], suspects: Sequence[Suspect] | None) -> _Json:
    """All that `data audit --json` prints. `suspects` are numbered through all the corpora."""
    sentences = [sentence for corpus in corpora for sentence in corpus]
    places = [_place(corpus, number) for corpus in corpora for number in range(len(corpus))]
    has_spans = is_span_task(tags_of(sentences))
    return {
        "cross_validated": suspects is not None,
        "suspects": [
            places[each.sentence] | _suspect(sentences[each.sentence], each, has_spans)
            for each in suspects or ()
        ],
        "inconsistent_names": [
            {
                "name": " ".join(name.tokens),
                "labels": [
                    {"label": label, "places": [places[i] for i in numbers]}
                    for label, numbers in name.uses.items()
                ],
            }
            for name in audit_conflicts.inconsistent_names(sentences)
        ],
        "shared_sentences": [
            {
                "text": with_text(sentences[copies[0]]).text,
                "same_labels": all(sentences[i].tags == sentences[copies[0]].tags for i in copies),
                "places": [places[i] for i in copies],
            }
            for copies in audit_conflicts.shared_sentences(corpora)
        ],
    }


def _place(corpus: Corpus, number: int) -> _Json:
    sentence, place = corpus[number], {"sentence": number, "file": corpus.name}
    if corpus.format != "brat":  # Its sentences are in other files than the one that was named.
        place[corpus.unit] = sentence.line
    return place | ({"id": sentence.document.id} if sentence.document else {})


def _suspect(sentence: Sentence, suspect: Suspect, has_spans: bool) -> _Json:
    _, start, end, likely, score = suspect

    def labels(tags: Sequence[str]) -> list[_Json]:
        spans = schemes.units(tags, has_spans)
        entities = (sentence.entity(label, start + a, start + b) for label, a, b in spans)
        keys = "label", "text", "token_start", "token_end"
        return [{key: dataclasses.asdict(each)[key] for key in keys} for each in entities]

    return {
        "score": round(score, 3),
        "tokens": sentence.tokens,
        "token_start": start,
        "token_end": end,
        "given": labels((sentence.tags or [])[start:end]),
        "likely": labels(likely),
    }


def print_findings(found: _Json, count: int, files: int) -> None:
    """The first `count` findings of each kind."""

    def heading(key: str, title: str) -> list[_Json]:
        total = len(found[key])
        shown = f", of which these are the first {count:,}" if total > count else ""
        print(f"{title}: {total:,}{shown}\n" if total else f"{title}: none\n")
        return list(found[key][:count])

    if found["cross_validated"]:
        for each in heading("suspects", "Sentences with a doubtful label"):
            print(printable(f"{_where(each)}: {_excerpt(each)}"))
            print(printable(f"  labelled: {_labels(each['given'])}"))
            print(printable(f"  likely:   {_labels(each['likely'])}") + "\n")
    if names := heading("inconsistent_names", "Names labelled in more than one way"):
        print_table(["name", "labels", "the rarer ones are at"], map(_name_row, names))
    if files > 1 and (shared := heading("shared_sentences", "Sentences in more than one file")):
        print_table(["sentence", "labels", "at"], map(_shared_row, shared))


def _where(place: _Json) -> str:
    units = [f"{u} {place[u]}" for u in ("line", "record", "row", "document") if u in place]
    named = [f"id {place['id']}"] if "id" in place else []
    return ", ".join([place["file"], *units, *named])


def _listed(places: Sequence[_Json]) -> str:
    """A few of the places, with one of every file before a second of any."""
    firsts = {place["file"]: place for place in reversed(places)}
    each = list(dict.fromkeys(map(_where, [*reversed(firsts.values()), *places])))
    more = [f"and {len(each) - _PLACES:,} more"] if len(each) > _PLACES else []
    return "; ".join(each[:_PLACES] + more)


def _excerpt(suspect: _Json) -> str:
    tokens, start, end = suspect["tokens"], suspect["token_start"], suspect["token_end"]
    before = ["…"] * (start > _CONTEXT) + tokens[max(0, start - _CONTEXT) : start]
    after = tokens[end : end + _CONTEXT] + ["…"] * (end + _CONTEXT < len(tokens))
    return " ".join([*before, f"«{' '.join(tokens[start:end])}»", *after])


def _labels(labels: Sequence[_Json]) -> str:
    return " ".join(f"[{each['text']} {each['label']}]" for each in labels) or "no entity"


def _name_row(name: _Json) -> list[str]:
    counts = (f"{each['label'] or 'no label'} ×{len(each['places']):,}" for each in name["labels"])
    rarer = [place for each in name["labels"][1:] for place in each["places"]]
    return [name["name"], ", ".join(counts), _listed(rarer)]


def _shared_row(shared: _Json) -> list[str]:
    text = shared["text"][:60] + "…" * (len(shared["text"]) > 60)
    return [text, "same" if shared["same_labels"] else "differ", _listed(shared["places"])]
