"""The items that questions may hold, and that a label is about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.uniform import Allowed, Draw, reference_range
from tercet.study import NONE


@dataclass(frozen=True, eq=False)
class Pool:
    """Consecutive items that share a scale. A question holds items of one scale, none barred."""

    scale_of: Ints  # for each item, rising from 0
    barred: Mask

    @classmethod
    def of_all(cls, n_items: int) -> Pool:
        return cls(np.zeros(n_items, np.int64), np.zeros(n_items, bool))

    @cached_property
    def edges(self) -> Ints:
        """Where the items of each scale start, and where the last end."""
        return np.searchsorted(self.scale_of, np.arange(self.scale_of.max(initial=0) + 2))

    @property
    def is_split(self) -> bool:
        return len(self.edges) > 2

    def without(self, items: Ints) -> Pool:
        barred = self.barred.copy()
        barred[items] = True
        return Pool(self.scale_of, barred)

    def holds(self, rows: Ints) -> Mask:
        """Whether each row is a question that this pool allows."""
        scales = np.where(self.barred, NONE, self.scale_of)[rows]
        return (scales == scales[:, :1]).all(axis=1) & (scales[:, 0] != NONE)

    def same_scale(self, item: int) -> Ints:
        """The items that a question may hold together with this one."""
        first, stop = self.edges[self.scale_of[item] :][:2]
        return first + np.flatnonzero(~self.barred[first:stop])

    def random_scale(self, rng: np.random.Generator) -> Ints:
        """The usable items of one scale, drawn in proportion to their number."""
        items = np.flatnonzero(~self.barred)
        return self.same_scale(int(rng.choice(items))) if self.is_split and len(items) else items

    def means(self, values: NDArray[np.floating], weights: NDArray[np.floating]) -> Floats:
        """For each item, the weighted mean of its scale, along the last axis."""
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
        """Call `draw` within each scale, for a number of questions in proportion to its size."""
        if not (self.is_split or self.barred.any()):
            return draw(len(self.barred), count, rng, allowed, within, width)
        ends = reference_range(len(self.barred), within)
        firsts = ends.start + np.flatnonzero(~self.barred[ends.start : ends.stop])
        sizes, found = np.bincount(self.scale_of[firsts]), [np.empty((0, width), np.int64)]
        left, scales = sizes.sum(), rng.permutation(np.flatnonzero(sizes))
        # The last scale makes up for any that run out of questions, so the largest goes last.
        for scale in sorted(scales, key=lambda scale: sizes[scale] == sizes.max()):
            quota, left = rng.binomial(count, sizes[scale] / left), left - sizes[scale]
            if quota:
                items = self.same_scale(self.edges[scale])
                references = range(*np.searchsorted(items, [ends.start, ends.stop]))
                rows = draw(len(items), quota, rng, _among(items, allowed), references, width)
                found.append(items[rows])
                count -= len(rows)
        return rng.permutation(np.concatenate(found))


def _among(items: Ints, allowed: Allowed | None) -> Allowed | None:
    return allowed and (lambda rows: allowed(items[rows]))
