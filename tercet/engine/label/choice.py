"""Active questions: those whose answers are expected to remove the most posterior variance."""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.likelihood import judge
from tercet.engine.answers.term import BLOCK, CHANCE, WORK_SIZE
from tercet.engine.label.posterior import Posterior
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32
from tercet.engine.tuning import TUNING
from tercet.study import Kind

_NEIGHBOURS = TUNING.neighbours


class Chooser:
    """Makes and scores candidate questions for one state of the posterior."""

    def __init__(self, posterior: Posterior) -> None:
        self._draws = posterior.by_item
        self._noise = (posterior.slope, posterior.growth, float(np.median(posterior.lapses)))
        self._mean, self._variance = (
            posterior.mean,
            self._draws.var(axis=1).astype(np.float64) + 1e-6,
        )
        self._by_value = np.argsort(self._mean)
        self._segment = posterior.problem.data.segment_of
        self._shared = _shared_variance(self._draws, self._segment)
        # The variance that would go, over all items, if this item's value became known.
        self._at_stake = self._variance * (1 + self._shared.sum(axis=1))

    def candidates(self, count: int, references: range, rng: np.random.Generator) -> Ints:
        """Questions about uncertain items, many of them built to be close calls."""
        n_items = len(self._mean)
        odds = self._at_stake.cumsum()
        low = odds[references.start - 1] if references.start else 0.0
        rows = np.searchsorted(odds, rng.uniform(0, odds[-1], (count, 3)))
        rows[:, 0] = np.searchsorted(odds, rng.uniform(low, odds[references.stop - 1], count))
        # Options are equally near when they mirror each other about the reference, or coincide.
        built = rows[: count // 2]
        reference, first = self._mean[built[:, 0]], self._mean[built[:, 1]]
        wanted = np.where(rng.random(len(built)) < 0.7, 2 * reference - first, first)
        places = np.searchsorted(self._mean[self._by_value], wanted)
        places += rng.integers(-n_items // 30 - 1, n_items // 30 + 2, len(built))
        built[:, 2] = self._by_value[np.clip(places, 0, n_items - 1)]
        i, j, k = rows.T
        return rows[(i != j) & (i != k) & (j != k) & (i >= references.start)]

    def gains(self, rows: Ints) -> Floats:
        """For each question, the share of each of its items' variance that an answer removes."""
        return _gains(Kind.TRIPLET.value, self._draws, rows, *self._noise) / self._variance[rows]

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
