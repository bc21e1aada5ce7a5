"""The default model's likelihood, against a slow and obvious twin."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit

from tercet.engine.answers.likelihood import Noise, Packed, chances, loss
from tercet.engine.answers.terms import TRIPLET, with_lapse
from tercet.engine.answers.uniform import draw_uniform
from tercet.engine.tuning import TUNING
from tercet.study import Kind

SLOPE, GROWTH = 2.5, 0.6


def naive_chances(values, rows, lapses):
    i, j, k = values[rows.T]
    a, b = np.sqrt((i - j) ** 2 + TUNING.rounding), np.sqrt((i - k) ** 2 + TUNING.rounding)
    margin = SLOPE * (b - a) / ((TUNING.spread_floor + a + b) / TUNING.typical_spread) ** GROWTH
    return lapses + (1 - 2 * lapses) * expit(margin)


@pytest.fixture
def case(rng):
    count = 1100  # several blocks and a part
    rows, weights = draw_uniform(15, count, rng), rng.uniform(0.2, 1, count)
    packed = Packed.of(rows, weights, np.repeat([Kind.TRIPLET, Kind.SORT], [700, 400]))
    noise = Noise(SLOPE, GROWTH, rng.uniform(0.01, 0.3, count).astype(np.float32))
    return rng.standard_normal(15), rows, packed, noise


def test_loss_matches_its_twin_and_finite_differences(case):
    values, rows, packed, noise = case
    value, gradient = loss(values.astype(np.float32), packed, noise, True)

    def twin(values):
        return -packed.weights @ np.log(naive_chances(values, rows, noise.lapses))

    assert value == pytest.approx(twin(values), rel=1e-5)
    assert gradient == pytest.approx(approx_fprime(values, twin, 1e-7), abs=5e-3)


def test_far_apart_values_give_finite_results(case):
    values, _, packed, noise = case
    value, gradient = loss((1e4 * values).astype(np.float32), packed, noise, True)
    assert np.isfinite(value)
    assert np.isfinite(gradient).all()


def test_the_plain_term_is_the_compiled_one(case):
    values, rows, packed, noise = case
    plain = with_lapse(expit(TRIPLET.margins(values[rows.T], SLOPE, GROWTH)), noise.lapses)
    assert chances(values.astype(np.float32), packed, noise) == pytest.approx(plain, rel=1e-4)
