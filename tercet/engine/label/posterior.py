"""From the chains' draws to a label, its band, its precision and its reliability."""

import math
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.likelihood import Noise
from tercet.engine.answers.terms import TRIPLET
from tercet.engine.label.draws import People, aligning_signs
from tercet.engine.label.multichain import MultiChain
from tercet.engine.label.peaks import Peaks, is_mostly_orders
from tercet.engine.label.reliability import estimate_reliability
from tercet.engine.numerics.helpers import Singles, f32
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.engine.results.panel import Z_90, Estimate, Panel, View
from tercet.engine.tuning import TUNING

_DRAWS_FOR_CHANCES, _DRAWS_FOR_QUESTIONS = 16, 96
_FEWEST_PEOPLE = 1.25  # the least effective number of people that gives a reliability


class Posterior:
    """The pooled chains' draws of the average view, centred and with their signs aligned."""

    def __init__(self, sampler: MultiChain) -> None:
        self.problem = problem = sampler.problem
        chains = sampler.chains[: sampler.n_pooled]
        # If only one chain is pooled, its precision is checked against the next best.
        checked = sampler.chains[: max(sampler.n_pooled, 2)]
        kept = [draw for chain in checked for draw in chain.draws]
        self._chain = np.repeat(np.arange(len(checked)), [len(each.draws) for each in checked])
        # `_all` includes that extra chain's draws, and `draws` has only the pooled chains'.
        self._all = np.array([draw.values for draw in kept])
        self._weights = (problem.supported / problem.supported.sum()).astype(np.float32)
        if problem.data.pool.is_split:
            self._all -= problem.data.pool.means(self._all, self._weights)
        else:
            self._all -= self._item_mean(self._all)[:, None]
        signs = aligning_signs(self._all, self._weights)
        self._all *= signs[:, None]
        count = int(np.sum(self._chain < len(chains)))
        self._kept, self._signs, self.draws = kept[:count], signs[:count], self._all[:count]
        self._unobserved = np.array([draw.unobserved for draw in self._kept])
        self.mean: Floats = self.draws.mean(axis=0).astype(np.float64)
        place = {id(draw): index for index, draw in enumerate(self._kept)}
        views = [each for chain in chains for each in chain.views]
        self._with_views = [place[id(each.average)] for each in views]
        view_signs = signs[self._with_views]
        self.people = People(views, view_signs, problem.data.segment_of, problem.supported)
        self.slope, self.growth = np.mean([chain.mean_link for chain in chains], axis=0)
        gains = np.array([chain.loo_gains() for chain in chains])
        lapses = np.array([chain.mean_lapses for chain in chains])
        self.lapses = _lapses(lapses, gains, problem.optimism)
        self._in_label = problem.weights(self.lapses)  # each person's weight
        # Even random answers give aligned draws that correlate. So the precision is multiplied
        # by this factor, which goes from 0 to 1 as the answers come to beat the toss of a coin.
        gain = gains.sum(axis=1).mean()
        self._beats_a_coin = 0.5 + 0.5 * math.tanh((gain - TUNING.beats_a_coin) / 2)

    def seen_by(self, code: int | None, rng: np.random.Generator) -> tuple[Singles, Singles]:
        """Matched draws (items, draws) of a person's view and of the label.

        For a `code` of None, the label stands in for the view.
        """
        if code is None:
            by_item = self._for_questions(self.draws)
            return by_item, by_item
        step = math.ceil(len(self._with_views) / _DRAWS_FOR_QUESTIONS)
        expected, drawn = self.people.drawn(code, rng, _DRAWS_FOR_QUESTIONS)
        weight = self._in_label[self.problem.codes == code].sum() or self._in_label.min()
        label = self.draws[self._with_views[::step]] + f32(weight) * (drawn - expected)
        return self._for_questions(drawn), self._for_questions(label)

    @property
    def unchecked(self) -> Floats:
        """The importance that each item gains from the chance that it is a spike."""
        return self._peaks.unchecked if self._peaks else np.zeros(self.problem.data.n_items)

    def differs(self, code: int) -> bool:
        """Whether a person needs questions of their own."""
        return self.people.differs(code)

    @cached_property
    def variances(self) -> Floats:
        """The variance over the items of each draw of the average view."""
        return self._item_mean(self.draws * self.draws) + self._unobserved

    def fit(self, method: Method) -> Fit:
        """Summarise the draws. See "Precision and reliability" in docs/technical/model.md."""
        data, supported = self.problem.data, self.problem.supported
        values = np.where(supported, self.mean, np.nan)
        lapse, codes = np.full(data.n_annotators, np.nan), self.problem.codes
        lapse[codes] = self.lapses
        variances = self.variances
        correlations = self._beats_a_coin * self._correlations(variances)
        precision, band = Estimate.of(correlations), _band(values, self.draws)
        view, table = self.people.view, self.people.correlations
        overlap = self.problem.overlap if self.problem.has_views else 1.0
        consistent = self._beats_a_coin > 0.5
        panel = Panel(codes, self._in_label, view, table, overlap, consistent=consistent)
        if not self.problem.has_views:
            only_view, perfect = band, np.ones((1, 1, 1))
            panel = replace(panel, view=lambda *_: only_view, correlations=lambda _: perfect)
        reliability = Estimate() if data.named else precision
        if panel.size > _FEWEST_PEOPLE:
            panel, reliability = estimate_reliability(
                panel, correlations, variances, self._recovered(), self._effective_items()
            )
            # The band is widened by the variance that comes from who was asked.
            lost = (precision.value**2 - reliability.value**2) / max(precision.value**2, 0.1)
            margin = Z_90 * math.sqrt(max(lost, 0) * np.nanvar(values))
            lower, upper = np.hypot(np.array(band[1:]) - values, margin)
            band = View(values, values - lower, values + upper)
        few = np.where(supported, self.draws[:: len(self.draws) // _DRAWS_FOR_CHANCES + 1], np.nan)
        chance = partial(_chance, few / math.sqrt(variances.mean()), self.slope, self.growth)
        fit = Fit(values, method, data, *band[1:], lapse, chance, precision, reliability, panel)
        return self._peaks.allowed_for(fit) if self._peaks else fit

    @cached_property
    def _peaks(self) -> Peaks | None:
        if not is_mostly_orders(self.problem):
            return None
        lapses = self.lapses.astype(np.float32)[self.problem.people]
        return Peaks(self.problem, self.draws, Noise(float(self.slope), float(self.growth), lapses))

    def _for_questions(self, draws: Singles) -> Singles:
        by_item = np.ascontiguousarray(draws.T)
        return self._peaks.with_spikes(by_item) if self._peaks else by_item

    def _recovered(self) -> float:
        """The share of people's average residual that has found its way into the label.

        It is the label's regression slope on that residual, over its slope on the shared part. It
        is near 1 for a few people with many answers, and near 0 for a crowd with few each.
        """
        some = slice(0, None, 4)
        shared = np.array([draw.loading * draw.shared for draw in self._kept[some]])
        shared = shared * self._signs[some, None]
        residual, mean = self.draws[some] - shared, self.mean.astype(np.float32)
        variance = self._item_mean(residual * residual).sum() + sum(self._unobserved[some].tolist())
        on_residual = self._item_mean(residual * mean).sum() / variance
        on_shared = self._item_mean(shared * mean).sum() / self._item_mean(shared * shared).sum()
        return float(np.clip(on_residual / max(float(on_shared), 1e-9), 0, 1))

    def _effective_items(self) -> float:
        """The effective number of independent items, given the length scale of the residuals."""
        data, length = self.problem.data, np.mean([each.length_scale for each in self.people.draws])
        return float(min(data.n_items / (2 * length) + data.segment_of[-1] + 1, data.n_items))

    def _item_mean(self, draws: Singles) -> Singles:
        """The mean over the supported items. BLAS would start threads of its own."""
        return np.einsum("si,i->s", draws, self._weights)

    def _correlations(self, variances: Floats) -> Floats:
        """The label's correlation with each draw, which stands in for the truth.

        A draw's covariance is taken with the mean of the other chains, since its own would flatter.
        """
        draws, covariances = self.draws, np.empty(len(self.draws))
        pool, weights = self.problem.data.pool, self._weights
        if pool.is_split:  # each scale is stretched to the same spread
            spreads = pool.means((draws * draws).mean(axis=0), weights.astype(np.float64)) + 1e-9
            weights = (weights * (weights @ spreads) / spreads).astype(np.float32)
            variances = variances + np.einsum("si,i->s", draws * draws, weights - self._weights)
        chains = range(self._chain[-1] + 1)
        sums = np.array([self._all[self._chain == chain].sum(axis=0) for chain in chains])
        for chain in chains:
            others = (sums.sum(axis=0) - sums[chain]) / f32(np.sum(self._chain != chain))
            mine = self._chain[: len(draws)] == chain
            covariances[mine] = np.einsum("si,i->s", draws[mine], others * weights)
        spread = np.sqrt(variances * (self.mean**2 @ weights) + 1e-12)
        return np.clip(covariances / spread, -1, 1)


def _lapses(lapses: Floats, gains: Floats, optimism: Floats) -> Floats:
    """Average each person's lapse rate over the chains, weighted by exp(their LOO score).

    A chain seldom moves between taking someone for a guesser and giving them a view.
    """
    scores = gains - (1 - 2 * lapses) * optimism
    return np.average(lapses, axis=0, weights=np.exp(scores - scores.max(axis=0)))


def _band(values: Floats, draws: Singles) -> View:
    ranked = np.sort(np.ascontiguousarray(draws.T), axis=1)
    # Of D draws, the k-th lowest has a share k / (D + 1) of the posterior below it.
    tail = max(round(0.05 * (len(draws) + 1)) - 1, 0)
    lower, upper = ranked[:, tail], ranked[:, -1 - tail]
    return View(values, np.minimum(lower, values), np.maximum(upper, values))


def _chance(draws: Floats, slope: float, growth: float, rows: Ints) -> Floats:
    """The posterior predictive chance of each triplet, with no lapses."""
    total = np.zeros(len(rows))
    for values in draws:
        total += 0.5 + 0.5 * np.tanh(TRIPLET.margins(values[rows.T], slope, growth) / 2)
    return total / len(draws)
