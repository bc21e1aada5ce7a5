"""The items that questions may hold, and that a label is about."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.uniform import Allowed, reference_range
from tercet.study import NONE

type Draw = Callable[[int, int, np.random.Generator, Allowed | None, range | None, int], Ints]


@dataclass(frozen=True, eq=False)
class Pool:
    """Items lie in runs, each with a scale of its own. A question stays within one."""

    scale_of: Ints  # for each item, rising from 0
    barred: Mask

    @classmethod
    def of_all(cls, n_items: int) -> Pool:
        return cls(np.zeros(n_items, np.int64), np.zeros(n_items, bool))

    @cached_property
    def edges(self) -> Ints:
        """Where each run starts, and where the last ends."""
        return np.searchsorted(self.scale_of, np.arange(self.scale_of.max(initial=0) + 2))

    @property
    def is_split(self) -> bool:
        return len(self.edges) > 2

    def without(self, items: Ints) -> Pool:
        barred = self.barred.copy()
        barred[items] = True
        return Pool(self.scale_of, barred)

    def holds(self, rows: Ints) -> Mask:
        scales = np.where(self.barred, NONE, self.scale_of)[rows]
        return (scales == scales[:, :1]).all(axis=1) & (scales[:, 0] != NONE)

    def beside(self, item: int) -> Ints:
        """The items that a question may hold together with this one."""
        first, stop = self.edges[self.scale_of[item] :][:2]
        return first + np.flatnonzero(~self.barred[first:stop])

    def some_run(self, rng: np.random.Generator) -> Ints:
        items = np.flatnonzero(~self.barred)
        return self.beside(int(rng.choice(items))) if self.is_split and len(items) else items

    def means(self, values: Floats, weights: Floats) -> Floats:
        """For each item, the weighted mean of its run, along the last axis."""
        starts = self.edges[:-1]
        totals = np.add.reduceat(weights, starts) + 1e-30
        return (np.add.reduceat(values * weights, starts, axis=-1) / totals)[..., self.scale_of]

    def draw(
        self,
        draw: Draw,
        count: int,
        rng: np.random.Generator,
        allowed: Allowed | None,
        within: range | None,
        width: int,
    ) -> Ints:
        """As `draw` does among all items. Each run gets its share, or more if others run out."""
        if not (self.is_split or self.barred.any()):
            return draw(len(self.barred), count, rng, allowed, within, width)
        ends = reference_range(len(self.barred), within)
        firsts = ends.start + np.flatnonzero(~self.barred[ends.start : ends.stop])
        sizes, found = np.bincount(self.scale_of[firsts]), [np.empty((0, width), np.int64)]
        left, runs = sizes.sum(), rng.permutation(np.flatnonzero(sizes))
        # The last run makes up for the others, so it had better be the largest.
        for run in sorted(runs, key=lambda run: sizes[run] == sizes.max()):
            share, left = rng.binomial(count, sizes[run] / left), left - sizes[run]
            if share:
                items = self.beside(self.edges[run])
                own = range(*np.searchsorted(items, [ends.start, ends.stop]))
                rows = draw(len(items), share, rng, _among(items, allowed), own, width)
                found.append(items[rows])
                count -= len(rows)
        return rng.permutation(np.concatenate(found))


def _among(items: Ints, allowed: Allowed | None) -> Allowed | None:
    return allowed and (lambda rows: allowed(items[rows]))
