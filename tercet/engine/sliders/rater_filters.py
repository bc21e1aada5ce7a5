"""Each rater as a linear filter of the truth, plus an offset and noise, fitted by EM.

The idea is from Gupta et al. (2018); docs/technical/other-methods.md gives this formulation.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.linalg import solveh_banded, toeplitz

from tercet.arrays import Floats
from tercet.engine.sliders.lags import mean_of_known, standardised
from tercet.engine.sliders.rater_noise import noise_shares
from tercet.progress import Progress

_ROUNDS = 30
_SPECTRUM_POINTS = 4096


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
