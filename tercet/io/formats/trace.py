"""One series of values over time from a file: a person's slider, a truth or a feature."""

from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats

TRACE_FILES = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods *.arff)"
# A sample this near a trace's end still counts as on it: tools round their times.
_EDGE_S = 0.05


@dataclass(frozen=True, eq=False)
class Trace:
    name: str  # of its column or rater
    times: Floats  # seconds, rising
    values: Floats  # NaN where missing
    held: bool = False  # a value lasts until the next, and is not interpolated
    video: str = ""  # this and the construct are empty where the file does not say
    construct: str = ""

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
