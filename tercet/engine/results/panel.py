"""What a fit knows about the people behind its answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.tuning import TUNING

Z_90 = 1.645  # standard deviations to either edge of a 90% interval


class Estimate(NamedTuple):
    """A figure with its 90% interval."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def of(cls, draws: Floats, value: float | None = None) -> Self:
        """Summarise draws. The value is their mean, unless one is given."""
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
    """The people behind a label, each known by their annotator code."""

    people: Ints
    weights: Floats  # of each of them in the label
    # A person's view at some items, or at all for None. An unknown code gets a new person's.
    view: Callable[[int, Ints | None], View]
    # (draws, people, people): how some people's views correlate.
    correlations: Callable[[Ints], Floats]
    overlap: float  # the share of showings of an item that are at or near another to that person
    modelled_agreement: Estimate = field(default_factory=Estimate)  # see `agreement`
    camps: tuple[list[int], ...] = ()  # two groups, who agree within each and not between them
    consistent: bool = True  # whether the answers beat the toss of a coin

    @property
    def size(self) -> float:
        """The effective number of people (Kish's formula)."""
        return float(1 / (self.weights**2).sum())

    @property
    def is_thin(self) -> bool:
        """Whether people saw too little twice for their views to be told from their noise."""
        return self.overlap < TUNING.least_overlap

    @property
    def agreement(self) -> Estimate:
        """The correlation between two such people's views. A thin panel's is unknown."""
        return Estimate() if self.is_thin else self.modelled_agreement

    @property
    def agreement_of_average(self) -> Estimate:
        """ICC(C,k), where `agreement` is ICC(C,1)."""
        return Estimate(*(spearman_brown(single, self.size) for single in self.agreement))

    def main_people(self, most: int) -> Ints:
        """The first `most` people who have over half of the largest weight."""
        return self.people[self.weights > self.weights.max() / 2][:most]

    def flipped(self) -> Self:
        def view(code: int, items: Ints | None) -> View:
            values, lower, upper = self.view(code, items)
            return View(-values, -upper, -lower)

        return replace(self, view=view)

    def recoded(self, codes: Ints) -> Self:
        """This panel with person i renamed `codes[i]`."""
        places = {code: place for place, code in enumerate(codes.tolist())}
        return replace(
            self,
            people=codes[self.people],
            camps=tuple(codes[camp].tolist() for camp in self.camps),
            view=lambda code, items: self.view(places.get(code, len(codes)), items),
            correlations=lambda some: self.correlations(np.array([places[c] for c in some])),
        )


def spearman_brown(correlation: float, factor: float) -> float:
    """The Spearman-Brown formula. It means nothing for a correlation below 0, which counts as 0."""
    correlation = max(correlation, 0.0)
    return factor * correlation / (1 + (factor - 1) * correlation)
