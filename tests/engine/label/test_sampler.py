"""The auto method's kernels, against slow and obvious twins."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import norm

from tercet.engine.answers.data import Answers
from tercet.engine.answers.likelihood import LOG_CHANCE, Noise, evaluate, records_of
from tercet.engine.answers.terms import DEFAULT, TRIPLET
from tercet.engine.label import metropolis
from tercet.engine.label.chain import Chain
from tercet.engine.label.choice import Chooser
from tercet.engine.label.multichain import MultiChain
from tercet.engine.label.posterior import Posterior
from tercet.engine.label.problem import Problem
from tercet.engine.label.starts import start_from
from tercet.engine.label.time_prior import CUT, N_REGIMES, TimePrior
from tercet.engine.numerics import banded
from tercet.engine.simulation.annotators import GUESSER, STANDARD, make_signal

LINK = (1.5, 0.4)
LAPSE = 0.1
SEGMENTS = (9, 1, 10)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def truth():
    return 3 * make_signal("smooth", 20) - 1.5


@pytest.fixture
def problem(truth, rng):
    rows = STANDARD.answer_random(truth, 60, rng)
    return Problem(Answers.checked(rows, 20, weights=rng.uniform(0.3, 1, 60), segments=SEGMENTS))


def dense(band):
    lower = sum(np.diag(band[lag:, lag], -lag) for lag in range(banded.ORDER + 1))
    return lower + np.tril(lower, -1).T


def chances(values, rows, link=LINK, lapse=LAPSE):
    return lapse + (1 - 2 * lapse) * expit(TRIPLET.margins(values[rows.T], *link))


def log_likelihood(values, data, link=LINK):
    return data.weights @ np.log(chances(values, data.rows, link))


def regime_densities(prior, video, t):
    """Of a video's value t in each regime."""
    earlier = video[np.maximum(t - np.arange(1, 5), 0)]
    return norm.pdf(video[t], earlier @ prior.table[:4], prior.table[4])


def log_prior(prior, values):
    stay, pick = prior.transitions.astype(float)
    transitions = np.diag(stay) + np.outer(1 - stay, pick)
    total = 0.0
    for video in np.split(values, np.cumsum(SEGMENTS)[:-1]):
        forward = np.eye(N_REGIMES)[CUT] * norm.pdf(video[0])
        for t in range(1, len(video)):
            forward = forward @ transitions * regime_densities(prior, video, t)
        total += np.log(forward.sum())
    return total


def evaluated(values, problem):
    noise = Noise(*LINK, np.full(len(problem.data), LAPSE, np.float32))
    return evaluate(values.astype(np.float32), problem.packed, noise, problem.people, 1), noise


def test_banded_algebra_matches_dense(problem, rng):
    band = TimePrior().precision(rng.integers(N_REGIMES, size=20), problem.n_lags)
    diagonal, vector = rng.uniform(1, 2, 20), rng.standard_normal(20)
    inverse = np.linalg.inv(dense(band) + np.diag(diagonal))
    factor = banded.factorise(band, diagonal)
    assert banded.multiply(band, vector) == pytest.approx(dense(band) @ vector)
    assert banded.solve(factor, vector, banded.NO_NORMALS) == pytest.approx(inverse @ vector)
    roots = np.array([banded.solve(factor, np.zeros(20), unit) for unit in np.eye(20)])
    assert roots.T @ roots == pytest.approx(inverse)


def test_the_precision_is_that_of_the_regimes_and_stops_at_a_videos_end(problem, truth, rng):
    prior, regimes = TimePrior(), rng.choice([0, 1, 4, 5, 6, 7, 10, 11], 20)
    prior.table[2:4, 8:] = [[0.2], [-0.1]]

    def log_density(values):
        starts = np.cumsum(SEGMENTS) - SEGMENTS
        return norm.logpdf(values[starts]).sum() + sum(
            np.log(regime_densities(prior, values[start:], t)[regimes[start + t]])
            for start, length in zip(starts, SEGMENTS, strict=True)
            for t in range(1, length)
        )

    precision = dense(prior.precision(regimes, problem.n_lags))
    expected = log_density(np.zeros(20)) - log_density(truth)
    assert truth @ precision @ truth / 2 == pytest.approx(expected, rel=1e-5)
    assert not precision[:9, 9:].any()


def test_the_evaluation_matches_finite_differences(problem, truth):
    data = problem.data
    found, _ = evaluated(truth, problem)
    chance = chances(truth, data.rows)
    assert found.log_chances == pytest.approx(data.weights * np.log(chance), abs=1e-5)
    assert found.gradient == pytest.approx(
        approx_fprime(truth, log_likelihood, 1e-7, data), abs=1e-3
    )
    assert found.margins.sum() == pytest.approx(data.weights.sum())
    stiffness = data.weights / (chance * (1 - chance))
    by_value = approx_fprime(truth, lambda values: chances(values, data.rows))
    assert found.information == pytest.approx(stiffness @ by_value**2, rel=1e-3)
    by_link = approx_fprime(
        [np.log(LINK[0]), LINK[1]], lambda x: chances(truth, data.rows, (np.exp(x[0]), x[1]))
    )
    information = (by_link.T * stiffness) @ by_link
    expected = [*(data.weights / chance) @ by_link, *information[np.triu_indices(2)]]
    assert found.scoring == pytest.approx(expected, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("stretch", [(0, 1), (3, 4), (4, 8), (7, 12), (18, 20)])
def test_a_move_is_kept_exactly_when_the_posterior_gains_enough(problem, truth, stretch):
    prior, moved = TimePrior(), truth.copy()
    moved[slice(*stretch)] += 0.5
    gain = log_likelihood(moved, problem.data) - log_likelihood(truth, problem.data)
    gain += log_prior(prior, moved) - log_prior(prior, truth)
    for threshold, expected in ((gain - 0.01, moved), (gain + 0.01, truth)):
        values = truth.copy()
        found, noise = evaluated(values, problem)
        records = records_of(values.astype(np.float32), problem.packed, noise, found.log_chances)
        metropolis.update_shared(
            values,
            np.ones(len(records), np.float32),
            metropolis.Proposal(moved, np.array(stretch[:1]), np.array(stretch[1:])),
            np.array([threshold]),
            metropolis.Current(problem.by_item, records, LINK),
            prior.arrays(problem.n_lags),
        )
        assert np.array_equal(values, expected)
        assert records[:, LOG_CHANCE].sum() == pytest.approx(log_likelihood(expected, problem.data))


@pytest.mark.parametrize(("annotator", "least", "most"), [(STANDARD, 60, 139), (GUESSER, -10, 5)])
def test_left_out_answers_beat_a_coin_only_if_they_follow_something(annotator, least, most, rng):
    truth = make_signal("cuts", 60)
    problem = Problem(Answers.checked(annotator.answer_random(truth, 200, rng), 60))
    chain = Chain(problem, start_from(problem, truth), rng)
    for _ in range(150):
        chain.sweep()
    assert least < chain.loo_gains()[0] < most


def test_a_questions_gain_is_the_variance_that_its_answer_removes(problem, rng):
    sampler = MultiChain(problem, rng)
    sampler.search()
    posterior = Posterior(sampler)
    rows = problem.data.rows[:5]
    link = (posterior.slope, posterior.growth)
    chance = np.array([chances(d, rows, link, posterior.lapses[0]) for d in posterior.draws])
    for row, odds, gains in zip(
        rows, chance.T, Chooser(posterior, None, rng).gains(DEFAULT, rows), strict=True
    ):
        draws = posterior.draws[:, row].astype(float)
        after = sum(
            weights.mean() * np.diag(np.cov(draws.T, aweights=weights, ddof=0))
            for weights in (odds, 1 - odds)
        )
        assert gains == pytest.approx(1 - after / draws.var(axis=0), abs=1e-3)


def test_a_chain_unfolds_a_mirrored_peak(rng):
    truth = make_signal("plateaus", 100, 1) / 2
    truth[40:47] += 0.5 * np.hanning(9)[1:-1]
    folded = truth.copy()
    folded[40:47] = 2 * truth[39] - truth[40:47]
    problem = Problem(Answers.checked(STANDARD.answer_random(truth, 1200, rng), 100))
    chain = Chain(problem, start_from(problem, folded), rng)
    for _ in range(150):
        chain.sweep()
    assert np.corrcoef(folded, truth)[0, 1] < 0.8
    assert (
        np.corrcoef(np.mean([draw.values for draw in chain.draws], axis=0), truth)[0, 1] ** 2 > 0.94
    )
