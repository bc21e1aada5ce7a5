"""The compiled parts against slow, obvious twins."""

import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize_scalar
from scipy.special import expit

from benchmarks.simulated_sorts import simulated_study
from tercet.engine.attributes.answers import Groups
from tercet.engine.attributes.likelihood import ROUNDING, chance_loss, terms
from tercet.engine.attributes.smoothness import Smoothness

LAPSE = 0.04


def distance(points, one, other):
    return np.sqrt(((points[:, one] - points[:, other]) ** 2).sum() + ROUNDING)


def outcome_loss(margin, lapse):
    return -np.log(lapse + (1 - 2 * lapse) * expit(margin))


def naive_losses(sorts, triplets, points, lapse):
    losses = []
    for bins in sorts:
        bin_of = {item: number for number, pile in enumerate(bins) for item in pile}
        pairs = list(combinations(bin_of, 2))
        apart = np.array([distance(points, *pair) for pair in pairs])
        signs = np.array([1 if bin_of[one] == bin_of[other] else -1 for one, other in pairs])
        best = minimize_scalar(
            lambda limit, d=apart, s=signs: outcome_loss(s * (limit - d), lapse).sum(), (0, 1)
        )
        losses.append(best.fun * min(2 * len(bin_of) / len(pairs), 1))
    for reference, nearer, farther in triplets:
        margin = distance(points, reference, farther) - distance(points, reference, nearer)
        losses.append(outcome_loss(margin, lapse))
    return np.array(losses)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_losses_and_gradients_match_the_formula(dimensions):
    rng = np.random.default_rng(dimensions)
    points = 1.5 * rng.standard_normal((dimensions, 14))
    sorts = [
        sort
        for size in (7, 12)
        for sort in simulated_study(points.T[None], 2, rng, size, 3, noise=0.7)[0]
    ]
    triplets = [[0, 1, 2], [5, 9, 3]]
    groups = Groups.checked(sorts, 14, triplets=triplets)
    found = terms(groups, points, LAPSE, np.ones(len(groups)))

    def total(flat):
        return naive_losses(sorts, triplets, flat[:-1].reshape(points.shape), flat[-1]).sum()

    assert found.loss == pytest.approx(naive_losses(sorts, triplets, points, LAPSE), rel=1e-3)
    gradient = np.append([groups.per_item(a) for a in found.gradient], found.lapse_gradient.sum())
    expected = approx_fprime(np.append(points, LAPSE), total, 1e-6)
    assert gradient == pytest.approx(expected, abs=0.03, rel=0.01)


def test_a_map_of_one_point_is_as_good_as_chance():
    groups = Groups.checked([[[0, 1, 2], [3, 4], [5]], [[0, 1, 2]]], 6, triplets=[[0, 1, 2]])
    found = terms(groups, np.zeros((1, 6)), 1e-4, np.ones(3))
    assert found.loss == pytest.approx(chance_loss(groups), abs=1e-3)
    assert found.loss[0] > 1 and found.loss[1] == 0


def test_the_prior_is_stationary_and_stops_at_a_videos_end():
    prior = Smoothness.of((9, 1, 6), length=3.0, spread=2.0)
    precision = prior.times(np.eye(16))
    covariance = np.linalg.inv(precision)
    assert np.diag(covariance) == pytest.approx(4.0)
    assert covariance[3, 4] > 3.5 and covariance[:9, 9:] == pytest.approx(0)

    information = np.random.default_rng(0).random(16)
    posterior = np.linalg.inv(precision + np.diag(information))
    assert prior.variances(information) == pytest.approx(np.diag(posterior))
    assert prior.solver(information)(np.eye(16)) == pytest.approx(posterior)


def test_threads_change_nothing():
    script = """
import numpy as np
from benchmarks import simulated_sorts as simulation
from tercet.engine.attributes import answers, likelihood
rng = np.random.default_rng(0)
truths = simulation.letter_maps(rng)
groups = answers.Groups.checked(simulation.simulated_study(truths, 150, rng)[0], 214)
found = likelihood.terms(groups, 9 * truths[0].T, 0.02, np.ones(150), True)
print(found.loss.sum(), abs(found.gradient).sum(), found.information.sum())
print(len(likelihood._in_chunks.signatures))
"""
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"NUMBA_NUM_THREADS": n}, text=True
        ).splitlines()
        for n in "12"
    )
    assert (one[1], two[1]) == ("0", "1")
    assert one[0] == two[0]
