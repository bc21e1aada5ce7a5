"""The likelihood terms, and the engine's one table from a kind of answer to its behaviour."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.uniform import Draw, draw_sets, draw_uniform, question_keys, set_keys
from tercet.engine.numerics.helpers import Singles, f32, fast_exp, fast_log, helper
from tercet.engine.tuning import TUNING
from tercet.errors import InputError
from tercet.study import Kind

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


class Encoding(NamedTuple):
    """How the engine takes one kind of answer. Other modules ask this, and name no kind."""

    code: Kind
    term: Term
    name: str = ""  # as `tercet.fit` takes it, if it does
    published: bool = False  # an answer is one triplet, which STE and its relatives can fit
    whole_set: bool = False  # an answer orders a set of items, and enters as the pairs implied
    ends_only: bool = False  # only the first and the last of that order are known
    from_bins: bool = False  # a row's first two items shared a bin

    def keys(self, questions: Any) -> Ints:
        """One number for each question, the same however its items are presented."""
        return set_keys(questions) if self.whole_set else question_keys(questions)

    def width(self, set_size: int) -> int:
        """The number of items in a question."""
        return set_size if self.whole_set else self.term.width

    @property
    def draw(self) -> Draw:
        return draw_sets if self.whole_set else draw_uniform


DEFAULT = Encoding(Kind.TRIPLET, TRIPLET, "triplets", published=True)
DIRECTION = Encoding(Kind.PAIR, PAIR, "pairs")  # asked among others, to tell which end is high
_TABLE = (
    DEFAULT,
    DIRECTION,
    Encoding(Kind.SORT, TRIPLET, from_bins=True),
    Encoding(Kind.RANKING, PAIR, "rankings", whole_set=True),
    Encoding(Kind.RANKING, PAIR, "best-worst", whole_set=True, ends_only=True),
    Encoding(Kind.ODD, TRIPLET),
)
BY_CODE = {kind.code: kind for kind in _TABLE if not kind.ends_only}
BY_NAME = {kind.name: kind for kind in _TABLE if kind.name}


def kind_named(name: str, method: str = "auto") -> Encoding:
    """The kind with this public name, if `method` can fit it."""
    if name not in BY_NAME:
        raise InputError(f"Unknown kind {name!r}: choose from {', '.join(BY_NAME)}.")
    if method != "auto" and not BY_NAME[name].published:
        raise InputError(f'The {method} method takes only triplets. Fit {name} by "auto".')
    return BY_NAME[name]


def kinds_of(term: Term) -> list[Kind]:
    return [code for code, kind in BY_CODE.items() if kind.term is term]


@helper
def margins(kind: int, work: Singles, size: int, slope: Any, growth: Any) -> None:
    """Call the kernel of this kind's term. It repeats the table, which a kernel cannot read."""
    if kind == Kind.PAIR.value or kind == Kind.RANKING.value:
        pair_margins(work, size, slope)
    else:
        triplet_margins(work, size, slope, growth)
