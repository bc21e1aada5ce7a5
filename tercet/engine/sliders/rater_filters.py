"""Each rater as a linear filter of the truth, plus an offset and noise, fitted by EM.

The idea is from Gupta et al. (2018); docs/technical/other-methods.md gives this formulation.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.linalg import solveh_banded, toeplitz

from tercet.arrays import Floats
from tercet.engine.sliders.lags import mean_of_known, standardised
from tercet.progress import Progress

_ROUNDS = 30
_SPECTRUM_POINTS = 4096
_STRETCHES = 8  # left out in turn, to see how firm a figure is
_LEAST_LOADING = 0.05
_FEW = 20  # independent samples
_CAUTION = 3.0  # times the spread that chance alone gives to raters' weights


def fit_rater_filters(ratings: Floats, window: int, progress: Progress) -> tuple[Floats, Floats]:
    """The truth, on the scale of the raters' mean, and the share of each rater that is noise.

    `ratings` has a row a rater, each with some variation and already corrected for its lag, so
    the filters are centred: a rating depends on `window` samples around its own.
    """
    mean = mean_of_known(ratings)
    scaled = standardised(ratings)
    known = np.isfinite(scaled)
    start = standardised(mean_of_known(scaled)[None])[0]
    step_variance = max(float(np.nan_to_num(mean_of_known(np.diff(start) ** 2))), 1e-6)

    filters = np.zeros((len(ratings), window))
    filters[:, window // 2] = 1
    offsets = np.zeros(len(ratings))
    noise, trust = noise_shares(scaled, np.nanstd(ratings, axis=1))
    if not trust:
        return mean, noise
    scaled = np.nan_to_num(scaled)
    for done in range(_ROUNDS):
        progress(done / _ROUNDS)
        truth, covariance = _expect(
            scaled - offsets[:, None], known / noise[:, None], filters, step_variance
        )
        filters, offsets = _maximise(scaled, known, truth, covariance)

    # The ratings cannot tell a filter that all raters share from a feature of the truth, and EM
    # drifts between the two. So the typical rater's filter is taken to belong to the truth.
    truth = np.where(np.isfinite(mean), np.correlate(truth, (1 / noise) @ filters), np.nan)
    truth = standardised(truth[None])[0] * np.nanstd(mean) + np.nanmean(mean)
    return mean + trust * (truth - mean), noise


def _expect(
    ratings: Floats, weights: Floats, filters: Floats, step_variance: float
) -> tuple[Floats, Floats]:
    """The truth's posterior mean, and its covariance within a window."""
    window = filters.shape[1]
    band = np.zeros((window, ratings.shape[1] + window - 1))  # of the posterior precision
    target = np.zeros(band.shape[1])
    for rating, weight, taps in zip(ratings, weights, filters, strict=True):
        tap_products = sliding_window_view(np.pad(taps, (0, window - 1)), window) * taps
        seen_by = sliding_window_view(np.pad(weight, window - 1), band.shape[1])[::-1]
        band += tap_products @ np.ascontiguousarray(seen_by)
        target += np.convolve(weight * rating, taps)
    # The prior: variance 1, and steps as large as those of the raters' mean.
    band[0] += 1 + 2 / step_variance
    band[0, [0, -1]] -= 1 / step_variance
    band[1] -= 1 / step_variance

    # Away from ends and gaps the precision is the same at all times, so a Fourier transform
    # inverts it. That spares the inverse of an n x n matrix.
    typical = band[:, : ratings.shape[1]][:, weights.any(axis=0)].mean(axis=1)
    spectrum = 2 * np.fft.rfft(typical, _SPECTRUM_POINTS).real - typical[0]
    covariance = toeplitz(np.fft.irfft(1 / spectrum.clip(1))[:window])
    return solveh_banded(band, target, lower=True), covariance


def _maximise(
    ratings: Floats, known: NDArray[np.bool_], truth: Floats, covariance: Floats
) -> tuple[Floats, Floats]:
    """Each rater's filter and offset, by regression on the uncertain truth."""
    window = len(covariance)
    design = np.column_stack([sliding_window_view(truth, window), np.ones(ratings.shape[1])])
    fitted = np.empty((len(ratings), window + 1))
    for rater, rated in enumerate(known):
        rows, values = design[rated], ratings[rater, rated]
        gram = rows.T @ rows
        gram[:window, :window] += len(values) * covariance
        fitted[rater] = np.linalg.solve(gram, values @ rows)
    return fitted[:, :window], fitted[:, window]


def noise_shares(scaled: Floats, spreads: Floats) -> tuple[Floats, float]:
    """Each rater's share of noise, and from 0 to 1 how sure it is that weights beat the mean.

    `scaled` are standardised ratings that had these `spreads`. Noise is judged by how the others
    agree with a rater. EM cannot judge it: people's errors are smooth, like the truth, so the
    likeliest model with white noise is the one in which some rater is the truth.
    """
    known, values = np.isfinite(scaled).astype(float), np.nan_to_num(scaled)
    stretches = np.array_split(np.flatnonzero(known.any(axis=0)), _STRETCHES)
    sums = np.array([_sums(values[:, each], known[:, each]) for each in stretches])
    total = sums.sum(axis=0)
    shares = 1 - np.array([_explained(each) for each in (total, *(total - sums))])
    n = _independent_samples(values - values.mean(axis=0) * known)
    # Nobody is taken to be better than the ratings can show.
    shares += _standard_error(shares[1:]) + 1 / n
    loadings = np.sqrt((1 - shares).clip(_LEAST_LOADING**2))
    weights = loadings / shares / spreads
    weights /= weights.sum(axis=1, keepdims=True)
    # Errors that last longer than a stretch look firmer than they are.
    chance = np.sum(_standard_error(weights[1:]) ** 2) + 1 / (n * len(scaled))
    chance *= 1 + (_FEW / n) ** 2
    unevenness = np.sum((weights[0] - 1 / len(scaled)) ** 2)
    trust = max(1 - _CAUTION * chance / unevenness, 0) if len(scaled) > 2 and unevenness else 0
    return shares[0].clip(max=1), float(trust)


def _independent_samples(errors: Floats) -> float:
    """Bartlett's count, from the raters' mean autocorrelation."""
    n = errors.shape[1]
    covariances = np.fft.irfft((abs(np.fft.rfft(errors, 2 * n)) ** 2).mean(axis=0))[:n]
    return float(n / max(2 * np.sum((covariances / max(covariances[0], 1e-12)) ** 2) - 1, 1))


def _sums(values: Floats, known: Floats) -> Floats:
    return np.array([known @ known.T, values @ known.T, values**2 @ known.T, values @ values.T])


def _explained(sums: Floats) -> Floats:
    """With one truth, r(a, b) r(a, c) / r(b, c) is a's share of it, whoever b and c are."""
    count, first, second, products = sums
    count = count.clip(1)
    variances = (second - first**2 / count).clip(1e-12)
    r = (products - first * first.T / count) / np.sqrt(variances * variances.T)
    r = r.clip(0, 1) * (1 - np.eye(len(r)))
    if len(r) < 3:
        return r.sum(axis=1)
    through = np.einsum("ab,bc,ac->a", r, r, r, optimize=True)
    among_others = np.sum(r**2) - 2 * np.sum(r**2, axis=1)
    return (through / among_others.clip(1e-9)).clip(0, 1)


def _standard_error(left_out: Floats) -> Floats:
    """The jackknife standard error, from the estimates that each leave one stretch out."""
    return np.sqrt((len(left_out) - 1) * left_out.var(axis=0))
