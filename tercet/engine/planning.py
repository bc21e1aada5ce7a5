"""How many answers a study needs: rules of thumb fitted to simulations."""

import math

from tercet.engine.uniform import question_count
from tercet.errors import InputError

DEFAULT_TARGET = 0.95
# What a sort counts for, in triplet answers, for each of its items. It keeps the band honest.
ANSWERS_PER_SORTED_ITEM = 1.25

# A label's error, 1 - ρ², falls about as answers to this power.
_DECAY = 1.4
# Answers for each item that reach ρ = 0.95 with active questions.
_ANSWERS_PER_FRAME = 1.6
_ANSWERS_PER_UNORDERED_ITEM = 5.0
_FEWEST_ANSWERS = 80


def expected_answers(n_items: int, target: float = DEFAULT_TARGET, ordered: bool = True) -> int:
    """About how many active answers reach a correlation of `target` with the truth."""
    if n_items < 3:
        return 0
    each = _ANSWERS_PER_FRAME if ordered else _ANSWERS_PER_UNORDERED_ITEM
    answers = (_FEWEST_ANSWERS + each * n_items) * _growth(0.95, target)
    return min(_rounded(answers), question_count(n_items))


def more_answers(answers: float, reliability: float, target: float, labelled: float = 1.0) -> int:
    """About how many more answers an unfinished label needs. A share `labelled` has values."""
    needed = answers * max(_growth(reliability, target), 1.0) / labelled
    return _rounded(max(needed - answers, answers / 20, 1))


def _growth(reliability: float, target: float) -> float:
    """By what factor the answers must grow to go from one correlation to another."""
    if not 0 < target < 1:
        raise InputError(f"The target reliability must be between 0 and 1, not {target}.")
    return ((1 - reliability**2) / (1 - target**2)) ** (1 / _DECAY)


def _rounded(answers: float) -> int:
    """Up to two significant digits, and at least to ten, so as not to look exact."""
    step = 10 ** max(1, math.floor(math.log10(answers)) - 1)
    return math.ceil(answers / step) * step
