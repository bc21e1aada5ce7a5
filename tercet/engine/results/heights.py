"""The heights that pairs and rankings leave open, and the triplets that would settle them.

An order says that a peak is above the rest, and not by how much. A label whose peaks are flattened
therefore fits as well as the true one. The doubt is held as a list of stretches of either end of
the label, each with its chance.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.pool import Pool
from tercet.engine.answers.terms import TRIPLET, with_lapse
from tercet.engine.answers.uniform import Allowed
from tercet.engine.tuning import TUNING

_CANDIDATES = 400
# Triplets are scored with a cautious slope and lapse rate, since the label itself is uncertain.
_SLOPE, _LAPSE = 2.0, 0.08


class Stretches(NamedTuple):
    """Ways to stretch one end of a label, with an entry for each in every field."""

    signs: Floats  # 1 for the high end, and -1 for the low
    thresholds: Floats  # items further out than this move outwards
    widths: Floats  # those this much further out move by the whole amount; near 0 for a step
    amounts: Floats

    def where(self, which: Mask | Ints) -> Stretches:
        return Stretches(*(field[which] for field in self))

    def shifts(self, values: Floats) -> Floats:
        """(stretches, values): how far each stretch moves an item that has each value."""
        signs, thresholds, widths, amounts = (field[:, None] for field in self)
        return signs * amounts * ((signs * values - thresholds) / widths).clip(0, 1)


@dataclass(frozen=True, eq=False)
class OpenHeights:
    """How the ends of a label may lie further out than it shows."""

    values: Floats  # the label with mean 0 and SD 1, and NaN where it has no value
    stretches: Stretches
    chances: Floats  # of each stretch; at most one of each end is true
    losses: Floats  # 1 − ρ, for the label's correlation ρ with itself so stretched

    @cached_property
    def doubt(self) -> float:
        """The share of the precision that these stretches are expected to cost."""
        return float(self.chances @ self.losses)

    @property
    def settled(self) -> bool:
        return self.doubt < TUNING.settled_heights

    def best_triplet(self, pool: Pool, allowed: Allowed, rng: np.random.Generator) -> Ints | None:
        """The triplet whose answer says most about the stretches, of some that are tried.

        It asks whether a reference is more like an extreme item, or like one on its other side.
        """
        weights, values = self.chances * self.losses, self.values
        usable = np.isfinite(values) & ~pool.barred
        moved = np.where(usable, weights @ self.stretches.shifts(values) ** 2, 0) ** 2
        if not moved.any():
            return None
        extremes = rng.choice(len(values), _CANDIDATES, p=moved / moved.sum())
        scale = pool.same_scale(extremes[0])
        ranked = scale[usable[scale]][np.argsort(values[scale[usable[scale]]])]
        # Levels are drawn evenly, and not items, so that the few near either end get their turn.
        levels = 1.2 * rng.uniform(values[ranked[0]], values[ranked[-1]], (2, _CANDIDATES))
        references, others = ranked.take(np.searchsorted(values[ranked], levels), mode="clip")
        rows = np.column_stack([references, extremes, others])
        rows = rows[pool.holds(rows) & (rows != np.roll(rows, 1, axis=1)).all(axis=1)]
        if not len(rows := rows[allowed(rows)]):
            return None
        seen = values[rows.T]
        stretched = np.array([column + self.stretches.shifts(column) for column in seen])
        as_it_is, if_stretched = (
            with_lapse(0.5 + 0.5 * np.tanh(TRIPLET.margins(each, _SLOPE, 0.0) / 2), _LAPSE)
            for each in (seen, stretched)
        )
        return rows[(weights @ (if_stretched - as_it_is) ** 2).argmax()]
