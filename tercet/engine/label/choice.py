"""Active questions: those whose answers are expected to remove the most posterior variance."""

import itertools
from itertools import combinations

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.likelihood import judge
from tercet.engine.answers.rankings import pairs_of
from tercet.engine.answers.term import BLOCK, CHANCE, WORK_SIZE
from tercet.engine.answers.terms import TERMS
from tercet.engine.label.posterior import Posterior
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32
from tercet.engine.tuning import TUNING
from tercet.study import Kind

_NEIGHBOURS = TUNING.neighbours
_SCALES_APART = 100  # so that sorting by value keeps the items of each scale together
_ids = itertools.count(1)


class Chooser:
    """Makes and scores candidate questions for one person, in one state of the posterior."""

    def __init__(self, posterior: Posterior, person: int | None, rng: np.random.Generator) -> None:
        self.id = next(_ids)  # to know it again by, without keeping its draws in memory
        self._draws, label = posterior.seen_by(person, rng)
        self._noise = (posterior.slope, posterior.growth, float(np.median(posterior.lapses)))
        self._mean, self._variance, covariance = _moments(self._draws, label)
        self._pool = pool = posterior.problem.data.pool
        self._mean += _SCALES_APART * pool.scale_of
        self._by_value = np.argsort(self._mean)
        self._shared = _shared_variance(self._draws, posterior.problem.data.segment_of)
        # The variance that the whole label would lose if this person's value became known.
        self._at_stake = covariance**2 / self._variance * (1 + self._shared.sum(axis=1))
        self._at_stake = self._at_stake * ~pool.barred + 1e-9

    def candidates(
        self, kind: Kind, width: int, count: int, references: range, rng: np.random.Generator
    ) -> Ints:
        """Questions about uncertain items, many of them built to be close calls."""
        odds = self._at_stake.cumsum()
        low = odds[references.start - 1] if references.start else 0.0
        shares = rng.random((count, width))
        firsts = np.searchsorted(odds, rng.uniform(low, odds[references.stop - 1], count))
        rows = self._in_run_of(firsts, odds, shares)
        rows[:, 0] = firsts
        if kind == Kind.RANKING:
            rows[:, 1:] = self._near_in_value(rows[:, 0], width - 1, rng)
        else:
            built, n_items = rows[: count // 2], len(self._mean)
            wanted = TERMS[kind].rivals(self._mean[built[:, :-1].T], rng)
            places = np.searchsorted(self._mean[self._by_value], wanted)
            places += rng.integers(-n_items // 30 - 1, n_items // 30 + 2, len(built))
            built[:, -1] = self._by_value[np.clip(places, 0, n_items - 1)]
        distinct = np.all([one != other for one, other in combinations(rows.T, 2)], axis=0)
        return rows[distinct & (rows[:, 0] >= references.start) & self._pool.holds(rows)]

    def _near_in_value(self, items: Ints, count: int, rng: np.random.Generator) -> Ints:
        """For each item, others that are uncertain, and more or less its equals."""
        odds = self._at_stake[self._by_value].cumsum()
        places = np.searchsorted(self._mean[self._by_value], self._mean[items])
        below, total = self._run_of(items, odds)
        least, most = np.log(TUNING.ranking_reach)
        reach = np.exp(rng.uniform(least, most, (len(items), 1)))
        wanted = (odds[places, None] - below) / total + reach * rng.standard_normal(
            (len(items), count)
        )
        mirrored = 1 - np.abs(1 - np.abs(wanted) % 2)
        return self._by_value[self._in_run_of(items, odds, mirrored)]

    def _run_of(self, items: Ints, odds: Floats) -> tuple[Floats, Floats]:
        """The summed odds before each item's run, and in it."""
        ends, runs = np.append(0, odds)[self._pool.edges], self._pool.scale_of[items, None]
        return ends[runs], ends[runs + 1] - ends[runs]

    def _in_run_of(self, items: Ints, odds: Floats, shares: Floats) -> Ints:
        below, total = self._run_of(items, odds)
        return np.searchsorted(odds, below + total * shares).clip(max=len(odds) - 1)

    def gains(self, kind: Kind, rows: Ints) -> Floats:
        """For each question, the share of each of its items' variance that an answer removes."""
        if kind != Kind.RANKING:
            return _gains(int(kind), self._draws, rows, *self._noise) / self._variance[rows]
        width = rows.shape[1]
        pairs, places = pairs_of(rows), pairs_of(np.arange(width)[None]).ravel()
        by_pair = self.gains(Kind.PAIR, pairs.reshape(-1, 2)).reshape(len(rows), len(places))
        gains = np.einsum("qp,pi->qi", by_pair, np.eye(width)[places]) * 3 / (width + 1)
        # Neighbours in time tell much the same, so each counts for less beside the other.
        lags = (rows[:, None, :] - rows[:, :, None]).clip(-_NEIGHBOURS - 1, _NEIGHBOURS + 1)
        shared = self._shared[rows[:, :, None], (lags + _NEIGHBOURS) % self._shared.shape[1]]
        return gains / (1 + gains) / (1 + (shared * (abs(lags) <= _NEIGHBOURS)).sum(axis=2))

    def scores(self, rows: Ints, gains: Floats) -> Floats:
        return np.einsum("qi,qi->q", gains, self._at_stake[rows])

    def expect_answer(self, row: Ints, gains: Floats) -> None:
        """Lower the stakes around a chosen question, so that the next ones look elsewhere."""
        for item, gain in zip(row.tolist(), gains.tolist(), strict=True):
            first, stop = max(item - _NEIGHBOURS, 0), min(item + _NEIGHBOURS + 1, len(self._mean))
            shared = self._shared[item, first - item + _NEIGHBOURS : stop - item + _NEIGHBOURS]
            self._at_stake[first:stop] *= (1 - min(gain, 0.9) * shared) ** TUNING.damping
            self._at_stake[item] *= (1 - min(gain, 0.9)) ** TUNING.damping


@kernel
def _moments(draws: Singles, others: Singles) -> Floats:
    """For each row of draws: its mean, its variance, and its covariance with the other row."""
    moments, share = np.empty((3, len(draws))), f32(1 / draws.shape[1])
    for item in range(len(draws)):
        row, other = draws[item], others[item]
        mean = variance = covariance = f32(0)
        for s in range(len(row)):
            mean += row[s] * share
        for s in range(len(row)):
            variance += (row[s] - mean) * (row[s] - mean) * share
            covariance += (row[s] - mean) * other[s] * share
        moments[0, item], moments[1, item], moments[2, item] = mean, variance + 1e-6, covariance
    return moments


@kernel
def _shared_variance(draws: Singles, segment: Ints) -> Floats:
    """The squared correlation of each item with its neighbours; 0 in the middle column."""
    n_items, count = draws.shape
    units = np.empty((n_items, count), np.float32)
    for item in range(n_items):
        total = squares = f32(0)
        for s in range(count):
            total += draws[item, s]
        for s in range(count):
            units[item, s] = draws[item, s] - total / f32(count)
            squares += units[item, s] * units[item, s]
        for s in range(count):
            units[item, s] *= f32(1) / np.sqrt(squares + f32(1e-12))
    shared = np.zeros((n_items, 2 * _NEIGHBOURS + 1))
    for item in range(n_items):
        for lag in range(1, min(_NEIGHBOURS + 1, n_items - item)):
            if segment[item] == segment[item + lag]:
                product = f32(0)
                for s in range(count):
                    product += units[item, s] * units[item + lag, s]
                shared[item, _NEIGHBOURS + lag] = product * product
                shared[item + lag, _NEIGHBOURS - lag] = product * product
    return shared


@kernel
def _gains(
    kind: int, draws: Singles, rows: Ints, slope: float, growth: float, lapse: float
) -> Floats:
    """An answer with chance p moves an item's mean with variance cov(value, p)² / (p (1 - p))."""
    count = min(draws.shape[1], BLOCK)
    gains, work = np.empty(rows.shape), np.full(WORK_SIZE, lapse, np.float32)
    for q in range(len(rows)):
        for place in range(rows.shape[1]):
            values = draws[rows[q, place]]
            for s in range(count):
                work[place * BLOCK + s] = values[s]
        judge(kind, work, count, slope, growth)
        mean = f32(0)
        for s in range(count):
            mean += work[CHANCE + s] / f32(count)
        for place in range(rows.shape[1]):
            values, together = draws[rows[q, place]], f32(0)
            for s in range(count):
                together += (work[CHANCE + s] - mean) * values[s]
            gains[q, place] = (together / count) ** 2 / (mean * (1 - mean))
    return gains
