"""The answers, with all that the sampler precomputes from them."""

from functools import cached_property

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers
from tercet.engine.answers.likelihood import Packed
from tercet.engine.answers.support import supported_items
from tercet.engine.answers.terms import PAIR, kinds_of
from tercet.engine.label.metropolis import AnswerIndex, index_answers
from tercet.engine.label.sites import grouped, sites_of
from tercet.engine.label.time_prior import n_lags_of
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Indices
from tercet.engine.tuning import TUNING
from tercet.study import Kind


class Problem:
    """One or more answers, indexed for the sampler.

    Row i of `packed`, and entry i of `people`, belong to answer `order[i]` of `data`.
    """

    def __init__(self, data: Answers) -> None:
        self.data = data
        self.n_lags = n_lags_of(data)
        self.supported = supported_items(data, through_time=True)
        self._item_weights = self.supported / self.supported.sum()
        # People are numbered without gaps here; `codes` leads back to the caller's numbers.
        counts = np.bincount(data.annotators, data.weights)
        self.codes = np.flatnonzero(counts)
        self.counts = counts[self.codes]  # the weighted number of answers of each person
        self.has_views = len(self.codes) > 1  # one person has angle 0, and no residual
        people = ((counts > 0).cumsum() - 1)[data.annotators]
        # Sorted by kind for the kernels, and then by person, whose sites lie together in memory.
        _, self.order = grouped(data.kinds * len(counts) + people, len(Kind) * len(counts))
        self.people, rows = people[self.order], data.rows.take(self.order, axis=0)
        self.sites, site_rows = sites_of(rows, self.people, len(self.codes), data.segment_of)
        self.packed = Packed.of(site_rows, data.weights[self.order], data.kinds[self.order])
        # `packed` names sites. This copy names items, as if everybody had the same view.
        self.one_view = self.packed._replace(rows=rows.astype(np.uint32))
        runs = self.packed.runs
        # The same rows, of which kernels visit only the pairs, including those from rankings.
        self.pairs = self.packed._replace(runs=runs[np.isin(runs[:, 0], kinds_of(PAIR))])
        self.by_item = index_answers(self.one_view, data.n_items)
        self._places_for: Indices | None = None  # every chain asks `places_in`, so it is cached
        self.longest_scale = max(data.n_items * TUNING.longest_scale, 3.0)
        # How far a guesser's LOO score can beat a coin's merely by overfitting their view.
        self.optimism = TUNING.optimism * np.minimum(self.counts / 100, (self.counts / 100) ** 0.7)
        # Only a view with many answers an item can get stuck in a folded mode.
        self.dense = self.counts > TUNING.dense_view * data.n_items
        # About the microseconds that one sweep takes. Budgets count these rather than real time,
        # so that results are the same on every machine.
        self.sweep_cost = 110 + 0.045 * len(data) + 0.17 * data.n_items
        self.sweep_cost += (60 + 0.04 * len(self.sites.items)) * self.has_views

    def weights(self, lapses: Floats) -> Floats:
        """Each person's weight in the label: equal, unless they guess or gave few answers."""
        careful = np.interp(lapses, TUNING.careless, (1.0, 1e-3))
        counts = self.counts
        # The number of answers that the author of a typical careful answer gave.
        usual = (careful * counts) @ counts / (careful @ counts)
        enough = min(TUNING.full_weight * float(usual), self.data.n_items)
        weights = careful * np.minimum(counts / enough, 1)
        return weights / weights.sum()

    def places_in(self, old: Problem) -> tuple[Ints, Ints, Ints]:
        """The index of each person, site and answer in an earlier problem; -1 for a new one."""
        if self._places_for is not old.order:
            common = min(len(old.data), len(self.data))
            same = np.zeros(len(self.data), bool)
            same[:common] = old.data.rows[:common, 0] == self.data.rows[:common, 0]
            was_at = np.full(len(self.data), -1)
            was_at[old.order[old.order < common]] = np.flatnonzero(old.order < common)
            answers = np.where(same, was_at, -1)[self.order]
            people, sites = _matched(self.codes, old.codes), _matched(self._keys, old._keys)
            self._places_for, self._places = old.order, (people, sites, answers)
        return self._places

    @cached_property
    def overlap(self) -> float:
        """The share of showings of an item that repeat, or lie near, another to the same person."""
        rows, weights = self.packed.rows, self.packed.weights
        # A ranking of k items shows each once, in k − 1 rows of weight w = 3 / (k + 1).
        each = np.minimum(weights, 1) / (3 - 2 * np.minimum(weights, 1))
        unpadded = np.diff(rows, axis=1, prepend=-1) != 0
        showings = np.bincount(rows.ravel(), (each[:, None] * unpadded).ravel()).clip(min=1).sum()
        gaps = self.sites.gaps[:-1]
        return float(1 - np.sum((gaps == 0) | (gaps > TUNING.near)) / showings)

    @cached_property
    def by_site(self) -> AnswerIndex:
        return index_answers(self.packed, len(self.sites.items))

    @cached_property
    def _keys(self) -> Ints:
        """A number for each site, from its person's code and its item, in rising order."""
        return (np.repeat(self.codes, np.diff(self.sites.starts)) << 32) | self.sites.items

    def standardised(self, values: Floats) -> Floats:
        """The values with mean 0 and standard deviation 1 over the supported items."""
        if self.data.pool.is_split:
            values = values - self.data.pool.means(values, self._item_weights)
        return _standardised(values, self._item_weights)


@kernel
def _standardised(values: Floats, weights: Floats) -> Floats:
    centred = values - (weights * values).sum()
    return centred / np.sqrt((weights * centred * centred).sum() + 1e-12)


@kernel
def _matched(keys: Ints, earlier: Ints) -> Ints:
    """The index of each key in `earlier`, or -1. Both are sorted."""
    places, at = np.empty_like(keys), 0
    for index, key in enumerate(keys):
        while at < len(earlier) - 1 and earlier[at] < key:
            at += 1
        places[index] = at if earlier[at] == key else -1
    return places
