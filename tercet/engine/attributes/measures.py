"""How well fitted maps recover true ones. Maps are (attributes, items, dimensions)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from tercet.arrays import Floats
from tercet.engine.results.measures import correlation
from tercet.errors import InputError

NEIGHBOURS = 21


def ndcg(fitted: ArrayLike, truth: ArrayLike, neighbours: int = NEIGHBOURS) -> float:
    """How well one map keeps each item's true nearest neighbours, in order; 1 is perfect.

    Both maps are (items,) or (items, dimensions). Returns the mean normalised discounted cumulative
    gain over each item's `neighbours` nearest in `fitted`. One at true distance d gains
    exp(-d / r), where r is the distance to the last of the item's true neighbours.

    >>> line = np.arange(30.0) ** 2
    >>> ndcg(-2 * line, line)
    1.0
    """
    found, true = _one_map(fitted), _one_map(truth)
    if len(found) != len(true) or len(true) < 2:
        raise InputError("NDCG needs two maps of the same items, and at least two items.")
    count = min(neighbours, len(true) - 1)
    ideal, ranked = (
        np.linalg.norm(true[_nearest(points, count)] - true[:, None], axis=2)
        for points in (true, found)
    )
    radius = np.maximum(ideal[:, -1:], 1e-12)
    discount = 1 / np.log2(np.arange(count) + 2)
    gain, best = (np.exp(-distances / radius) @ discount for distances in (ranked, ideal))
    return float(np.mean(gain / best))


def generalisation_error(maps: ArrayLike, triplets: ArrayLike) -> float:
    """The share of triplets (reference, nearer, farther) that no map satisfies.

    `maps` is (attributes, items, dimensions), and `triplets` is (m, 3) item numbers.
    More maps always lower it, even random ones, so it cannot choose the number of attributes.
    """
    points, rows = np.asarray(maps, dtype=float), np.asarray(triplets)
    if points.ndim != 3 or rows.ndim != 2 or rows.shape[1] != 3 or not len(rows):
        raise InputError("Give maps as (attributes, items, dimensions) and triplets as (m, 3).")
    if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= points.shape[1]:
        raise InputError(f"Triplets must hold item numbers from 0 to {points.shape[1] - 1}.")
    near, far = (
        np.linalg.norm(points[:, rows[:, 0]] - points[:, rows[:, side]], axis=2) for side in (1, 2)
    )
    return float(1 - (near < far).any(axis=0).mean())


def match_maps(
    maps: Floats, truths: Floats, score: Callable[[Floats, Floats], float] = ndcg
) -> tuple[NDArray[np.intp], Floats]:
    """For each true map, its fitted map and their score. Too few fitted maps are used again."""
    scores = np.array([[score(fitted, truth) for fitted in maps] for truth in truths])
    if len(maps) < len(truths):
        return scores.argmax(axis=1), scores.max(axis=1)
    rows, columns = linear_sum_assignment(scores, maximize=True)
    return columns, scores[rows, columns]


def match_curves(maps: Floats, truths: Floats) -> tuple[NDArray[np.intp], Floats]:
    """`match_maps` for maps of one dimension, scored by |ρ|."""
    return match_maps(maps, truths, lambda a, b: abs(np.nan_to_num(correlation(a[:, 0], b[:, 0]))))


def _one_map(points: ArrayLike) -> Floats:
    array = np.asarray(points, dtype=float)
    if array.ndim not in (1, 2) or not array.size or not np.isfinite(array).all():
        raise InputError("A map is (items, dimensions), with a number for every item.")
    return array.reshape(len(array), -1)


def _nearest(points: Floats, count: int) -> NDArray[np.intp]:
    found = KDTree(points).query(points, count + 1)[1]
    # Among items at one spot, an item need not come first in its own list.
    itself_last = np.argsort(found == np.arange(len(points))[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last[:, :count], axis=1)
