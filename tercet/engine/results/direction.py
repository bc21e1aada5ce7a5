"""Which way up the pairs among some answers say that a label is."""

import math

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.data import Answers
from tercet.engine.answers.pair import PAIR
from tercet.engine.answers.term import with_lapse
from tercet.engine.tuning import TUNING


def direction_odds(values: Floats, data: Answers, lapses: Floats) -> float:
    """The log odds that `values` rise with the construct. `lapses` are NaN where unknown.

    Anyone may be guessing, however careful they seem, so nobody's few pairs can settle it.
    """
    pairs, finite = data.judged_by(PAIR), values[np.isfinite(values)]
    if not len(pairs) or not len(finite) or not finite.std():
        return 0.0
    gaps = np.nan_to_num(values[pairs.rows[:, 0]] - values[pairs.rows[:, 1]]) / finite.std()
    slips = np.fmax(lapses, TUNING.slips)[pairs.annotators]
    agreeing = with_lapse(0.5 + 0.5 * np.tanh(1.5 * gaps), slips)
    guessing = math.log(TUNING.outliers / (1 - TUNING.outliers))
    upright, inverted = (
        np.logaddexp(np.bincount(pairs.annotators, pairs.weights * np.log(2 * chances)), guessing)
        for chances in (agreeing, 1 - agreeing)
    )
    return float((upright - inverted).sum())
