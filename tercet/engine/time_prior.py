"""The prior over time: an autoregression that switches between regimes.

In regime r, a value is normal around `a[r] * previous + b[r] * the one before`, with spread
`s[r]`. The regimes range from holding still, through gliding, to a cut that forgets the past, and
follow a Markov chain whose transitions are learnt. Given them, the prior is normal with a banded
precision. If every frame is a cut, there is no prior over time at all.
"""

from typing import Any

import numpy as np

from tercet.engine.banded import ORDER
from tercet.engine.compiled import Singles, f32, fast_exp, helper, kernel
from tercet.engine.triplets import Floats, Ints, Triplets

# Each regime's weights on the last ORDER values, then its spread.
_REGIMES = np.array(
    [
        [0.0, 0.0, 0.0, 0.0, 1.0],
        [1.0, 0.0, 0.0, 0.0, 0.015],
        [1.0, 0.0, 0.0, 0.0, 0.12],
        [0.9, 0.0, 0.0, 0.0, 0.45],
        [1.75, -0.8, 0.0, 0.0, 0.02],
        [1.75, -0.8, 0.0, 0.0, 0.055],
        [1.75, -0.8, 0.0, 0.0, 0.15],
        [1.75, -0.8, 0.0, 0.0, 0.45],
    ]
)
N_REGIMES = len(_REGIMES)
CUT = 0
GLIDING = 4
# Made-up transitions from each regime: to itself, as all regimes are used, and to any.
_STAYING, _FOLLOWING_USE, _ANYWHERE = 2.0, 3.0, 0.1
# The gliding regimes share weights, which are learnt. Their prior is set on the parts of a step: a
# pull to the mean, the last step, and the last two changes of step.
_PARTS = np.array([[-1.0, 0, 0, 0], [1, -1, 0, 0], [1, -2, 1, 0], [0, 1, -2, 1]])
_GLIDE_CENTRE = np.array([0.03, 0.8, 0.0, 0.0])
_GLIDE_SPREAD = np.array([0.05, 0.12, 0.4, 0.3])
_GLIDE_LIMITS = np.array([[0.0, 0.3, -1.0, -1.0], [0.6, 1.0, 1.5, 1.0]])


def history_of(data: Triplets) -> Ints:
    """How many earlier items, up to ORDER, each item's value may depend on."""
    segment = data.segment_of
    history = np.zeros(data.n_items, np.int64)
    for lag in range(1, ORDER + 1):
        history[lag:] += segment[lag:] == segment[:-lag]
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
        self.table[:ORDER, GLIDING:] = _glide_weights(moments, rng)[:, None]
        return regimes

    def precision(self, regimes: Ints, history: Ints) -> Floats:
        """The band of the precision matrix: see `banded`."""
        return _precision(self.table, regimes, history)


_IDENTITY = np.eye(N_REGIMES)


@helper
def emit(values: Floats, history: Ints, t: int, table: Singles, out: Singles) -> None:
    """The density of item t's value in each regime. An item with no history follows a cut."""
    value = f32(values[t])
    one, two = f32(values[t - min(history[t], 1)]), f32(values[t - min(history[t], 2)])
    three, four = f32(values[t - min(history[t], 3)]), f32(values[t - history[t]])
    for r in range(N_REGIMES):
        inverse = f32(1) / table[ORDER, r]
        expected = table[0, r] * one + table[1, r] * two + table[2, r] * three + table[3, r] * four
        error = (value - expected) * inverse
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
    counts, moments = np.zeros((N_REGIMES, N_REGIMES)), np.zeros((ORDER + 1, ORDER + 1))
    recent = np.empty(ORDER + 1)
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
            for lag in range(ORDER + 1):
                recent[lag] = values[t - min(lag, history[t])] / table[ORDER, drawn]
            for a in range(ORDER + 1):
                for b in range(ORDER + 1):
                    moments[a, b] += recent[a] * recent[b]
    return regimes, counts, moments


def _glide_weights(moments: Floats, rng: np.random.Generator) -> Floats:
    """A draw from the Bayesian regression of a gliding step on its parts."""
    precision = _PARTS @ moments[1:, 1:] @ _PARTS.T + np.diag(_GLIDE_SPREAD**-2)
    pull = _PARTS @ (moments[1:, 0] - moments[1:, 1]) + _GLIDE_CENTRE / _GLIDE_SPREAD**2
    pull += np.linalg.cholesky(precision) @ rng.standard_normal(ORDER)
    weights = np.linalg.solve(precision, pull).clip(*_GLIDE_LIMITS) @ _PARTS
    weights[0] += 1
    return weights


@kernel
def _precision(table: Singles, regimes: Ints, history: Ints) -> Floats:
    band = np.zeros((len(regimes), ORDER + 1))
    error = np.empty(ORDER + 1)
    for t in range(len(regimes)):
        r = regimes[t] if history[t] else CUT
        # The weights that turn the last values into a standard normal. Near the start of a video,
        # its first value stands in for earlier ones.
        error[:] = 0
        error[0] = 1 / table[ORDER, r]
        for lag in range(1, ORDER + 1):
            error[min(lag, history[t])] -= error[0] * table[lag - 1, r]
        for a in range(history[t] + 1):
            for b in range(a, history[t] + 1):
                band[t - a, b - a] += error[a] * error[b]
    return band
