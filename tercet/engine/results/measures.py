"""How well a label agrees with answers or with a known truth. Items that are NaN are left out."""

import math

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Floats, Ints


def distances(values: ArrayLike, rows: Ints) -> tuple[Floats, Floats]:
    """From each row's reference to its second item, and to its third, in a label or a map."""
    points = np.asarray(values, np.float64)
    reference = points[rows[:, 0]]
    second, third = reference - points[rows[:, 1]], reference - points[rows[:, 2]]
    if points.ndim == 1:
        return np.abs(second), np.abs(third)
    return np.linalg.norm(second, axis=1), np.linalg.norm(third, axis=1)


def contrasts(values: ArrayLike, rows: Ints) -> tuple[Floats, Floats]:
    """Two numbers for each answer, of which it says that the first is the smaller.

    A triplet's are its distances. A pair, whose last item stands twice, has its two values.
    """
    points, (near, far) = np.asarray(values, np.float64), distances(values, rows)
    if points.ndim == 1:
        pairs = np.flatnonzero(rows[:, 1] == rows[:, 2])
        far[pairs], near[pairs] = points[rows[pairs, :2].T]
    return near, far


def violations(values: ArrayLike, rows: Ints) -> float:
    """The share of answers that the label contradicts. A tie counts as half."""
    near, far = contrasts(values, rows)
    wrong, tied, right = (np.count_nonzero(mask) for mask in (near > far, near == far, near < far))
    judged = wrong + tied + right
    return float((wrong + tied / 2) / judged) if judged else math.nan


def correlation(values: ArrayLike, truth: ArrayLike) -> float:
    """Pearson's ρ, with its sign. NaN if either series is constant."""
    label, target = _centred(values, truth)
    spread = math.sqrt((label @ label) * (target @ target))
    return float(np.clip(label @ target / spread, -1, 1)) if spread else math.nan


def scale_and_shift(values: ArrayLike, truth: ArrayLike) -> tuple[float, float]:
    """The a and b that bring `a * values + b` nearest to the truth."""
    label, target = _paired(values, truth)
    if not len(label):
        return math.nan, math.nan
    centred = label - label.mean()
    scale = float(centred @ target / (centred @ centred)) if np.ptp(label) else 0.0
    return scale, float(target.mean() - scale * label.mean())


def aligned_mse(values: ArrayLike, truth: ArrayLike) -> float:
    """The mean squared error after the best scale and shift."""
    label, target = _paired(values, truth)
    scale, shift = scale_and_shift(label, target)
    return float(np.mean((scale * label + shift - target) ** 2)) if len(label) else math.nan


def _paired(values: ArrayLike, truth: ArrayLike) -> tuple[Floats, Floats]:
    label, target = np.asarray(values, np.float64), np.asarray(truth, np.float64)
    known = np.isfinite(label) & np.isfinite(target)
    return label[known], target[known]


def _centred(values: ArrayLike, truth: ArrayLike) -> tuple[Floats, Floats]:
    label, target = _paired(values, truth)
    if not (len(label) and np.ptp(label) and np.ptp(target)):
        return np.zeros(1), np.zeros(1)
    return label - label.mean(), target - target.mean()
