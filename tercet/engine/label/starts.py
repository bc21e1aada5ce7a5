"""Where chains start: spectral guesses, each taken to the nearest mode of a simple model."""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.likelihood import Sheet, loss
from tercet.engine.answers.triplet import TRIPLET
from tercet.engine.label.problem import Problem
from tercet.engine.label.views import State
from tercet.engine.numerics import banded
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Unsigned
from tercet.engine.numerics.optimiser import minimise
from tercet.engine.tuning import TUNING
from tercet.study import Kind

# How many items a guess is smoothed over. Smoothing finds structure in few answers, but misleads
# where neighbours are unrelated.
_WIDTHS = (2.0, 0.0, 5.0, 1.0)
_POWER_STEPS = 25
_CLIMB_STEPS = 25
_CAUTIOUS_SHAPE = (2.0, 0.0)
_CAUTIOUS_LAPSE = 0.05


def fresh_start(problem: Problem, attempt: int, rng: np.random.Generator) -> State:
    """The first attempts are the likeliest to be right."""
    return start_from(problem, _pooled_start(problem, attempt, rng))


def start_from(problem: Problem, label: Floats) -> State:
    """With everyone's view at the label, and free to leave it."""
    angles = np.full(len(problem.codes), TUNING.first_angle * problem.has_views)
    return State(
        problem.standardised(label), np.zeros(len(problem.slots.items), np.float32), angles
    )


def _pooled_start(problem: Problem, attempt: int, rng: np.random.Generator) -> Floats:
    band = _smoothness(problem.history, _WIDTHS[attempt % len(_WIDTHS)])
    if attempt % 3 == 1 and Kind.SORT in problem.data.kinds:
        from tercet.engine.attributes.spectral import order_by_bins

        # Sorts of near neighbours say nothing of far items, which the vectors below go by.
        return _climb(
            problem, band, order_by_bins(problem.data.judged_by(TRIPLET), attempt % 2 == 0, rng)
        )
    only_pairs = len(problem.pairs.runs) == len(problem.sheet.runs)
    if len(problem.pairs.runs) and (attempt % 4 != 3 or only_pairs):
        # Pairs cannot fold a label, so whatever they say is the best guess.
        pairs = problem.pooled._replace(runs=problem.pairs.runs)
        return _climb(
            problem, band, _climb(problem, band, 0.1 * rng.standard_normal(len(band)), pairs)
        )
    first, second = _leading_vectors(problem, band, rng)
    # The second vector is usually the first one folded, but rare extremes can swap the two.
    turn = 0.0 if attempt < len(_WIDTHS) else rng.uniform(0, np.pi)
    return _climb(problem, band, np.cos(turn) * first + np.sin(turn) * second)


def _smoothness(history: Ints, width: float) -> Floats:
    """The precision of a unit-variance process whose memory lasts about `width` items."""
    carry = np.exp(-0.5 / width) if width else 0.0
    table = np.array([[0, 0, 0, 0, 1], [carry, 0, 0, 0, np.sqrt(1 - carry**2)]])
    return banded.precision(table.T.copy(), np.ones_like(history), history)


def _leading_vectors(problem: Problem, band: Floats, rng: np.random.Generator) -> Floats:
    """Of the smoothed matrix with +1 between a reference and the nearer item, -1 the farther."""
    data = problem.data.judged_by(TRIPLET)
    # Actively chosen questions are close calls, which say little about the broad shape.
    weights = data.weights * np.where(data.random, 1.0, 0.3)
    factor = banded.factorise(band, np.zeros(data.n_items))
    vectors = rng.standard_normal((2, data.n_items))
    for _ in range(_POWER_STEPS):
        for index, vector in enumerate(vectors):
            pulled = _agreement(data.rows.view(np.uint64), weights, vector)
            smoothed = banded.solve(factor, pulled - pulled.mean(), banded.NO_NORMALS)
            # Adding the vector itself favours the positive eigenvalues over the negative.
            vector = vector + problem.standardised(smoothed)
            if index:
                vector -= vectors[0] * (vectors[0] @ vector) / (vectors[0] @ vectors[0] + 1e-12)
            vectors[index] = problem.standardised(vector)
    return vectors


@kernel
def _agreement(rows: Unsigned, weights: Floats, vector: Floats) -> Floats:
    pulled = np.zeros(len(vector))
    for t in range(len(rows)):
        reference, nearer, farther = rows[t, 0], rows[t, 1], rows[t, 2]
        pulled[reference] += weights[t] * (vector[nearer] - vector[farther])
        pulled[nearer] += weights[t] * vector[reference]
        pulled[farther] -= weights[t] * vector[reference]
    return pulled


def _climb(problem: Problem, band: Floats, guess: Floats, sheet: Sheet | None = None) -> Floats:
    lapses = np.full(len(problem.data), _CAUTIOUS_LAPSE, np.float32)

    def objective(values: Floats) -> tuple[float, Floats]:
        value, gradient = loss(
            values.astype(np.float32), sheet or problem.pooled, (*_CAUTIOUS_SHAPE, lapses), True
        )
        pull = banded.multiply(band, values)
        return value + float(values @ pull) / 2, gradient + pull

    factor = banded.factorise(band, problem.data.n_answers.astype(np.float64) / 2)
    found = minimise(
        objective,
        np.tanh(guess),
        lambda gradient: banded.solve(factor, gradient, banded.NO_NORMALS),
        max_steps=_CLIMB_STEPS,
        tolerance=1e-4,
    )
    return problem.standardised(found.point)
