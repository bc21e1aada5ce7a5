"""The likelihood term of triplets."""

from typing import Any

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.term import BLOCK, LOG_SPREAD, MARGIN, Term
from tercet.engine.numerics.helpers import Singles, f32, fast_exp, fast_log, helper
from tercet.engine.tuning import TUNING


def _triplet_numpy(seen: Floats, slope: float, growth: float) -> Floats:
    a, b = np.sqrt((seen[0] - seen[1:]) ** 2 + TUNING.rounding)
    return slope * (b - a) / ((TUNING.spread_floor + a + b) / TUNING.typical_spread) ** growth


def _triplet_ties(seen: Floats, rng: np.random.Generator) -> Floats:
    """Options are equally near when they mirror each other about the reference, or coincide."""
    return np.where(rng.random(seen.shape[1]) < 0.7, 2 * seen[0] - seen[1], seen[1])


TRIPLET = Term("triplets", ("reference", "nearer", "farther"), _triplet_numpy, _triplet_ties)


@helper
def triplet_margins(work: Singles, size: int, slope: Any, growth: Any) -> None:
    """margin = slope (b − a) / spread ** growth, for distances a to the nearer, b to the farther.

    The spread is (floor + a + b) / typical. Growth 1 is Weber's law, and −1 is close to STE.
    """
    for t in range(size):
        to_near, to_far = work[t] - work[BLOCK + t], work[t] - work[2 * BLOCK + t]
        a = np.sqrt(to_near * to_near + f32(TUNING.rounding))
        b = np.sqrt(to_far * to_far + f32(TUNING.rounding))
        spread = f32(TUNING.spread_floor) + a + b
        log_spread = fast_log(spread * f32(1 / TUNING.typical_spread))
        gain = slope * fast_exp(-growth * log_spread)
        fading = growth * gain * (b - a) / spread
        by_near, by_far = (gain + fading) * to_near / a, (fading - gain) * to_far / b
        work[t], work[BLOCK + t], work[2 * BLOCK + t] = -by_near - by_far, by_near, by_far
        work[MARGIN + t], work[LOG_SPREAD + t] = gain * (b - a), log_spread
