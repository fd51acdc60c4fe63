"""What `train` is given, checked before any time is spent on it."""

from __future__ import annotations

import dataclasses
import logging
import math
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ddn.config import FEATURE_METHODS, FeatureConfig
from seqtag.evaluation.outcomes import is_span_task
from seqtag.rules.rule_files import ALWAYS, read_rules
from seqtag.system.errors import UserError, excerpt, unknown
from seqtag.system.textfile import PathLike
from seqtag.tagging.gazetteer import Gazetteer, of_known_types
from seqtag.tagging.job import Job
from seqtag.tagging.rules_alone import RulesAlone
from seqtag.tagging.tagger import SOURCE, TARGET, Tagger
from seqtag.text import schemes
from seqtag.text.sentence import Sentence, tags_of
from ssd_tf.config import usage
from ssd_tf.config.methods import AUTO, NEURAL_METHODS
from ssd_tf.config.settings import NeuralConfig
from ssd_tf.config.spans import SPANS, SpanConfig
from ssd_tf.config.usage import Given

logger = logging.getLogger(__name__)

Names = Mapping[str, str] | Iterable[tuple[str, str]] | PathLike | None


def check_options(
    method: str, encoder: str | None, minutes: float | None, start: Tagger | None
) -> None:
    """Raises unless the options suit the method."""
    if minutes is not None and method != AUTO:
        raise UserError(f"`time_budget` is for the method auto, and not for {method}.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise UserError(f"`time_budget` must be a number of minutes above 0, not {minutes}.")
    if encoder is not None and start is not None:
        raise UserError("The model of `init_from` keeps its own input layer. Leave `encoder` out.")
    if encoder is not None and method in FEATURE_METHODS:
        raise UserError(f"{method} cannot use an encoder. Choose a neural method, or auto.")


def check_spans(has_spans: bool, has_encoder: bool) -> None:
    """Raises unless the method `spans` can learn the task."""
    if not has_spans:
        raise UserError(
            "spans finds entities, but these sentences tag single tokens. See `method`."
        )
    if not has_encoder:
        raise UserError("spans needs an encoder. Leave out either `method` or `encoder`.")


def check_partial_labels(mode: str, method: str) -> None:
    """Raises if there is no such mode, and warns if the method cannot follow it."""
    from ssd_tf.inputs import partial_labels  # It loads NumPy.

    if mode not in partial_labels.MODES:
        raise unknown("choice of `partial_labels`", mode, partial_labels.MODES)
    if mode == "on" and method != SPANS:
        logger.warning("%s does not use `partial_labels`. Only the method spans does.", method)


def check_seed(seed: int) -> None:
    """Raises unless every random generator that we use can take it."""
    if isinstance(seed, bool) or not 0 <= seed < 2**31:
        raise UserError(f"`seed` must be from 0 to {2**31 - 1}, not {seed!r}.")


def check_crf(method: str, config: NeuralConfig) -> None:
    """Raises if the method cannot have that kind of CRF."""
    if config.crf == "pairwise" and "few_labels" in config.parts_of(method):
        raise UserError(
            f"{method} needs the standard CRF. Leave `crf` out. Or choose another `method`."
        )


def check_counts(jobs: int | None, folds: int | None) -> None:
    """Raises unless there can be that many."""
    if jobs is not None and jobs < 1:
        raise UserError(f"`jobs` must be at least 1, not {jobs}.")
    if folds is not None and (type(folds) is not int or folds < 0 or folds == 1):
        raise UserError(f"`folds` must be 2 or more, or 0 for none, not {folds!r}.")


def check_start(start: Tagger | None, method: str | None) -> None:
    """Raises unless `start` can be adapted by `method`."""
    if start is None:
        return
    from ssd_tf.onnx.runtime.span_tagger import ExportedSpanTagger
    from ssd_tf.onnx.runtime.tagger import ExportedTagger

    if isinstance(start, ExportedTagger | ExportedSpanTagger):
        raise UserError(
            "`init_from` is an exported model, which cannot be trained. Give the folder that "
            "training wrote."
        )
    if isinstance(start, RulesAlone):
        raise UserError("`init_from` has only rules, and nothing to adapt. Leave it out.")
    if method not in (None, start.method):
        raise UserError(f"`init_from` is a {start.method} model, so it cannot become {method}.")


def check_inputs(method: str, given: Given, start: Tagger | None) -> None:
    """Raises if the method lacks what it needs, and warns of what it will not use."""
    source, target, unlabelled, encoder, embeddings, _ = given
    neural = NEURAL_METHODS.get(method)
    if neural and not target and not (method == "in_domain" and encoder):
        raise UserError(f"{method} needs labelled target sentences. With none, use ddn.")
    if neural and neural.needs_source and not source and start is None:
        raise UserError(f"{method} needs a source corpus too. With none, use in_domain.")
    if method in ("self_crf", "aso", "scl") and not unlabelled and start is None:
        raise UserError(f"{method} needs unlabelled text of the target. With none, use crf.")
    if embeddings and start is not None:
        raise UserError(
            "The model of `init_from` keeps its own word vectors. Leave `embeddings` out."
        )
    if method in FEATURE_METHODS and start is not None and source and target:
        raise UserError(f"A {method} model is adapted to one labelled corpus, not to two.")
    unused = {
        "source corpus": source
        and target
        and neural
        and not (neural.source if start else neural.needs_source),
        "unlabelled text": unlabelled
        and (method in ("crf", SPANS) or (neural and (start or not target))),
        "word vectors": embeddings and method in (*FEATURE_METHODS, SPANS),
    }
    for what in filter(unused.get, unused):
        other = usage.default_method(given._replace(encoder=what == "word vectors", primed=False))
        by_default = start is None and method == usage.default_method(given) != other
        advice = f". Set `method` to {other} for one that does." if by_default else ""
        logger.warning("%s does not use the %s%s", method, what, advice)


def check_dev(dev: Sequence[Sentence], labelled: Sequence[Sentence]) -> None:
    """Raises unless the dev set is of the same task."""
    if is_span_task(tags_of(dev)) != is_span_task(tags_of(labelled)):
        raise UserError("Of the dev and training tags, only one set is spans. See `tag_column`.")
    dev_tags, known = (set(schemes.tag_set(tags_of(corpus))) - {"O"} for corpus in (dev, labelled))
    if not dev_tags & known:
        logger.warning("The dev set has none of the training labels, so its scores will be 0")


def check_settings(
    method: str, given: Mapping[str, Any], used: Collection[str], preset: str, inputs: Given
) -> None:
    """Raises if a name is of no setting, and warns of changes to `preset` that have no effect."""
    families = (each.from_preset(preset) for each in (NeuralConfig, SpanConfig, FeatureConfig))
    usual = {name: x for each in families for name, x in dataclasses.asdict(each).items()}
    for name in given:
        if name not in usual:
            raise unknown("setting", name, sorted(used))
    if unused := [name for name in given if name not in used and given[name] != usual[name]]:
        other = method == SPANS and usage.method_using(set(unused), inputs)
        advice = f". Set `method` to {other} for one that does." if other else ""
        names = ", ".join(f"`{name}`" for name in unused)
        logger.warning("This run of %s does not use %s%s", method, names, advice)


def check_labels_kept(job: Job, start: Tagger, goes_on: bool) -> None:
    """Says which labels `start` gives that the tagger adapted from it will not."""
    old = {domain: set(schemes.types(tags)) for domain, tags in start.tag_sets.items()}
    if not goes_on:
        logger.info(
            "The new sentences are of another task, so their labels take the place of %s.",
            ", ".join(sorted(old[TARGET])),
        )
    # A feature tagger's new source labels are those of the tagger that it starts from.
    neural = job.method in NEURAL_METHODS
    kept = set(_types(job.source)) if neural else old[TARGET]
    if "label_matching" in start.summary and not job.source:
        return  # The target's labels are built on the source's, which stay.
    if lost := old.get(SOURCE, set()) - kept:
        logger.warning("The adapted model loses the source's labels %s", ", ".join(sorted(lost)))


def label_map_of(given: Mapping[str, str] | str | None, job: Job, shares: bool) -> dict[str, str]:
    """The source's type for each target type that `given` names, spelt as the corpora spell them.

    Text is read as "person=PER,geo-loc=LOC". A pair such as ORG=ORG keeps a type of the source
    that the target's sentences happen to lack.
    """
    if not given:
        return {}
    if not shares or not job.source:
        logger.warning("This run of %s shares no labels, and does not use `label_map`", job.method)
        return {}
    if isinstance(given, str):
        parts = [part.partition("=") for part in given.split(",") if part.strip()]
        pairs = [(target.strip(), source.strip()) for target, _, source in parts]
    else:
        pairs = list(given.items())
    sources, targets = _types(job.source), _types([*job.target, *job.dev])
    found: dict[str, str] = {}
    for target, source in pairs:
        if not (target and source):
            raise UserError(
                f"`label_map` has {target or source!r} with no partner. Write the target's type "
                "first, as in person=PER,geo-loc=LOC."
            )
        source = _spelt("source type", source, sources)
        lacking = target.casefold() not in map(str.casefold, targets)
        kept = lacking and target.casefold() == source.casefold()
        target = target if kept else _spelt("target type", target, targets)
        if found.setdefault(target, source) != source:
            raise UserError(f"`label_map` gives {target} both {found[target]} and {source}.")
    return found


def gazetteer_of(given: Names, job: Job, kept: Iterable[str] = ()) -> Gazetteer | None:
    """The names of a file, a mapping or pairs, of the job's types and those `kept` from a start."""
    if given is None:
        return None
    labelled = job.labelled
    if not is_span_task(tags_of(labelled)):
        raise UserError("`gazetteer` lists entities, but these sentences tag single tokens.")
    types = sorted({*_types(labelled), *job.label_map, *kept})
    if isinstance(given, str | os.PathLike):
        rows = read_rules(given, types)
        for row in (row for row in rows if row.regex or row.action != ALWAYS):
            raise UserError(
                f"{given}: {excerpt(row.text or row.regex)} is a rule, and a gazetteer holds only "
                "names. Give the file as `rules`."
            )
        given = [(row.text, row.label) for row in rows]
    entries = list(given.items() if isinstance(given, Mapping) else given)
    for entry in entries:
        if isinstance(entry, str) or [isinstance(part, str) for part in entry] != [True, True]:
            raise UserError(f"`gazetteer` needs pairs of a name and a type, not {entry!r}.")
    return Gazetteer.of(of_known_types(entries, types))


def _spelt(kind: str, name: str, choices: Sequence[str]) -> str:
    """The one of `choices` that is `name`, whatever the case."""
    alike = [each for each in choices if each.casefold() == name.casefold()]
    if not alike:
        raise unknown(kind, name, choices)
    return name if name in alike else alike[0]


def _types(sentences: Sequence[Sentence]) -> list[str]:
    return schemes.types(schemes.tag_set(tags_of(sentences)))
