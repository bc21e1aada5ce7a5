"""Starting values: spectral guesses, each optimised by L-BFGS under a simpler, one-view model."""

from functools import partial

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.likelihood import Noise, Packed, loss
from tercet.engine.answers.terms import BY_CODE, TRIPLET
from tercet.engine.label.problem import Problem
from tercet.engine.label.views import State
from tercet.engine.numerics import banded
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Unsigned
from tercet.engine.numerics.optimiser import Minimum, minimise
from tercet.engine.tuning import TUNING

# How many items a guess is smoothed over. Smoothing finds structure in few answers, but misleads
# where neighbours are unrelated.
_WIDTHS = (2.0, 0.0, 5.0, 1.0)
_POWER_STEPS = 25
_MODE_STEPS = 25
_CAUTIOUS_LINK = (2.0, 0.0)
_CAUTIOUS_LAPSE = 0.05


def fresh_start(problem: Problem, attempt: int, rng: np.random.Generator) -> State:
    """The start of a new chain. Attempts vary the guess, and the first are the most promising."""
    return start_from(problem, _pooled_start(problem, attempt, rng))


def start_from(problem: Problem, label: Floats) -> State:
    """A state whose shared part is `label`, and whose residuals are 0."""
    angles = np.full(len(problem.codes), TUNING.first_angle * problem.has_views)
    residual = np.zeros(len(problem.sites.items), np.float32)
    return State(problem.standardised(label), residual, angles)


def _pooled_start(problem: Problem, attempt: int, rng: np.random.Generator) -> Floats:
    """A label that takes all answers as one person's. `attempt` cycles through the methods."""
    band = smoothness(problem.n_lags, _WIDTHS[attempt % len(_WIDTHS)])
    binned = [code for code, kind in BY_CODE.items() if kind.from_bins]
    if attempt % 3 == 1 and np.isin(problem.data.kinds, binned).any():
        from tercet.engine.attributes.spectral import order_by_bins

        # Sorts of similar items say nothing of distant ones, which the eigenvectors below rely on.
        guess = order_by_bins(problem.data.with_term(TRIPLET), attempt % 2 == 0, rng)
        return _posterior_mode(problem, band, guess)
    only_pairs = len(problem.pairs.runs) == len(problem.packed.runs)
    if len(problem.pairs.runs) and (attempt % 4 != 3 or only_pairs):
        # The likelihood of pairs has no folded modes, so their fit is the best guess.
        pairs = problem.one_view._replace(runs=problem.pairs.runs)
        guess = _posterior_mode(problem, band, 0.1 * rng.standard_normal(len(band)), pairs)
        return _posterior_mode(problem, band, guess)
    first, second = _leading_vectors(problem, band, rng)
    # The second vector is usually the first one folded, but rare extremes can swap the two.
    turn = 0.0 if attempt < len(_WIDTHS) else rng.uniform(0, np.pi)
    return _posterior_mode(problem, band, np.cos(turn) * first + np.sin(turn) * second)


def smoothness(n_lags: Ints, width: float) -> Floats:
    """The precision of an AR(1) process of variance 1 that smooths over about `width` items."""
    rho = np.exp(-0.5 / width) if width else 0.0
    table = np.array([[0, 0, 0, 0, 1], [rho, 0, 0, 0, np.sqrt(1 - rho**2)]])
    return banded.precision(table.T.copy(), np.ones_like(n_lags), n_lags)


def _leading_vectors(problem: Problem, band: Floats, rng: np.random.Generator) -> Floats:
    """Two leading eigenvectors of the smoothed similarity matrix, by power iteration."""
    data = problem.data.with_term(TRIPLET)
    # Actively chosen questions are close calls, which say little about the broad shape.
    weights = data.weights * np.where(data.random, 1.0, 0.3)
    factor = banded.factorise(band, np.zeros(data.n_items))
    vectors = rng.standard_normal((2, data.n_items))
    for _ in range(_POWER_STEPS):
        for index, vector in enumerate(vectors):
            product = _similarity_times(data.rows.view(np.uint64), weights, vector)
            smoothed = banded.solve(factor, product - product.mean(), banded.NO_NORMALS)
            # Adding the vector itself favours the positive eigenvalues over the negative.
            vector = vector + problem.standardised(smoothed)
            if index:
                vector -= vectors[0] * (vectors[0] @ vector) / (vectors[0] @ vectors[0] + 1e-12)
            vectors[index] = problem.standardised(vector)
    return vectors


@kernel
def _similarity_times(rows: Unsigned, weights: Floats, vector: Floats) -> Floats:
    """The similarity matrix times a vector: +1 links a reference to the nearer, -1 the farther."""
    product = np.zeros(len(vector))
    for t in range(len(rows)):
        reference, nearer, farther = rows[t, 0], rows[t, 1], rows[t, 2]
        product[reference] += weights[t] * (vector[nearer] - vector[farther])
        product[nearer] += weights[t] * vector[reference]
        product[farther] -= weights[t] * vector[reference]
    return product


def _posterior_mode(
    problem: Problem, band: Floats, guess: Floats, packed: Packed | None = None
) -> Floats:
    """A standardised local mode near `guess`, whose extremes are first drawn in."""
    return problem.standardised(mode_near(problem, band, np.tanh(guess), packed).point)


def mode_near(
    problem: Problem,
    band: Floats,
    start: Floats,
    packed: Packed | None = None,
    steps: int = _MODE_STEPS,
    share: float = 1.0,
) -> Minimum:
    """A local mode with fixed noise and the normal prior of precision `band`.

    `packed` may hold only some of the answers, which have this `share` of the weight of all.
    """
    noise = cautious_noise(problem)

    def objective(values: Floats) -> tuple[float, Floats]:
        value, gradient = loss(values.astype(np.float32), packed or problem.one_view, noise, True)
        prior_gradient = banded.multiply(band, values)
        return value + float(values @ prior_gradient) / 2, gradient + prior_gradient

    factor = banded.factorise(band, problem.data.n_answers.astype(np.float64) * share / 2)
    precondition = partial(banded.solve, factor, normals=banded.NO_NORMALS)
    return minimise(objective, start, precondition, steps, tolerance=1e-4)


def cautious_noise(problem: Problem) -> Noise:
    return Noise(*_CAUTIOUS_LINK, np.full(len(problem.data), _CAUTIOUS_LAPSE, np.float32))
