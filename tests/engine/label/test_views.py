"""The steps that deal with people's views, against dense algebra and an exact sampler."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import multivariate_normal

from tercet.engine.answers.data import Answers
from tercet.engine.answers.likelihood import Noise, evaluate, records_of
from tercet.engine.answers.terms import PAIR, TRIPLET
from tercet.engine.answers.uniform import draw_uniform
from tercet.engine.label import metropolis, views
from tercet.engine.label.draws import Views, average_view
from tercet.engine.label.hmc import hmc_step, hmc_step_centred
from tercet.engine.label.problem import Problem
from tercet.engine.label.sites import ar1_table, residual_precision
from tercet.engine.label.views import State
from tercet.engine.numerics import banded, tridiagonal
from tercet.engine.simulation.annotators import STANDARD
from tercet.engine.tuning import TUNING
from tercet.study import Kind

N, SEGMENTS, LENGTH_SCALE, LINK, LAPSE = 8, (5, 3), 3.0, (1.5, 0.2), 0.05
ANGLES = (0.5, 1.0)


@pytest.fixture
def problem(rng):
    """Two people. Each leaves an item out, so that their sites have gaps."""
    truth, data = np.linspace(0, 1, N), Answers.checked([], N, segments=SEGMENTS)
    for person, skipped in enumerate((2, 6)):
        for kind, width in ((Kind.TRIPLET, 3), (Kind.PAIR, 2)):
            shown = np.delete(np.arange(N), skipped)[draw_uniform(N - 1, 6, rng, width=width)]
            rows = STANDARD.answer(truth, shown, rng)
            data = data.followed_by(Answers.checked(rows, N, [person] * 6, kinds=kind))
    return Problem(data)


@pytest.fixture
def state(problem, rng):
    residual = rng.standard_normal(len(problem.sites.items), np.float32)
    return State(rng.standard_normal(N), residual, np.array(ANGLES))


def over_time(length_scale=LENGTH_SCALE):
    video, items = np.repeat([0, 1], SEGMENTS), np.arange(N)
    return np.exp(-abs(items[:, None] - items) / length_scale) * (video[:, None] == video)


def whose(problem):
    return np.repeat([0, 1], np.diff(problem.sites.starts))


def residual_covariance(problem, length_scale=LENGTH_SCALE):
    items, people = problem.sites.items, whose(problem)
    return over_time(length_scale)[items][:, items] * (people[:, None] == people)


def seen(problem, shared, residual, angles=ANGLES):
    angle = np.array(angles)[whose(problem)]
    return np.cos(angle) * shared[..., problem.sites.items] + np.sin(angle) * residual


def log_likelihood(problem, values):
    at = np.moveaxis(values[..., problem.packed.rows], -1, 0)
    is_pair = problem.data.kinds[problem.order] == Kind.PAIR
    margins = np.where(is_pair, PAIR.margins(at, *LINK), TRIPLET.margins(at, *LINK))
    return np.log(LAPSE + (1 - 2 * LAPSE) * expit(margins)).sum(axis=-1)


def noise(problem):
    return Noise(*LINK, np.full(len(problem.data), LAPSE, np.float32))


def evaluated(problem, state):
    values = views.views_at(problem.sites, state)
    return evaluate(values, problem.packed, noise(problem), problem.people, 2)


def priors(problem):
    """The shared label's values are independent."""
    band = np.zeros((N, banded.ORDER + 1))
    band[:, 0] = 1
    return band, residual_precision(problem.sites.gaps, ar1_table(LENGTH_SCALE))


def test_the_prior_on_sites_is_that_over_time_with_the_rest_summed_out(problem, state, rng):
    prior, size = priors(problem)[1], len(state.residual)
    precision = np.linalg.inv(residual_covariance(problem))
    assert tridiagonal.multiply(prior, state.residual) == pytest.approx(
        precision @ state.residual, abs=1e-4
    )
    extra = rng.random(size, np.float32)
    factor, inverse = tridiagonal.factorise(prior, extra), np.linalg.inv(precision + np.diag(extra))
    solved = tridiagonal.solve(factor, state.residual, tridiagonal.NO_NORMALS)
    assert solved == pytest.approx(inverse @ state.residual, abs=1e-4)
    units = np.eye(size, dtype=np.float32)
    roots = np.array([tridiagonal.solve(factor, 0 * unit, unit) for unit in units])
    assert roots.T @ roots == pytest.approx(inverse, abs=1e-4)


def test_gradients_in_views_and_angles_match_finite_differences(problem, state):
    found, values = evaluated(problem, state), seen(problem, *state)
    assert found.log_chances.sum() == pytest.approx(log_likelihood(problem, values), abs=1e-3)
    by_value = approx_fprime(values, lambda x: log_likelihood(problem, x))
    assert found.gradient == pytest.approx(by_value, abs=2e-3)
    by_angle = approx_fprime(
        ANGLES, lambda x: log_likelihood(problem, seen(problem, *state[:2], x))
    )
    scores = views.angle_scores(problem.sites, state, found.gradient, found.information)
    assert scores[0] == pytest.approx(by_angle, abs=5e-3)


def test_hmc_draws_what_an_exact_sampler_draws(problem, state, rng):
    """The twin is many slow Metropolis chains, whose proposals keep to the prior."""
    size, root = len(state.residual), np.linalg.cholesky(residual_covariance(problem))

    def parts(normals):
        return normals[:, :N], normals[:, N:] @ root.T

    normals, fits = rng.standard_normal((3000, N + size)), np.full(3000, -np.inf)
    for _ in range(500):
        tried = 0.95 * normals + np.sqrt(1 - 0.95**2) * rng.standard_normal(normals.shape)
        fit = log_likelihood(problem, seen(problem, *parts(tried)))
        kept = fit - fits > -rng.standard_exponential(len(fit))
        normals[kept], fits[kept] = tried[kept], fit[kept]
    exact = np.hstack(parts(normals))

    information, draws = evaluated(problem, state).information, []
    for _ in range(12_000):
        randoms = rng.standard_normal(N), rng.standard_normal(size, np.float32)
        hmc_step(
            problem.sites,
            state,
            priors(problem),
            problem.packed,
            noise(problem),
            information,
            randoms,
        )
        information += 0.01 * (evaluated(problem, state).information - information)
        draws.append(np.concatenate(state[:2]))
    assert np.mean(draws, axis=0) == pytest.approx(exact.mean(axis=0), abs=0.08)
    assert np.cov(np.transpose(draws)) == pytest.approx(np.cov(exact.T), abs=0.1)
    assert np.var(draws, axis=0).mean() == pytest.approx(exact.var(axis=0).mean(), rel=0.03)


def test_the_label_under_held_views_has_its_exact_distribution(problem, state, rng):
    values, angle = views.views_at(problem.sites, state), state.angles[whose(problem)]
    cosines = np.cos(angle)[:, None] * np.eye(N)[problem.sites.items]
    precision = np.linalg.inv(residual_covariance(problem) * np.outer(np.sin(angle), np.sin(angle)))
    covariance = np.linalg.inv(np.eye(N) + cosines.T @ precision @ cosines)
    draws = []
    for _ in range(8000):
        shared = hmc_step_centred(problem.sites, state, priors(problem), rng.standard_normal(N))
        residual = views.residual_given(problem.sites, values, shared, state.angles)
        state = State(shared, residual, state.angles)
        draws.append(shared)
    expected = covariance @ cosines.T @ precision @ values
    assert np.mean(draws, axis=0) == pytest.approx(expected, abs=0.03)
    assert np.cov(np.transpose(draws)) == pytest.approx(covariance, abs=0.025)


def test_angles_under_held_views_have_their_exact_distribution(problem, state, rng):
    values, mean_angle, draws = views.views_at(problem.sites, state), 0.8, []
    for _ in range(6000):
        normals, log_uniforms = rng.standard_normal((5, 4)), -rng.standard_exponential((4, 4))
        residual, _ = views.draw_angles_centred(
            problem.sites, state, priors(problem)[1], mean_angle, views.Steps(normals, log_uniforms)
        )
        state = state._replace(residual=residual)
        draws.append(state.angles.copy())
    assert views.views_at(problem.sites, state) == pytest.approx(values, abs=0.01)
    grid = np.linspace(0.01, np.pi - 0.01, 300)
    for person, drawn in enumerate(np.transpose(draws)):
        mine = whose(problem) == person
        shared, covariance = state.shared[problem.sites.items[mine]], residual_covariance(problem)
        density = [
            np.exp(views.log_prior(angle, mean_angle))
            * multivariate_normal.pdf(
                values[mine], np.cos(angle) * shared, np.sin(angle) ** 2 * covariance[mine][:, mine]
            )
            for angle in grid
        ]
        assert drawn.mean() == pytest.approx(np.average(grid, weights=density), abs=0.015)
        assert drawn.var() == pytest.approx(np.cov(grid, aweights=density, ddof=0), rel=0.15)


def test_the_length_scale_has_its_exact_distribution(problem, state, rng):
    draws, (usual, width) = [LENGTH_SCALE], TUNING.length_scale
    for _ in range(6000):
        randoms = rng.standard_normal(4), -rng.standard_exponential(4)
        draws.append(
            views.draw_length_scale(
                problem.sites.gaps, state.residual, draws[-1], 1000.0, views.Steps(*randoms)
            )
        )
    grid = np.linspace(-2, 6, 200)
    density = np.exp(-0.5 * ((grid - np.log(usual)) / width) ** 2) * [
        multivariate_normal.pdf(state.residual, cov=residual_covariance(problem, np.exp(x)))
        for x in grid
    ]
    assert np.log(draws).mean() == pytest.approx(np.average(grid, weights=density), abs=0.04)


@pytest.mark.parametrize("stretch", [(0, 1), (2, 5), (8, 11)])
def test_a_move_in_one_view_is_kept_exactly_when_it_gains_enough(problem, state, stretch):
    values = views.views_at(problem.sites, state)
    sines = views.per_site(problem.sites, np.sin(state.angles))
    moved = values.astype(float)
    moved[slice(*stretch)] += 0.5
    after = state.residual + (moved - values) / sines
    prior = multivariate_normal(cov=residual_covariance(problem))
    gain = log_likelihood(problem, moved) - log_likelihood(problem, values)
    gain += prior.logpdf(after) - prior.logpdf(state.residual)
    for threshold, expected in ((gain - 0.01, after), (gain + 0.01, state.residual)):
        residual, fits = state.residual.copy(), evaluated(problem, state).log_chances
        records = records_of(values, problem.packed, noise(problem), fits)
        metropolis.update_residuals(
            residual,
            values,
            sines,
            metropolis.Proposal(moved, np.array(stretch[:1]), np.array(stretch[1:])),
            np.array([threshold]),
            metropolis.Current(problem.by_site, records, LINK),
            priors(problem)[1],
        )
        assert residual == pytest.approx(expected, abs=1e-5)


def test_views_between_sites_are_conditional_normals(problem, state):
    weights, segments = np.array([0.3, 0.7]), problem.data.segment_of
    average = average_view(problem.sites, state, weights, LENGTH_SCALE, segments)
    kept = Views(
        problem.sites,
        problem.codes,
        state.residual,
        state.angles,
        np.ones(2),
        LENGTH_SCALE,
        average,
    )
    total, units = np.zeros(N), np.eye(N, dtype=np.float32)
    for person, angle in enumerate(ANGLES):
        items = problem.sites.items[whose(problem) == person]
        gains = over_time()[:, items] @ np.linalg.inv(over_time()[items][:, items])
        view = (
            np.cos(angle) * state.shared
            + np.sin(angle) * gains @ state.residual[whose(problem) == person]
        )
        expected, drawn = np.stack([kept.of(person, np.arange(N), segments, u) for u in units], 1)
        assert expected[0] == pytest.approx(view, abs=1e-4)
        left = np.sin(angle) ** 2 * (over_time() - gains @ over_time()[items])
        assert (drawn - expected).T @ (drawn - expected) == pytest.approx(left, abs=1e-4)
        total += weights[person] * view
    assert average.values == pytest.approx(total, abs=1e-4)
