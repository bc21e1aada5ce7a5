"""From the people who answered to all such people: agreement and reliability.

These come from the views as drawn, and not from the shared part of the model. That part is free to
follow whoever agrees most, which is harmless as a prior and would be flattering as a result.
"""

import math
from dataclasses import replace

import numpy as np

from tercet.arrays import Floats
from tercet.engine.results.panel import Estimate, Panel
from tercet.engine.tuning import TUNING

_TABLED = 8  # people, whose views are correlated two by two
_REPEATS = 8  # of each draw, with other luck


def beyond_the_panel(
    panel: Panel, precisions: Floats, variances: Floats, recovered: float, stretches: float
) -> tuple[Panel, Estimate]:
    """The panel with its agreement, and the reliability.

    Each draw has a precision, and a variance of the average of views whose own is 1.
    """
    size = panel.size
    agreements, people = (variances * size - 1) / (size - 1), panel.main_people(_TABLED)
    table = panel.correlations(people).mean(axis=0)[np.triu_indices(len(people), 1)]
    # Where the table holds everyone, it knows their variances better.
    if len(table) and len(people) > size - 0.5:
        agreements += table.mean() - agreements.mean()
    agreements = agreements.clip(-1 / (size - 1), 1)
    variances = (1 + (size - 1) * agreements) / size
    # People follow what they share more or less closely, and some upside down. That lowers their
    # agreement, but does not bend their average. The mean square of their loadings allows for it.
    uneven = math.sqrt((table**2).mean()) - table.mean() if len(table) > 1 else 0.0
    luck = ((1 - agreements - uneven) / size).clip(min=1e-6)

    # Other stretches of video, and other people, would have given other figures.
    by_time, by_people = np.random.default_rng(0).standard_normal((2, _REPEATS, len(luck)))
    wobble = luck * np.sqrt(2 * size / (size - 1) / stretches)
    ceilings = 1 / np.sqrt(1 + luck / np.abs((variances - luck).clip(min=0) + wobble * by_time))
    expected = precisions * ceilings / (ceilings**2 + recovered * (1 - ceilings**2))
    errors = np.tan(np.arccos(expected.clip(0, 1 - 1e-9)))
    chance = math.hypot(TUNING.panel_luck / math.sqrt(size - 1), 1 / math.sqrt(stretches))
    reliability = Estimate.of(
        np.cos(np.arctan(errors * np.exp(chance * by_people))), expected.clip(0, 1).mean()
    )

    # A lone dissenter may speak for a whole minority, in which case nothing is won back.
    plainly = np.quantile(precisions * ceilings, 0.05)
    reliability = reliability._replace(low=float(np.clip(plainly, 0, reliability.low)))

    angles = np.arccos(np.sqrt(np.abs(agreements.clip(min=0) + wobble * by_time).clip(max=1)))
    angles *= np.exp(TUNING.angle_spread * by_people / math.sqrt(size))
    agreement = Estimate.of(np.cos(angles.clip(max=np.pi / 2)) ** 2, max(agreements.mean(), 0))
    camps, described = _camps(panel) if agreement.value < 1 - TUNING.camps[1] / 3 else ((), 1.0)
    if camps:
        # Their average is nobody's view, so it is held to how well it describes either group.
        value, low, high = reliability
        factor = min(described * precisions.mean() / (value + 1e-9), 1.0)
        reliability = Estimate(factor * value, factor * low, high)
    return replace(panel, agreement=agreement, camps=camps), reliability


def _camps(panel: Panel) -> tuple[tuple[list[int], ...], float]:
    """Two groups, if there are such, and how their averages correlate with that of everyone."""
    people, (least_within, least_gap) = panel.main_people(2 * _TABLED), TUNING.camps
    if len(people) < 4:
        return (), 1.0
    table = panel.correlations(people).mean(axis=0)
    centring = np.eye(len(people)) - 1 / len(people)
    first = np.linalg.eigh(centring @ table @ centring)[1][:, -1] > 0
    sides = first == first[0], first != first[0]
    if min(map(np.sum, sides)) < max(2, len(people) / 4):
        return (), 1.0
    blocks = [table[side][:, side] for side in sides]
    within = min((block.sum() - len(block)) / math.perm(len(block), 2) for block in blocks)
    if within < max(least_within, table[first][:, ~first].mean() + least_gap):
        return (), 1.0
    fits = [
        table[side].mean() / np.sqrt(table.mean() * block.mean())
        for side, block in zip(sides, blocks, strict=True)
    ]
    return tuple(people[side].tolist() for side in sides), float(np.mean(fits))
