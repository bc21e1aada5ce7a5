"""Pairs. The margin is the difference between the two values, times a slope of their own."""

from typing import Any

from tercet.arrays import Floats
from tercet.engine.answers.term import BLOCK, LOG_SPREAD, MARGIN, Term
from tercet.engine.numerics.helpers import Singles, f32, helper
from tercet.engine.tuning import TUNING


def _pair_numpy(seen: Floats, slope: float, growth: float) -> Floats:
    return TUNING.pair_slope * slope * (seen[0] - seen[1])


PAIR = Term("pairs", ("more", "less"), _pair_numpy, lambda seen, _: seen[0])


@helper
def pair_margins(work: Singles, size: int, slope: Any) -> None:
    """margin = pair_slope × slope × (more − less)."""
    gain = f32(TUNING.pair_slope) * slope
    for t in range(size):
        work[MARGIN + t], work[LOG_SPREAD + t] = gain * (work[t] - work[BLOCK + t]), 0
        work[t], work[BLOCK + t], work[2 * BLOCK + t] = gain, -gain, 0
