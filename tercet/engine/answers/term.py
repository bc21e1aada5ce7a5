"""What a likelihood term is, and the layout of the block that its kernel works on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tercet.arrays import Floats
from tercet.engine.numerics.helpers import f32, helper

# Kernels work on a block of answers at a time, laid out in one array as rows of BLOCK numbers:
# each item's value, which a term replaces by the margin's derivative in it, and then these.
BLOCK, WIDEST = 256, 3
MARGIN, LOG_SPREAD, LAPSE, CHANCE, RISE, WORK_SIZE = range(
    WIDEST * BLOCK, (WIDEST + 6) * BLOCK, BLOCK
)


@dataclass(frozen=True)
class Term:
    """Turns the values of an answer's items into its margin: its log odds without lapses."""

    name: str
    columns: tuple[str, ...]
    # The margins in plain numpy, from a row of values for each column, the slope and the growth.
    margins: Callable[[Floats, float, float], Floats]
    # From values for all columns but the last, values for the last that make the margin 0.
    ties: Callable[[Floats, np.random.Generator], Floats]

    @property
    def width(self) -> int:
        return len(self.columns)


@helper
def with_lapse(attentive: Any, lapse: Any) -> Any:
    """The chance of an answer from someone who tosses a coin at twice the lapse rate."""
    return lapse + (f32(1) - f32(2) * lapse) * attentive
