"""Metropolis moves that shift or mirror a stretch of time, to cross between posterior modes.

Proposals are symmetric, so a move is accepted if log u < the change in log likelihood + log prior,
with the prior's regimes summed out by the forward algorithm. This repairs what HMC cannot: a peak
on the wrong side, a cut that is a frame late, or a video that is upside down.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints
from tercet.engine.answers.likelihood import LOG_CHANCE, RECORD, Packed, reevaluate
from tercet.engine.answers.terms import WIDEST, WORK_SIZE
from tercet.engine.label.sites import grouped
from tercet.engine.label.time_prior import N_REGIMES, Switching, backward, emissions, forward
from tercet.engine.numerics.banded import ORDER
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Indices, Singles, f32, fast_log, helper
from tercet.engine.numerics.tridiagonal import Tridiagonal

# A move whose likelihood falls this many nats short is rejected without computing its prior.
_EARLY_REJECTION = 8.0
# Smaller moves of a short stretch are left to HMC.
_SMALL_MOVE, _SHORT = 0.3, 16


class Proposal(NamedTuple):
    """New values for every item, to be tried one stretch at a time."""

    values: Floats
    starts: Ints
    stops: Ints


class AnswerIndex(NamedTuple):
    """`answers[offsets[i] : offsets[i + 1]]` are the rows of `packed` that hold item or site i."""

    packed: Packed
    offsets: Ints
    answers: Indices


class Current(NamedTuple):
    """The likelihood in the chain's current state."""

    by_place: AnswerIndex  # a place is an item for the shared part, and a site for a view
    records: Singles  # each answer's values, lapse rate, weight and log chance; moves update them
    link: tuple[float, float]  # the slope and the growth


def shifts(values: Floats, n_lags: Ints, rng: np.random.Generator) -> Proposal:
    """Move single items, or short stretches, up or down."""
    share = (1.0, 1.0, 0.4, 0.15)[rng.integers(4)]
    first = (rng.random(len(values)) < share) | (n_lags == 0)
    starts = np.flatnonzero(first)
    offsets = rng.standard_normal(len(starts)) * (0.5, 1.0, 2.0)[rng.integers(3)]
    return Proposal(values + offsets[first.cumsum() - 1], starts, _stops(starts, len(values)))


def mirrors(values: Floats, n_lags: NDArray[np.integer], rng: np.random.Generator) -> Proposal:
    """Mirror each excursion from a random level.

    The stretches depend only on distances from the level, so the proposal is symmetric.
    """
    level = values[rng.integers(len(values))] + 0.1 * rng.standard_normal()
    distance = np.abs(values - level)
    away = distance > rng.uniform(0.05, 0.8)
    first = n_lags == 0
    steps = distance[1:] - distance[:-1]
    first[1:] |= (away[1:] != away[:-1]) | (np.abs(steps) > rng.uniform(0.3, 3.0))
    dips = (steps[:-1] < 0) & (steps[1:] > 0) & (distance[1:-1] < rng.uniform(0.0, 1.5))
    first[1:-1] |= dips
    starts = np.flatnonzero(first)
    moved = away[starts]
    return Proposal(2 * level - values, starts[moved], _stops(starts, len(values))[moved])


def swaps(values: Floats, n_lags: Ints, rng: np.random.Generator) -> Proposal:
    """Mirror short stretches about the middle of their two neighbours.

    A stretch beside a cut thereby swaps the level on one side for that on the other.
    """
    length = (1, 1, 2, 3, 5)[rng.integers(5)]
    starts = np.arange(1 + rng.integers(length + 1), len(values) - length, length + 1)
    items = starts[:, None] + np.arange(length)
    moved = values.copy()
    moved[items] = (values[starts - 1] + values[starts + length])[:, None] - values[items]
    return Proposal(moved, starts, starts + length)


def whole_videos(values: Floats, n_lags: Ints, rng: np.random.Generator) -> Proposal:
    """Shift each video, and turn some upside down: answers within a video see neither."""
    starts = np.flatnonzero(n_lags == 0)
    stops = _stops(starts, len(values))
    means = np.add.reduceat(values, starts) / (stops - starts)
    signs = np.where(rng.random(len(starts)) < 0.5, -1.0, 1.0)
    offsets = means * (1 - signs) + rng.standard_normal(len(starts)) * rng.uniform(0.05, 1.0)
    moved = np.repeat(signs, stops - starts) * values + np.repeat(offsets, stops - starts)
    return Proposal(moved, starts, stops)


def _stops(starts: Ints, count: int) -> Ints:
    return np.concatenate((starts[1:], (count,)))


@kernel
def index_answers(packed: Packed, n_places: int) -> AnswerIndex:
    rows = packed.rows
    cells = rows.reshape(-1).astype(np.int64)
    for t in range(len(rows)):
        for place in range(1, WIDEST):
            if rows[t, place] == rows[t, place - 1]:  # padding
                cells[WIDEST * t + place] = n_places
    offsets, order = grouped(cells, n_places + 1)
    return AnswerIndex(packed, offsets, order // np.uint32(WIDEST))


@kernel
def update_shared(
    values: Floats,
    cosines: Singles,
    proposal: Proposal,
    log_uniforms: Floats,
    current: Current,
    prior: Switching,
) -> Singles:
    """Accept or reject each stretch of the shared part `values`, in order of time and in place.

    `cosines` has cos θ of the person behind each answer. Returns the filtered probabilities of the
    regimes, with item t in row t + 1.
    """
    proposed, starts, stops = proposal
    index, records, link = current
    transitions, packed, count = prior.transitions, index.packed, len(values)
    trial = values.astype(np.float32)
    densities = np.empty(count * N_REGIMES, np.float32)
    trial_densities = np.empty(count * N_REGIMES, np.float32)
    emissions(trial, prior, 0, count, densities)
    ahead = np.ones((count, N_REGIMES), np.float32)
    backward(densities, transitions, ahead)
    filtered = np.ones((count + 1, N_REGIMES), np.float32)
    touched, fresh = np.empty(len(records), np.uint32), np.empty_like(records)
    work, shifts = np.zeros(WORK_SIZE, np.float32), np.zeros(count, np.float32)
    done = 0
    for move in range(len(starts)):
        start, stop = starts[move], stops[move]
        largest = 0.0
        for t in range(start, stop):
            largest = max(largest, abs(proposed[t] - values[t]))
        if largest < _SMALL_MOVE and stop - start < _SHORT:
            continue
        for t in range(start, stop):
            trial[t], shifts[t] = proposed[t], proposed[t] - values[t]
        size = _answers_about(start, stop, index, touched)
        for s in range(size):
            _shift(records, touched[s], packed.rows, shifts, cosines[touched[s]], fresh, s)
        gain = reevaluate(touched[:size], fresh, packed.runs, link, work)
        reach = min(stop + ORDER, count)
        if gain > log_uniforms[move] - _EARLY_REJECTION:
            forward(filtered, densities, done, start, transitions)
            done = start
            emissions(trial, prior, start, reach, trial_densities)
            gain += _log_prior(filtered, trial_densities, ahead, start, reach, prior)
            gain -= _log_prior(filtered, densities, ahead, start, reach, prior)
            if gain > log_uniforms[move]:
                for t in range(start, stop):
                    values[t] = proposed[t]
                for s in range(start * N_REGIMES, reach * N_REGIMES):
                    densities[s] = trial_densities[s]
                _put_back(fresh, touched[:size], records)
        for t in range(start, stop):
            trial[t], shifts[t] = values[t], 0
    forward(filtered, densities, done, count, transitions)
    return filtered


@kernel
def update_residuals(
    residual: Singles,
    seen: Singles,
    sines: Singles,
    proposal: Proposal,
    log_uniforms: Floats,
    current: Current,
    prior: Tridiagonal,
) -> None:
    """Accept or reject each stretch of the views `seen`, by changing `residual` in place."""
    proposed, starts, stops = proposal
    index, records, link = current
    diagonal, left = prior
    touched, fresh = np.empty(len(records), np.uint32), np.empty_like(records)
    work, shifts = np.zeros(WORK_SIZE, np.float32), np.zeros(len(residual), np.float32)
    for move in range(len(starts)):
        start, stop, gain, earlier = starts[move], stops[move], 0.0, f32(0)
        for s in range(start, stop):
            shifts[s] = proposed[s] - seen[s]
            step = shifts[s] / sines[s]
            after = residual[min(s + 1, len(residual) - 1)]
            around = left[s] * residual[s - 1] + left[s + 1] * after
            gain -= step * (diagonal[s] * (residual[s] + step / 2) + around + left[s] * earlier)
            earlier = step
        size, most = _answers_about(start, stop, index, touched), gain
        for s in range(size):
            most -= records[touched[s], LOG_CHANCE]  # an upper bound: every answer becomes certain
        if most > log_uniforms[move]:
            for s in range(size):
                _shift(records, touched[s], index.packed.rows, shifts, f32(1), fresh, s)
            gain += reevaluate(touched[:size], fresh, index.packed.runs, link, work)
            if gain > log_uniforms[move]:
                for s in range(start, stop):
                    residual[s] += shifts[s] / sines[s]
                _put_back(fresh, touched[:size], records)
        for s in range(start, stop):
            shifts[s] = 0


@helper
def _shift(
    records: Singles, answer: int, rows: Indices, shifts: Singles, cos: Any, out: Singles, row: int
) -> None:
    """Copy an answer's record to `out[row]`, with `cos` times the shifts added to its values."""
    for column in range(RECORD):
        out[row, column] = records[answer, column]
    for place in range(WIDEST):
        out[row, place] += cos * shifts[rows[answer, place]]


@helper
def _put_back(fresh: Singles, which: Indices, records: Singles) -> None:
    for row, answer in enumerate(which):
        for column in range(RECORD):
            records[answer, column] = fresh[row, column]


@helper
def _answers_about(start: int, stop: int, index: AnswerIndex, out: Indices) -> int:
    """List in `out` the answers about places start to stop, kind by kind. Returns their number."""
    packed, offsets, by_item = index
    size = 0
    for _, first, last in packed.runs:
        for item in range(start, stop):
            for entry in range(offsets[item], offsets[item + 1]):
                answer = by_item[entry]
                new = first <= answer < last
                # An answer about several items of the stretch counts at the first of them.
                for place in range(WIDEST * (item > start)):
                    new &= not start <= packed.rows[answer, place] < item
                if new:
                    out[size] = answer
                    size += 1
    return size


@helper
def _log_prior(
    filtered: Singles, densities: Singles, ahead: Singles, start: int, stop: int, prior: Switching
) -> float:
    """The log prior density, up to a term that items start to stop do not affect."""
    log_density = forward(filtered, densities, start, stop, prior.transitions)
    rest = f32(0)
    for r in range(N_REGIMES):
        rest += filtered[stop, r] * ahead[stop - 1, r]
    return log_density + fast_log(rest)
