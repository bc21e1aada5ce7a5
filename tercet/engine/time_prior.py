"""The prior over time: an autoregression that switches between regimes.

In regime r, a value is normal around `a[r] * previous + b[r] * the one before`, with spread
`s[r]`. The regimes range from holding still, through gliding, to a cut that forgets the past, and
follow a Markov chain whose transitions are learnt. Given them, the prior is normal with a banded
precision. If every frame is a cut, there is no prior over time at all.
"""

from typing import Any

import numpy as np

from tercet.engine.compiled import Singles, f32, fast_exp, helper, kernel
from tercet.engine.triplets import Floats, Ints, Triplets

# Columns: a, b, s. The gliding regimes share an a and a b, which are learnt.
_REGIMES = np.array(
    [
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 0.015],
        [1.0, 0.0, 0.12],
        [0.9, 0.0, 0.45],
        [1.75, -0.8, 0.02],
        [1.75, -0.8, 0.055],
        [1.75, -0.8, 0.15],
        [1.75, -0.8, 0.45],
    ]
)
N_REGIMES = len(_REGIMES)
CUT = 0
GLIDING = 4
# Made-up transitions from each regime: to itself, as all regimes are used, and to any.
_STAYING, _FOLLOWING_USE, _ANYWHERE = 2.0, 3.0, 0.1
# The prior on gliding: about how much of the last step carries on, and the pull to the mean.
_GLIDE_CENTRE = np.array([0.8, 0.03])
_GLIDE_PRECISION = np.array([1 / 0.12**2, 1 / 0.05**2])


def history_of(data: Triplets) -> Ints:
    """How many earlier items, up to two, each item's value may depend on."""
    segment = data.segment_of
    history = np.zeros(data.n_items, np.int64)
    history[1:] += segment[1:] == segment[:-1]
    history[2:] += segment[2:] == segment[:-2]
    return history


class TimePrior:
    """The learnt part of the prior."""

    def __init__(self) -> None:
        self.table = np.ascontiguousarray(_REGIMES.T, np.float32)
        self.transitions = (0.6 * np.eye(N_REGIMES) + 0.4 / N_REGIMES).astype(np.float32)

    def draw_regimes(
        self, values: Floats, history: Ints, filtered: Singles, rng: np.random.Generator
    ) -> Ints:
        """Draw each item's regime from the forward probabilities, and learn from the draw."""
        regimes, counts, moments = _sample_backwards(
            values, history, filtered, self.table, self.transitions, rng.random(len(values))
        )
        use = counts.sum(axis=0) + 1
        made_up = _STAYING * _IDENTITY + (_FOLLOWING_USE / use.sum()) * use + _ANYWHERE
        shares = rng.standard_gamma(counts + made_up)
        self.transitions = (shares / shares.sum(axis=1, keepdims=True) + 1e-5).astype(np.float32)
        _draw_glide(self.table, moments, rng.standard_normal(2))
        return regimes

    def precision(self, regimes: Ints, history: Ints) -> Floats:
        """The band of the precision matrix: (n, 3), the diagonal and the two entries left of it."""
        return _precision(self.table, regimes, history)


_IDENTITY = np.eye(N_REGIMES)


@helper
def emit(values: Floats, history: Ints, t: int, table: Singles, out: Singles) -> None:
    """The density of item t's value in each regime. An item with no history follows a cut."""
    value = f32(values[t])
    last = f32(values[t - min(history[t], 1)])
    before = f32(values[t - history[t]])
    for r in range(N_REGIMES):
        inverse = f32(1) / table[2, r]
        error = (value - table[0, r] * last - table[1, r] * before) * inverse
        out[r] = inverse * fast_exp(max(f32(-0.5) * error * error, f32(-40)))
    if history[t] == 0:
        for r in range(CUT + 1, N_REGIMES):
            out[r] = 0


@helper
def advance(before: Singles, transitions: Singles, density: Singles, out: Singles) -> Any:
    """One step of the forward algorithm. Returns the factor that normalised `out`."""
    total = f32(0)
    for r in range(N_REGIMES):
        reach = f32(0)
        for q in range(N_REGIMES):
            reach += before[q] * transitions[q, r]
        out[r] = reach * density[r]
        total += out[r]
    for r in range(N_REGIMES):
        out[r] *= f32(1) / total
    return total


@kernel
def _sample_backwards(
    values: Floats,
    history: Ints,
    filtered: Singles,
    table: Singles,
    transitions: Singles,
    uniforms: Floats,
) -> tuple[Ints, Floats, Floats]:
    """The regimes, the count of each transition, and the moments of the gliding regression."""
    count = len(values)
    regimes = np.empty(count, np.int64)
    counts, moments = np.zeros((N_REGIMES, N_REGIMES)), np.zeros(5)
    cumulative = np.empty(N_REGIMES, np.float32)
    for t in range(count - 1, -1, -1):
        linked = t + 1 < count and history[t + 1] > 0
        total = f32(0)
        for r in range(N_REGIMES):
            total += filtered[t + 1, r] * (transitions[r, regimes[t + 1]] if linked else f32(1))
            cumulative[r] = total
        drawn = 0
        for r in range(N_REGIMES - 1):
            drawn += cumulative[r] < uniforms[t] * total
        regimes[t] = drawn
        if linked:
            counts[drawn, regimes[t + 1]] += 1
        if drawn >= GLIDING:
            weight = 1 / table[2, drawn] ** 2
            step, level = values[t - 1] - values[t - history[t]], -values[t - 1]
            change = values[t] - values[t - 1]
            moments[0] += weight * step * change
            moments[1] += weight * level * change
            moments[2] += weight * step * step
            moments[3] += weight * step * level
            moments[4] += weight * level * level
    return regimes, counts, moments


@kernel
def _draw_glide(table: Singles, moments: Floats, normals: Floats) -> None:
    """Bayesian regression of a gliding step on the last step and on the level."""
    by_step = moments[0] + _GLIDE_PRECISION[0] * _GLIDE_CENTRE[0]
    by_level = moments[1] + _GLIDE_PRECISION[1] * _GLIDE_CENTRE[1]
    ss, sl, ll = moments[2] + _GLIDE_PRECISION[0], moments[3], moments[4] + _GLIDE_PRECISION[1]
    rest = ll - sl * sl / ss
    pull = (by_level - sl / ss * by_step) / rest + normals[0] / np.sqrt(rest)
    pull = min(max(pull, 0.0), 0.6)
    carry = min(max((by_step - sl * pull) / ss + normals[1] / np.sqrt(ss), 0.3), 0.99)
    for r in range(GLIDING, N_REGIMES):
        table[0, r], table[1, r] = 1 + carry - pull, -carry


@kernel
def _precision(table: Singles, regimes: Ints, history: Ints) -> Floats:
    band = np.zeros((len(regimes), 3))
    for t in range(len(regimes)):
        r = regimes[t] if history[t] else CUT
        a, b, weight = np.float64(table[0, r]), np.float64(table[1, r]), 1.0 / table[2, r] ** 2
        band[t, 0] += weight
        if history[t] == 1:
            a += b
        if history[t] >= 1:
            band[t, 1] -= weight * a
            band[t - 1, 0] += weight * a * a
        if history[t] == 2:
            band[t, 2] -= weight * b
            band[t - 1, 1] += weight * a * b
            band[t - 2, 0] += weight * b * b
    return band
