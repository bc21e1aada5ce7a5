"""Fit a label to triplet answers, from nothing."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from tercet.engine.auto.population import Population
from tercet.engine.auto.posterior import Posterior
from tercet.engine.auto.problem import Problem
from tercet.engine.embedding import fit_embedding
from tercet.engine.learner import Learner
from tercet.engine.method import Method
from tercet.engine.result import Fit
from tercet.engine.simulated import STANDARD, make_signal
from tercet.engine.triplets import Triplets, generator
from tercet.progress import Progress, no_progress


def fit(
    triplets: ArrayLike,
    n_items: int,
    method: str = "auto",
    annotators: Iterable[Hashable] | None = None,
    seed: int = 0,
    *,
    segments: Sequence[int] | None = None,
    dimensions: int = 1,
    restarts: int | None = None,
    parameter: float | None = None,
) -> Fit:
    """Fit one value for each item to rows of reference, nearer and farther, counted from 0.

    `method` is "auto", "ste", "tste", "gnmds" or "ckl". `annotators` names who gave each answer.
    `segments` holds the number of items in each video: None for one video, () for items in no
    time order. `parameter` is STE's σ, t-STE's α or CKL's μ.
    """
    data = Triplets.checked(triplets, n_items, annotators, segments=segments)
    return fit_triplets(data, Method(method, dimensions, restarts, parameter), seed)


def fit_triplets(
    data: Triplets,
    method: Method = Method(),  # noqa: B008 (frozen)
    seed: int = 0,
    progress: Progress = no_progress,
) -> Fit:
    """The same result for the same seed, whatever the number of threads."""
    if not len(data):
        return Fit.empty(data, method)
    rng = generator(seed)
    if method.name == "auto":
        population = Population(Problem(data), rng)
        population.search(progress)
        return Posterior(population).fit(method)
    return fit_embedding(data, method, rng, progress)


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that the first real fit is quick."""
    rows = STANDARD.answer_random(make_signal("smooth", 12), 200, np.random.default_rng(0))
    learner = Learner(12)
    learner.load(Triplets.checked(rows, 12))
    learner.propose(2)
