"""What a fit returns, and which way up the pairs say that it is."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers, checked_rows
from tercet.engine.answers.terms import PAIR, with_lapse
from tercet.engine.results import measures
from tercet.engine.results.heights import OpenHeights
from tercet.engine.results.method import Method
from tercet.engine.results.panel import Estimate, Panel
from tercet.engine.results.planning import DEFAULT_TARGET, Need, more_answers, need_for
from tercet.engine.tuning import TUNING

LEAST_PRECISION = 0.6  # below this precision, very different labels fit as well and it is no guide


@dataclass(frozen=True, eq=False)
class Fit:
    """A label, with its uncertainty. NaN marks what the answers do not support.

    The scale is arbitrary, and so is the direction unless `direction_known`. `precision` is the
    label's expected correlation with these annotators' average view, and `reliability` that with
    the average view of all such people; each `_range` is a 90% interval. `agreement` is the
    correlation of two people's views. Only the auto method gives these and the band.
    """

    values: Floats  # (n,), or (n, dimensions) for a map
    method: Method
    data: Answers = field(repr=False)
    lower: Floats = field(repr=False)  # the 90% band; NaN where the method gives none
    upper: Floats = field(repr=False)
    # By annotator code: the chance of a wrong answer to an easy question, so 0.5 is guessing.
    lapse: Floats = field(repr=False)
    # The chance of each row's answer from an annotator who never lapses.
    attentive: Callable[[Ints], Floats] = field(repr=False)
    # The precision and the reliability, with their intervals.
    precision_estimate: Estimate = field(default_factory=Estimate, repr=False)
    reliability_estimate: Estimate = field(default_factory=Estimate, repr=False)
    panel: Panel | None = field(default=None, repr=False)  # where the method gives views
    heights: OpenHeights | None = field(default=None, repr=False)  # where answers are mostly orders

    @classmethod
    def without_band(
        cls, values: Floats, method: Method, data: Answers, attentive: Callable[[Ints], Floats]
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
    def precision(self) -> float:
        return self.precision_estimate.value

    @property
    def precision_range(self) -> tuple[float, float]:
        return self.precision_estimate.low, self.precision_estimate.high

    @property
    def reliability(self) -> float:
        return self.reliability_estimate.value

    @property
    def reliability_range(self) -> tuple[float, float]:
        return self.reliability_estimate.low, self.reliability_estimate.high

    @property
    def agreement(self) -> float:
        return self.panel.agreement.value if self.panel else math.nan

    @cached_property
    def views(self) -> Floats:
        """(annotators, items): each person's view, by code. NaN for a code with no answers."""
        views = np.full((self.data.n_annotators, *self.values.shape), np.nan)
        if self.panel:
            for code in self.panel.people.tolist():
                views[code] = self.panel.view(code, None).values
        return views

    @cached_property
    def direction(self) -> float:
        """The log odds, by the pairs among the answers, that high values mean more."""
        return direction_odds(self.values, self.data, self.lapse) if self.values.ndim == 1 else 0.0

    @property
    def direction_known(self) -> bool:
        return self.direction > TUNING.decisive and not self.imprecise

    def flipped(self) -> Fit:
        panel = self.panel and self.panel.flipped()
        return replace(self, values=-self.values, lower=-self.upper, upper=-self.lower, panel=panel)

    def recoded(self, data: Answers, codes: Ints) -> Fit:
        """This fit as one of `data`, in which person i has the code `codes[i]`."""
        lapse = np.full(data.n_annotators, np.nan)
        lapse[codes] = self.lapse
        return replace(self, data=data, lapse=lapse, panel=self.panel and self.panel.recoded(codes))

    def upright(self, last_seen: Floats | None = None) -> Fit:
        """Turn the high end up if that is known; else match `last_seen`; else follow the pairs."""
        if self.values.ndim > 1:
            return self
        sign = self.direction
        if abs(sign) <= TUNING.decisive and last_seen is not None:
            alike = measures.correlation(self.values[: len(last_seen)], last_seen)
            sign = np.nan_to_num(alike) or sign
        return self.flipped() if sign < 0 else self

    @property
    def n_answers(self) -> Ints:
        """How many answers each item is in."""
        return self.data.n_answers

    @cached_property
    def violations(self) -> float:
        """The share of the answers that the label contradicts."""
        return measures.violations(self.values, self.data.rows)

    def probability(self, rows: ArrayLike, lapse: ArrayLike = 0.0) -> Floats:
        """The chance of each triplet (reference, nearer, farther) at this lapse rate.

        The auto method allows for the label's uncertainty. NaN where an item has no value. It needs
        no compiled code, so any thread may call it.
        """
        return with_lapse(self.attentive(checked_rows(rows, len(self.values))), np.asarray(lapse))

    def good_enough(self, target: float = DEFAULT_TARGET) -> bool:
        """Whether every item has a value, and the precision has reached the target."""
        return bool(self.precision >= target and not self.imprecise and self._labelled == 1)

    @property
    def _labelled(self) -> float:
        """The share of the items that have a value, of those that are not barred."""
        values = self.values[~self.data.pool.barred]
        return float(np.isfinite(values).sum() / max(values.size, 1))

    def answers_needed(self, target: float = DEFAULT_TARGET) -> int | None:
        """About how many more answers from these people it takes; None while too soon to tell."""
        if self.good_enough(target):
            return 0
        if self.imprecise or not self.panel:
            return None
        return more_answers(self._so_far, self.precision, target, self._labelled)

    def annotators_needed(self, target: float = DEFAULT_TARGET) -> int | None:
        """About how many more people bring the reliability to `target`; None if that is unknown.

        Each gives as many answers as the present ones do, once their label is good enough. 0 means
        that the present people will do, if need be with more answers.
        """
        need = self.need_for(target)
        return need.annotators if need else None

    def need_for(self, target: float) -> Need | None:
        """The people and answers for that reliability. None if unknown, or if nothing would do."""
        panel = self.panel
        if not panel or panel.camps or self.imprecise or not self.reliability > 0:
            return None
        if not panel.modelled_agreement.value > 0:
            return None
        return need_for(target, panel.size, self._so_far, self.precision, self.reliability)

    @property
    def _so_far(self) -> float:
        """The number of answers, as the caller counts them."""
        return float(self.data.weights.sum()) / self.data.unit

    @property
    def imprecise(self) -> bool:
        """Whether the label is so uncertain that a few pairs would bend it, and not orient it."""
        return self.precision_estimate.low < LEAST_PRECISION


def _unknown(rows: Ints) -> Floats:
    return np.full(len(rows), np.nan)


def direction_odds(values: Floats, data: Answers, lapses: Floats) -> float:
    """The log odds that `values` rise with the construct. `lapses` are NaN where unknown.

    Anyone may be guessing, however careful they seem, so nobody's few pairs can settle it.
    """
    pairs, finite = data.with_term(PAIR), values[np.isfinite(values)]
    if not len(pairs) or not len(finite) or not finite.std():
        return 0.0
    gaps = np.nan_to_num(values[pairs.rows[:, 0]] - values[pairs.rows[:, 1]]) / finite.std()
    slips = np.fmax(lapses, TUNING.slips)[pairs.annotators]
    agreeing = with_lapse(0.5 + 0.5 * np.tanh(1.5 * gaps), slips)
    guessing = math.log(TUNING.outliers / (1 - TUNING.outliers))
    upright, inverted = (
        np.logaddexp(np.bincount(pairs.annotators, pairs.weights * np.log(2 * chances)), guessing)
        for chances in (agreeing, 1 - agreeing)
    )
    return float((upright - inverted).sum())
