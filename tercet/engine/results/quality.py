"""Counts that describe annotators: shares, agreement, and success against difficulty."""

import math
from typing import NamedTuple

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.uniform import question_keys

_MOST_BINS = 8
_LEAST_IN_BIN = 20


class Tally(NamedTuple):
    hits: int
    total: int

    @property
    def share(self) -> float:
        return self.hits / self.total if self.total else math.nan


def tally(outcomes: Mask) -> Tally:
    return Tally(int(outcomes.sum()), len(outcomes))


def success_curve(margins: Floats, right: Mask) -> tuple[Floats, Floats]:
    """Eq. 20 of Mundnich et al.: mean margin and share right, in bins of equally many answers."""
    n_bins = min(len(margins) // _LEAST_IN_BIN, _MOST_BINS)
    bins = np.array_split(np.argsort(margins), n_bins) if n_bins else []
    return np.array([margins[b].mean() for b in bins]), np.array([right[b].mean() for b in bins])


def pairwise_agreement(rows: Ints, annotators: Ints) -> Tally:
    """Of all pairs of different people who answered one question, how many answered alike."""
    keys = question_keys(rows)
    _, once = np.unique(np.column_stack([keys, annotators]), axis=0, return_index=True)

    def n_pairs(groups: Ints) -> int:
        sizes = np.unique(groups, axis=0, return_counts=True)[1]
        return int((sizes * (sizes - 1) // 2).sum())

    return Tally(n_pairs(rows[once]), n_pairs(keys[once]))
