"""Questions with a known right answer: set by the lead, or beyond doubt in the label."""

import time
from dataclasses import replace

import numpy as np

from tercet.arrays import Ints
from tercet.engine.answers.uniform import question_keys
from tercet.errors import InputError
from tercet.study import (
    NONE,
    Choice,
    Kind,
    Reason,
    Study,
    Table,
    blank_answers,
    joined,
    triplet_rows,
)
from tercet.workflow.kinds.asked import triplet_answers
from tercet.workflow.kinds.sort_sentinels import lead_sort_sentinels
from tercet.workflow.label import Label

_CLEAR_MARGIN_SD = 0.75


def lead_sentinels(study: Study, construct: int) -> Table:
    return triplet_answers(study.not_retracted(study.rulings), construct)


def with_sentinel(study: Study, construct: int, items: tuple[int, int, int]) -> Study:
    """Rule that `items` are a reference, the item more like it, and the item less like it."""
    if len(set(items)) < 3 or not 0 <= min(items) <= max(items) < study.n_items:
        raise InputError(f"A sentinel is three different items from 0 to {study.n_items - 1:,}.")
    rows = [items]
    old = lead_sentinels(study, construct)
    study = study.with_retraction(
        old["id"][question_keys(triplet_rows(old)) == question_keys(rows)]
    )
    ruling = blank_answers(1)
    ruling["construct"], ruling["kind"], ruling["reason"] = construct, Kind.TRIPLET, Reason.SENTINEL
    ruling["reference"], ruling["left"], ruling["right"] = items
    ruling["choice"], ruling["time"] = Choice.LEFT, time.time()
    return replace(study, rulings=joined(study.rulings, ruling))


def without_sentinels(study: Study, construct: int) -> Study:
    ruled = joined(lead_sentinels(study, construct), lead_sort_sentinels(study, construct))
    return study.with_retraction(ruled["id"])


def side_beyond_doubt(label: Label | None, rows: Ints, margin_sd: float = _CLEAR_MARGIN_SD) -> Ints:
    """For rows of reference, left and right: the side that is nearer by a wide margin, wherever
    in their bands the three items lie. NONE for every other question."""
    sides = np.full(len(rows), NONE)
    if label is None or not label.trusted:
        return sides
    labelled = rows.max(axis=1, initial=0) < len(label.values)
    values = label.values[rows[labelled]]
    slack = np.linalg.norm((label.upper - label.lower)[rows[labelled]] / 2, axis=1)
    lead = np.abs(values[:, 0] - values[:, 2]) - np.abs(values[:, 0] - values[:, 1])
    clear = np.abs(lead) - slack > margin_sd * np.nanstd(label.values)
    sides[labelled] = np.where(clear, np.where(lead > 0, Choice.LEFT, Choice.RIGHT), NONE)
    return sides
