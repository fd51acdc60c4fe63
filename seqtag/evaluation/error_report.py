"""An HTML page of a system's scores, confusions and mistakes, with the sentences behind them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from typing import IO

from seqtag.evaluation.error_analysis import KINDS, Pair, count_kinds, pair_up
from seqtag.evaluation.outcomes import Outcome
from seqtag.evaluation.scores import Scores, main_metric, trained_on_note
from seqtag.formats import highlighting
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence, part_of

_CONTEXT = 25  # Tokens on each side of a mistake.
_NOTHING, _BOUNDARY = "(none)", "(wrong boundary)"

Cases = dict[tuple[str, str, str], list[Pair]]  # By their kind, gold type and predicted type.


def write_report(outcomes: Sequence[Outcome], scores: Scores, out: IO[str]) -> None:
    """Writes the page. `scores` are those of the `outcomes`, with their `interval`."""
    pairs = pair_up(outcomes)
    cases: Cases = defaultdict(list)
    for pair in pairs:
        wanted, found = (_NOTHING if span is None else span.label for span in pair[2:])
        cases[pair.kind, wanted, found].append(pair)
    cases = dict(sorted(cases.items(), key=lambda item: -len(item[1])))

    with highlighting.page(out, "Error report"):
        metric, (low, high) = main_metric(scores), scores["interval"]
        out.write(
            f"<p><b>{metric.capitalize()} {scores[metric]:.2f}</b> (95% interval {low:.1f} to "
            f"{high:.1f}) on {len(outcomes):,} sentences. {trained_on_note(scores)}</p>\n"
            "<h2>Scores by type</h2>\n"
        )
        rows = [
            [*(f"<td>{s[key]:.1f}" for key in ("precision", "recall", "f1")), f"<td>{s['support']}"]
            for s in scores["by_type"].values()
        ]
        out.write(_table(["Precision", "Recall", "F1", "Gold"], list(scores["by_type"]), rows))
        out.write("<h2>Kinds of mistake</h2>\n")
        kinds = count_kinds(pairs)
        out.write(
            _table(["Count"], [KINDS[k] for k in kinds], [[f"<td>{n}"] for n in kinds.values()])
        )
        out.write(
            '<h2>Confusions</h2>\n<p class="note">Rows are gold and columns predicted. Spans are '
            "paired if they overlap, and green counts those that are right. Each other count "
            "is of one kind of mistake, and links to its sentences.</p>\n"
        )
        out.write(_confusion_table(cases))
        for kind in kinds:
            out.write(f"<h2>{KINDS[kind]}</h2>\n")
            for number, (key, own) in enumerate(cases.items()):
                if key[0] == kind:
                    out.write(_cases(number, " → ".join(key[1:]), own, outcomes))


def _table(columns: Sequence[str], labels: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(name)}" for name in ["", *columns])
    body = (f"<tr><th>{escape(n)}{''.join(row)}\n" for n, row in zip(labels, rows, strict=True))
    return f'<div class="scroll"><table>\n<tr>{head}\n{"".join(body)}</table></div>\n'


def _confusion_table(cases: Cases) -> str:
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    for number, ((kind, wanted, found), pairs) in enumerate(cases.items()):
        link = f'<a href="#group{number}" title="{KINDS.get(kind)}">{len(pairs)}</a>'
        column = _BOUNDARY if kind == "boundary" else found
        cells[wanted, column].append(str(len(pairs)) if kind == "correct" else link)
    labels = sorted({x for key in cases for x in key[1:]}, key=lambda x: (x == _NOTHING, x))
    columns = labels + [_BOUNDARY] * any(key[0] == "boundary" for key in cases)

    def cell(wanted: str, found: str) -> str:
        counts = " + ".join(cells[wanted, found])
        return (
            f'<td class="{"right" if wanted == found else "wrong"}">{counts}' if counts else "<td>"
        )

    return _table(columns, labels, [[cell(a, b) for b in columns] for a in labels])


def _cases(number: int, title: str, pairs: Sequence[Pair], outcomes: Sequence[Outcome]) -> str:
    # A link to a place inside closed details opens them.
    parts = [f'<details><summary>{escape(title)}: {len(pairs)}</summary><div id="group{number}">\n']
    for pair in pairs:
        sentence, _, wanted, found = outcomes[pair.sentence]
        own = [span for span in pair[2:] if span is not None]
        first = max(0, min(span.start for span in own) - _CONTEXT)
        end = min(len(sentence), max(span.end for span in own) + _CONTEXT)
        sides: list[Iterable[Span | None]]
        sides = [[pair.gold], [pair.predicted]] if pair.kind == "tag" else [wanted, found]
        gold, guess = (
            _excerpt(part_of(sentence, first, end), first, spans, focus)
            for spans, focus in zip(sides, pair[2:], strict=True)
        )
        parts.append(
            f'<p class="note">{escape(_place(sentence))}</p><div class="case">'
            f'<span class="note">gold</span>{gold}'
            f'<span class="note">predicted</span>{guess}</div>\n'
        )
    return "".join(parts) + "</div></details>\n"


def _place(sentence: Sentence) -> str:
    name = sentence.document and sentence.document.id
    parts = sentence.file, f"line {sentence.line}", "" if name is None else f"id {name}"
    return ", ".join(filter(None, parts))


def _excerpt(part: Sentence, first: int, spans: Iterable[Span | None], focus: Span | None) -> str:
    shown = {
        span: part.entity(span.label, max(span.start - first, 0), min(span.end - first, len(part)))
        for span in spans
        if span and span.end > first and span.start < first + len(part)
    }
    return highlighting.paragraph(part, shown.values(), focus and shown[focus])
