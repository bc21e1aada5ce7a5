"""Counts that describe annotators: shares, agreement, and success against difficulty."""

import math
from typing import NamedTuple

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.uniform import question_keys
from tercet.engine.results.panel import Estimate

_RESAMPLES = 400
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
    rows, keys = _once_each(rows, annotators)

    def n_pairs(groups: Ints) -> int:
        sizes = np.unique(groups, axis=0, return_counts=True)[1]
        return int((sizes * (sizes - 1) // 2).sum())

    return Tally(n_pairs(rows), n_pairs(keys))


def krippendorff_alpha(rows: Ints, annotators: Ints) -> tuple[Estimate, int]:
    """Nominal α, and the number of questions that two or more people answered.

    The two categories are the earlier and the later of A and B. The interval is a bootstrap.
    """
    rows, keys = _once_each(rows, annotators)
    _, question = np.unique(keys, return_inverse=True)
    earlier = rows[:, 1] < rows[:, 2]
    counts = np.array([np.bincount(question, side) for side in (earlier, ~earlier)])
    counts = counts[:, counts.sum(axis=0) > 1]
    if not (size := counts.shape[1]):
        return Estimate(), 0
    units = np.vstack([counts, counts.prod(axis=0) / (counts.sum(axis=0) - 1)])
    rng = np.random.default_rng(0)
    resampled = [units[:, rng.integers(size, size=size)].sum(axis=1) for _ in range(_RESAMPLES)]
    firsts, seconds, clashes = np.array([units.sum(axis=1), *resampled]).T
    alphas = 1 - (firsts + seconds - 1) * clashes / np.maximum(firsts * seconds, 1)
    return Estimate.of(alphas[1:], alphas[0]), size


def _once_each(rows: Ints, annotators: Ints) -> tuple[Ints, Ints]:
    """Each person's first answer to each question, and the questions' keys."""
    keys = question_keys(rows)
    _, once = np.unique(np.column_stack([keys, annotators]), axis=0, return_index=True)
    return rows[once], keys[once]
