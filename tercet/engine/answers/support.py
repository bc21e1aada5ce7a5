"""Which items the answers put on one scale."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Ints, Mask
from tercet.engine.answers.data import Answers
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import helper


def supported_items(data: Answers, through_time: bool) -> Mask:
    """For each scale, the largest group of items that answers, or neighbours in time, link.

    Any other group has a direction and an offset of its own, so it cannot share the label.
    """
    if not len(data):
        return np.zeros(data.n_items, np.bool_)
    unit_of = data.segment_of if through_time else np.arange(data.n_items)
    group_of = _groups(data.rows.view(np.uint64), unit_of)
    group_of[data.pool.barred] = -1
    supported = np.zeros(data.n_items, np.bool_)
    for first, stop in pairwise(data.pool.edges):
        groups = group_of[first:stop]
        supported[first:stop] = groups == np.bincount(groups[groups >= 0], minlength=1).argmax()
    return supported


@helper
def _root(parents: Ints, unit: int) -> int:
    while parents[unit] != unit:
        parents[unit] = parents[parents[unit]]
        unit = parents[unit]
    return unit


@kernel
def _groups(rows: NDArray[np.uint64], unit_of: Ints) -> Ints:
    """Each item's group, by union and find; -1 where no answer touches its unit."""
    parents = np.arange(unit_of[-1] + 1)
    touched = np.zeros(len(parents), np.bool_)
    groups = len(parents)
    for t in range(len(rows)):
        first = _root(parents, unit_of[rows[t, 0]])
        for place in range(3):
            unit = unit_of[rows[t, place]]
            touched[unit] = True
            other = _root(parents, unit)
            if other != first:
                parents[max(first, other)] = min(first, other)
                first = min(first, other)
                groups -= 1
        if groups == 1:
            break
    group_of = np.empty(len(unit_of), np.int64)
    for item in range(len(unit_of)):
        group_of[item] = _root(parents, unit_of[item]) if touched[unit_of[item]] else -1
    return group_of
