"""A file's rows, one for each item of each sort or ranking, as the study's answers and members."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints
from tercet.io.formats.answer_rows import FileAnswers
from tercet.io.formats.columns import Indices
from tercet.study import MEMBER, NONE, Table
from tercet.workflow.exchange.answer_identity import occurrence
from tercet.workflow.kinds.sets import MAX_BINS, SetKind


def members_in(
    kind: SetKind, given: FileAnswers, items: Indices, people: Indices
) -> tuple[Table, Ints, Ints]:
    """Returns a member for each row, whose `answer` counts from 0; each answer's first row; and
    how many times each row's item was in its answer before."""
    assert given.groups is not None and given.levels is not None
    answer, firsts = _in_order_of_appearance(_paired(people, given.groups))
    position = occurrence(answer.astype(np.uint64))
    cells = (given.items.shown or given.items.positions)[0]
    too_large = f"is in a {kind.noun} of over {kind.most_items:,} items"
    cells.refuse(position >= kind.most_items, too_large)
    bins = (_ranks if kind.ordered else _bin_numbers)(given.levels, answer)
    cells.refuse(bins >= MAX_BINS, f"is in one bin too many: a sort has at most {MAX_BINS}")
    members = np.empty(len(answer), MEMBER)
    members["answer"], members["position"] = answer, position
    members["item"], members["bin"], members["expected"] = items, bins, NONE
    return members, firsts, occurrence(_paired(answer, items.astype(np.uint32))) * (items != NONE)


def _paired(one: NDArray[Any], other: NDArray[Any]) -> NDArray[np.uint64]:
    return (one.astype(np.uint64) << np.uint64(32)) | other.astype(np.uint64)


def _in_order_of_appearance(keys: NDArray[Any]) -> tuple[Ints, Ints]:
    """Each key's number, and the row where each number first appears."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[inverse], np.sort(firsts)


def _ranks(levels: Floats, answer: Ints) -> Ints:
    """From 0 within each answer, in the order of the levels."""
    level_codes = np.unique_inverse(levels).inverse_indices
    keys, inverse = np.unique_inverse(_paired(answer, level_codes))
    return occurrence(keys >> np.uint64(32))[inverse]


def _bin_numbers(levels: Floats, answer: Ints) -> Ints:
    """Numbers from 1 are kept, as Tercet writes them. Other names are counted within each sort."""
    if np.isin(levels, range(1, MAX_BINS + 1)).all():
        return levels.astype(np.int64) - 1
    level_codes = np.unique_inverse(levels).inverse_indices
    bin_of, firsts = _in_order_of_appearance(_paired(answer, level_codes))
    return occurrence(answer[firsts].astype(np.uint64))[bin_of]
