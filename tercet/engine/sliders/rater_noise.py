"""How much of each rater is noise, judged by how the other raters agree with them.

EM cannot judge that itself. People's errors are smooth, like the truth, so the likeliest model
with white noise is the one in which some rater is the truth.
"""

import numpy as np

from tercet.arrays import Floats

_STRETCHES = 8  # left out in turn, to see how firm a figure is
_LEAST_LOADING = 0.05
_FEW = 20  # independent samples
_CAUTION = 3.0  # times the spread that chance alone gives to raters' weights


def noise_shares(scaled: Floats, spreads: Floats) -> tuple[Floats, float]:
    """Of standardised ratings that had these `spreads`: each one's share of noise, and from 0 to 1,
    how sure it is that they should not simply be averaged."""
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
    chance = (np.sum(_standard_error(weights[1:]) ** 2) + 1 / (n * len(scaled))) * (
        1 + (_FEW / n) ** 2
    )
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
    return np.sqrt((len(left_out) - 1) * left_out.var(axis=0))
