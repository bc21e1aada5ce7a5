"""The prior on the shared part: a Markov-switching autoregression of order 4.

In regime r, x[t] ~ N(Σ w[r, lag] x[t − lag], sd[r]²). Regimes range from a plateau, through smooth
motion, to a cut that forgets the past. The regime stays with chance stay[r], and is otherwise drawn
afresh from the distribution pick. Given the regimes, the prior is normal with a banded precision.
They are drawn by forward filtering backward sampling (FFBS).
"""

from typing import NamedTuple

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers
from tercet.engine.numerics import banded
from tercet.engine.numerics.banded import ORDER
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32, fast_exp, fast_log, helper

# Each regime's weights on the last ORDER values, then its innovation SD.
_REGIMES = [
    [0.0, 0.0, 0.0, 0.0, 1.0],  # a cut
    [0.0, 0.0, 0.0, 0.0, 2.5],  # a cut to an extreme
    [1.0, 0.0, 0.0, 0.0, 0.012],  # a plateau
    [1.0, 0.0, 0.0, 0.0, 0.06],  # drifting
    [1.0, 0.0, 0.0, 0.0, 0.17],
    [0.35, 0.3, 0.2, 0.12, 0.3],  # flickering around a level
    [0.0, 1.0, 0.0, 0.0, 0.15],  # back from a one-frame blip
    [0.9, 0.0, 0.0, 0.0, 0.45],  # rough
    [1.75, -0.8, 0.0, 0.0, 0.02],  # smooth motion
    [1.75, -0.8, 0.0, 0.0, 0.055],
    [1.75, -0.8, 0.0, 0.0, 0.15],
    [1.75, -0.8, 0.0, 0.0, 0.45],
]
N_REGIMES = len(_REGIMES)
CUT = 0
ROUGH = 7
SMOOTH = 8
# The Beta and Dirichlet priors on the transitions, as counts for each regime: of staying, of
# leaving, and of being the one picked.
_PSEUDO_COUNTS = np.repeat([[1.0, 2.5], [1.5, 1.5], [0.4, 0.7]], [SMOOTH, N_REGIMES - SMOOTH], 1)
_STAY, _PICK = range(2)
# The smooth regimes share learnt weights. Their normal prior is on these terms of a step: the
# reversion to the mean, the last step, and the last two changes of step.
_BASIS = np.array([[-1.0, 0, 0, 0], [1, -1, 0, 0], [1, -2, 1, 0], [0, 1, -2, 1]])
_RANDOM_WALK = np.array([1.0, 0, 0, 0])
_PRIOR_PRECISION = np.array([0.05, 0.12, 0.4, 0.3]) ** -2
_PRIOR_SHIFT = np.array([0.04, 0.85, 0.25, 0.0]) * _PRIOR_PRECISION
_LOWEST, _HIGHEST = np.array([[0.0, 0.3, -1.0, -1.0], [0.6, 1.0, 1.5, 1.0]])


def n_lags_of(data: Answers) -> Ints:
    """How many earlier items, up to ORDER, each item may depend on. 0 marks a video's start."""
    segment = data.segment_of
    n_lags = np.zeros(data.n_items, np.int64)
    for lag in range(1, ORDER + 1):
        n_lags[lag:] += segment[lag:] == segment[:-lag]
    return n_lags


class Switching(NamedTuple):
    """The prior as kernels read it."""

    n_lags: Ints
    table: Singles  # a column a regime: its autoregression weights, then its innovation SD
    inverses: Singles  # 1 / SD of each regime, repeated for every item so that one loop is flat
    transitions: Singles  # each regime's chance of staying, and below it of being picked afresh


class TimePrior:
    """The prior's learnt parameters: the transitions, and the smooth regimes' weights."""

    def __init__(self) -> None:
        self.table = np.ascontiguousarray(np.transpose(_REGIMES), np.float32)
        self._inverses = np.empty(0, np.float32)
        self.transitions = np.array([[0.6] * N_REGIMES, [1 / N_REGIMES] * N_REGIMES], np.float32)

    def draw_regimes(
        self, values: Floats, model: Switching, filtered: Singles, rng: np.random.Generator
    ) -> Ints:
        """Draw the regimes by backward sampling, then the parameters from conjugate updates."""
        uniforms = rng.random(len(values))
        regimes, counts, moments = _sample_backwards(values, filtered, model, uniforms)
        stayed, left, picked = rng.standard_gamma(counts + _PSEUDO_COUNTS)
        self.transitions[_STAY] = stayed / (stayed + left + 1e-3 * stayed)
        self.transitions[_PICK] = picked / picked.sum() + 1e-4
        self.table[:ORDER, SMOOTH:] = _draw_ar_weights(moments, rng)[:, None]
        return regimes

    def arrays(self, n_lags: Ints) -> Switching:
        if len(self._inverses) != len(n_lags) * N_REGIMES:
            self._inverses = np.tile(1 / self.table[ORDER], len(n_lags))
        return Switching(n_lags, self.table, self._inverses, self.transitions)

    def precision(self, regimes: Ints, n_lags: Ints) -> Floats:
        """The band of the precision matrix: see `banded`."""
        return banded.precision(self.table.astype(np.float64), regimes, n_lags)


@helper
def emissions(values: Singles, prior: Switching, start: int, stop: int, out: Singles) -> None:
    """Put the density of each value under each regime in `out`, item by item.

    A video starts with a cut, and its first value stands in for the lags before it.
    """
    n_lags, table, inverses, _ = prior
    for t in range(start, stop):
        one, two = values[t - min(n_lags[t], 1)], values[t - min(n_lags[t], 2)]
        three, four = values[t - min(n_lags[t], 3)], values[t - n_lags[t]]
        value = values[t]
        for r in range(N_REGIMES):
            mean = table[0, r] * one + table[1, r] * two + table[2, r] * three + table[3, r] * four
            out[t * N_REGIMES + r] = value - mean
    flat = out[start * N_REGIMES : stop * N_REGIMES]
    for s in range(len(flat)):
        error = flat[s] * inverses[s]
        flat[s] = inverses[s] * fast_exp(max(f32(-0.5) * error * error, f32(-40)))
    for t in range(start, stop):
        if n_lags[t] == 0:
            for r in range(CUT + 1, N_REGIMES):
                out[t * N_REGIMES + r] = 0


@helper
def _linked(densities: Singles, t: int) -> np.float32:
    """0 at the start of a video, where no regime can stay and only a cut has any density."""
    return f32(densities[t * N_REGIMES + CUT + 1] > 0)


@helper
def forward(
    filtered: Singles, densities: Singles, start: int, stop: int, transitions: Singles
) -> float:
    """The forward algorithm over items start to stop. Returns the log of their density.

    Row t + 1 of `filtered` is the chance of each regime at item t, given the values up to it.
    """
    log_density = 0.0
    for t in range(start, stop):
        leaving = total = f32(0)
        linked = _linked(densities, t)
        for r in range(N_REGIMES):
            leaving += filtered[t, r] * (f32(1) - linked * transitions[_STAY, r])
        for r in range(N_REGIMES):
            stayed = linked * filtered[t, r] * transitions[_STAY, r]
            reach = stayed + leaving * transitions[_PICK, r]
            filtered[t + 1, r] = reach * densities[t * N_REGIMES + r]
            total += filtered[t + 1, r]
        for r in range(N_REGIMES):
            filtered[t + 1, r] *= f32(1) / total
        log_density += fast_log(total)
    return log_density


@helper
def backward(densities: Singles, transitions: Singles, ahead: Singles) -> None:
    """The backward algorithm. `ahead` starts as ones.

    Row t becomes proportional to the density of all later values, given item t's regime.
    """
    for t in range(len(ahead) - 1, 0, -1):
        picked, linked = f32(0), _linked(densities, t)
        for r in range(N_REGIMES):
            picked += transitions[_PICK, r] * densities[t * N_REGIMES + r] * ahead[t, r]
        for r in range(N_REGIMES):
            staying = densities[t * N_REGIMES + r] * ahead[t, r] * (f32(1) / picked)
            ahead[t - 1, r] = f32(1) + linked * transitions[_STAY, r] * (staying - f32(1))


@kernel
def _sample_backwards(
    values: Floats, filtered: Singles, prior: Switching, uniforms: Floats
) -> tuple[Ints, Floats, Floats]:
    """Draw the regimes, from last to first, and gather their sufficient statistics.

    Those are each regime's counts of staying, leaving and being picked, and the second moments of
    (x[t], ..., x[t − 4]) / sd in the smooth regimes.
    """
    n_lags, table, _, transitions = prior
    count = len(values)
    regimes = np.empty(count, np.int64)
    counts, moments = np.zeros((3, N_REGIMES)), np.zeros((ORDER + 1, ORDER + 1))
    recent = np.empty(ORDER + 1)
    cumulative = np.empty(N_REGIMES, np.float32)
    for t in range(count - 1, -1, -1):
        following = regimes[t + 1] if t + 1 < count and n_lags[t + 1] else -1
        total = f32(0)
        for r in range(N_REGIMES):
            total += filtered[t + 1, r] * (f32(1) - transitions[_STAY, r] * f32(following >= 0))
            cumulative[r] = total
        staying = 0.0
        if following >= 0:
            staying = filtered[t + 1, following] * transitions[_STAY, following]
            staying /= transitions[_PICK, following]
        place = uniforms[t] * (total + staying)
        if place > total:
            drawn = following
            counts[0, drawn] += 1
        else:
            drawn = 0
            for r in range(N_REGIMES - 1):
                drawn += cumulative[r] < place
            if following >= 0:
                counts[1, drawn] += 1
                counts[2, following] += 1
        regimes[t] = drawn
        if drawn >= SMOOTH:
            for lag in range(ORDER + 1):
                recent[lag] = values[t - min(lag, n_lags[t])] / table[ORDER, drawn]
            for a in range(ORDER + 1):
                for b in range(ORDER + 1):
                    moments[a, b] += recent[a] * recent[b]
    return regimes, counts, moments


def _draw_ar_weights(moments: Floats, rng: np.random.Generator) -> Floats:
    """Draw the smooth regimes' weights from their Bayesian linear regression, within bounds."""
    band, target = _normal_equations(moments)
    factor = banded.factorise(band, _PRIOR_PRECISION)
    coefficients = banded.solve(factor, target + _PRIOR_SHIFT, rng.standard_normal(ORDER))
    return np.minimum(np.maximum(coefficients, _LOWEST), _HIGHEST) @ _BASIS + _RANDOM_WALK


@kernel
def _normal_equations(moments: Floats) -> tuple[Floats, Floats]:
    """XᵀX as a band, and Xᵀy, for the regression of x[t] − x[t − 1] on the _BASIS terms."""
    band, target = np.zeros((ORDER, ORDER + 1)), np.zeros(ORDER)
    for i in range(ORDER):
        for a in range(ORDER):
            target[i] += _BASIS[i, a] * (moments[a + 1, 0] - moments[a + 1, 1])
            for lag in range(i + 1):
                for b in range(ORDER):
                    band[i, lag] += _BASIS[i, a] * moments[a + 1, b + 1] * _BASIS[i - lag, b]
    return band, target
