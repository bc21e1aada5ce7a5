"""From the chains' draws to a label, its band, its precision and its reliability."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.triplet import TRIPLET
from tercet.engine.label.beyond import beyond_the_panel
from tercet.engine.label.people import People, alike
from tercet.engine.label.population import Population
from tercet.engine.numerics.helpers import Singles, f32
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.engine.results.panel import Z_90, Estimate, Panel, View
from tercet.engine.tuning import TUNING

_DRAWS_FOR_CHANCES, _DRAWS_FOR_QUESTIONS = 16, 96
_FEWEST_PEOPLE = 1.25  # in effect, to say anything about others


class Posterior:
    """The sound members' pooled draws, all turned the same way up."""

    def __init__(self, population: Population) -> None:
        self.problem = problem = population.problem
        members = population.members[: population.n_sound]
        # Alone, the best chain is checked against the next, however poor that is.
        checked = population.members[: max(population.n_sound, 2)]
        kept = [draw for member in checked for draw in member.draws]
        self._chain = np.repeat(np.arange(len(checked)), [len(each.draws) for each in checked])
        self._all = np.array([draw.values for draw in kept])
        self._weights = (problem.supported / problem.supported.sum()).astype(np.float32)
        pool: Any = problem.data.pool
        self._all -= (
            pool.means(self._all, self._weights)
            if pool.is_split
            else self._across(self._all)[:, None]
        )
        signs = alike(self._all, self._weights)
        self._all *= signs[:, None]
        count = int(np.sum(self._chain < len(members)))
        self._kept, self._signs, self.draws = kept[:count], signs[:count], self._all[:count]
        self.mean: Floats = self.draws.mean(axis=0).astype(np.float64)
        place = {id(draw): index for index, draw in enumerate(self._kept)}
        views = [each for member in members for each in member.views]
        self._with_views = [place[id(each.average)] for each in views]
        self.people = People(
            views, signs[self._with_views], problem.data.segment_of, problem.supported
        )
        self.slope, self.growth = np.mean([member.mean_shape for member in members], axis=0)
        gains = np.array([member.gains() for member in members])
        self.lapses = _lapses(np.array([each.mean_lapses for each in members]), gains, problem.luck)
        self._shares = problem.weights(self.lapses)
        # Draws from mere coin tosses look somewhat alike too, once they are turned the same way up.
        gain = gains.sum(axis=1).mean()
        self._beats_a_coin = 0.5 + 0.5 * math.tanh((gain - TUNING.beats_a_coin) / 2)

    def seen_by(self, code: int | None, rng: np.random.Generator) -> tuple[Singles, Singles]:
        """Draws of one person's view, and of the label that goes with each: a row an item."""
        if code is None:
            return (by_item := np.ascontiguousarray(self.draws.T)), by_item
        step = math.ceil(len(self._with_views) / _DRAWS_FOR_QUESTIONS)
        expected, drawn = self.people.drawn(code, rng, _DRAWS_FOR_QUESTIONS)
        share = self._shares[self.problem.codes == code].sum() or self._shares.min()
        label = self.draws[self._with_views[::step]] + f32(share) * (drawn - expected)
        return np.ascontiguousarray(drawn.T), np.ascontiguousarray(label.T)

    def fit(self, method: Method) -> Fit:
        data, supported = self.problem.data, self.problem.supported
        values = np.where(supported, self.mean, np.nan)
        lapse, codes = np.full(data.n_annotators, np.nan), self.problem.codes
        lapse[codes] = self.lapses
        variances = self._across(self.draws * self.draws) + np.array([d.unseen for d in self._kept])
        correlations = self._beats_a_coin * self._correlations(variances)
        with_panel, band = Estimate.of(correlations), _band(values, self.draws)
        view, table = self.people.view, self.people.correlations
        panel = Panel(codes, self._shares, view, table, consistent=self._beats_a_coin > 0.5)
        if not self.problem.has_views:
            only_view = band
            panel = replace(
                panel, view=lambda *_: only_view, correlations=lambda _: np.ones((1, 1, 1))
            )
        with_everyone = Estimate() if data.named else with_panel
        if panel.size > _FEWEST_PEOPLE:
            panel, with_everyone = beyond_the_panel(
                panel, correlations, variances, self._recovered(), self._stretches()
            )
            # What the reliability loses to the choice of people, the band gains.
            luck = (with_panel.value**2 - with_everyone.value**2) / max(with_panel.value**2, 0.1)
            luck = Z_90 * math.sqrt(max(luck, 0) * np.nanvar(values))
            lower, upper = np.hypot(np.array(band[1:]) - values, luck)
            band = View(values, values - lower, values + upper)
        few = np.where(supported, self.draws[:: len(self.draws) // _DRAWS_FOR_CHANCES + 1], np.nan)
        chance = partial(_chance, few / math.sqrt(variances.mean()), self.slope, self.growth)
        return Fit(values, method, data, *band[1:], lapse, chance, with_panel, with_everyone, panel)

    def _recovered(self) -> float:
        """How much of the own parts' average reaches the label, as a share of how much of the
        shared part does. It is near 0 for a crowd who each gave a few answers."""
        some = slice(0, None, 4)
        shared = (
            np.array([draw.load * draw.shared for draw in self._kept[some]])
            * self._signs[some, None]
        )
        own, mean = self.draws[some] - shared, self.mean.astype(np.float32)
        own_variance = self._across(own * own).sum() + sum(draw.unseen for draw in self._kept[some])
        slopes = (
            self._across(own * mean).sum() / own_variance,
            self._across(shared * mean).sum() / self._across(shared * shared).sum(),
        )
        return float(np.clip(slopes[0] / max(float(slopes[1]), 1e-9), 0, 1))

    def _stretches(self) -> float:
        """How many unrelated stretches the items hold."""
        data, memory = self.problem.data, np.mean([each.memory for each in self.people.draws])
        return float(min(data.n_items / (2 * memory) + data.segment_of[-1] + 1, data.n_items))

    def _across(self, draws: Singles) -> Singles:
        """The mean over the supported items. BLAS would start threads of its own."""
        return np.einsum("si,i->s", draws, self._weights)

    def _correlations(self, variances: Floats) -> Floats:
        """Of the label with each draw, which stands in for the truth.

        A chain flatters a mean that includes it, so each is set against the others only.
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
            own = self._chain[: len(draws)] == chain
            covariances[own] = np.einsum("si,i->s", draws[own], others * weights)
        spread = np.sqrt(variances * (self.mean**2 @ weights) + 1e-12)
        return np.clip(covariances / spread, -1, 1)


def _lapses(lapses: Floats, gains: Floats, luck: Floats) -> Floats:
    """A chain seldom changes its mind on whether someone guesses or has a view of their own.

    So each has its say on a person by how well it foretells that person's left-out answers.
    """
    scores = gains - (1 - 2 * lapses) * luck
    return np.average(lapses, axis=0, weights=np.exp(scores - scores.max(axis=0)))


def _band(values: Floats, draws: Singles) -> View:
    ranked = np.sort(np.ascontiguousarray(draws.T), axis=1)
    # Of D draws, the k-th lowest has a share k / (D + 1) of the posterior below it.
    tail = max(round(0.05 * (len(draws) + 1)) - 1, 0)
    return View(
        values, np.minimum(ranked[:, tail], values), np.maximum(ranked[:, -1 - tail], values)
    )


def _chance(draws: Floats, slope: float, growth: float, rows: Ints) -> Floats:
    total = np.zeros(len(rows))
    for values in draws:
        total += 0.5 + 0.5 * np.tanh(TRIPLET.margins(values[rows.T], slope, growth) / 2)
    return total / len(draws)
