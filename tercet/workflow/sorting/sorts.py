"""Sorts as the study keeps them: one row in `answers`, and a row in `sort_members` an item."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tercet.engine.triplets import Ints, Triplets
from tercet.errors import InputError
from tercet.study import (
    MAX_ATTRIBUTES,
    NONE,
    SORT_MEMBER,
    Construct,
    Kind,
    Question,
    Study,
    Table,
    select,
)

if TYPE_CHECKING:
    from tercet.engine.groups.answers import Groups

FREE_SORTS = "what people see"  # the default name of a construct that is yet to be discovered
MAX_BINS = 100  # in an imported sort
# What a lead can ask about a construct: its key, the words for it, `questions` and `named`.
TASKS = {
    "triplets": ("Choose which of two is more like a third", "triplets", True),
    "sorts": ("Sort frames into bins", "sorts", True),
    "mixed": ("Both kinds in turn", "mixed", True),
    "discover": ("Sort freely, to discover what people see", "sorts", False),
}


def task_of(construct: Construct) -> str:
    return construct.questions if construct.named else "discover"


def asked_by(construct: Construct, task: str) -> Construct:
    _, questions, named = TASKS[task]
    return replace(construct, questions=questions, named=named)


def with_task(
    study: Study,
    index: int,
    task: str | None,
    n_attributes: int | None = None,
    dimensions: int | None = None,
) -> Study:
    """Change how a construct is asked about, or explored. None leaves a thing as it is."""
    old = study.constructs[index]
    new = replace(
        asked_by(old, task or task_of(old)),
        n_attributes=old.n_attributes if n_attributes is None else n_attributes,
        dimensions=old.dimensions if dimensions is None else dimensions,
    )
    if not 0 <= new.n_attributes <= MAX_ATTRIBUTES:
        raise InputError(
            f"Look for 1 to {MAX_ATTRIBUTES} attributes, or 0 for as many as suggested."
        )
    if new.dimensions not in (1, 2):
        raise InputError("An attribute has 1 dimension (a curve) or 2 (a map).")
    changes = {name: value for name, value in vars(new).items() if value != vars(old)[name]}
    return study.with_construct_changed(index, **changes) if changes else study


def sort_answers(rows: Table) -> Table:
    return select(rows, rows["kind"] == Kind.SORT)


def new_members(answer_id: int, question: Question, bins: Sequence[int]) -> Table:
    """The items in the order shown, each with the bin that it was put in."""
    if len(bins) != len(question.items) or not 0 <= min(bins) <= max(bins) < MAX_BINS:
        raise InputError(f"A sort needs a bin for each of its {len(question.items)} items.")
    members = np.empty(len(bins), SORT_MEMBER)
    members["answer"], members["position"] = answer_id, np.arange(len(bins))
    members["item"], members["bin"] = question.items, bins
    members["expected"] = NONE if question.expected is None else question.expected
    return members


def members_of(study: Study, sorts: Table) -> tuple[Table, Ints]:
    """The members of these sorts, sort after sort, and how many each has."""
    members = study.sort_members
    order = np.argsort(members["answer"], kind="stable")
    first, last = (
        np.searchsorted(members["answer"][order], sorts["id"], side) for side in ("left", "right")
    )
    sizes = last - first
    places = np.repeat(last - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
    return select(members, order[places]), sizes


def each_sort(study: Study, sorts: Table) -> list[Table]:
    members, sizes = members_of(study, sorts)
    return np.split(members, np.cumsum(sizes))[:-1]


def as_bins(members: Table) -> list[list[int]]:
    """One sort as `fit_groups` takes it."""
    return [members["item"][members["bin"] == each].tolist() for each in np.unique(members["bin"])]


def as_groups(study: Study, sorts: Table, triplets: Triplets | None = None) -> "Groups":
    """The sorts, then the triplets, which also say where each video ends."""
    from tercet.engine.groups.answers import Groups

    members, sizes = members_of(study, sorts)
    if triplets is None:
        triplets = Triplets.checked((), study.n_items)
    items, bins = (members[column].astype(np.int64) for column in ("item", "bin"))
    return Groups.of_members(sizes, items, bins, triplets)


def times_sorted(study: Study, construct: int) -> Ints:
    """How many of the construct's sorts each item is in."""
    members, _ = members_of(study, sort_answers(study.evidence(construct)))
    return np.bincount(members["item"], minlength=study.n_items)
