"""Generalise from the people who answered to their population: agreement and reliability.

The average of k standardised views has variance V = (1 + (k − 1) r) / k, which gives the agreement
r, or ICC(C,1). Of V, about (1 − r) / k is sampling error from who was asked. With endless answers
the reliability would be the ceiling c = √(1 − error / V).

These come from the drawn views. The model's shared part is free to follow whoever agrees most,
which is harmless in a prior and would flatter as a result.
"""

import math
from dataclasses import replace

import numpy as np

from tercet.arrays import Floats
from tercet.engine.results.panel import Estimate, Panel
from tercet.engine.tuning import TUNING

_TABLED = 8  # the most people whose views are correlated pair by pair
_REPEATS = 8  # simulated sampling errors for each posterior draw


def estimate_reliability(
    panel: Panel, precisions: Floats, variances: Floats, recovered: float, n_effective: float
) -> tuple[Panel, Estimate]:
    """Return the panel with its agreement, and the reliability.

    `precisions` and `variances` (V) have an entry for each draw. `recovered` is the share of the
    average residual that is in the label, and `n_effective` the number of independent items.
    Residuals that the label misses lower only its precision, so
    reliability = precision × c / (c² + recovered × (1 − c²)).
    """
    size = panel.size
    agreements, people = (variances * size - 1) / (size - 1), panel.main_people(_TABLED)
    table = panel.correlations(people).mean(axis=0)[np.triu_indices(len(people), 1)]
    # If the table holds everyone, its mean is the better estimate of r.
    if len(table) and len(people) > size - 0.5:
        agreements += table.mean() - agreements.mean()
    agreements = agreements.clip(-1 / (size - 1), 1)
    variances = (1 + (size - 1) * agreements) / size
    # Unequal or negative loadings on the shared part lower r, but add no error to the average.
    # The root mean square of the correlations estimates the mean squared loading instead.
    uneven = math.sqrt((table**2).mean()) - table.mean() if len(table) > 1 else 0.0
    error_variance = ((1 - agreements - uneven) / size).clip(min=1e-6)

    # The intervals simulate the sampling error from other stretches of video and other people.
    rng = np.random.default_rng(0)
    by_time, by_people = rng.standard_normal((2, _REPEATS, len(error_variance)))
    error_sd = error_variance * np.sqrt(2 * size / (size - 1) / n_effective)
    true_variance = np.abs((variances - error_variance).clip(min=0) + error_sd * by_time)
    ceilings = 1 / np.sqrt(1 + error_variance / true_variance)
    # The label cannot miss more of the residuals than its whole error. That matters where people
    # share little, since the shared part then hardly differs from their average residual.
    missed = (1 - precisions.mean() ** 2) * variances.mean() / error_variance.mean()
    recovered = max(recovered, 1 - missed)
    expected = precisions * ceilings / (ceilings**2 + recovered * (1 - ceilings**2))
    # tan(arccos ρ) is the ratio of error to signal, whose log is taken to be normal.
    errors = np.tan(np.arccos(expected.clip(0, 1 - 1e-9)))
    log_sd = math.hypot(TUNING.panel_error / math.sqrt(size - 1), 1 / math.sqrt(n_effective))
    draws = np.cos(np.arctan(errors * np.exp(log_sd * by_people)))
    reliability = Estimate.of(draws, expected.clip(0, 1).mean())

    # One dissenter may stand for a whole minority, so the lower bound ignores `recovered`.
    uncorrected = np.quantile(precisions * ceilings, 0.05)
    reliability = reliability._replace(low=float(np.clip(uncorrected, 0, reliability.low)))

    angles = np.arccos(np.sqrt(np.abs(agreements.clip(min=0) + error_sd * by_time).clip(max=1)))
    angles *= np.exp(TUNING.angle_spread * by_people / math.sqrt(size))
    # With little overlap, the sampler puts part of people's residuals down to noise.
    angles *= np.exp(2 * np.interp(panel.overlap, *TUNING.thin_bias) * rng.random(angles.shape))
    agreement = Estimate.of(np.cos(angles.clip(max=np.pi / 2)) ** 2, max(agreements.mean(), 0))
    return replace(panel, modelled_agreement=agreement), reliability
