"""What sorts leave open about a label, however many there are.

They give the order of items well, but their spacing only roughly. And where no bin ever spans a
gap in the label, they cannot tell which way round the parts on its two sides lie.
"""

import math
from dataclasses import replace

import numpy as np

from tercet.arrays import Floats
from tercet.engine.attributes.answers import Groups
from tercet.engine.results.fit import Fit
from tercet.engine.results.panel import Z_90, Estimate

# In SDs of the label, for five bins: the error in spacing, and the size of a bend in it.
_UNEVEN, _BENT = 0.02, 0.035
_SPANNED_BY = 0.015  # the share of sorts with a bin across a gap, below which they are slips
_LEAST_PART = 0.15  # of the items; rarer ones are seldom shown together, so share few bins anyway
_TRIPLETS_THAT_BRIDGE = 40


def with_sort_error(fit: Fit, sorts: Groups, n_triplets: int) -> tuple[Fit, bool]:
    """Widen the band and lower the precision. Also says whether a gap is the main cause."""
    sorts, known = sorts.subset(sorts.informative), np.isfinite(fit.lower)
    if not len(sorts) or not known.any() or not (spread := fit.values[known].std()):
        return fit, False
    z = (fit.values - fit.values[known].mean()) / spread
    # The square, less what a change of scale and origin would take up.
    skew = (z[known] ** 3).mean()
    # Rare extremes get a bin of their own however far out they lie, so they are bent the most.
    bend = (z**2 - skew * z - 1) * (1 + 2.5 * abs(skew))
    from_sorts = 1 - n_triplets / fit.data.weights.sum()
    coarseness = (4 / (sorts.n_bins.mean() - 1)) ** 1.5
    spacing = (_UNEVEN**2 + (_BENT * bend) ** 2) * from_sorts**2 * coarseness
    mirroring = _mirror_variance(z, sorts) * (n_triplets < _TRIPLETS_THAT_BRIDGE)
    variance = spacing + mirroring
    margin = Z_90 * spread * np.sqrt(variance)
    lower = fit.values - np.hypot(fit.lower - fit.values, margin)
    upper = fit.values + np.hypot(fit.upper - fit.values, margin)
    kept = 1 / math.sqrt(1 + variance[known].mean())
    # A label with flattened peaks fits sorts as well as the true one, and nothing gives it away.
    # So the error that the fit does see counts up to twice.
    factor = kept * max(fit.precision, 0) ** from_sorts

    def lowered(estimate: Estimate) -> Estimate:
        return Estimate(*(factor * part for part in estimate))

    fit = replace(fit, lower=lower, upper=upper)
    fit = replace(fit, precision_estimate=lowered(fit.precision_estimate))
    fit = replace(fit, reliability_estimate=lowered(fit.reliability_estimate))
    return fit, bool(mirroring[known].mean() > 0.05)


def _mirror_variance(z: Floats, sorts: Groups) -> Floats:
    """The variance if each side of the widest gap that no bin spans may be mirrored."""
    lowest, highest = np.full((2, len(sorts.bin_sizes)), np.nan)
    np.fmin.at(lowest, sorts.bin_of, z[sorts.items])
    np.fmax.at(highest, sorts.bin_of, z[sorts.items])
    ordered = np.sort(z[np.isfinite(z)])
    edge = int(_LEAST_PART * len(ordered))
    ordered = ordered[edge : len(ordered) - edge]
    cuts = ordered[:-1]
    spans = np.searchsorted(np.sort(lowest), cuts, "right")
    spans -= np.searchsorted(np.sort(highest), cuts, "right")
    widths = np.diff(ordered) * (spans < _SPANNED_BY * len(sorts))
    variance = np.zeros(len(z))
    if widths.any():
        cut = cuts[widths.argmax()]
        for part in (z <= cut, z > cut):
            variance[part] = 2 * (z[part] - z[part].mean()) ** 2
    return variance
