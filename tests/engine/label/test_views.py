"""The steps that deal with people's views, against dense algebra and an exact sampler."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import multivariate_normal

from tercet.engine.answers.data import Answers
from tercet.engine.answers.likelihood import assess, records_of
from tercet.engine.answers.pair import PAIR
from tercet.engine.answers.triplet import TRIPLET
from tercet.engine.answers.uniform import draw_uniform
from tercet.engine.label import jumps, views
from tercet.engine.label.draws import Views, average_view
from tercet.engine.label.glide import glide, glide_under
from tercet.engine.label.problem import Problem
from tercet.engine.label.slots import links, own_precision
from tercet.engine.label.views import State
from tercet.engine.numerics import banded, tridiagonal
from tercet.engine.simulation.annotators import STANDARD
from tercet.engine.tuning import TUNING
from tercet.study import Kind

N, SEGMENTS, MEMORY, SHAPE, LAPSE = 8, (5, 3), 3.0, (1.5, 0.2), 0.05
ANGLES = (0.5, 1.0)


@pytest.fixture
def problem(rng):
    """Two people. Each leaves an item out, so that their slots have gaps."""
    truth, data = np.linspace(0, 1, N), Answers.checked([], N, segments=SEGMENTS)
    for person, skipped in enumerate((2, 6)):
        for kind, width in ((Kind.TRIPLET, 3), (Kind.PAIR, 2)):
            shown = np.delete(np.arange(N), skipped)[draw_uniform(N - 1, 6, rng, width=width)]
            rows = STANDARD.answer(truth, shown, rng)
            data = data.followed_by(Answers.checked(rows, N, [person] * 6, kinds=kind))
    return Problem(data)


@pytest.fixture
def state(problem, rng):
    own = rng.standard_normal(len(problem.slots.items), np.float32)
    return State(rng.standard_normal(N), own, np.array(ANGLES))


def over_time(memory=MEMORY):
    video, items = np.repeat([0, 1], SEGMENTS), np.arange(N)
    return np.exp(-abs(items[:, None] - items) / memory) * (video[:, None] == video)


def whose(problem):
    return np.repeat([0, 1], np.diff(problem.slots.starts))


def own_covariance(problem, memory=MEMORY):
    items, people = problem.slots.items, whose(problem)
    return over_time(memory)[items][:, items] * (people[:, None] == people)


def seen(problem, shared, own, angles=ANGLES):
    angle = np.array(angles)[whose(problem)]
    return np.cos(angle) * shared[..., problem.slots.items] + np.sin(angle) * own


def log_likelihood(problem, values):
    at = np.moveaxis(values[..., problem.sheet.rows], -1, 0)
    is_pair = problem.data.kinds[problem.order] == Kind.PAIR
    margins = np.where(is_pair, PAIR.margins(at, *SHAPE), TRIPLET.margins(at, *SHAPE))
    return np.log(LAPSE + (1 - 2 * LAPSE) * expit(margins)).sum(axis=-1)


def noise(problem):
    return (*SHAPE, np.full(len(problem.data), LAPSE, np.float32))


def assessed(problem, state):
    values = views.seen_at(problem.slots, state)
    return assess(values, problem.sheet, noise(problem), problem.people, 2)


def priors(problem):
    """The shared label's values are independent."""
    band = np.zeros((N, banded.ORDER + 1))
    band[:, 0] = 1
    return band, own_precision(problem.slots.gaps, links(MEMORY))


def test_the_prior_on_slots_is_that_over_time_with_the_rest_summed_out(problem, state, rng):
    prior, size = priors(problem)[1], len(state.own)
    precision = np.linalg.inv(own_covariance(problem))
    assert tridiagonal.multiply(prior, state.own) == pytest.approx(precision @ state.own, abs=1e-4)
    extra = rng.random(size, np.float32)
    factor, inverse = tridiagonal.factorise(prior, extra), np.linalg.inv(precision + np.diag(extra))
    solved = tridiagonal.solve(factor, state.own, tridiagonal.NO_NORMALS)
    assert solved == pytest.approx(inverse @ state.own, abs=1e-4)
    units = np.eye(size, dtype=np.float32)
    roots = np.array([tridiagonal.solve(factor, 0 * unit, unit) for unit in units])
    assert roots.T @ roots == pytest.approx(inverse, abs=1e-4)


def test_gradients_in_views_and_angles_match_finite_differences(problem, state):
    found, values = assessed(problem, state), seen(problem, *state)
    assert found.log_chances.sum() == pytest.approx(log_likelihood(problem, values), abs=1e-3)
    by_value = approx_fprime(values, lambda x: log_likelihood(problem, x))
    assert found.gradient == pytest.approx(by_value, abs=2e-3)
    by_angle = approx_fprime(
        ANGLES, lambda x: log_likelihood(problem, seen(problem, *state[:2], x))
    )
    scores = views.angle_scores(problem.slots, state, found.gradient, found.information)
    assert scores[0] == pytest.approx(by_angle, abs=5e-3)


def test_glides_draw_what_an_exact_sampler_draws(problem, state, rng):
    """The twin is many slow Metropolis chains, whose proposals keep to the prior."""
    size, root = len(state.own), np.linalg.cholesky(own_covariance(problem))

    def parts(normals):
        return normals[:, :N], normals[:, N:] @ root.T

    normals, fits = rng.standard_normal((3000, N + size)), np.full(3000, -np.inf)
    for _ in range(500):
        tried = 0.95 * normals + np.sqrt(1 - 0.95**2) * rng.standard_normal(normals.shape)
        fit = log_likelihood(problem, seen(problem, *parts(tried)))
        kept = fit - fits > -rng.standard_exponential(len(fit))
        normals[kept], fits[kept] = tried[kept], fit[kept]
    exact = np.hstack(parts(normals))

    information, draws = assessed(problem, state).information, []
    for _ in range(12_000):
        luck = rng.standard_normal(N), rng.standard_normal(size, np.float32)
        glide(
            problem.slots,
            state,
            priors(problem),
            (problem.sheet, noise(problem), information),
            luck,
        )
        information += 0.01 * (assessed(problem, state).information - information)
        draws.append(np.concatenate(state[:2]))
    assert np.mean(draws, axis=0) == pytest.approx(exact.mean(axis=0), abs=0.08)
    assert np.cov(np.transpose(draws)) == pytest.approx(np.cov(exact.T), abs=0.1)
    assert np.var(draws, axis=0).mean() == pytest.approx(exact.var(axis=0).mean(), rel=0.03)


def test_the_label_under_held_views_has_its_exact_distribution(problem, state, rng):
    values, angle = views.seen_at(problem.slots, state), state.angles[whose(problem)]
    loads = np.cos(angle)[:, None] * np.eye(N)[problem.slots.items]
    precision = np.linalg.inv(own_covariance(problem) * np.outer(np.sin(angle), np.sin(angle)))
    covariance = np.linalg.inv(np.eye(N) + loads.T @ precision @ loads)
    draws = []
    for _ in range(8000):
        shared = glide_under(problem.slots, state, priors(problem), rng.standard_normal(N))
        own = views.own_given(problem.slots, values, shared, state.angles)
        state = State(shared, own, state.angles)
        draws.append(shared)
    expected = covariance @ loads.T @ precision @ values
    assert np.mean(draws, axis=0) == pytest.approx(expected, abs=0.03)
    assert np.cov(np.transpose(draws)) == pytest.approx(covariance, abs=0.025)


def test_angles_under_held_views_have_their_exact_distribution(problem, state, rng):
    values, group, draws = views.seen_at(problem.slots, state), 0.8, []
    for _ in range(6000):
        normals, thresholds = rng.standard_normal((5, 4)), -rng.standard_exponential((4, 4))
        own, _ = views.split_views(
            problem.slots, state, priors(problem)[1], group, normals, thresholds
        )
        state = state._replace(own=own)
        draws.append(state.angles.copy())
    assert views.seen_at(problem.slots, state) == pytest.approx(values, abs=0.01)
    grid = np.linspace(0.01, np.pi - 0.01, 300)
    for person, drawn in enumerate(np.transpose(draws)):
        mine = whose(problem) == person
        shared, covariance = state.shared[problem.slots.items[mine]], own_covariance(problem)
        density = [
            np.exp(views.log_prior(angle, group))
            * multivariate_normal.pdf(
                values[mine], np.cos(angle) * shared, np.sin(angle) ** 2 * covariance[mine][:, mine]
            )
            for angle in grid
        ]
        assert drawn.mean() == pytest.approx(np.average(grid, weights=density), abs=0.015)
        assert drawn.var() == pytest.approx(np.cov(grid, aweights=density, ddof=0), rel=0.15)


def test_the_memory_has_its_exact_distribution(problem, state, rng):
    draws, (usual, width) = [MEMORY], TUNING.memory
    for _ in range(6000):
        luck = rng.standard_normal(4), -rng.standard_exponential(4)
        draws.append(views.draw_memory(problem.slots.gaps, state.own, draws[-1], 1000.0, *luck))
    grid = np.linspace(-2, 6, 200)
    density = np.exp(-0.5 * ((grid - np.log(usual)) / width) ** 2) * [
        multivariate_normal.pdf(state.own, cov=own_covariance(problem, np.exp(x))) for x in grid
    ]
    assert np.log(draws).mean() == pytest.approx(np.average(grid, weights=density), abs=0.04)


@pytest.mark.parametrize("stretch", [(0, 1), (2, 5), (8, 11)])
def test_a_jump_in_one_view_is_kept_exactly_when_it_gains_enough(problem, state, stretch):
    values = views.seen_at(problem.slots, state)
    spreads = views.spread_over(problem.slots, np.sin(state.angles))
    moved = values.astype(float)
    moved[slice(*stretch)] += 0.5
    after = state.own + (moved - values) / spreads
    prior = multivariate_normal(cov=own_covariance(problem))
    gain = log_likelihood(problem, moved) - log_likelihood(problem, values)
    gain += prior.logpdf(after) - prior.logpdf(state.own)
    for threshold, expected in ((gain - 0.01, after), (gain + 0.01, state.own)):
        own, fits = state.own.copy(), assessed(problem, state).log_chances
        jumps.try_own_jumps(
            (own, values, spreads),
            jumps.Proposal(moved, np.array(stretch[:1]), np.array(stretch[1:])),
            np.array([threshold]),
            (problem.sheet, *problem.by_slot),
            (records_of(values, problem.sheet, noise(problem), fits), SHAPE),
            priors(problem)[1],
        )
        assert own == pytest.approx(expected, abs=1e-5)


def test_views_between_slots_are_conditional_normals(problem, state):
    weights, segments = np.array([0.3, 0.7]), problem.data.segment_of
    average = average_view(problem.slots, state, weights, MEMORY, segments)
    kept = Views(problem.slots, problem.codes, state.own, state.angles, np.ones(2), MEMORY, average)
    total, units = np.zeros(N), np.eye(N, dtype=np.float32)
    for person, angle in enumerate(ANGLES):
        items = problem.slots.items[whose(problem) == person]
        gains = over_time()[:, items] @ np.linalg.inv(over_time()[items][:, items])
        view = (
            np.cos(angle) * state.shared
            + np.sin(angle) * gains @ state.own[whose(problem) == person]
        )
        expected, drawn = np.stack([kept.of(person, np.arange(N), segments, u) for u in units], 1)
        assert expected[0] == pytest.approx(view, abs=1e-4)
        left = np.sin(angle) ** 2 * (over_time() - gains @ over_time()[items])
        assert (drawn - expected).T @ (drawn - expected) == pytest.approx(left, abs=1e-4)
        total += weights[person] * view
    assert average.values == pytest.approx(total, abs=1e-4)
