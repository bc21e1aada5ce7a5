"""Multiview triplet embedding (Amid and Ukkonen, 2015), the baseline that knows no groups."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from tercet.arrays import Floats
from tercet.engine.answers.data import Answers
from tercet.engine.attributes.answers import Groups, implied_triplets
from tercet.engine.numerics.optimiser import minimise
from tercet.engine.ordinal.losses import Loss, with_ridge
from tercet.engine.results.measures import distances
from tercet.progress import Progress

LOSSES = {"mvte": "ste", "tmvte": "tste"}

_DRAWS_PER_ITEM = 16
_MAX_TRIPLETS = 400_000
_ROUNDS = 60
_STEPS_PER_ROUND = 3
_UNSATISFIED = 1e-6  # the ratio of a triplet that a map does not satisfy


def fit_multiview(
    groups: Groups, count: int, dimensions: int, method: str, rng: Generator, progress: Progress
) -> tuple[Floats, Floats]:
    """Maps (attributes, items, dimensions), and each group's mean weight (groups, attributes)."""
    per_item = int(np.clip(_MAX_TRIPLETS // len(groups.items), 1, _DRAWS_PER_ITEM))
    rows, group = implied_triplets(groups, per_item)
    data = Answers.checked(rows, groups.n_items, segments=())
    maps = 0.1 * rng.standard_normal((count, dimensions, groups.n_items))
    for done in range(_ROUNDS):
        progress(done / _ROUNDS)
        for points, weights in zip(maps, _weights(maps, data), strict=True):
            loss = Loss(replace(data, weights=weights), LOSSES[method])
            best = minimise(with_ridge(loss, points.shape), points, max_steps=_STEPS_PER_ROUND)
            points[:] = best.point.reshape(points.shape)
    totals = np.array([np.bincount(group, each, len(groups)) for each in _weights(maps, data)])
    totals = totals + 1e-9
    return maps.transpose(0, 2, 1), (totals / totals.sum(axis=0)).T


def _weights(maps: Floats, data: Answers) -> Floats:
    """A triplet counts for a map by the ratio with which the map satisfies it."""
    near, far = np.transpose([distances(points.T, data.rows) for points in maps], (1, 0, 2))
    ratios = np.where(far > near, far / (near + 1e-12), _UNSATISFIED)
    return np.ascontiguousarray(ratios / ratios.sum(axis=0))
