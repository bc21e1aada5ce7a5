"""A study's answers, as the engine takes them."""

from dataclasses import replace

import numpy as np

from tercet.arrays import Ints
from tercet.engine.answers.data import Answers
from tercet.engine.answers.terms import WIDEST
from tercet.study import UNNAMED, Reason, Study, Table, select
from tercet.workflow.kinds.asked import pool_of
from tercet.workflow.kinds.stored import Evidence
from tercet.workflow.kinds.table import KINDS, by_kind
from tercet.workflow.label import BARRED_ABOVE
from tercet.workflow.results.ratable import unratable


def segments_of(study: Study) -> tuple[int, ...]:
    """The lengths of the runs of items that are in time order."""
    if not any(video.ordered for video in study.videos):
        return ()
    lengths: list[int] = []
    for index, video in enumerate(study.videos):
        if count := len(study.items_of(index)):
            lengths += [count] if video.ordered else [1] * count
    return tuple(lengths)


def evidence_of(study: Study, construct: int) -> Answers:
    """The one path from a study to the engine. Annotator codes index `study.annotators`."""
    evidence = study.evidence(construct)
    # Free sorts follow different attributes, which no one label describes.
    data = as_answers(study, evidence if study.constructs[construct].named else evidence[:0])
    barred = unratable(study, construct, data.segment_of) > BARRED_ABOVE
    pool = replace(pool_of(study), barred=barred)
    if not (barred.any() or pool.is_split):
        return data
    return replace(data.subset(pool.holds(data.rows)), limits=pool)


def as_answers(study: Study, evidence: Table) -> Answers:
    rows, source, weights = implied_by(study, evidence)
    data = Answers.checked(
        rows,
        study.n_items,
        annotators=evidence["annotator"][source],
        random=evidence["reason"][source] != Reason.ACTIVE,
        weights=weights,
        segments=segments_of(study),
        kinds=evidence["kind"][source],
    )
    people = np.flatnonzero(np.bincount(data.annotators))
    return replace(data, named=any(study.annotators[each].name != UNNAMED for each in people))


def implied_by(study: Study, answers: Table) -> Evidence:
    """Of answers of any kinds, in their order."""
    parts = [(np.empty((0, WIDEST), np.int64), np.empty(0, np.int64), np.empty(0))]
    for kind, places in by_kind(answers["kind"], KINDS):
        rows, source, weights = kind.evidence(study, select(answers, places))
        parts.append((rows, places[source], weights))
    rows, source, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(source, kind="stable")
    return Evidence(rows.take(order, axis=0), source[order], weights[order])


def judgements_in(study: Study, answers: Table) -> tuple[Ints, Ints, Ints]:
    """The rows of all kinds' judgements, the answer of each, and a key of its question."""
    parts = [(np.empty((0, 3), np.int64), np.empty(0, np.int64), np.empty(0, np.int64))]
    for kind, places in by_kind(answers["kind"], KINDS):
        rows, source = kind.judgements(study, own := select(answers, places))
        parts.append((rows, places[source], kind.keys_of(study, own)[source]))
    rows, source, questions = map(np.concatenate, zip(*parts, strict=True))
    return rows, source, questions
