"""One series of values over time from a file: a person's slider, a truth or a feature."""

from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats

TRACE_FILES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods *.arff)"
# A sample this near a trace's end still counts as on it: tools round their times.
_EDGE_S = 0.05
_SAME_S = 0.001
_PLACES_IN_A_RANGE = (np.arange(32) + 0.5) / 32


@dataclass(frozen=True, eq=False)
class Trace:
    name: str  # of its column or rater
    times: Floats  # seconds, rising
    values: Floats  # NaN where missing
    held: bool = False  # a value lasts until the next, and is not interpolated
    video: str = ""  # this and the construct are empty where the file does not say
    construct: str = ""
    ends: Floats | None = None  # where each value is of a segment, which starts at its time

    @property
    def step_s(self) -> float:
        return float(np.median(np.diff(self.times))) if len(self.times) > 1 else np.inf

    def at(self, times: Floats) -> Floats:
        """Its values at other times, and NaN outside it."""
        # Rounded, or 0.1 * 3 would fall between two rows, one of them perhaps missing.
        own, times = self.times.round(6), times.round(6)
        if self.held:
            values = self.values[(np.searchsorted(own, times, "right") - 1).clip(0)]
        else:
            values = np.interp(times, own, self.values)
        return np.where((times >= own[0] - _EDGE_S) & (times <= own[-1] + _EDGE_S), values, np.nan)

    def is_by_range(self, starts: Floats, ends: Floats) -> bool:
        """Whether it has one value for each of these ranges, and no course within them."""
        if len(starts) == len(self.times) and np.allclose(starts, self.times, 0, _SAME_S):
            return True
        first, stop = np.searchsorted(self.times, [starts - _SAME_S, ends - _SAME_S])
        return bool((stop - first == 1).all())

    def over(self, starts: Floats, ends: Floats) -> Floats:
        """Its value for each range: the one that it gives, or else its mean."""
        if self.is_by_range(starts, ends):
            return self.values[np.searchsorted(self.times, starts - _SAME_S)]
        return self.mean_over(starts, ends)

    def mean_over(self, starts: Floats, ends: Floats) -> Floats:
        """NaN for a range in which most of it is missing."""
        values = self.at(starts[:, None] + (ends - starts)[:, None] * _PLACES_IN_A_RANGE)
        counts = np.isfinite(values).sum(axis=1)
        return np.nansum(values, axis=1) / np.where(2 * counts >= values.shape[1], counts, np.nan)
