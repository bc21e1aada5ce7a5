"""Turn a file's rows, one for each item of each sort, into the study's sorts."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.io.formats.answers import FileSorts, LeftOut
from tercet.io.formats.table import Column, Indices, to_number
from tercet.study import (
    MAX_SORT_SIZE,
    NONE,
    SORT_MEMBER,
    Kind,
    Reason,
    Study,
    Table,
    blank_answers,
    joined,
    name_key,
    select,
)
from tercet.workflow.exchange.answer_identity import identify, occurrence
from tercet.workflow.kinds.sort_rows import MAX_BINS


def new_sorts(
    study: Study, given: FileSorts, items: Indices, construct: int, people: Indices, repeats: str
) -> tuple[Table, Table, LeftOut]:
    """The sorts that the study lacks, their members, and the rows that were left out.

    `items` and `people` have an entry for each row of the file.
    """
    sort, firsts = _in_order_of_appearance(_paired(people, _codes(given.sorts)))
    position = occurrence(sort.astype(np.uint64))
    cells = (given.items.shown or given.items.positions)[0]
    there = items != NONE
    cells.refuse(
        there & (occurrence(_paired(sort, items.astype(np.uint32))) > 0),
        "is in the same sort twice",
    )
    given.sorts.refuse(position >= MAX_SORT_SIZE, f"has more than {MAX_SORT_SIZE:,} items")
    bins = _bin_numbers(given.bins, sort)
    given.bins.refuse(bins >= MAX_BINS, f"is one bin too many: a sort has at most {MAX_BINS}")

    answers = blank_answers(len(firsts))
    answers["construct"], answers["annotator"] = construct, people[firsts]
    answers["kind"], answers["reason"] = Kind.SORT, Reason.IMPORTED
    answers["response_s"] = np.broadcast_to(given.response_s, len(sort))[firsts]
    members = np.empty(len(sort), SORT_MEMBER)
    members["answer"], members["position"] = answers["id"][sort], position
    members["item"], members["bin"], members["expected"] = items, bins, NONE

    usable, new = np.bincount(sort, there) >= 3, np.zeros(len(answers), bool)
    trial = replace(study, sort_members=joined(study.sort_members, select(members, there)))
    no_ids = np.zeros(usable.sum(), np.uint64)
    answers["id"][usable], new[usable], _ = identify(
        trial, select(answers, usable), no_ids, repeats
    )
    members["answer"] = answers["id"][sort]
    reasons = {
        "in a sort of fewer than three items": ~usable,
        "already in the study": usable & ~new,
    }
    rows = {why: cells.row_numbers[mask[sort] & there] for why, mask in reasons.items()}
    left_out = {why: numbers for why, numbers in rows.items() if len(numbers)}
    return select(answers, new), select(members, new[sort] & there), left_out


def _codes(column: Column) -> NDArray[np.int64]:
    """Equal for cells that differ only as 2 from 2.0, or "Left" from "left"."""
    known: dict[object, int] = {}
    values = (name_key(text) if (n := to_number(text)) is None else n for text in column.texts)
    return np.array([known.setdefault(value, len(known)) for value in values])[column.codes]


def _paired(one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.uint64]:
    return (one.astype(np.uint64) << np.uint64(32)) | other.astype(np.uint64)


def _in_order_of_appearance(keys: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each key's number, and the row where each number first appears."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[inverse], np.sort(firsts)


def _bin_numbers(bins: Column, sort: NDArray[np.intp]) -> NDArray[np.intp]:
    """Numbers from 1 are kept, as Tercet writes them. Other names are counted within each sort."""
    numbers = [to_number(text) for text in bins.texts]
    if all(number in range(1, MAX_BINS + 1) for number in numbers):
        return np.array(numbers, np.intp)[bins.codes] - 1
    bin_of, firsts = _in_order_of_appearance(_paired(sort, _codes(bins)))
    return occurrence(sort[firsts].astype(np.uint64))[bin_of]
