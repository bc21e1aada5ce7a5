"""Sorts as groups of pairs, in the layout that the kernel reads, and the triplets they imply."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.data import Answers
from tercet.engine.tuning import TUNING
from tercet.errors import InputError
from tercet.study import MAX_SORT_SIZE

MAX_PAIRS = 50_000_000

# The pairs of a sort are not independent: together they count as this many for each item in it.
_PAIRS_PER_ITEM = 2.0
_DRAWS_PER_ITEM = 4  # triplets, for a label

type Sort = Iterable[Iterable[int]]  # bins of items


@dataclass(frozen=True, eq=False)
class Groups:
    """Answers that each follow one attribute. A member is one item in one answer."""

    n_items: int
    segments: tuple[int, ...]  # the items in each video; empty for items in no time order
    sizes: Ints  # of each group
    is_triplet: Mask  # of each group; its members are reference, nearer and farther
    items: Ints  # of each member, group after group
    bins: Ints  # of each member, counted within its group

    @classmethod
    def checked(
        cls,
        sorts: Iterable[Sort],
        n_items: int,
        segments: Sequence[int] | None = None,
        triplets: ArrayLike = (),
    ) -> Groups:
        """The sorts, then the triplets. `segments` is as for `tercet.fit`."""
        rest = Answers.checked(triplets, n_items, segments=segments)
        try:
            members = [_members(sort, index, rest.n_items) for index, sort in enumerate(sorts)]
        except TypeError:
            raise InputError(
                "Sorts must be a list of answers, each a list of bins, each a list of item numbers."
            ) from None
        items, bins = np.array([m for sort in members for m in sort], np.int64).reshape(-1, 2).T
        return cls.of_members(np.array([len(sort) for sort in members]), items, bins, rest)

    @classmethod
    def of_members(cls, sizes: ArrayLike, items: Ints, bins: Ints, triplets: Answers) -> Groups:
        """Sorts that are known to be sound, then the triplets."""
        counts = np.asarray(sizes, np.int64)
        if (counts * (counts - 1) // 2).sum() > MAX_PAIRS:
            raise InputError(f"The sorts hold more than the limit of {MAX_PAIRS:,} pairs of items.")
        return cls(
            triplets.n_items,
            triplets.segments,
            np.concatenate([counts, np.full(len(triplets), 3)]),
            np.repeat([False, True], [len(counts), len(triplets)]),
            np.concatenate([items, triplets.rows.ravel()]),
            np.concatenate([bins, np.tile([0, 0, 1], len(triplets))]),
        )

    def __len__(self) -> int:
        return len(self.sizes)

    def subset(self, which: Mask) -> Groups:
        kept = which[self.group_of]
        of_groups = replace(self, sizes=self.sizes[which], is_triplet=self.is_triplet[which])
        return replace(of_groups, items=self.items[kept], bins=self.bins[kept])

    @cached_property
    def starts(self) -> Ints:
        """Where each group's members start, and where the last group's end."""
        return np.concatenate([[0], np.cumsum(self.sizes)])

    @cached_property
    def group_of(self) -> Ints:
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def bin_of(self) -> Ints:
        """Each member's bin, counted through all groups. Empty bins have no number."""
        keys = self.group_of * (int(self.bins.max(initial=0)) + 1) + self.bins
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def bin_sizes(self) -> Ints:
        return np.bincount(self.bin_of)

    @cached_property
    def group_of_bin(self) -> Ints:
        groups = np.empty(len(self.bin_sizes), np.int64)
        groups[self.bin_of] = self.group_of
        return groups

    @cached_property
    def n_bins(self) -> Ints:
        """How many bins each group uses."""
        return np.bincount(self.group_of_bin, minlength=len(self))

    @cached_property
    def informative(self) -> Mask:
        """A sort with everything together, or everything apart, ranks no pair above another."""
        return (self.n_bins > 1) & (self.n_bins < self.sizes)

    @cached_property
    def incidence(self) -> sparse.csr_array:
        """(bins, items): 1 where the item is in the bin."""
        shape = (len(self.bin_sizes), self.n_items)
        return sparse.csr_array((np.ones(len(self.items)), (self.bin_of, self.items)), shape)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs.of(self)

    def per_item(self, of_members: Floats) -> Floats:
        return np.asarray(np.bincount(self.items, of_members, self.n_items), np.float64)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Every pair of every sort. A triplet has two: reference and nearer, reference and farther."""

    starts: Ints  # of each group's pairs, and the end of the last
    places: NDArray[np.uint16]  # (pairs, 2): the two members, counted within their group
    together: NDArray[np.int8]  # 1 in the same bin, -1 in different bins
    worth: Floats  # of one pair of each group, in independent answers

    @classmethod
    def of(cls, groups: Groups) -> Pairs:
        counts = np.where(groups.is_triplet, 2, groups.sizes * (groups.sizes - 1) // 2)
        starts = np.concatenate([[0], np.cumsum(counts)])
        places, together = np.empty((starts[-1], 2), np.uint16), np.empty(starts[-1], np.int8)
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            size = groups.sizes[alike[0]]
            pattern = np.array([[0, 1], [0, 2]]) if count == 2 else _all_pairs(size)
            bins = groups.bins[groups.starts[alike, None] + np.arange(size)].astype(np.int16)
            rows = starts[alike, None] + np.arange(count)
            places[rows] = pattern
            together[rows] = np.where(bins[:, pattern[:, 0]] == bins[:, pattern[:, 1]], 1, -1)
        worth = np.minimum(_PAIRS_PER_ITEM * groups.sizes / np.maximum(counts, 1), 1.0)
        return cls(starts, places, together, worth)


def _all_pairs(size: int) -> Ints:
    """All pairs, by diagonals: consecutive pairs with a common item would stall the kernel."""
    first, second = np.triu_indices(size, 1)
    return np.column_stack([first, second])[np.argsort(second - first, kind="stable")]


def _members(sort: Sort, index: int, n_items: int) -> list[tuple[int, int]]:
    used = filter(None, ([operator.index(item) for item in pile] for pile in sort))
    members = [(item, number) for number, pile in enumerate(used) for item in pile]
    if len(members) > MAX_SORT_SIZE:
        raise InputError(f"Sort {index} has more than the limit of {MAX_SORT_SIZE:,} items.")
    seen = set()
    for item, _ in members:
        if not 0 <= item < n_items:
            raise InputError(
                f"Sort {index} names item {item}, but there are {n_items} items, counted from 0."
            )
        if item in seen:
            raise InputError(f"Sort {index} names item {item} twice.")
        seen.add(item)
    return members


def implied_triplets(groups: Groups, per_item: int) -> tuple[Ints, Ints]:
    """Draw rows of an item, one in its bin and one in another bin; also the group of each row.

    A triplet stands for itself. The draws for earlier groups stay the same as more are added.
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
