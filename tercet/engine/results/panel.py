"""What a fit knows about the people behind its answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.tuning import TUNING

Z_90 = 1.645  # standard deviations to either edge of a 90% interval


class Estimate(NamedTuple):
    """With its 90% interval."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def of(cls, draws: Floats, value: float | None = None) -> Self:
        """By default the value is the draws' mean."""
        low, high = np.quantile(draws, [0.05, 0.95]).tolist()
        value = float(draws.mean() if value is None else value)
        return cls(value, min(low, value), max(high, value))


class View(NamedTuple):
    """How one person sees the items, with its 90% band, on the label's scale."""

    values: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class Panel:
    """People are given by their codes."""

    people: Ints
    shares: Floats  # of each of them in the label
    # At some items, and NaN at most others; or with None, at all. An unknown code gets anyone's.
    view: Callable[[int, Ints | None], View]
    # (draws, people, people): how some people's views correlate.
    correlations: Callable[[Ints], Floats]
    agreement: Estimate = field(default_factory=Estimate)  # between two such people's views

    @property
    def size(self) -> float:
        """How many people the label rests on, allowing for those who count for less."""
        return float(1 / (self.shares**2).sum())

    @property
    def agreement_of_average(self) -> Estimate:
        """ICC(C,k), where `agreement` is ICC(C,1)."""
        return Estimate(*(stepped_up(single, self.size) for single in self.agreement))

    def main_people(self, most: int) -> Ints:
        """Those who count in full, or nearly."""
        return self.people[self.shares > self.shares.max() / 2][:most]

    def flipped(self) -> Self:
        def view(code: int, items: Ints | None) -> View:
            values, lower, upper = self.view(code, items)
            return View(-values, -upper, -lower)

        return replace(self, view=view)

    def recoded(self, codes: Ints) -> Self:
        """With person i known as `codes[i]`."""
        places = {code: place for place, code in enumerate(codes.tolist())}
        return replace(
            self,
            people=codes[self.people],
            view=lambda code, items: self.view(places.get(code, len(codes)), items),
            correlations=lambda some: self.correlations(np.array([places[c] for c in some])),
        )

    @cached_property
    def camps(self) -> tuple[list[int], list[int]] | None:
        """Two groups of people, if they agree within each and not between them."""
        people, (least_within, least_gap) = self.main_people(16), TUNING.camps
        if len(people) < 4 or not self.agreement.value < 1 - least_gap / 3:
            return None
        table = self.correlations(people).mean(axis=0)
        centring = np.eye(len(people)) - 1 / len(people)
        first = np.linalg.eigh(centring @ table @ centring)[1][:, -1] > 0
        if min(first.sum(), (~first).sum()) < max(2, len(people) / 4):
            return None
        within = min(
            (table[side][:, side].sum() - side.sum()) / math.perm(side.sum(), 2)
            for side in (first, ~first)
        )
        if within < max(least_within, table[first][:, ~first].mean() + least_gap):
            return None
        return people[first == first[0]].tolist(), people[first != first[0]].tolist()


def stepped_up(correlation: float, factor: float) -> float:
    """The Spearman-Brown formula. It means nothing for a correlation below 0, which counts as 0."""
    correlation = max(correlation, 0.0)
    return factor * correlation / (1 + (factor - 1) * correlation)
