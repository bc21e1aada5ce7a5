"""The losses and the optimiser, against slow and obvious twins."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, rosen, rosen_der

from tercet.engine.answers.data import Answers
from tercet.engine.answers.uniform import draw_uniform
from tercet.engine.numerics.helpers import f32, fast_exp, fast_log
from tercet.engine.numerics.optimiser import minimise
from tercet.engine.ordinal.losses import Loss

ALPHA = 2.5


def naive_loss(name, points, data):
    i, j, k = data.rows.T
    near, far = (((points[:, i] - points[:, other]) ** 2).sum(axis=0) for other in (j, k))
    if name == "gnmds":
        return data.weights @ np.maximum(0, 1 + near - far)
    likeness = {
        "ste": lambda squared: np.exp(-squared),
        "tste": lambda squared: (1 + squared / ALPHA) ** (-(ALPHA + 1) / 2),
        "ckl": lambda squared: 1 / (1 + squared),
    }[name]
    return -data.weights @ np.log(likeness(near) / (likeness(near) + likeness(far)))


def problem(n_items, count, dimensions):
    rng = np.random.default_rng(count)
    rows = draw_uniform(n_items, count, rng)
    data = Answers.checked(rows, n_items, weights=rng.uniform(0.2, 1, count))
    return rng.standard_normal((dimensions, n_items)), data


@pytest.mark.parametrize("dimensions", [1, 3])
@pytest.mark.parametrize("name", ["ste", "tste", "gnmds", "ckl"])
def test_loss_matches_its_twin_and_finite_differences(name, dimensions):
    points, data = problem(15, 1100, dimensions)  # two blocks and a part
    value, gradient = Loss(data, name)(points, ALPHA)

    def twin(flat):
        return naive_loss(name, flat.reshape(points.shape), data)

    assert value == pytest.approx(twin(points), rel=1e-5)
    assert gradient.ravel() == pytest.approx(approx_fprime(points.ravel(), twin, 1e-7), abs=5e-3)


def test_a_loss_in_chunks_is_the_same_on_every_call():
    """The first call runs on one thread, and the second on as many as there are."""
    points, data = problem(60, 70_001, 1)
    loss = Loss(data, "ste")
    (first, alone), (second, together) = loss(points), loss(points)
    assert first == pytest.approx(naive_loss("ste", points, data), rel=1e-5)
    assert first == second
    assert np.array_equal(alone, together)


@pytest.mark.parametrize("name", ["ste", "tste", "gnmds", "ckl"])
def test_far_apart_points_give_finite_results(name):
    points, data = problem(15, 200, 1)
    value, gradient = Loss(data, name)(1e4 * points, ALPHA)
    assert np.isfinite(value)
    assert np.isfinite(gradient).all()


def test_fast_exp_and_log_are_accurate():
    for x in np.linspace(-79, 79, 401, dtype=np.float32):
        assert fast_exp(x) == pytest.approx(np.exp(float(x)), rel=1e-5)
    for x in np.geomspace(1e-30, 1e30, 401):
        assert fast_log(f32(x)) == pytest.approx(np.log(x), rel=1e-6, abs=1e-6)


def test_the_optimiser_follows_a_curved_valley():
    found = minimise(lambda x: (1 + rosen(x), rosen_der(x)), np.zeros(6), tolerance=1e-13)
    assert found.converged
    assert found.point == pytest.approx(np.ones(6), abs=1e-4)


def test_the_optimiser_says_when_it_ran_out_of_steps():
    assert not minimise(lambda x: (rosen(x), rosen_der(x)), np.zeros(6), max_steps=3).converged


def test_an_exact_preconditioner_solves_a_quadratic_at_once():
    curvature = np.geomspace(1, 1e6, 50)
    found = minimise(
        lambda x: (1 + x @ (curvature * x) / 2, curvature * x),
        np.ones(50),
        lambda gradient: gradient / curvature,
    )
    assert found.steps <= 3
    assert found.point == pytest.approx(0, abs=1e-9)
