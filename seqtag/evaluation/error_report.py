"""An HTML page of a system's scores, confusions and mistakes, with the sentences behind them."""

from __future__ import annotations

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence
from html import escape
from typing import IO

from seqtag.evaluation.error_analysis import KINDS, Pair, count_kinds, pair_up
from seqtag.evaluation.scores import Scores, Tags, main_metric
from seqtag.formats import highlighting
from seqtag.text.document import marks_of
from seqtag.text.schemes import Span
from seqtag.text.sentence import Sentence

_EXAMPLES = 25  # For each confusion.
_CONTEXT = 25  # Tokens on each side of a mistake.
_NOTHING = "(none)"

Confusion = tuple[str, str]


def write_report(gold: Sequence[Sentence], predicted: Tags, scores: Scores, out: IO[str]) -> None:
    """Writes the page. `scores` are those of `predicted`, with their `interval`."""
    pairs = pair_up(gold, predicted)
    groups: dict[tuple[str, Confusion], list[Pair]] = defaultdict(list)
    for pair in pairs:
        if pair.kind != "correct":
            groups[pair.kind, _confusion(pair)].append(pair)
    ordered = sorted(groups, key=lambda key: -len(groups[key]))
    anchors = {confusion: i for i, (_, confusion) in reversed(list(enumerate(ordered)))}

    with highlighting.page(out, "Error report"):
        metric, (low, high) = main_metric(scores), scores["interval"]
        out.write(
            f"<p><b>{metric.capitalize()} {scores[metric]:.2f}</b> (95% interval {low:.1f} to "
            f"{high:.1f}) on {len(gold):,} sentences.</p>\n<h2>Scores by type</h2>\n"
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
            "paired if they overlap. A count links to its sentences.</p>\n"
        )
        out.write(_confusion_table(pairs, anchors))
        for kind in kinds:
            out.write(f"<h2>{KINDS[kind]}</h2>\n")
            for number, key in enumerate(ordered):
                if key[0] == kind:
                    out.write(_cases(number, groups[key], gold, predicted))


def _confusion(pair: Pair) -> Confusion:
    wanted, found = (_NOTHING if span is None else span.label for span in pair[2:])
    return wanted, found


def _table(columns: Sequence[str], labels: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(name)}" for name in ["", *columns])
    body = (f"<tr><th>{escape(n)}{''.join(row)}\n" for n, row in zip(labels, rows, strict=True))
    return f'<div class="scroll"><table>\n<tr>{head}\n{"".join(body)}</table></div>\n'


def _confusion_table(pairs: Sequence[Pair], anchors: dict[Confusion, int]) -> str:
    counts = Counter(map(_confusion, pairs))
    labels = sorted({label for cell in counts for label in cell}, key=lambda x: (x == _NOTHING, x))

    def cell(confusion: Confusion) -> str:
        if confusion not in counts:
            return "<td>"
        text = str(counts[confusion])
        if confusion in anchors:
            text = f'<a href="#group{anchors[confusion]}">{text}</a>'
        return f'<td class="{"right" if confusion[0] == confusion[1] else "wrong"}">{text}'

    return _table(labels, labels, [[cell((a, b)) for b in labels] for a in labels])


def _cases(number: int, pairs: Sequence[Pair], gold: Sequence[Sentence], predicted: Tags) -> str:
    title = escape(" → ".join(_confusion(pairs[0])))
    # A link to a place inside closed details opens them.
    parts = [f'<details><summary>{title}: {len(pairs)}</summary><div id="group{number}">\n']
    for pair in pairs[:_EXAMPLES]:
        sentence = gold[pair.sentence]
        guess = dataclasses.replace(sentence, tags=list(predicted[pair.sentence]))
        centre = next(span.start for span in pair[2:] if span is not None)
        parts.append(
            f'<div class="case"><span class="note">line {sentence.line}</span>'
            f"{_excerpt(sentence, centre, pair.gold, pair.kind)}"
            f'<span class="note">predicted</span>'
            f"{_excerpt(guess, centre, pair.predicted, pair.kind)}</div>\n"
        )
    if len(pairs) > _EXAMPLES:
        parts.append(f'<p class="note">And {len(pairs) - _EXAMPLES} more.</p>\n')
    return "".join(parts) + "</div></details>\n"


def _excerpt(sentence: Sentence, centre: int, focus: Span | None, kind: str) -> str:
    first, end = max(0, centre - _CONTEXT), max(centre, focus.end if focus else 0) + _CONTEXT
    part = Sentence(sentence.tokens[first:end], (sentence.tags or [])[first:end])
    mark = focus and part.entity(focus.label, max(0, focus.start - first), focus.end - first)
    return highlighting.paragraph(part, [mark] if mark and kind == "tag" else marks_of(part), mark)
