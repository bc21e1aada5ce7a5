"""Which items cannot be rated, going by the questions that people could not answer.

A question that holds such an item is nearly always refused, and any other at its person's own
rate. Such items come alone or in stretches of time. The model is a noisy-OR over a hidden
Markov chain, solved by loopy belief propagation.
"""

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.numerics.compiled import kernel

_ALONE = 0.01  # the chance of an item outside a stretch
_STRETCH_STARTS, _STRETCH_ENDS = 0.002, 0.03  # from one item to the next
# One answered question must outweigh several refusals: people also refuse to choose between equals,
# and a long calm stretch is full of those.
_ANSWERED_ANYWAY, _BY_WHO_NEVER_REFUSES = 0.005, 0.5
_MARK = np.log(300)
_ROUNDS = 12


def unratable_chances(
    items: Ints, source: Ints, refused: Mask, people: Ints, marked: Ints, segment_of: Ints
) -> Floats:
    """Each item's posterior chance of not being ratable.

    `items[i]` was in question `source[i]`, which has an entry in `refused` and `people`. `marked`
    has an item once for each time that someone said outright that it is not ratable.
    """
    n_items, n_people = len(segment_of), people.max(initial=0) + 1
    answered, refusals = (np.bincount(people, each, n_people) for each in (~refused, refused))
    anyway = np.where(refusals > 0, _ANSWERED_ANYWAY, _BY_WHO_NEVER_REFUSES)
    told = ~refused[source]
    fixed = np.bincount(items[told], np.log(anyway)[people[source[told]]], n_items)
    fixed = fixed + _MARK * np.bincount(marked, minlength=n_items)
    items, (asked, source) = items[~told], np.unique(source[~told], return_inverse=True)
    people, unexplained = people[asked], refusals
    messages = np.zeros(len(items))
    odds = _over_time(fixed, segment_of)
    for _ in range(_ROUNDS):
        usual = ((unexplained + 0.2) / (unexplained + answered + 4))[people]
        ratable = -np.logaddexp(0, odds[items] - messages)
        whole = np.bincount(source, ratable, len(asked))
        others = np.exp(whole[source] - ratable)
        messages += (-np.log1p(others * (usual[source] - 1)) - messages) / 2
        by_habit = np.exp(whole) * usual
        unexplained = np.bincount(people, by_habit / (by_habit - np.expm1(whole)), n_people)
        odds = _over_time(fixed + np.bincount(items, messages, n_items), segment_of)
    return 0.5 + 0.5 * np.tanh(odds / 2)


@kernel
def _over_time(evidence: Floats, segment_of: Ints) -> Floats:
    """Each item's posterior log odds from all log likelihood ratios, by forward-backward."""
    count, usual = len(evidence), _STRETCH_STARTS / _STRETCH_ENDS
    ratios = np.exp(np.minimum(np.maximum(evidence, -40), 40))
    outside = 1 - _ALONE + _ALONE * ratios
    from_side = np.full((2, count), usual)  # the odds of a stretch, by the items on one side
    for t in range(1, count):
        for side, at, last in ((0, t, t - 1), (1, count - 1 - t, count - t)):
            if segment_of[at] == segment_of[last]:
                odds = from_side[side, last] * ratios[last] / outside[last]
                inside = odds * (1 - _STRETCH_ENDS) + _STRETCH_STARTS
                from_side[side, at] = inside / (odds * _STRETCH_ENDS + 1 - _STRETCH_STARTS)
    return np.log(ratios * (from_side[0] * from_side[1] / usual + _ALONE) / (1 - _ALONE))
