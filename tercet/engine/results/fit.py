"""What a fit returns."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers, checked_rows
from tercet.engine.answers.term import with_lapse
from tercet.engine.results import measures
from tercet.engine.results.method import Method
from tercet.engine.results.planning import DEFAULT_TARGET, more_answers


@dataclass(frozen=True, eq=False)
class Fit:
    """A label. Its direction is arbitrary, and NaN marks what the answers do not support."""

    values: Floats  # (n,), or (n, dimensions) for a map
    method: Method
    data: Answers = field(repr=False)
    lower: Floats = field(repr=False)  # the 90% band; NaN where the method gives none
    upper: Floats = field(repr=False)
    # By annotator code: the chance of a wrong answer to an easy question, so 0.5 is guessing.
    lapse: Floats = field(repr=False)
    # The chance of each row's answer from an annotator who never lapses.
    attentive: Callable[[Ints], Floats] = field(repr=False)
    # The expected correlation with the truth; NaN while it is too soon to tell.
    reliability: float = math.nan
    # The same estimate, given sooner, when it may still be off by 0.05 or more. For planning.
    early_reliability: float = math.nan

    @classmethod
    def without_band(
        cls,
        values: Floats,
        method: Method,
        data: Answers,
        attentive: Callable[[Ints], Floats],
    ) -> Fit:
        """A fit by a method that estimates neither uncertainty nor annotators' noise."""
        lower, upper = np.full((2, *values.shape), np.nan)
        lapse = np.full(data.n_annotators, np.nan)
        return cls(values, method, data, lower, upper, lapse, attentive)

    @classmethod
    def empty(cls, data: Answers, method: Method) -> Fit:
        """The fit of no answers."""
        shape = (data.n_items, method.dimensions) if method.dimensions > 1 else (data.n_items,)
        return cls.without_band(np.full(shape, np.nan), method, data, _unknown)

    @property
    def n_answers(self) -> Ints:
        """How many answers each item is in."""
        return self.data.n_answers

    @cached_property
    def violations(self) -> float:
        """The share of the answers that the label contradicts."""
        return measures.violations(self.values, self.data.rows)

    def probability(self, rows: ArrayLike, lapse: ArrayLike = 0.0) -> Floats:
        """The chance that an annotator with this lapse rate answers as each row says.

        The auto method allows for the label's own uncertainty. NaN where an item has no value.
        Needs no compiled code, so any thread may call it.
        """
        return with_lapse(self.attentive(checked_rows(rows, len(self.values))), np.asarray(lapse))

    def good_enough(self, target: float = DEFAULT_TARGET) -> bool:
        """Whether every item has a value and the reliability has reached the target."""
        return bool(self.reliability >= target and np.isfinite(self.values).all())

    def answers_needed(self, target: float = DEFAULT_TARGET) -> int | None:
        """About how many more answers the target needs; None while it is too soon to tell."""
        if self.good_enough(target):
            return 0
        if math.isnan(self.early_reliability):
            return None
        labelled = float(np.isfinite(self.values).mean())
        return more_answers(
            float(self.data.weights.sum()), self.early_reliability, target, labelled
        )


def _unknown(rows: Ints) -> Floats:
    return np.full(len(rows), np.nan)
