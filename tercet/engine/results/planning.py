"""How many answers a study needs: rules of thumb fitted to simulations."""

import math
from typing import NamedTuple

from tercet.engine.answers.uniform import question_count
from tercet.engine.results.panel import spearman_brown
from tercet.engine.tuning import TUNING
from tercet.errors import InputError

DEFAULT_TARGET = 0.95
# Shares of the error, 1 − ρ², that a target allows. Advice aims at the first, so that it usually
# comes true. More answers from the same people are advised only if they may leave the second.
_AIM, _LEAST_LEFT = 0.75, 0.25


class Need(NamedTuple):
    """What it takes to reach a reliability."""

    annotators: int  # how many more
    answers: int  # from each person in all if there are new ones; else how many more altogether


def expected_answers(
    n_items: int, target: float = DEFAULT_TARGET, ordered: bool = True, people: int = 1
) -> int:
    """About how many active answers, in all, reach a precision of `target`."""
    if n_items < 3:
        return 0
    each = TUNING.answers_per_frame if ordered else TUNING.answers_per_unordered_item
    answers = (TUNING.fewest_answers + each * n_items) * _growth(0.95, target)
    answers *= min(people, TUNING.crowd) ** TUNING.cost_of_people
    return min(_rounded(answers), question_count(n_items))


def best_reliability(people: int, agreement: float = TUNING.usual_agreement) -> float:
    """The reliability that this many people would give with endless answers."""
    return math.sqrt(spearman_brown(agreement, people))


def more_answers(answers: float, precision: float, target: float, labelled: float = 1.0) -> int:
    """About how many more answers an unfinished label needs. A share `labelled` has values."""
    needed = answers * max(_growth(precision, target), 1.0) / labelled
    return _rounded(max(needed - answers, answers / 20, 1))


def more_annotators(people: float, ceiling: float, target: float) -> int:
    """How many more people reach `target`, if these give `ceiling` with endless answers."""
    needed = people * (1 / min(ceiling, 1) ** 2 - 1) / _error_at(target) * target**2
    return max(math.ceil(needed - people - 0.05), 0)


def need_for(
    target: float, people: float, answers: float, precision: float, reliability: float
) -> Need:
    """All that brings a label's reliability up to `target`."""
    allowed, ceiling = _error_at(target), min(reliability / precision, 1)
    aim = 1 - _AIM * allowed  # a squared correlation
    if reliability >= target:
        return Need(0, 0)
    if (left := 1 - aim / ceiling**2) > _LEAST_LEFT * allowed:
        # Near its end, the error falls only in proportion to the answers.
        return Need(0, _rounded(answers * max((1 - precision**2) / left - 1, 0.1)))
    # Everyone gives as many answers as bring the present people's precision to the target. A new
    # person then brings their own noise as well as their own view, so Spearman-Brown applies to
    # the reliability itself, and not to its ceiling.
    each = answers / people * max(_growth(precision, target), 1)
    reached = max(reliability, ceiling * target)
    needed = people * (1 / reached**2 - 1) / (1 / aim - 1)
    return Need(max(math.ceil(needed - people), 1), _rounded(each))


def _growth(precision: float, target: float) -> float:
    """By what factor the answers must grow to go from one correlation to another."""
    return ((1 - precision**2) / _error_at(target)) ** (1 / TUNING.decay)


def _error_at(target: float) -> float:
    if not 0 < target < 1:
        raise InputError(f"The target must be between 0 and 1, not {target}.")
    return 1 - target**2


def _rounded(answers: float) -> int:
    """Up to two significant digits, and at least to ten, so as not to look exact."""
    step = 10 ** max(1, math.floor(math.log10(answers)) - 1)
    return math.ceil(answers / step) * step
