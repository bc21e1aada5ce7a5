"""Allow for rare peaks, which the model flattens or misses where its answers are mostly orders.

Two alternatives to the fitted label are weighed against the answers. One end of the label may be
stretched outwards, or a single item may be a spike that the prior over time has smoothed away.
Neither moves the label. They lower its precision, widen its band, and attract questions.
"""

from dataclasses import replace
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tercet.arrays import Floats, Mask
from tercet.engine.answers.likelihood import Noise, loss
from tercet.engine.answers.terms import PAIR, kinds_of
from tercet.engine.label.lifting import Lifts, bayes_factors
from tercet.engine.label.problem import Problem
from tercet.engine.numerics.helpers import Singles
from tercet.engine.results.fit import Fit
from tercet.engine.results.heights import OpenHeights, Stretches
from tercet.engine.results.panel import Estimate
from tercet.engine.tuning import TUNING

_FEWEST_ITEMS = 12  # among fewer, no item is rare
_MANY_ANSWERS, _DRAWS, _DRAWS_IF_MANY = 3000, 32, 8
_NEGLIGIBLE = 1e-5  # a stretch's chance
_QUANTILES = (np.arange(30) + 0.5) / 30  # the second from either end is at 5%
_STEP = 1e-6  # the width of a ramp that is a step
_RARE = 15  # a brief peak holds at most one item in so many
_AROUND = 3  # items on either side
_NORMAL = NormalDist()


def is_mostly_orders(problem: Problem) -> bool:
    data = problem.data
    in_orders = data.with_term(PAIR).weights.sum()
    return bool(in_orders > data.weights.sum() / 2 and problem.supported.sum() >= _FEWEST_ITEMS)


class Peaks:
    """The chances of those alternatives, given posterior draws of the label."""

    def __init__(self, problem: Problem, draws: Singles, noise: Noise) -> None:
        self._problem, mean = problem, draws.mean(axis=0).astype(np.float64)
        self._spread = float(mean[problem.supported].std()) + 1e-9
        self._values = np.where(problem.supported, mean / self._spread, np.nan)
        known, ordered = self._values[problem.supported], bool(problem.data.segments)
        self._jumps = [_largest_jump(sign * known) if ordered else 0.0 for sign in (1, -1)]
        count = _DRAWS if len(problem.data) < _MANY_ANSWERS else _DRAWS_IF_MANY
        some = draws[np.linspace(0, len(draws) - 1, count).astype(int)]
        self._draws = np.ascontiguousarray(some.T)
        # People's own views are left out here, which flattens the slope that suits the label.
        links = [noise._replace(slope=noise.slope * 0.6**n) for n in range(5 * problem.has_views)]
        self._noise = min(
            links, key=lambda link: loss(some[-1], problem.one_view, link, True)[0], default=noise
        )

    @property
    def unchecked(self) -> Floats:
        """Extra importance for items that could still be spikes, having never lost or never won."""
        return np.array(TUNING.unbeaten) @ np.minimum(self._spike_factors, 4)

    def with_spikes(self, draws: Singles) -> Singles:
        """Draws (items, draws) for choosing questions, in which likely spikes are too frequent.

        One question rules a spike out, so it is worth asking long before the spike is probable.
        """
        odds, draws = TUNING.spike_caution * self._spike_odds, draws.copy()
        counts = (draws.shape[1] * odds / (2 + 2 * odds)).astype(int)
        for side, item in np.argwhere(counts):
            sign = 1 - 2 * side
            draws[item, ::sign][: counts[side, item]] += sign * TUNING.spike_size * self._spread
        return draws

    def allowed_for(self, fit: Fit) -> Fit:
        """The fit with a wider band, lower figures, and its open heights."""
        heights, size = self._heights(), TUNING.spike_size
        spikes = self._spike_odds / (1 + self._spike_odds)
        kept = (1 - heights.doubt) / np.sqrt(1 + size**2 * spikes.sum() / fit.data.n_items)
        above, below = size * (spikes > 0.05)
        least = kept
        for sign in (1, -1):
            end = np.flatnonzero(heights.stretches.signs == sign)
            end = end[np.argsort(-heights.losses[end])]
            # Stratified draws of this end's stretch. The rest of the draws leave it as it is.
            places = np.searchsorted(heights.chances[end].cumsum(), _QUANTILES)
            if len(drawn := end[places[places < len(end)]]) > 1:
                stretched = self._values + heights.stretches.where(drawn).shifts(self._values)
                stretched -= np.nanmean(stretched, axis=1, keepdims=True)
                moves = stretched / np.nanstd(stretched, axis=1, keepdims=True) - self._values
                moves.sort(axis=0)
                above, below = np.fmax(above, moves[-2]), np.fmax(below, -moves[1])
                least = min(least, 1 - heights.losses[drawn[1]])

        def lowered(figure: Estimate) -> Estimate:
            value, low, high = figure
            return Estimate(float(value * kept), float(min(low * kept, value * least)), high)

        return replace(
            fit,
            lower=fit.lower - below * self._spread,
            upper=fit.upper + above * self._spread,
            precision_estimate=lowered(fit.precision_estimate),
            reliability_estimate=lowered(fit.reliability_estimate),
            heights=heights,
        )

    @cached_property
    def _spike_factors(self) -> Floats:
        """(2, items): the Bayes factor for each item being a spike upwards, and downwards."""
        count = len(self._values)
        amounts = np.repeat([1, -1], count) * TUNING.spike_size * self._spread
        lifts = Lifts(np.arange(2 * count + 1), np.tile(np.arange(count), 2), amounts)
        factors = bayes_factors(self._draws, lifts, self._problem.by_item, self._noise)
        return factors.reshape(2, count) * self._problem.supported

    @cached_property
    def _spike_odds(self) -> Floats:
        """Their posterior odds. Where the label already shows one spike, others are likelier."""
        least, most = TUNING.spike_chance, max(TUNING.spike_chance, 1 / len(self._values))
        chances = np.interp(self._jumps, TUNING.evident_spike, (least, most))
        return chances[:, None] * self._spike_factors

    def _heights(self) -> OpenHeights:
        problem, values = self._problem, self._values
        stretches, odds = _stretches_of(values[problem.supported], self._jumps)
        ranked = np.flatnonzero(problem.supported)[np.argsort(values[problem.supported])]
        moved, shifts, losses = [ranked[:0]], [np.empty(0)], np.empty(len(odds))
        for at, (sign, threshold) in enumerate(zip(*stretches[:2], strict=True)):
            moved.append(ranked[sign * values[ranked] > threshold])
            shifts.append(shift := stretches.where(np.array([at])).shifts(values[moved[-1]])[0])
            along, mean = shift @ values[moved[-1]] / len(ranked), shift.sum() / len(ranked)
            variance = 1 + 2 * along + shift @ shift / len(ranked) - mean**2
            losses[at] = 1 - (1 + along) / np.sqrt(variance)
        starts = np.cumsum([len(items) for items in moved])
        lifts = Lifts(starts, np.concatenate(moved), np.concatenate(shifts) * self._spread)
        is_order = np.isin(problem.data.kinds[problem.order], kinds_of(PAIR))
        # Any stretch makes the orders that the label already fits more certain. That is no
        # evidence of a peak, so orders may only count against a stretch.
        odds *= np.minimum(self._factors(lifts, is_order), 1) * self._factors(lifts, ~is_order)
        high = stretches.signs > 0
        chances = odds / (1 + np.where(high, odds[high].sum(), odds[~high].sum()))
        kept = chances > _NEGLIGIBLE
        return OpenHeights(values, stretches.where(kept), chances[kept], losses[kept])

    def _factors(self, lifts: Lifts, answers: Mask) -> Floats:
        """The Bayes factors from some of the answers."""
        index = self._problem.by_item
        packed = index.packed._replace(weights=index.packed.weights * answers)
        return bayes_factors(self._draws, lifts, index._replace(packed=packed), self._noise)


def _largest_jump(values: Floats) -> float:
    """How far one of the highest items rises above those around it, beyond the usual roughness."""
    around = sliding_window_view(np.pad(values, _AROUND, "reflect"), 2 * _AROUND + 1)
    highest, some = (
        np.argsort(values)[-len(values) // _RARE :],
        slice(0, None, len(values) // 500 + 1),
    )
    roughness = np.quantile(np.abs(values[some] - np.median(around[some], axis=1)), 0.75)
    return float((values[highest] - np.median(around[highest], axis=1)).max() - 3 * roughness)


def _stretches_of(values: Floats, jumps: list[float]) -> tuple[Stretches, Floats]:
    """Steps and ramps that take either end of a label to the height of a peak, with prior odds."""
    low, middle, high = np.quantile(values, [0.15, 0.5, 0.85])
    unit = max((high - low) / (2 * _NORMAL.inv_cdf(0.85)), 0.1)  # the SD of the ordinary items
    counts = np.unique(np.geomspace(1, len(values) / 4, 6).round().astype(int))
    if_normal = [_NORMAL.pdf(_NORMAL.inv_cdf(share)) / share for share in counts / len(values)]
    rows = []
    for sign, jump in zip((1, -1), jumps, strict=True):
        ranked = -np.sort(-sign * values)
        # An end is likelier to be a peak if it outruns a normal tail, or is reached only briefly.
        means = (ranked.cumsum()[counts - 1] / counts - sign * middle) / unit
        by_tail = np.interp((means / if_normal).max(), TUNING.long_tail, TUNING.peak_chance)
        by_jump = np.interp(jump, TUNING.brief_jump, TUNING.peak_chance)
        chances = np.maximum(by_tail, by_jump * (counts <= len(values) / _RARE + 1))
        odds = chances / (1 - chances) / (2 * len(counts) * len(TUNING.peak_heights))
        amounts = unit * np.array(TUNING.peak_heights) + sign * middle - ranked[0]
        rows += [
            (sign, threshold, width, amount, its_odds)
            for threshold, its_odds in zip(ranked[counts], odds, strict=True)
            for width in (_STEP, ranked[0] - threshold + _STEP)
            for amount in amounts[amounts > unit / 2]
        ]
    *fields, odds = np.reshape(rows, (-1, 5)).T
    return Stretches(*fields), odds
