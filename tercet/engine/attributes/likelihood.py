"""How likely each group's pairs are under one map, with the derivatives that a fit needs.

A pair shares a bin with chance `lapse + (1 - 2 lapse) logistic(threshold - distance)`. Each sort
has a threshold of its own, at its best value, because a sort of near neighbours splits finer
than a sort of the whole range. A triplet has none: its two distances are compared directly.

Results are per member, so threads never write to one place and their number changes nothing.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import prange
from scipy.special import xlogy

from tercet.arrays import Floats, Ints
from tercet.engine.answers.terms import with_lapse
from tercet.engine.attributes.answers import Groups
from tercet.engine.numerics.compiled import kernel, threaded_kernel, threads
from tercet.engine.numerics.helpers import Singles, f32, fast_exp, fast_log, helper

ROUNDING = 0.1  # added to each squared distance, so that distance is smooth at zero
_NEGLIGIBLE = 0.01  # a group with less weight is passed over
_LANES = 16  # pairs are padded to a multiple of this, so that whole vectors cover them
_PAIRS_PER_CHUNK = 8_000
_MAX_CHUNKS = 32
type _Task = tuple[Singles, Any, bool, Floats, Singles]


@dataclass(frozen=True, eq=False)
class Terms:
    """Minus the log-likelihood, unweighted. All zero for a group that was passed over."""

    loss: Floats  # of each group
    lapse_gradient: Floats  # of each group
    gradient: Singles  # (dimensions, members)
    information: Singles  # (members,): Fisher's, averaged over dimensions; zero unless asked for


def terms(
    groups: Groups, points: Floats, lapse: float, weights: Floats, with_information: bool = False
) -> Terms:
    """The terms of the groups that have weight. `points` is (dimensions, n_items)."""
    pairs = groups.pairs
    chosen = np.flatnonzero((weights > _NEGLIGIBLE) & groups.informative)
    of_groups = np.zeros((2, len(groups)))
    of_members = np.zeros((len(points) + 1, len(groups.items)), np.float32)
    layout = (groups.starts, groups.items, pairs.starts, pairs.places, pairs.together, pairs.worth)
    task = (points.astype(np.float32), f32(lapse), with_information, of_groups, of_members)
    n_pairs = int(pairs.starts[-1]) * len(chosen) // len(groups)
    chunks = min(n_pairs // _PAIRS_PER_CHUNK, _MAX_CHUNKS)
    with threads(chunks > 1) as threaded:
        if threaded:
            _in_chunks(chunks, chosen, layout, task)
        else:
            _some_groups(chosen, layout, task)
    return Terms(of_groups[0], of_groups[1], of_members[:-1], of_members[-1])


def chance_loss(groups: Groups) -> Floats:
    """Each group's loss under no map at all, when every pair is as likely to share a bin."""
    pairs = groups.pairs
    count = np.diff(pairs.starts)
    together = np.diff(np.concatenate([[0], np.cumsum(pairs.together > 0)])[pairs.starts])
    share = together / np.maximum(count, 1)
    loss = -pairs.worth * (xlogy(together, share) + xlogy(count - together, 1 - share))
    return np.where(groups.is_triplet, np.log(2), loss) * groups.informative


@threaded_kernel
def _in_chunks(chunks: int, chosen: Ints, layout: Any, task: _Task) -> None:
    for chunk in prange(chunks):
        some = chosen[len(chosen) * chunk // chunks : len(chosen) * (chunk + 1) // chunks]
        _some_groups(some, layout, task)


@kernel
def _some_groups(chosen: Ints, layout: Any, task: _Task) -> None:
    points, lapse, with_information, of_groups, of_members = task
    starts, items, pair_starts, places, together, worth = layout
    room = 0
    for group in chosen:
        room = max(room, pair_starts[group + 1] - pair_starts[group] + _LANES)
    dimensions = len(points)
    gaps, positions = np.zeros((dimensions, room), np.float32), np.zeros(room, np.float32)
    distance, sign = np.zeros(room, np.float32), np.zeros(room, np.float32)
    derivative, fishers = np.zeros(room, np.float32), np.zeros(room, np.float32)
    for group in chosen:
        first, last = starts[group], starts[group + 1]
        ends = places[pair_starts[group] : pair_starts[group + 1]].reshape(-1)
        signs = together[pair_starts[group] : pair_starts[group + 1]]
        count = len(signs)
        padded = (count + _LANES - 1) // _LANES * _LANES
        for t in range(padded):
            distance[t], sign[t] = ROUNDING, 0
        for t in range(count):
            sign[t] = signs[t]
        for axis in range(dimensions):
            gap = gaps[axis]
            for member in range(last - first):
                positions[member] = points[axis, items[first + member]]
            for t in range(count):
                gap[t] = positions[ends[2 * t]] - positions[ends[2 * t + 1]]
            for t in range(padded):
                distance[t] += gap[t] * gap[t]
        for t in range(padded):
            distance[t] = np.sqrt(distance[t])

        if count == 2:
            loss, slope, fishers[0], by_lapse = _outcome(distance[1] - distance[0], lapse)
            derivative[0], derivative[1], fishers[1] = slope, -slope, fishers[0]
        else:
            loss, by_lapse = _sort_loss(padded, distance, sign, lapse, derivative, fishers)
        scale = f32(worth[group])
        of_groups[0, group], of_groups[1, group] = scale * loss, scale * by_lapse

        for axis in range(dimensions):
            gap, gradient = gaps[axis], of_members[axis, first:last]
            for t in range(padded):
                gap[t] *= scale * derivative[t] / distance[t]
            for t in range(count):
                gradient[ends[2 * t]] += gap[t]
                gradient[ends[2 * t + 1]] -= gap[t]
        if with_information:
            information = of_members[dimensions, first:last]
            for t in range(2 * count):
                information[ends[t]] += scale * fishers[t // 2] / dimensions


@helper
def _outcome(margin: Any, lapse: Any) -> tuple[Any, Any, Any, Any]:
    """The loss, minus its derivative, the Fisher information and the derivative in the lapse."""
    attentive = f32(1) / (f32(1) + fast_exp(-min(max(margin, f32(-20)), f32(20))))
    chance = with_lapse(attentive, lapse)
    rise = (f32(1) - f32(2) * lapse) * attentive * (f32(1) - attentive)
    inverse = f32(1) / (chance * (f32(1) - chance))
    slope = rise * (f32(1) - chance) * inverse
    by_lapse = (f32(2) * attentive - f32(1)) * (f32(1) - chance) * inverse
    return -fast_log(chance), slope, rise * rise * inverse, by_lapse


@helper
def _sort_loss(
    padded: int, distance: Singles, sign: Singles, lapse: Any, derivative: Singles, fishers: Singles
) -> tuple[Any, Any]:
    """The loss at the best threshold. Fills in its derivative and information in each distance."""
    total, count, together = f32(0), f32(0), f32(0)
    for t in range(padded):
        total += abs(sign[t]) * distance[t]
        count += abs(sign[t])
        together += max(sign[t], f32(0))
    # About the distance below which that share of evenly spread pairs lies.
    threshold = f32(1.5) * total * together / (count * count)
    reach = f32(1) + f32(0.25) * total / count
    for _ in range(12):
        score, information = f32(0), f32(1e-3)
        for t in range(padded):
            _loss, slope, fisher, _by_lapse = _outcome(sign[t] * (threshold - distance[t]), lapse)
            score += sign[t] * slope
            information += abs(sign[t]) * fisher
        step = min(max(score / information, -reach), reach)
        threshold += step
        if abs(step) < 0.02:
            break
        reach *= f32(0.8)
    loss, lapse_gradient = f32(0), f32(0)
    for t in range(padded):
        of_pair, slope, fishers[t], by_lapse = _outcome(sign[t] * (threshold - distance[t]), lapse)
        derivative[t] = sign[t] * slope
        loss += abs(sign[t]) * of_pair
        lapse_gradient += abs(sign[t]) * by_lapse
    return loss, lapse_gradient
