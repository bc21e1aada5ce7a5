"""Fit a label to triplet answers, from nothing."""

from collections.abc import Hashable, Iterable, Sequence

from numpy.typing import ArrayLike

from tercet.engine.answers.data import Answers, generator
from tercet.engine.embeddings.fitting import fit_embedding
from tercet.engine.label.population import Population
from tercet.engine.label.posterior import Posterior
from tercet.engine.label.problem import Problem
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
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
    data = Answers.checked(triplets, n_items, annotators, segments=segments)
    return fit_answers(data, Method(method, dimensions, restarts, parameter), seed)


def fit_answers(
    data: Answers,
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
