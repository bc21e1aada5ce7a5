"""The triplets that sorts imply: an item is more like one in its bin than one in another bin."""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.attributes.answers import Groups
from tercet.engine.tuning import TUNING

_DRAWS_PER_ITEM = 4  # for a label


def implied_triplets(groups: Groups, per_item: int) -> tuple[Ints, Ints]:
    """Rows of reference, nearer and farther, and the group of each. A triplet stands for itself.

    The draws for earlier groups stay the same when more groups are added after them.
    """
    bin_size, size = groups.bin_sizes[groups.bin_of], groups.sizes[groups.group_of]
    # In this order each group, and within it each bin, is one run of members.
    order = np.argsort(groups.bin_of, kind="stable")
    place = np.argsort(order)
    bin_start = (np.cumsum(groups.bin_sizes) - groups.bin_sizes)[groups.bin_of]
    group_start = groups.starts[groups.group_of]

    usable = (bin_size > 1) & (bin_size < size) & ~groups.is_triplet[groups.group_of]
    member = np.repeat(np.flatnonzero(usable), per_item)
    uniforms = np.random.default_rng(0).random((len(member), 2))
    mate = bin_start[member] + (uniforms[:, 0] * (bin_size - 1)[member]).astype(np.int64)
    mate += mate >= place[member]
    other = group_start[member] + (uniforms[:, 1] * (size - bin_size)[member]).astype(np.int64)
    other += (other >= bin_start[member]) * bin_size[member]

    drawn = np.column_stack([member, order[mate], order[other]])
    given = groups.starts[:-1][groups.is_triplet, None] + np.arange(3)
    members = np.concatenate([drawn, given])
    return groups.items[members], groups.group_of[members[:, 0]]


def label_triplets(sorts: Groups) -> tuple[Ints, Ints, Floats]:
    """Triplets, their sorts, and weights that allow for their coming from one look at each item."""
    rows, sort = implied_triplets(sorts, _DRAWS_PER_ITEM)
    return rows, sort, np.full(len(rows), TUNING.answers_per_sorted_item / _DRAWS_PER_ITEM)
