import numpy as np
import pytest

import tercet
from tercet.engine.results.measures import correlation
from tercet.engine.sliders.fusion import FusionSettings, fuse
from tercet.engine.sliders.lags import advanced, lagged_correlations
from tercet.engine.sliders.rater_filters import _expect
from tercet.errors import InputError

LAGS = np.array([4, 9, 15, 30, 12])


def raters(truth, noise=0.03, seed=0):
    rng = np.random.default_rng(seed)
    late = np.array([advanced(truth, -lag) for lag in LAGS])
    noise = np.reshape(noise, (-1, 1)) * rng.standard_normal(late.shape)
    return late * rng.uniform(0.7, 1.3, (5, 1)) + rng.uniform(-0.2, 0.2, (5, 1)) + noise


def test_lagged_correlations_match_a_plain_loop(wave):
    signal, other = raters(wave)[:2]
    signal[200:400] = other[900:950] = np.nan
    lags = np.arange(-40, 41)
    expected = [correlation(advanced(signal, lag), other) for lag in lags]
    assert lagged_correlations(signal, other, lags) == pytest.approx(expected)


def test_the_banded_expectation_matches_dense_algebra():
    rng, n, window, step_variance = np.random.default_rng(0), 200, 4, 0.3
    ratings, filters = rng.standard_normal((3, n)), rng.random((3, window))
    weights = np.ones((3, n)) * [[1.0], [2.0], [0.5]]
    weights[0, 20:23] = 0
    size = n + window - 1
    steps = np.diff(np.eye(size), axis=0)
    precision, target = np.eye(size) + steps.T @ steps / step_variance, np.zeros(size)
    for rating, weight, taps in zip(ratings, weights, filters, strict=True):
        matrix = sum(tap * np.eye(n, size, shift) for shift, tap in enumerate(taps))
        precision += matrix.T @ (weight[:, None] * matrix)
        target += matrix.T @ (weight * rating)
    mean, covariance = _expect(ratings, weights, filters, step_variance)
    assert mean == pytest.approx(np.linalg.solve(precision, target))
    assert covariance == pytest.approx(np.linalg.inv(precision)[100:104, 100:104], abs=0.002)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_noisy_feature_gives_each_lag_and_none_of_its_own_values(wave, sign):
    noise = np.random.default_rng(1).normal(0, 0.05, (2, len(wave)))
    features = noise + np.array([sign * wave, 0 * wave])
    fusion = fuse(raters(wave), features, FusionSettings())
    assert fusion.used_features
    assert fusion.lags_s == pytest.approx(LAGS / 10, abs=0.21)
    assert (
        correlation(fusion.curves["evaldep"], wave)
        > 0.99
        > correlation(fusion.curves["mean"], wave)
    )
    rescaled = fuse(raters(wave), 7 * features + 3, FusionSettings())
    assert rescaled.curves["em"] == pytest.approx(fusion.curves["em"], nan_ok=True)


@pytest.mark.parametrize("feature", ["none", "unrelated", "constant"])
def test_without_a_useful_feature_raters_are_timed_by_each_other(wave, feature):
    unrelated = np.random.default_rng(1).random((1, len(wave)))
    features = {"none": None, "unrelated": unrelated, "constant": 0 * unrelated}[feature]
    fusion = fuse(raters(wave), features, FusionSettings(reaction_s=0.4))
    assert not fusion.used_features
    assert fusion.lags_s == pytest.approx(LAGS / 10, abs=0.11)


@pytest.mark.parametrize("window", [4, 8, 16, 32])
def test_em_finds_the_noisy_raters_and_beats_their_mean(wave, window):
    ratings = raters(wave, noise=[0.02, 0.02, 0.03, 0.3, 0.4])
    fusion = fuse(ratings, wave[None], FusionSettings(window=window))
    assert fusion.noise[3:].min() > 10 * fusion.noise[:3].max()
    errors = {name: 1 - correlation(curve, wave) for name, curve in fusion.curves.items()}
    assert errors["em"] < errors["evaldep"] / 50


def test_a_still_rater_and_a_gap_do_no_harm_and_nothing_is_made_up(wave):
    ratings = np.vstack([raters(wave), np.full(len(wave), 0.5)])
    ratings[:, 600:800] = ratings[0, 1000:] = np.nan
    fusion = fuse(ratings, wave[None], FusionSettings())
    assert np.isnan(fusion.lags_s[-1]) and np.isnan(fusion.noise[-1])
    for curve in fusion.curves.values():
        assert np.isnan(curve[600:760]).all() and np.isfinite(curve[30:560]).all()
    assert correlation(fusion.curves["em"], wave) > 0.99


@pytest.mark.parametrize("ratings", [[[1.0]], [[1.0, 2, 3]], [[0.5] * 99] * 2, [range(99)] * 2])
def test_tiny_and_degenerate_ratings_give_their_mean(ratings):
    fused = tercet.fuse(ratings, reaction_s=0)
    for curve in fused.curves.values():
        assert curve == pytest.approx(np.mean(ratings, axis=0), rel=0.02, abs=0.5)


@pytest.mark.parametrize("bad", [{"window": 1}, {"methods": ["median"]}, {"max_lag_s": np.nan}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError):
        tercet.fuse([[1.0, 2.0]], **bad)


@pytest.mark.parametrize(
    ("task", "mean", "evaldep", "em"), [("a", 0.781, 0.906, 0.903), ("b", 0.951, 0.969, 0.975)]
)
def test_the_papers_sliders_reach_its_table(green_data, task, mean, evaldep, em):
    truth_file = green_data / f"truth_{task}.csv"
    truth = np.loadtxt(truth_file, delimiter=",", skiprows=1)[:, 1]
    fused = tercet.fuse(sorted(green_data.glob(f"sliders/task_{task}_*")), truth_file)
    rho = {
        name: correlation(curve[::10][: len(truth)], truth) for name, curve in fused.curves.items()
    }
    assert rho["mean"] == pytest.approx(mean, abs=0.001)
    assert rho["evaldep"] > evaldep - 0.02
    assert rho["em"] > em - 0.02


@pytest.mark.parametrize("errors", [[0.7] * 5, [0.3, 0.3, 0.5, 1.5, 2.0]])
def test_with_smooth_errors_em_follows_no_single_rater(wave, errors, rng):
    gains = []
    for _ in range(5):
        smooth = [np.convolve(rng.normal(size=len(wave)), np.ones(25) / 5, "same") for _ in errors]
        ratings = wave + wave.std() * np.array(errors)[:, None] * smooth
        curves = fuse(ratings, wave[None], FusionSettings()).curves
        gains.append(correlation(curves["em"], wave) - correlation(curves["evaldep"], wave))
    assert min(gains) > (-0.02 if len(set(errors)) == 1 else 0.03)
