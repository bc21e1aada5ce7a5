"""Fit a label to answers, from nothing."""

from collections.abc import Hashable, Iterable, Sequence

from numpy.typing import ArrayLike

from tercet.engine.answers.data import Answers, generator
from tercet.engine.answers.terms import DEFAULT, kind_named
from tercet.engine.label.camps import SEARCH_SHARE, Camps
from tercet.engine.label.multichain import MultiChain
from tercet.engine.label.problem import Problem
from tercet.engine.ordinal.fitting import fit_embedding
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.progress import Progress, no_progress, part_of

_AUTO = Method()


def fit(
    answers: ArrayLike,
    n_items: int,
    method: str = "auto",
    annotators: Iterable[Hashable] | None = None,
    seed: int = 0,
    *,
    kind: str = DEFAULT.name,
    segments: Sequence[int] | None = None,
    dimensions: int = 1,
    restarts: int | None = None,
    parameter: float | None = None,
) -> Fit:
    """Fit one value for each item to people's answers. Bad input raises `InputError`.

    Args:
        answers: A row of items for each answer, counted from 0.
        n_items: The number of items, including any that no answer names.
        method: "auto", or for triplets "ste", "tste", "gnmds" or "ckl".
        annotators: A name or number for each answer; None takes all as one person's.
        seed: The same seed gives the same result.
        kind: A row is reference, nearer, farther for "triplets"; more, less for "pairs"; most to
            least for "rankings"; and most, the others in any order, least for "best-worst".
        segments: The number of items in each video; None for one video, () for no time order.
        dimensions, restarts, parameter: As in `Method`.

    Returns:
        A `Fit`, whose `values` are the label and whose `lower` and `upper` are its 90% band.
    """
    chosen = Method(method, dimensions, restarts, parameter)
    kind_named(kind, method)  # refuses a kind that the method cannot fit
    return fit_answers(Answers.of_kind(kind, answers, n_items, annotators, segments), chosen, seed)


def fit_answers(
    data: Answers, method: Method = _AUTO, seed: int = 0, progress: Progress = no_progress
) -> Fit:
    """Fit checked answers. A seed gives one result, whatever the number of threads.

    The auto method's is also the same for any order of the answers, and any names for people.
    """
    if not len(data):
        return Fit.empty(data, method)
    rng = generator(seed)
    if method.name == "auto":
        canonical, codes = data.canonical()
        sampler = MultiChain(Problem(canonical), rng)
        sampler.search(part_of(progress, 0, SEARCH_SHARE))
        posterior = Camps().posterior(sampler, 0, part_of(progress, SEARCH_SHARE, 1))
        return posterior.fit(method).recoded(data, codes).upright()
    return fit_embedding(data, method, rng, progress).upright()
