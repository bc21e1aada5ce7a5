"""Simulated people who sort."""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2

from tercet.arrays import Floats, Ints

# On a signal in [0, 1]. It errs on triplets about as often as the standard simulated annotator.
PERCEPTUAL_NOISE = 0.05


def simulated_bins(
    points: Floats, n_bins: int, rng: np.random.Generator, noise: float = 0.0
) -> Ints:
    """Each item's bin, from a person who sees `points` through noise and groups by k-means."""
    seen = points.reshape(len(points), -1)
    seen = seen + rng.normal(0, noise, seen.shape)
    distinct = len(np.unique(seen, axis=0))
    with warnings.catch_warnings(action="ignore"):  # about an empty bin, which people leave too
        return kmeans2(seen, min(n_bins, distinct), iter=5, minit="++", seed=rng)[1]
