"""Active learning: choose questions by the expected reduction in the label's posterior variance.

An answer whose chance is p lowers the variance of a value y by cov(y, p)² / (E p (1 − E p)) on
average, where moments are taken over the posterior draws. That is an item's gain, as a fraction of
its variance. A question's score is the sum of gain × importance over its items.
"""

import itertools

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.likelihood import evaluate_block
from tercet.engine.answers.rankings import pairs_of
from tercet.engine.answers.terms import BLOCK, CHANCE, WORK_SIZE, Encoding
from tercet.engine.label.camps import AnyPosterior
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32
from tercet.engine.tuning import TUNING

_NEIGHBOURS = TUNING.neighbours
_SCALES_APART = 100  # so that sorting by value keeps the items of each scale together
_ids = itertools.count(1)


class Chooser:
    """Makes and scores candidate questions for one person, in one state of the posterior."""

    def __init__(
        self, posterior: AnyPosterior, person: int | None, rng: np.random.Generator
    ) -> None:
        self.id = next(_ids)  # identifies this chooser without keeping its draws alive
        self._draws, label = posterior.seen_by(person, rng)
        self._noise = (posterior.slope, posterior.growth, float(np.median(posterior.lapses)))
        self._mean, self._variance, covariance = _moments(self._draws, label)
        self._pool = pool = posterior.problem.data.pool
        self._mean += _SCALES_APART * pool.scale_of
        self._by_value = np.argsort(self._mean)
        self._r_squared = _neighbour_r_squared(self._draws, posterior.problem.data.segment_of)
        # Importance: the variance that the label would lose if the person's value became known.
        self._importance = covariance**2 / self._variance * (1 + self._r_squared.sum(axis=1))
        self._importance += np.median(self._importance) * posterior.unchecked
        self._importance = self._importance * ~pool.barred + 1e-9

    def candidates(
        self, kind: Encoding, width: int, count: int, references: range, rng: np.random.Generator
    ) -> Ints:
        """Random questions that favour important items. Many are built to be near ties."""
        cumulative = self._importance.cumsum()
        low = cumulative[references.start - 1] if references.start else 0.0
        quantiles = rng.random((count, width))
        high = cumulative[references.stop - 1]
        firsts = np.searchsorted(cumulative, rng.uniform(low, high, count))
        rows = self._draw_in_scale(firsts, cumulative, quantiles)
        rows[:, 0] = firsts
        if kind.whole_set:
            rows[:, 1:] = self._near_in_value(rows[:, 0], width - 1, rng)
        else:
            # In half of the rows, the last item is replaced by one that makes a near tie.
            built, n_items = rows[: count // 2], len(self._mean)
            wanted = kind.term.ties(self._mean[built[:, :-1].T], rng)
            places = np.searchsorted(self._mean[self._by_value], wanted)
            places += rng.integers(-n_items // 30 - 1, n_items // 30 + 2, len(built))
            built[:, -1] = self._by_value[np.clip(places, 0, n_items - 1)]
        distinct = np.all([a != b for a, b in itertools.combinations(rows.T, 2)], axis=0)
        return rows[distinct & (rows[:, 0] >= references.start) & self._pool.holds(rows)]

    def _near_in_value(self, items: Ints, count: int, rng: np.random.Generator) -> Ints:
        """For each item, `count` others of about its value, drawn by their importance."""
        cumulative = self._importance[self._by_value].cumsum()
        places = np.searchsorted(self._mean[self._by_value], self._mean[items])
        below, total = self._mass_of_scale(items, cumulative)
        least, most = np.log(TUNING.ranking_reach)
        reach = np.exp(rng.uniform(least, most, (len(items), 1)))
        steps = reach * rng.standard_normal((len(items), count))
        wanted = (cumulative[places, None] - below) / total + steps
        mirrored = 1 - np.abs(1 - np.abs(wanted) % 2)
        return self._by_value[self._draw_in_scale(items, cumulative, mirrored)]

    def _mass_of_scale(self, items: Ints, cumulative: Floats) -> tuple[Floats, Floats]:
        """The total importance before each item's scale, and that within it."""
        ends, scales = np.append(0, cumulative)[self._pool.edges], self._pool.scale_of[items, None]
        return ends[scales], ends[scales + 1] - ends[scales]

    def _draw_in_scale(self, items: Ints, cumulative: Floats, quantiles: Floats) -> Ints:
        """Inverse-CDF draws by importance, within each item's scale."""
        below, total = self._mass_of_scale(items, cumulative)
        return np.searchsorted(cumulative, below + total * quantiles).clip(max=len(cumulative) - 1)

    def gains(self, kind: Encoding, rows: Ints) -> Floats:
        """For each question, the share of each of its items' variance that an answer removes."""
        if not kind.whole_set:
            return self._row_gains(kind, rows)
        width = rows.shape[1]
        pairs, places = pairs_of(rows), pairs_of(np.arange(width)[None]).ravel()
        by_pair = self._row_gains(kind, pairs.reshape(-1, 2)).reshape(len(rows), len(places))
        gains = np.einsum("qp,pi->qi", by_pair, np.eye(width)[places]) * 3 / (width + 1)
        # Neighbours in time are correlated, so two in one question each count for less.
        lags = (rows[:, None, :] - rows[:, :, None]).clip(-_NEIGHBOURS - 1, _NEIGHBOURS + 1)
        columns = (lags + _NEIGHBOURS) % self._r_squared.shape[1]
        r_squared = self._r_squared[rows[:, :, None], columns]
        return gains / (1 + gains) / (1 + (r_squared * (abs(lags) <= _NEIGHBOURS)).sum(axis=2))

    def _row_gains(self, kind: Encoding, rows: Ints) -> Floats:
        return _gains(int(kind.code), self._draws, rows, *self._noise) / self._variance[rows]

    def scores(self, rows: Ints, gains: Floats) -> Floats:
        return np.einsum("qi,qi->q", gains, self._importance[rows])

    def expect_answer(self, row: Ints, gains: Floats) -> None:
        """Lower the importance around a chosen question, so that the next ones look elsewhere."""
        for item, gain in zip(row.tolist(), gains.tolist(), strict=True):
            first, stop = max(item - _NEIGHBOURS, 0), min(item + _NEIGHBOURS + 1, len(self._mean))
            r_squared = self._r_squared[item, first - item + _NEIGHBOURS :][: stop - first]
            self._importance[first:stop] *= (1 - min(gain, 0.9) * r_squared) ** TUNING.damping
            self._importance[item] *= (1 - min(gain, 0.9)) ** TUNING.damping


@kernel
def _moments(draws: Singles, others: Singles) -> Floats:
    """For each row of `draws`: its mean, its variance, and its covariance with that of `others`."""
    moments, weight = np.empty((3, len(draws))), f32(1 / draws.shape[1])
    for item in range(len(draws)):
        row, other = draws[item], others[item]
        mean = variance = covariance = f32(0)
        for s in range(len(row)):
            mean += row[s] * weight
        for s in range(len(row)):
            variance += (row[s] - mean) * (row[s] - mean) * weight
            covariance += (row[s] - mean) * other[s] * weight
        moments[0, item], moments[1, item], moments[2, item] = mean, variance + 1e-6, covariance
    return moments


@kernel
def _neighbour_r_squared(draws: Singles, segment: Ints) -> Floats:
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
    r_squared = np.zeros((n_items, 2 * _NEIGHBOURS + 1))
    for item in range(n_items):
        for lag in range(1, min(_NEIGHBOURS + 1, n_items - item)):
            if segment[item] == segment[item + lag]:
                product = f32(0)
                for s in range(count):
                    product += units[item, s] * units[item + lag, s]
                r_squared[item, _NEIGHBOURS + lag] = product * product
                r_squared[item + lag, _NEIGHBOURS - lag] = product * product
    return r_squared


@kernel
def _gains(
    kind: int, draws: Singles, rows: Ints, slope: float, growth: float, lapse: float
) -> Floats:
    """The variance that each question's answer is expected to remove from each of its items."""
    count = min(draws.shape[1], BLOCK)
    gains, work = np.empty(rows.shape), np.full(WORK_SIZE, lapse, np.float32)
    for q in range(len(rows)):
        for place in range(rows.shape[1]):
            values = draws[rows[q, place]]
            for s in range(count):
                work[place * BLOCK + s] = values[s]
        evaluate_block(kind, work, count, slope, growth)
        mean = f32(0)
        for s in range(count):
            mean += work[CHANCE + s] / f32(count)
        for place in range(rows.shape[1]):
            values, covariance = draws[rows[q, place]], f32(0)
            for s in range(count):
                covariance += (work[CHANCE + s] - mean) * values[s]
            gains[q, place] = (covariance / count) ** 2 / (mean * (1 - mean))
    return gains
