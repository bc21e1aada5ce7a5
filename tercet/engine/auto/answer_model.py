"""How people answer, in the auto method. Values are in standard deviations of the label.

With distances a to the item chosen and b to the other,

    margin = slope (b - a) / spread ** growth,      spread = (FLOOR + a + b) / TYPICAL
    chance = lapse + (1 - 2 lapse) logistic(margin)

Growth 0 is a logistic in plain distances, 1 is Weber's law, and -1 is close to STE.
"""

from typing import Any

import numpy as np

from tercet.engine.compiled import f32, fast_exp, fast_log, helper
from tercet.engine.triplets import Floats

# Rounds off the corner of |x|, which would trip the optimiser.
ROUNDING = 0.05**2
FLOOR = 0.5
TYPICAL = 2.5


@helper
def answer_terms(near: Any, far: Any, slope: Any, growth: Any) -> tuple[Any, Any, Any, Any, Any]:
    """From float32 squared distances: the margin, its logistic, twice its derivative in each
    squared distance, and the log of the spread."""
    a, b = np.sqrt(near + f32(ROUNDING)), np.sqrt(far + f32(ROUNDING))
    spread = f32(FLOOR) + a + b
    log_spread = fast_log(spread * f32(1 / TYPICAL))
    gain = slope * fast_exp(-growth * log_spread)
    margin = gain * (b - a)
    fading = growth * margin / spread
    attentive = f32(1) / (f32(1) + fast_exp(-min(max(margin, f32(-20)), f32(20))))
    return margin, attentive, (-gain - fading) / a, (gain - fading) / b, log_spread


@helper
def answer_chance(to_near: Any, to_far: Any, slope: Any, growth: Any, lapse: Any) -> Any:
    """The chance of an answer, from the reference's float32 differences to the two options."""
    attentive = answer_terms(to_near * to_near, to_far * to_far, slope, growth)[1]
    return lapse + (f32(1) - f32(2) * lapse) * attentive


def attentive_chance(to_near: Floats, to_far: Floats, slope: float, growth: float) -> Floats:
    """`answer_chance` with no lapses, in plain numpy."""
    a, b = np.sqrt(to_near**2 + ROUNDING), np.sqrt(to_far**2 + ROUNDING)
    margin = slope * (b - a) / ((FLOOR + a + b) / TYPICAL) ** growth
    return 0.5 + 0.5 * np.tanh(margin / 2)
