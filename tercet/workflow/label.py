"""A construct's label, as pages, questions and exports all take it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.results.fit import Fit

# From this precision on, a label can tell which questions are easy.
_TRUSTED = 0.85
# Of the chance that an item cannot be rated: from when it is looked into, has no value, and is no
# longer asked about.
DOUBTED_ABOVE, EMPTY_ABOVE, BARRED_ABOVE = 0.1, 0.5, 0.9


@dataclass(frozen=True, eq=False)
class Label:
    """A value per item with its 90% band. NaN marks what the answers do not support."""

    construct: int
    values: Floats
    lower: Floats
    upper: Floats
    direction_known: bool
    fit: Fit  # the same way up, on the engine's scale
    n_answers: NDArray[np.int64]  # how many answers each item is in
    unratable_chance: Floats
    has_gap: bool = False  # sorts alone cannot tell how its two parts lie to each other
    factor: float | Floats = 1.0  # the values are the fit's, less the origin, times the factor
    origin: float | Floats = 0.0
    scale_margin: float | Floats = 0.0  # what an uncertain scale adds to bands, in the fit's units

    @property
    def precision(self) -> float:
        return self.fit.precision

    @property
    def reliability(self) -> float:
        return self.fit.reliability

    @property
    def reliability_range(self) -> tuple[float, float]:
        return self.fit.reliability_range

    @property
    def agreement(self) -> float:
        return self.fit.agreement

    @cached_property
    def unratable(self) -> Mask:
        return self.unratable_chance > EMPTY_ABOVE

    @property
    def trusted(self) -> bool:
        return self.precision >= _TRUSTED

    @property
    def views(self) -> Floats:
        """(annotators, items), on the label's scale."""
        return (self.fit.views - self.origin) * self.factor

    def view(self, annotator: int, items: Ints | None = None) -> Self:
        """As one person sees it, at least at `items`. Without views, the label itself."""
        data, panel = self.fit.data, self.fit.panel
        if panel is None:
            return self
        values, lower, upper = (np.array(panel.view(annotator, items)) - self.origin) * self.factor
        n_answers = data.subset(np.flatnonzero(data.annotators == annotator)).n_answers
        values[self.unratable] = lower[self.unratable] = upper[self.unratable] = np.nan
        view = replace(self, values=values, lower=lower, upper=upper, n_answers=n_answers)
        return view.widened(self.scale_margin * self.factor)

    def widened(self, margin: float | Floats) -> Self:
        """With the error of its scale, as half a 90% band, added to the band in quadrature."""
        below, above = (np.hypot(edge - self.values, margin) for edge in (self.lower, self.upper))
        label = replace(self, lower=self.values - below, upper=self.values + above)
        return replace(label, scale_margin=margin / self.factor)

    @property
    def runs(self) -> list[slice]:
        """The items of each scale: all of them, or each video's."""
        return [slice(*ends) for ends in pairwise(self.fit.data.pool.edges.tolist())]

    def scaled(self, scale: str = "standard") -> Self:
        """To mean 0 and SD 1 ("standard"), or to run from 0 to 1 ("unit")."""
        ways = [_factor_and_origin(self.values[run], scale) for run in self.runs]
        return self.mapped(*ways[0]) if len(ways) == 1 else self.mapped_by_run(ways)

    def mapped_by_run(self, factors_and_origins: Sequence[tuple[float, Any]]) -> Self:
        return self.mapped(*np.array(factors_and_origins)[self.fit.data.pool.scale_of].T)

    def between(self, low: float, high: float) -> Self:
        return self.scaled("unit").mapped(high - low, -low / (high - low))

    def flipped(self) -> Self:
        turned = replace(self, fit=self.fit.flipped(), origin=-self.origin)
        return replace(turned, values=-self.values, lower=-self.upper, upper=-self.lower)

    def mapped(self, factor: float | Floats, origin: float | Floats) -> Self:
        values, lower, upper = (
            (part - origin) * factor for part in (self.values, self.lower, self.upper)
        )
        origin, factor = self.origin + origin / self.factor, self.factor * factor
        return replace(self, values=values, lower=lower, upper=upper, factor=factor, origin=origin)


def _factor_and_origin(values: Floats, scale: str) -> tuple[float, Any]:
    known = values[np.isfinite(values).all(axis=tuple(range(1, values.ndim)))]
    if not known.size or not np.ptp(known):
        return np.nan, 0.0
    # The axes of a map share one unit, or its distances would change.
    if scale == "standard":
        return 1 / np.sqrt(known.var(axis=0).mean()), known.mean(axis=0)
    return 1 / np.ptp(known, axis=0).max(), known.min(axis=0)


def extremes(values: Floats, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Up to `count` items from each end, the most extreme first."""
    order = np.argsort(values)[: np.isfinite(values).sum()]
    count = min(count, (len(order) + 2) // 4)
    return order[:count], order[::-1][:count]
