"""A tiny simulated study that calls every kernel of the default model."""

import numpy as np

from tercet.engine.answers.terms import BY_NAME
from tercet.engine.answers.uniform import draw_uniform
from tercet.engine.fitting.learner import Learner
from tercet.engine.simulation.annotators import STANDARD, make_signal, views_of


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that the first real fit is quick."""
    rng, learner = np.random.default_rng(0), Learner(12)
    views = views_of(make_signal("smooth", 12), 2, 0.2, rng)
    for person, view in enumerate(views):
        for width, count in ((3, 100), (2, 20)):
            for row in STANDARD.answer(view, draw_uniform(12, count, rng, width=width), rng):
                learner.tell(*row, annotator=person)
    learner.label()
    for kind in BY_NAME.values():
        learner.propose(1, kind=kind.code)
    learner.tell(*learner.ask(0), annotator=0)
    learner.tell(*learner.ask(), annotator=1)
    learner.label()
