"""Sorts as the study keeps them: one row in `answers`, and a row in `members` an item."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tercet.arrays import Ints
from tercet.engine.answers.data import Answers
from tercet.errors import InputError
from tercet.study import (
    MEMBER,
    NONE,
    Kind,
    Question,
    Study,
    Table,
    select,
)

if TYPE_CHECKING:
    from tercet.engine.attributes.answers import Groups

MAX_BINS = 100  # in an imported sort


def sort_answers(rows: Table) -> Table:
    return select(rows, rows["kind"] == Kind.SORT)


def new_members(answer_id: int, question: Question, bins: Sequence[int]) -> Table:
    """The items in the order shown, each with the bin that it was put in."""
    if len(bins) != len(question.items) or not 0 <= min(bins) <= max(bins) < MAX_BINS:
        raise InputError(f"A sort needs a bin for each of its {len(question.items)} items.")
    members = np.empty(len(bins), MEMBER)
    members["answer"], members["position"] = answer_id, np.arange(len(bins))
    members["item"], members["bin"] = question.items, bins
    members["expected"] = NONE if question.expected is None else question.expected
    return members


def each_sort(study: Study, sorts: Table) -> list[Table]:
    members, sizes = study.members_of(sorts)
    return np.split(members, np.cumsum(sizes))[:-1]


def as_bins(members: Table) -> list[list[int]]:
    """One sort as `fit_groups` takes it."""
    return [members["item"][members["bin"] == each].tolist() for each in np.unique(members["bin"])]


def as_groups(study: Study, sorts: Table, triplets: Answers | None = None) -> Groups:
    """The sorts, then the triplets, which also say where each video ends."""
    from tercet.engine.attributes.answers import Groups

    members, sizes = study.members_of(sorts)
    if triplets is None:
        triplets = Answers.checked((), study.n_items)
    items, bins = (members[column].astype(np.int64) for column in ("item", "bin"))
    return Groups.of_members(sizes, items, bins, triplets)


def times_sorted(study: Study, construct: int) -> Ints:
    """How many of the construct's sorts each item is in."""
    members, _ = study.members_of(sort_answers(study.evidence(construct)))
    return np.bincount(members["item"], minlength=study.n_items)
