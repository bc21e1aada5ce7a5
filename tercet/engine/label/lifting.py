"""How much likelier the answers become if some items are moved, averaged over posterior draws."""

from typing import NamedTuple

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.likelihood import Noise, evaluate_block
from tercet.engine.answers.terms import BLOCK, CHANCE, LAPSE, WIDEST, WORK_SIZE
from tercet.engine.label.metropolis import AnswerIndex
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, fast_log

_HOPELESS = -12.0  # nats; once every draw has lost as much, further answers are not looked at


class Lifts(NamedTuple):
    """Lift h adds `amounts[k]` to `items[k]`, for k from `starts[h]` up to `starts[h + 1]`."""

    starts: Ints
    items: Ints
    amounts: Floats


@kernel
def bayes_factors(draws: Singles, lifts: Lifts, index: AnswerIndex, noise: Noise) -> Floats:
    """For each lift, the mean over the draws of the likelihood with it over that without it.

    `draws` has a row an item, and at most BLOCK / 2 columns.
    """
    starts, items, amounts = lifts
    packed, offsets, answers = index
    count, factors = draws.shape[1], np.zeros(len(starts) - 1)
    work, gains = np.zeros(WORK_SIZE, np.float32), np.empty(count, np.float32)
    added, counted_for = np.zeros(len(draws), np.float32), np.full(len(packed.rows), -1)
    for lift in range(len(factors)):
        gains[:], best = 0, 0.0
        for k in range(starts[lift], starts[lift + 1]):
            added[items[k]] = amounts[k]
        for item in items[starts[lift] : starts[lift + 1]]:
            for answer in answers[offsets[item] : offsets[item + 1]]:
                if counted_for[answer] == lift or best < _HOPELESS or not packed.weights[answer]:
                    continue
                counted_for[answer], run = lift, 0
                while answer >= packed.runs[run, 2]:
                    run += 1
                # One block holds the draws as they are, and then the lifted ones.
                for place in range(WIDEST):
                    shown = packed.rows[answer, place]
                    for s in range(count):
                        work[place * BLOCK + s] = draws[shown, s]
                        work[place * BLOCK + count + s] = draws[shown, s] + added[shown]
                for s in range(2 * count):
                    work[LAPSE + s] = noise.lapses[answer]
                evaluate_block(packed.runs[run, 0], work, 2 * count, noise.slope, noise.growth)
                weight, best = packed.weights[answer], -np.inf
                for s in range(count):
                    gains[s] += weight * fast_log(work[CHANCE + count + s] / work[CHANCE + s])
                for s in range(count):
                    best = max(best, gains[s])
        for k in range(starts[lift], starts[lift + 1]):
            added[items[k]] = 0
        for s in range(count):
            factors[lift] += np.exp(min(np.float64(gains[s]), 50.0)) / count
    return factors
