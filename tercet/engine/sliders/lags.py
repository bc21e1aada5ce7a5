"""How far one signal trails another. Signals share an even time grid; NaN is a missing value."""

import math

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.progress import Progress

MIN_OVERLAP = 8  # samples; fewer correlate highly by chance
_WEAK = 0.3  # the lag of a weaker correlation is mostly chance
_REFINEMENTS = 10


def advanced(signal: Floats, steps: int) -> Floats:
    """`signal` moved `steps` samples earlier, which undoes a lag of that many."""
    source = np.arange(len(signal)) + steps
    inside = (source >= 0) & (source < len(signal))
    return np.where(inside, signal[np.clip(source, 0, len(signal) - 1)], np.nan)


def mean_of_known(signals: Floats) -> Floats:
    """The mean over rows, and NaN where no row has a value."""
    counts = np.isfinite(signals).sum(axis=0)
    return np.nansum(signals, axis=0) / np.where(counts, counts, np.nan)


def standardised(signals: Floats) -> Floats:
    """Each row with mean 0 and SD 1. A constant row becomes missing."""
    centre = mean_of_known(signals.T)[:, None]
    spread = np.sqrt(mean_of_known((signals - centre).T ** 2))[:, None]
    return (signals - centre) / np.where(spread > 1e-12 * np.abs(centre), spread, np.nan)


def lagged_correlations(signal: Floats, other: Floats, lags: NDArray[np.int_]) -> Floats:
    """Pearson's ρ of `other` with `signal` advanced by each lag. NaN where too little overlaps."""
    size = 1 << (len(signal) + int(np.abs(lags).max())).bit_length()
    # Every sum in ρ is a cross-correlation of the 0th, 1st or 2nd powers of the known values.
    mine, theirs = (
        np.fft.rfft(np.nan_to_num([np.isfinite(row), row, row**2]), size)
        for row in standardised(np.array([signal, other]))
    )
    products = mine[[0, 1, 0, 2, 0, 1]] * theirs[[0, 0, 1, 0, 2, 1]].conj()
    count, x, y, xx, yy, xy = np.fft.irfft(products, size)[:, lags]
    enough = count.round() >= max(MIN_OVERLAP, count.max() / 2)
    count = np.where(enough, count, np.nan)
    spreads = (xx - x * x / count) * (yy - y * y / count)
    return (xy - x * y / count) / np.sqrt(np.where(spreads > 1e-6, spreads, np.nan))


def lag_in_step(signal: Floats, other: Floats, reach: int) -> int | None:
    """The lag at which the two rise and fall together best; None if they hardly do at any."""
    lags = np.arange(-reach, reach + 1)
    return best_lag(lags, lagged_correlations(signal, other, lags))


def lag_behind_features(signal: Floats, features: Floats, reach: int) -> int | None:
    """The lag with the most mutual information between a signal and features (a row each).

    For Gaussian variables that is −½ log(1 − R²), so the lag with the largest R² wins. None
    if the features say little about the signal.
    """
    lags = np.arange(reach + 1)
    with_signal = np.nan_to_num([lagged_correlations(signal, row, lags) for row in features])
    scaled = np.nan_to_num(standardised(features))
    known = np.isfinite(features).astype(float)
    among_features = scaled @ scaled.T / np.maximum(known @ known.T, 1)
    weights = np.linalg.pinv(among_features, 1e-6) @ with_signal
    return best_lag(lags, np.sqrt((weights * with_signal).sum(axis=0).clip(0)))


def lags_among(signals: Floats, reach: int, progress: Progress) -> list[int | None]:
    """Each row's lag behind the earliest, by setting each in turn against the mean of the rest."""
    scaled = standardised(signals)
    total, count = np.nansum(scaled, axis=0), np.isfinite(scaled).sum(axis=0)
    lags: list[int | None] = [None] * len(signals)

    def tally(row: int, sign: int) -> None:
        aligned = advanced(scaled[row], lags[row] or 0)
        total[:] += sign * np.nan_to_num(aligned)
        count[:] += sign * np.isfinite(aligned)

    for _ in range(_REFINEMENTS):
        before = list(lags)
        for row, signal in enumerate(scaled):
            progress(math.nan)
            tally(row, -1)
            lags[row] = lag_in_step(signal, total / np.where(count, count, np.nan), reach)
            tally(row, +1)
        if lags == before:
            break
    earliest = min((lag for lag in lags if lag is not None), default=0)
    return [None if lag is None else lag - earliest for lag in lags]


def best_lag(lags: NDArray[np.int_], scores: Floats) -> int | None:
    # Where several lags fit alike, as on a ramp, the smallest is the one to believe.
    scores = np.nan_to_num(scores) - 1e-9 * np.abs(lags)
    return int(lags[scores.argmax()]) if scores.max() >= _WEAK else None
