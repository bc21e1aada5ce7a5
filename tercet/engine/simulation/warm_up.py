"""A tiny simulated study that calls every kernel of the default model."""

import numpy as np

from tercet.engine.answers.data import Answers
from tercet.engine.fitting.learner import Learner
from tercet.engine.simulation.annotators import STANDARD, make_signal


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that the first real fit is quick."""
    rows = STANDARD.answer_random(make_signal("smooth", 12), 200, np.random.default_rng(0))
    learner = Learner(12)
    learner.load(Answers.checked(rows, 12))
    learner.propose(2)
