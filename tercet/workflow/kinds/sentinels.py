"""Questions whose right answer the lead has given."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tercet.errors import InputError
from tercet.study import (
    RANKING_SIZES,
    Kind,
    Question,
    Reason,
    Response,
    Study,
    blank_answers,
    joined,
)
from tercet.workflow.kinds.pool import pool_of
from tercet.workflow.kinds.table import KINDS, picker_for
from tercet.workflow.label import Label


def with_sentinel(study: Study, question: Question, response: Response) -> Study:
    """In place of any earlier ruling on that question."""
    kind, ruling = KINDS[question.kind], blank_answers(1)
    old = kind.lead_sentinels(study, question.construct)
    study = study.with_retraction(
        old["id"][kind.keys_of(study, old) == kind.keys(np.array([question.items]))]
    )
    ruling["construct"], ruling["kind"] = question.construct, question.kind
    ruling["reason"], ruling["time"] = Reason.SENTINEL, time.time()
    members = kind.store(ruling, replace(question, expected=None), response)
    if members is not None:
        study = replace(study, members=joined(study.members, members))
    return replace(study, gold_answers=joined(study.gold_answers, ruling))


def with_sentinel_row(study: Study, construct: int, kind: Kind, items: Sequence[int]) -> Study:
    """`items` are in the order of a plain file of that kind."""
    sizes = RANKING_SIZES if kind == Kind.RANKING else [KINDS[kind].width(study.settings)]
    sound = len(set(items)) == len(items) and 0 <= min(items) <= max(items) < study.n_items
    if not sound or len(items) not in sizes:
        count = " to ".join(dict.fromkeys(map(str, (sizes[0], sizes[-1]))))
        raise InputError(f"A sentinel is {count} different items from 0 to {study.n_items - 1:,}.")
    if not pool_of(study).holds(np.array([items]))[0]:
        raise InputError("That question is never asked: it holds a skipped item, or mixes videos.")
    question = Question(construct, kind, Reason.SENTINEL, tuple(items))
    return with_sentinel(study, question, KINDS[kind].said_in_order(len(items)))


def candidates(study: Study, label: Label, kind: Kind, count: int) -> list[list[int]]:
    """Questions that the label finds obvious, in the order of a plain file."""
    if not np.isfinite(label.values).any():
        raise InputError("There is no label yet to find obvious questions by.")
    if kind != Kind.TRIPLET and not label.direction_known:
        raise InputError("It is not known yet which end is high. Set the direction first.")
    picker, rows = picker_for(kind, study, label.construct, np.random.default_rng()), []
    for question in filter(None, (picker.plainest(study, label) for _ in range(count))):
        values = label.values[list(question.items)]
        order = np.abs(values - values[0]) if kind == Kind.TRIPLET else -values
        rows.append([question.items[place] for place in np.argsort(order, kind="stable")])
    return rows


def without_sentinels(study: Study, construct: int) -> Study:
    ruled = joined(*(kind.lead_sentinels(study, construct) for kind in KINDS.values()))
    return study.with_retraction(ruled["id"])
