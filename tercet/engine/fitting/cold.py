"""Fit a label to answers, from nothing."""

from collections.abc import Hashable, Iterable, Sequence

from numpy.typing import ArrayLike

from tercet.engine.answers.data import Answers, generator
from tercet.engine.answers.terms import kind_named
from tercet.engine.label.population import Population
from tercet.engine.label.posterior import Posterior
from tercet.engine.label.problem import Problem
from tercet.engine.ordinal.fitting import fit_embedding
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.progress import Progress, no_progress
from tercet.study import Kind


def fit(
    answers: ArrayLike,
    n_items: int,
    method: str = "auto",
    annotators: Iterable[Hashable] | None = None,
    seed: int = 0,
    *,
    kind: str = "triplets",
    segments: Sequence[int] | None = None,
    dimensions: int = 1,
    restarts: int | None = None,
    parameter: float | None = None,
) -> Fit:
    """Fit one value for each item to rows of items, counted from 0.

    A row is reference, nearer and farther for the `kind` "triplets"; more and less for "pairs";
    from most to least for "rankings"; and most, the others in any order, least for "best-worst".
    `method` is "auto", "ste", "tste", "gnmds" or "ckl". `annotators` names who gave each answer.
    `segments` holds the number of items in each video: None for one video, () for items in no
    time order. `parameter` is STE's σ, t-STE's α or CKL's μ.
    """
    chosen = Method(method, dimensions, restarts, parameter)
    checked_kind(kind, chosen)
    return fit_answers(Answers.of_kind(kind, answers, n_items, annotators, segments), chosen, seed)


def checked_kind(name: str, method: Method) -> Kind:
    kind = kind_named(name)
    if kind != Kind.TRIPLET and method.name != "auto":
        raise InputError(f'The {method.name} method takes only triplets. Fit {name} by "auto".')
    return kind


def fit_answers(
    data: Answers,
    method: Method = Method(),  # noqa: B008 (frozen)
    seed: int = 0,
    progress: Progress = no_progress,
) -> Fit:
    """The same result for the same seed, whatever the number of threads.

    The auto method's is also the same for any order of the answers, and any names for people.
    """
    if not len(data):
        return Fit.empty(data, method)
    rng = generator(seed)
    if method.name == "auto":
        canonical, codes = data.canonical()
        population = Population(Problem(canonical), rng)
        population.search(progress)
        return Posterior(population).fit(method).recoded(data, codes).upright()
    return fit_embedding(data, method, rng, progress).upright()
