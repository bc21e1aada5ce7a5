"""Moves that no gradient makes: mirror or shift a whole stretch of time at once.

Each is accepted by the Metropolis rule, with the prior's regimes summed out. This is what repairs a
peak that sits on the wrong side, a cut that is a frame late, or a video that is upside down.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints
from tercet.engine.answers.likelihood import LOG_CHANCE, RECORD, Sheet, rejudge
from tercet.engine.answers.term import WIDEST, WORK_SIZE
from tercet.engine.label.slots import grouped
from tercet.engine.label.time_prior import N_REGIMES, advance, emit, look_ahead
from tercet.engine.numerics.banded import ORDER
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Places, Singles, f32, fast_log, helper
from tercet.engine.numerics.tridiagonal import Tridiagonal

# No change in the prior makes up for answers that fit this much worse, so it is not computed.
_HOPELESS = 8.0
# Smaller moves of a short stretch are left to the gradient.
_TRIFLING, _SHORT = 0.3, 16


class Proposal(NamedTuple):
    """New values for every item, to be tried one stretch at a time."""

    values: Floats
    starts: Ints
    stops: Ints


def shifts(values: Floats, history: Ints, rng: np.random.Generator) -> Proposal:
    """Move single items, or short stretches, up or down."""
    share = (1.0, 1.0, 0.4, 0.15)[rng.integers(4)]
    first = (rng.random(len(values)) < share) | (history == 0)
    starts = np.flatnonzero(first)
    offsets = rng.standard_normal(len(starts)) * (0.5, 1.0, 2.0)[rng.integers(3)]
    return Proposal(values + offsets[first.cumsum() - 1], starts, _stops(starts, len(values)))


def mirrors(values: Floats, history: NDArray[np.integer], rng: np.random.Generator) -> Proposal:
    """Mirror each excursion from a random level.

    The stretches depend only on distances from the level, which mirroring keeps. So each move
    proposes its own reverse just as often.
    """
    level = values[rng.integers(len(values))] + 0.1 * rng.standard_normal()
    distance = np.abs(values - level)
    away = distance > rng.uniform(0.05, 0.8)
    first = history == 0
    steps = distance[1:] - distance[:-1]
    first[1:] |= (away[1:] != away[:-1]) | (np.abs(steps) > rng.uniform(0.3, 3.0))
    dips = (steps[:-1] < 0) & (steps[1:] > 0) & (distance[1:-1] < rng.uniform(0.0, 1.5))
    first[1:-1] |= dips
    starts = np.flatnonzero(first)
    moved = away[starts]
    return Proposal(2 * level - values, starts[moved], _stops(starts, len(values))[moved])


def swaps(values: Floats, history: Ints, rng: np.random.Generator) -> Proposal:
    """Mirror short stretches about the middle of their two neighbours, which moves a cut."""
    length = (1, 1, 2, 3, 5)[rng.integers(5)]
    starts = np.arange(1 + rng.integers(length + 1), len(values) - length, length + 1)
    items = starts[:, None] + np.arange(length)
    moved = values.copy()
    moved[items] = (values[starts - 1] + values[starts + length])[:, None] - values[items]
    return Proposal(moved, starts, starts + length)


def whole_videos(values: Floats, history: Ints, rng: np.random.Generator) -> Proposal:
    """Shift each video, and turn some upside down: answers within a video see neither."""
    starts = np.flatnonzero(history == 0)
    stops = _stops(starts, len(values))
    means = np.add.reduceat(values, starts) / (stops - starts)
    signs = np.where(rng.random(len(starts)) < 0.5, -1.0, 1.0)
    offsets = means * (1 - signs) + rng.standard_normal(len(starts)) * rng.uniform(0.05, 1.0)
    moved = np.repeat(signs, stops - starts) * values + np.repeat(offsets, stops - starts)
    return Proposal(moved, starts, stops)


def _stops(starts: Ints, count: int) -> Ints:
    return np.concatenate((starts[1:], (count,)))


@kernel
def answers_by_place(rows: Places, n_places: int) -> tuple[Ints, Places]:
    """`answers[offsets[i] : offsets[i + 1]]` are the answers that item or slot i is in."""
    cells = rows.reshape(-1).astype(np.int64)
    for t in range(len(rows)):
        for place in range(1, WIDEST):
            if rows[t, place] == rows[t, place - 1]:  # only there to fill the row up
                cells[WIDEST * t + place] = n_places
    offsets, order = grouped(cells, n_places + 1)
    return offsets, order // np.uint32(WIDEST)


@kernel
def try_jumps(
    values: Floats,
    proposal: Proposal,
    thresholds: Floats,
    answers: tuple[Sheet, Ints, Places],
    judged: tuple[Singles, Singles, tuple[float, float]],
    prior: tuple[Ints, Singles, Singles, Singles],
) -> Singles:
    """Try the stretches in order of time, changing the shared label in place.

    `judged` has the answers' records, which are kept up to date, the label's share in the view
    behind each, and the shape of the noise. A move is kept if it gains more log probability than
    its threshold. Returns the regimes' forward probabilities, with item t in row t + 1.
    """
    proposed, starts, stops = proposal
    history, table, inverses, transitions = prior
    (records, loads, shape), sheet, count = judged, answers[0], len(values)
    trial = values.astype(np.float32)
    densities = np.empty(count * N_REGIMES, np.float32)
    trial_densities = np.empty(count * N_REGIMES, np.float32)
    emit(trial, history, 0, count, table, inverses, densities)
    ahead = np.ones((count, N_REGIMES), np.float32)
    look_ahead(densities, transitions, ahead)
    filtered = np.ones((count + 1, N_REGIMES), np.float32)
    touched, fresh = np.empty(len(records), np.uint32), np.empty_like(records)
    work, shifts = np.zeros(WORK_SIZE, np.float32), np.zeros(count, np.float32)
    done = 0
    for move in range(len(starts)):
        start, stop = starts[move], stops[move]
        largest = 0.0
        for t in range(start, stop):
            largest = max(largest, abs(proposed[t] - values[t]))
        if largest < _TRIFLING and stop - start < _SHORT:
            continue
        for t in range(start, stop):
            trial[t], shifts[t] = proposed[t], proposed[t] - values[t]
        size = _answers_about(start, stop, answers, touched)
        for s in range(size):
            _shift(records, touched[s], sheet.rows, shifts, loads[touched[s]], fresh, s)
        gain = rejudge(touched[:size], fresh, sheet.runs, shape, work)
        reach = min(stop + ORDER, count)
        if gain > thresholds[move] - _HOPELESS:
            advance(filtered, densities, done, start, transitions)
            done = start
            emit(trial, history, start, reach, table, inverses, trial_densities)
            gain += _log_prior(filtered, trial_densities, ahead, start, reach, transitions)
            gain -= _log_prior(filtered, densities, ahead, start, reach, transitions)
            if gain > thresholds[move]:
                for t in range(start, stop):
                    values[t] = proposed[t]
                for s in range(start * N_REGIMES, reach * N_REGIMES):
                    densities[s] = trial_densities[s]
                _put_back(fresh, touched[:size], records)
        for t in range(start, stop):
            trial[t], shifts[t] = values[t], 0
    advance(filtered, densities, done, count, transitions)
    return filtered


@kernel
def try_own_jumps(
    views: tuple[Singles, Singles, Singles],
    proposal: Proposal,
    thresholds: Floats,
    answers: tuple[Sheet, Ints, Places],
    judged: tuple[Singles, tuple[float, float]],
    prior: Tridiagonal,
) -> None:
    """The same for stretches of slots in people's views.

    `views` has their own parts, which are changed, their values, and the sines of their angles.
    """
    (own, seen, spreads), (proposed, starts, stops) = views, proposal
    (records, shape), sheet, (diagonal, left) = judged, answers[0], prior
    touched, fresh = np.empty(len(records), np.uint32), np.empty_like(records)
    work, shifts = np.zeros(WORK_SIZE, np.float32), np.zeros(len(own), np.float32)
    for move in range(len(starts)):
        start, stop, gain, earlier = starts[move], stops[move], 0.0, f32(0)
        for s in range(start, stop):
            shifts[s] = proposed[s] - seen[s]
            step = shifts[s] / spreads[s]
            around = left[s] * own[s - 1] + left[s + 1] * own[min(s + 1, len(own) - 1)]
            gain -= step * (diagonal[s] * (own[s] + step / 2) + around + left[s] * earlier)
            earlier = step
        size, most = _answers_about(start, stop, answers, touched), gain
        for s in range(size):
            most -= records[touched[s], LOG_CHANCE]  # if every answer became certain
        if most > thresholds[move]:
            for s in range(size):
                _shift(records, touched[s], sheet.rows, shifts, f32(1), fresh, s)
            if gain + rejudge(touched[:size], fresh, sheet.runs, shape, work) > thresholds[move]:
                for s in range(start, stop):
                    own[s] += shifts[s] / spreads[s]
                _put_back(fresh, touched[:size], records)
        for s in range(start, stop):
            shifts[s] = 0


@helper
def _shift(
    records: Singles,
    answer: int,
    rows: Places,
    shifts: Singles,
    load: np.float32,
    out: Singles,
    row: int,
) -> None:
    for column in range(RECORD):
        out[row, column] = records[answer, column]
    for place in range(WIDEST):
        out[row, place] += load * shifts[rows[answer, place]]


@helper
def _put_back(fresh: Singles, which: Places, records: Singles) -> None:
    for row, answer in enumerate(which):
        for column in range(RECORD):
            records[answer, column] = fresh[row, column]


@helper
def _answers_about(start: int, stop: int, answers: tuple[Sheet, Ints, Places], out: Places) -> int:
    """List the answers that hold items start to stop, run by run, and say how many there are."""
    sheet, offsets, by_item = answers
    size = 0
    for _, first, last in sheet.runs:
        for item in range(start, stop):
            for entry in range(offsets[item], offsets[item + 1]):
                answer = by_item[entry]
                new = first <= answer < last
                # An answer about several items of the stretch counts at the first of them.
                for place in range(WIDEST * (item > start)):
                    new &= not start <= sheet.rows[answer, place] < item
                if new:
                    out[size] = answer
                    size += 1
    return size


@helper
def _log_prior(
    filtered: Singles,
    densities: Singles,
    ahead: Singles,
    start: int,
    stop: int,
    transitions: Singles,
) -> float:
    """The log density of all values, but for a part that items start to stop do not affect."""
    log_density = advance(filtered, densities, start, stop, transitions)
    rest = f32(0)
    for r in range(N_REGIMES):
        rest += filtered[stop, r] * ahead[stop - 1, r]
    return log_density + fast_log(rest)
