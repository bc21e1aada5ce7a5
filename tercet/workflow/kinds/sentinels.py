"""Sentinels: questions with a known answer. The lead's own answers to them are gold answers."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tercet.arrays import Floats, Mask
from tercet.errors import InputError
from tercet.study import Construct, Question, Reason, Study, Table, blank_answers, joined, select
from tercet.workflow.kinds.asked import AskedKind, Context, Known, pool_of
from tercet.workflow.kinds.picker import Picker
from tercet.workflow.kinds.sets import sizes_in_words
from tercet.workflow.kinds.table import ASKED, DEFAULT_TASK, TASKS, task_of
from tercet.workflow.label import Label


def with_sentinel(study: Study, construct: int, kind: AskedKind, known: Known) -> Study:
    """It takes the place of any earlier gold answer to the same question."""
    items, response = kind.as_gold(study, known)
    old = kind.gold_answers(study, construct)
    same = kind.keys_of(study, old) == kind.keys(np.array([items]))
    study = study.with_retraction(old["id"][same])
    gold = blank_answers(1)
    gold["construct"], gold["kind"] = construct, kind.code
    gold["reason"], gold["time"] = Reason.SENTINEL, time.time()
    members = kind.store(gold, Question(construct, kind.code, Reason.SENTINEL, items), response)
    if members is not None:
        study = replace(study, members=joined(study.members, members))
    return replace(study, gold_answers=joined(study.gold_answers, gold))


def without_sentinels(study: Study, construct: int) -> Study:
    gold = joined(*(kind.gold_answers(study, construct) for kind in ASKED.values()))
    return study.with_retraction(gold["id"])


def row_kind(construct: Construct) -> AskedKind:
    """The kind of question that a plain row of items stands for. No row can hold bins."""
    main = task_of(construct).main
    return TASKS[DEFAULT_TASK].main if main.in_bins else main


def with_sentinel_row(study: Study, construct: int, items: Sequence[int]) -> Study:
    """`items` are in the order of a plain file."""
    kind = row_kind(study.constructs[construct])
    sizes = kind.sentinel_sizes(study.settings)
    sound = len(set(items)) == len(items) and 0 <= min(items) <= max(items) < study.n_items
    if not sound or len(items) not in sizes:
        count = sizes_in_words(sizes)
        raise InputError(f"A sentinel is {count} different items from 0 to {study.n_items - 1:,}.")
    if not pool_of(study).holds(np.array([items]))[0]:
        raise InputError("That question is never asked: it holds a skipped item, or mixes videos.")
    known = Known(tuple(items), kind.said_in_order(len(items)))
    return with_sentinel(study, construct, kind, known)


def suggested_rows(study: Study, label: Label, count: int) -> list[tuple[int, ...]]:
    """Questions that the label finds obvious, in the order of a plain file."""
    kind = row_kind(study.constructs[label.construct])
    if not np.isfinite(label.values).any():
        raise InputError("There is no label yet to find obvious questions by.")
    if kind.needs_direction and not label.direction_known:
        raise InputError("It is not known yet which end is high. Set the direction first.")
    context = Context(study, label.construct, np.random.default_rng(), label)
    picker, rows = Picker(kind, context), []
    for question in filter(None, (picker.plainest(context) for _ in range(count))):
        order = kind.true_order(label.values[list(question.items)])
        rows.append(tuple(question.items[place] for place in order))
    return rows


def sentinels_passed(
    kind: AskedKind, study: Study, sentinels: Table, view: Label, maps: Floats
) -> Mask:
    """Whether a person passed each of those sentinels that still count.

    The lead's count until they are removed, and Tercet's while the person's view bears them out.
    """
    passed, borne_out = kind.sentinel_results(study, sentinels, view, maps)
    ever = kind.among(select(study.gold_answers, study.gold_answers["reason"] == Reason.SENTINEL))
    keys = kind.sentinel_keys(study, sentinels)
    by_lead = np.isin(keys, kind.sentinel_keys(study, ever))
    still_set = np.isin(keys, kind.sentinel_keys(study, study.not_retracted(ever)))
    return passed[np.where(by_lead, still_set, borne_out)]
