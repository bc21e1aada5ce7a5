"""The prior over time: an autoregression that switches between regimes.

In each regime, a value is normal around a weighted sum of the four before it, with a spread of
its own. The regimes range from holding still, through gliding, to a cut that forgets the past, and
follow a Markov chain whose transitions are learnt. Given them, the prior is normal with a banded
precision. If every frame is a cut, there is no prior over time at all.
"""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers
from tercet.engine.numerics import banded
from tercet.engine.numerics.banded import ORDER
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32, fast_exp, fast_log, helper

# Each regime's weights on the last ORDER values, then its spread.
_REGIMES = np.array(
    [
        [0.0, 0.0, 0.0, 0.0, 1.0],  # a cut
        [0.0, 0.0, 0.0, 0.0, 2.5],  # a cut to an extreme
        [1.0, 0.0, 0.0, 0.0, 0.012],  # a plateau
        [1.0, 0.0, 0.0, 0.0, 0.06],  # drifting
        [1.0, 0.0, 0.0, 0.0, 0.17],
        [0.35, 0.3, 0.2, 0.12, 0.3],  # flickering around a level
        [0.0, 1.0, 0.0, 0.0, 0.15],  # back from a one-frame blip
        [0.9, 0.0, 0.0, 0.0, 0.45],  # rough
        [1.75, -0.8, 0.0, 0.0, 0.02],  # gliding
        [1.75, -0.8, 0.0, 0.0, 0.055],
        [1.75, -0.8, 0.0, 0.0, 0.15],
        [1.75, -0.8, 0.0, 0.0, 0.45],
    ]
)
N_REGIMES = len(_REGIMES)
CUT = 0
ROUGH = 7
GLIDING = 8
# From one item to the next, the regime either stays or is picked afresh. These are made-up counts
# of staying and of picking afresh in each regime, and of each regime being the one picked.
_MADE_UP = np.where(np.arange(N_REGIMES) < GLIDING, [[1.0], [1.5], [0.4]], [[2.5], [1.5], [0.7]])
_STAY, _PICK = range(2)
# The gliding regimes share weights, which are learnt. Their prior is set on the parts of a step: a
# pull to the mean, the last step, and the last two changes of step.
_PARTS = np.array([[-1.0, 0, 0, 0], [1, -1, 0, 0], [1, -2, 1, 0], [0, 1, -2, 1]])
_HOLDING = np.array([1.0, 0, 0, 0])
_GLIDE_PRECISION = np.array([0.05, 0.12, 0.4, 0.3]) ** -2
_GLIDE_PULL = np.array([0.04, 0.85, 0.25, 0.0]) * _GLIDE_PRECISION
_GLIDE_LOWEST, _GLIDE_HIGHEST = np.array([[0.0, 0.3, -1.0, -1.0], [0.6, 1.0, 1.5, 1.0]])


def history_of(data: Answers) -> Ints:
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
        self._inverses = np.empty(0, np.float32)
        self.transitions = np.array([[0.6] * N_REGIMES, [1 / N_REGIMES] * N_REGIMES], np.float32)

    def draw_regimes(
        self, values: Floats, history: Ints, filtered: Singles, rng: np.random.Generator
    ) -> Ints:
        """Draw each item's regime from the forward probabilities, and learn from the draw."""
        regimes, counts, moments = _sample_backwards(
            values, history, filtered, self.table, self.transitions, rng.random(len(values))
        )
        stayed, left, picked = rng.standard_gamma(counts + _MADE_UP)
        self.transitions[_STAY] = stayed / (stayed + left + 1e-3 * stayed)
        self.transitions[_PICK] = picked / picked.sum() + 1e-4
        self.table[:ORDER, GLIDING:] = _glide_weights(moments, rng)[:, None]
        return regimes

    def arrays(self, history: Ints) -> tuple[Ints, Singles, Singles, Singles]:
        """What `emit`, `advance` and `look_ahead` need."""
        if len(self._inverses) != len(history) * N_REGIMES:
            self._inverses = np.tile(1 / self.table[ORDER], len(history))
        return history, self.table, self._inverses, self.transitions

    def precision(self, regimes: Ints, history: Ints) -> Floats:
        """The band of the precision matrix: see `banded`."""
        return banded.precision(self.table.astype(np.float64), regimes, history)


@helper
def emit(
    values: Singles,
    history: Ints,
    start: int,
    stop: int,
    table: Singles,
    inverses: Singles,
    out: Singles,
) -> None:
    """Put the density of each value in each regime in `out`, item by item.

    `inverses` repeats 1 / spread for every item, so that the dear part is one long, flat loop.

    Near the start of a video its first value stands in for earlier ones. That value follows a cut.
    """
    for t in range(start, stop):
        one, two = values[t - min(history[t], 1)], values[t - min(history[t], 2)]
        three, four = values[t - min(history[t], 3)], values[t - history[t]]
        value = values[t]
        for r in range(N_REGIMES):
            expected = (
                table[0, r] * one + table[1, r] * two + table[2, r] * three + table[3, r] * four
            )
            out[t * N_REGIMES + r] = value - expected
    flat = out[start * N_REGIMES : stop * N_REGIMES]
    for s in range(len(flat)):
        error = flat[s] * inverses[s]
        flat[s] = inverses[s] * fast_exp(max(f32(-0.5) * error * error, f32(-40)))
    for t in range(start, stop):
        if history[t] == 0:
            for r in range(CUT + 1, N_REGIMES):
                out[t * N_REGIMES + r] = 0


@helper
def _linked(densities: Singles, t: int) -> np.float32:
    """0 at the start of a video, where no regime can stay and only a cut has any density."""
    return f32(densities[t * N_REGIMES + CUT + 1] > 0)


@helper
def advance(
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
def look_ahead(densities: Singles, transitions: Singles, ahead: Singles) -> None:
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
    values: Floats,
    history: Ints,
    filtered: Singles,
    table: Singles,
    transitions: Singles,
    uniforms: Floats,
) -> tuple[Ints, Floats, Floats]:
    """The regimes, counts of staying, leaving and being picked, and the moments of gliding."""
    count = len(values)
    regimes = np.empty(count, np.int64)
    counts, moments = np.zeros((3, N_REGIMES)), np.zeros((ORDER + 1, ORDER + 1))
    recent = np.empty(ORDER + 1)
    cumulative = np.empty(N_REGIMES, np.float32)
    for t in range(count - 1, -1, -1):
        following = regimes[t + 1] if t + 1 < count and history[t + 1] else -1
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
        if drawn >= GLIDING:
            for lag in range(ORDER + 1):
                recent[lag] = values[t - min(lag, history[t])] / table[ORDER, drawn]
            for a in range(ORDER + 1):
                for b in range(ORDER + 1):
                    moments[a, b] += recent[a] * recent[b]
    return regimes, counts, moments


def _glide_weights(moments: Floats, rng: np.random.Generator) -> Floats:
    """A draw from the Bayesian regression of a gliding step on its parts."""
    band, pull = _regression(moments)
    factor = banded.factorise(band, _GLIDE_PRECISION)
    parts = banded.solve(factor, pull + _GLIDE_PULL, rng.standard_normal(ORDER))
    return np.minimum(np.maximum(parts, _GLIDE_LOWEST), _GLIDE_HIGHEST) @ _PARTS + _HOLDING


@kernel
def _regression(moments: Floats) -> tuple[Floats, Floats]:
    """The normal equations, from the moments of a value and those before it."""
    band, pull = np.zeros((ORDER, ORDER + 1)), np.zeros(ORDER)
    for part in range(ORDER):
        for a in range(ORDER):
            pull[part] += _PARTS[part, a] * (moments[a + 1, 0] - moments[a + 1, 1])
            for lag in range(part + 1):
                for b in range(ORDER):
                    band[part, lag] += (
                        _PARTS[part, a] * moments[a + 1, b + 1] * _PARTS[part - lag, b]
                    )
    return band, pull
