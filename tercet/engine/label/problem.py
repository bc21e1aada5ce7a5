"""A set of answers, with everything about them that the auto method computes only once."""

from functools import cached_property
from typing import Any

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers
from tercet.engine.answers.likelihood import Sheet
from tercet.engine.answers.pair import PAIR
from tercet.engine.answers.support import supported_items
from tercet.engine.answers.terms import kinds_of
from tercet.engine.label.jumps import answers_by_place
from tercet.engine.label.slots import grouped, slots_of
from tercet.engine.label.time_prior import history_of
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Places
from tercet.engine.tuning import TUNING
from tercet.study import Kind


class Problem:
    """Holds at least one answer."""

    def __init__(self, data: Answers) -> None:
        self.data = data
        self.history = history_of(data)
        self.supported = supported_items(data, through_time=True)
        self._shares = self.supported / self.supported.sum()
        # People are numbered without gaps here; `codes` leads back to the caller's numbers.
        counts = np.bincount(data.annotators, data.weights)
        self.codes = np.flatnonzero(counts)
        self.counts = counts[self.codes]
        self.has_views = len(self.codes) > 1
        people = ((counts > 0).cumsum() - 1)[data.annotators]
        # By kind for the kernels, and then by person, whose slots lie together in memory.
        self.order = grouped(data.kinds * len(self.codes) + people, len(Kind) * len(self.codes))[1]
        self.people, rows = people[self.order], data.rows.take(self.order, axis=0)
        self.slots, slot_rows = slots_of(rows, self.people, len(self.codes), data.segment_of)
        self.sheet = Sheet.of(slot_rows, data.weights[self.order], data.kinds[self.order])
        self.pooled = self.sheet._replace(rows=rows.astype(np.uint32))  # as if of one view
        runs = self.sheet.runs
        self.pairs = self.sheet._replace(runs=runs[np.isin(runs[:, 0], kinds_of(PAIR))])
        self.by_item = answers_by_place(self.pooled.rows, data.n_items)
        self._places: tuple[Any, Any] = (None, None)
        self.longest_memory = max(data.n_items * TUNING.longest_memory, 3.0)
        self.luck = TUNING.lucky_view * np.minimum(self.counts / 100, (self.counts / 100) ** 0.7)
        # Only a view that its person's answers tie down can get stuck in a wrong shape.
        self.dense = self.counts > TUNING.dense_view * data.n_items
        # About the microseconds that one sweep takes. Budgets count these rather than real time,
        # so that results are the same on every machine.
        self.sweep_cost = 110 + 0.045 * len(data) + 0.17 * data.n_items
        self.sweep_cost += (60 + 0.04 * len(self.slots.items)) * self.has_views

    def weights(self, lapses: Floats) -> Floats:
        """Each person's share of the label: equal, but for those who guess or hardly took part."""
        careful = np.interp(lapses, TUNING.careless, (1.0, 1e-3))
        counts = self.counts
        usual = (careful * counts) @ counts / (careful @ counts)
        weights = careful * np.minimum(
            counts / min(TUNING.full_part * float(usual), self.data.n_items), 1
        )
        return weights / weights.sum()

    def places_in(self, old: Problem) -> tuple[Ints, Ints, Ints]:
        """Where each person, slot and answer was in an earlier problem; -1 for a new one."""
        if self._places[0] is not old.order:
            common = min(len(old.data), len(self.data))
            same = np.zeros(len(self.data), bool)
            same[:common] = old.data.rows[:common, 0] == self.data.rows[:common, 0]
            was_at = np.full(len(self.data), -1)
            was_at[old.order[old.order < common]] = np.flatnonzero(old.order < common)
            answers = np.where(same, was_at, -1)[self.order]
            self._places = (
                old.order,
                (_matched(self.codes, old.codes), _matched(self._keys, old._keys), answers),
            )
        return self._places[1]

    @cached_property
    def by_slot(self) -> tuple[Ints, Places]:
        return answers_by_place(self.sheet.rows, len(self.slots.items))

    @cached_property
    def _keys(self) -> Ints:
        return (np.repeat(self.codes, np.diff(self.slots.starts)) << 32) | self.slots.items

    def standardised(self, values: Floats) -> Floats:
        """With mean 0 and standard deviation 1 over the supported items."""
        if self.data.pool.is_split:
            values = values - self.data.pool.means(values, self._shares)
        return _standardised(values, self._shares)


@kernel
def _standardised(values: Floats, shares: Floats) -> Floats:
    centred = values - (shares * values).sum()
    return centred / np.sqrt((shares * centred * centred).sum() + 1e-12)


@kernel
def _matched(keys: Ints, earlier: Ints) -> Ints:
    """Both are sorted."""
    places, at = np.empty_like(keys), 0
    for index, key in enumerate(keys):
        while at < len(earlier) - 1 and earlier[at] < key:
            at += 1
        places[index] = at if earlier[at] == key else -1
    return places
