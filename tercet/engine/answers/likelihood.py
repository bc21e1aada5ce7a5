"""The chance of answers of any kind, with its gradient and its information."""

from typing import NamedTuple, Self

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.terms import (
    BLOCK,
    CHANCE,
    LAPSE,
    LOG_SPREAD,
    MARGIN,
    RISE,
    WIDEST,
    WORK_SIZE,
    margins,
    with_lapse,
)
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Indices, Singles, f32, fast_exp, fast_log, helper

# Lapse rates are drawn from a histogram of each annotator's margins, with these bins.
MARGIN_BINS = np.linspace(-8.0, 8.0, 65)
_LAPSE, _WEIGHT, LOG_CHANCE, RECORD = range(WIDEST, WIDEST + 4)  # the rest of a record
_LANES = 16  # blocks are padded to whole SIMD vectors, which is quicker than a remainder loop


class Noise(NamedTuple):
    slope: float
    growth: float
    lapses: Singles  # the lapse rate behind each answer


class Packed(NamedTuple):
    """Answers as kernels read them, sorted by kind."""

    rows: Indices  # (m, WIDEST): indices into the values
    weights: Singles
    runs: Ints  # the kind, start and stop of each run of answers of one kind

    @classmethod
    def of(cls, rows: Ints, weights: Floats, kinds: Ints) -> Self:
        starts = np.flatnonzero(np.diff(kinds, prepend=-1))
        runs = np.column_stack([kinds[starts], starts, np.append(starts[1:], len(kinds))])
        return cls(rows.astype(np.uint32), weights.astype(np.float32), runs)


class Evaluation(NamedTuple):
    """What one pass over the answers finds at given values."""

    log_chances: Singles  # weighted
    gradient: Singles  # of the log likelihood
    information: Singles  # Fisher's, about each value
    scoring: Floats  # the gradient in log slope and growth, then their information: ss, sg, gg
    margins: Floats  # (annotators, MARGIN_BINS): the weighted histogram


@helper
def evaluate_block(kind: int, work: Singles, size: int, slope: float, growth: float) -> None:
    """Fill in a block's chances and their derivatives in the margin, from its values and lapses."""
    size = min((size + _LANES - 1) // _LANES * _LANES, BLOCK)
    margins(kind, work, size, f32(slope), f32(growth))
    for t in range(size):
        margin, lapse = min(max(work[MARGIN + t], f32(-20)), f32(20)), work[LAPSE + t]
        attentive = f32(1) / (f32(1) + fast_exp(-margin))
        work[CHANCE + t] = with_lapse(attentive, lapse)
        work[RISE + t] = (work[CHANCE + t] - lapse) * (f32(1) - attentive)


@helper
def _evaluate_from(
    first: int, run: Ints, values: Singles, packed: Packed, noise: Noise, work: Singles
) -> int:
    """Evaluate the block of a run that starts at `first`. Returns how many answers it holds."""
    size = min(BLOCK, run[2] - first)
    rows = packed.rows[first : first + size].reshape(-1)
    lapses = noise.lapses[first : first + size]
    for t in range(size):
        for place in range(WIDEST):
            work[place * BLOCK + t] = values[rows[WIDEST * t + place]]
        work[LAPSE + t] = lapses[t]
    evaluate_block(run[0], work, size, noise.slope, noise.growth)
    return size


@kernel
def loss(values: Singles, packed: Packed, noise: Noise, with_value: bool) -> tuple[float, Singles]:
    """Minus the log likelihood (0 unless `with_value`), and its gradient in the values."""
    total, gradient, work = 0.0, np.zeros_like(values), np.zeros(WORK_SIZE, np.float32)
    for run in packed.runs:
        for first in range(run[1], run[2], BLOCK):
            size = _evaluate_from(first, run, values, packed, noise, work)
            weights, subtotal = packed.weights[first : first + size], f32(0)
            for t in range(size if with_value else 0):
                subtotal -= weights[t] * fast_log(work[CHANCE + t])
            for t in range(size):
                score = -weights[t] * work[RISE + t] / work[CHANCE + t]
                for place in range(WIDEST):
                    work[place * BLOCK + t] *= score
            rows = packed.rows[first : first + size].reshape(-1)
            for t in range(size):
                for place in range(WIDEST):
                    gradient[rows[WIDEST * t + place]] += work[place * BLOCK + t]
            total += np.float64(subtotal)
    return total, gradient


@kernel
def evaluate(
    values: Singles, packed: Packed, noise: Noise, people: Ints, n_people: int
) -> Evaluation:
    log_chances, work = np.empty(len(people), np.float32), np.zeros(WORK_SIZE, np.float32)
    gradient, information, scoring = np.zeros_like(values), np.zeros_like(values), np.zeros(5)
    histogram, widest = np.zeros((n_people, len(MARGIN_BINS))), f32(MARGIN_BINS[-1])
    for run in packed.runs:
        for first in range(run[1], run[2], BLOCK):
            size = _evaluate_from(first, run, values, packed, noise, work)
            weights, logs = packed.weights[first : first + size], log_chances[first : first + size]
            by_slope = by_growth = ss = sg = gg = f32(0)
            for t in range(size):
                margin, chance, rise = work[MARGIN + t], work[CHANCE + t], work[RISE + t]
                fisher = weights[t] * rise * rise / (chance * (f32(1) - chance))
                score, curvature = weights[t] * margin * rise / chance, fisher * margin * margin
                by_slope += score
                by_growth -= score * work[LOG_SPREAD + t]
                ss += curvature
                sg -= curvature * work[LOG_SPREAD + t]
                gg += curvature * work[LOG_SPREAD + t] * work[LOG_SPREAD + t]
                logs[t] = weights[t] * fast_log(chance)
                work[CHANCE + t], work[RISE + t] = weights[t] * rise / chance, fisher
                across = (min(max(margin, -widest), widest) + widest) / (f32(2) * widest)
                work[MARGIN + t] = across * f32(len(MARGIN_BINS) - 1) + f32(0.5)
            for t in range(size):
                for place in range(WIDEST):
                    where, by_value = packed.rows[first + t, place], work[place * BLOCK + t]
                    gradient[where] += work[CHANCE + t] * by_value
                    information[where] += work[RISE + t] * by_value * by_value
                histogram[people[first + t], np.int32(work[MARGIN + t])] += weights[t]
            for index, subtotal in enumerate((by_slope, by_growth, ss, sg, gg)):
                scoring[index] += subtotal
    return Evaluation(log_chances, gradient, information, scoring, histogram)


@kernel
def chances(values: Singles, packed: Packed, noise: Noise) -> Singles:
    found, work = np.ones(len(packed.rows), np.float32), np.zeros(WORK_SIZE, np.float32)
    for run in packed.runs:
        for first in range(run[1], run[2], BLOCK):
            size = _evaluate_from(first, run, values, packed, noise, work)
            for t in range(size):
                found[first + t] = work[CHANCE + t]
    return found


@helper
def reevaluate(
    which: Indices, records: Singles, runs: Ints, link: tuple[float, float], work: Singles
) -> float:
    """The change in log likelihood of the answers `which`, which are sorted by run.

    `records` has a row for each: its new values, its lapse rate, its weight, and its old weighted
    log chance, which is replaced by the new one.
    """
    done, gain = 0, 0.0
    for kind, _, stop in runs:
        while done < len(which) and which[done] < stop:
            size = 0
            while size < BLOCK and done + size < len(which) and which[done + size] < stop:
                for place in range(WIDEST):
                    work[place * BLOCK + size] = records[done + size, place]
                work[LAPSE + size] = records[done + size, _LAPSE]
                size += 1
            evaluate_block(kind, work, size, link[0], link[1])
            for t in range(min((size + _LANES - 1) // _LANES * _LANES, BLOCK)):
                work[CHANCE + t] = fast_log(work[CHANCE + t])
            for t in range(size):
                fresh = records[done + t, _WEIGHT] * work[CHANCE + t]
                gain += fresh - records[done + t, LOG_CHANCE]
                records[done + t, LOG_CHANCE] = fresh
            done += size
    return gain


@kernel
def records_of(values: Singles, packed: Packed, noise: Noise, log_chances: Singles) -> Singles:
    """A row an answer with all that `reevaluate` needs, which suits reading in random order."""
    records = np.empty((len(log_chances), RECORD), np.float32)
    for t in range(len(records)):
        for place in range(WIDEST):
            records[t, place] = values[packed.rows[t, place]]
        records[t, _LAPSE], records[t, _WEIGHT] = noise.lapses[t], packed.weights[t]
        records[t, LOG_CHANCE] = log_chances[t]
    return records
