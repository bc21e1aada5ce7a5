"""Known signals and simulated annotators, for demos, planning, tests and benchmarks."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import padded_rows
from tercet.engine.answers.terms import with_lapse
from tercet.engine.answers.uniform import draw_uniform
from tercet.engine.results.measures import contrasts, distances
from tercet.errors import InputError


def make_signal(name: str, n_items: int, seed: int = 0) -> Floats:
    """One of SIGNALS, spanning 0 to 1, with one value a second."""
    if name not in SIGNALS:
        raise InputError(f"Unknown signal {name!r}: choose from {', '.join(SIGNALS)}.")
    signal = _SHAPES[name](n_items, np.random.default_rng(seed))
    return (signal - signal.min()) / (np.ptp(signal) or 1.0)


def _smooth(count: int, rng: np.random.Generator, width: float = 4.0) -> Floats:
    """Blurred noise with a standard deviation near 1."""
    bell = np.exp(-0.5 * np.linspace(-4, 4, int(8 * width) + 1) ** 2)
    noise = rng.standard_normal(count + len(bell) - 1)
    return np.convolve(noise, bell / np.linalg.norm(bell), "valid")


def views_of(truth: Floats, people: int, agreement: float, rng: np.random.Generator) -> Floats:
    """A row a person, on the truth's scale. Any two are expected to correlate at `agreement`."""
    if agreement == 1:
        return np.broadcast_to(truth, (people, len(truth)))
    own = truth.std() * np.array([_smooth(len(truth), rng) for _ in range(people)])
    return truth.mean() + np.sqrt(agreement) * (truth - truth.mean()) + np.sqrt(1 - agreement) * own


def _scene_ends(count: int, rng: np.random.Generator) -> Ints:
    longest = min(30, max(count // 3, 2))
    return np.cumsum(rng.integers(max(longest // 6, 1), longest + 1, count + 1))


def _cuts(count: int, rng: np.random.Generator) -> Floats:
    """Scenes that each start at a new level and drift."""
    scene = np.searchsorted(_scene_ends(count, rng), np.arange(count), "right")
    return rng.random(count + 1)[scene] + 0.08 * _smooth(count, rng)


def _plateaus(count: int, rng: np.random.Generator) -> Floats:
    """Constant levels joined by short ramps."""
    ends = _scene_ends(count, rng)
    ramps = np.diff(ends, prepend=0) * rng.uniform(0.1, 0.5, len(ends))
    knots = np.column_stack([ends - ramps, ends]).ravel()
    return np.interp(np.arange(count), knots, np.repeat(rng.random(len(ends) + 1), 2)[1:-1])


def _peaks(count: int, rng: np.random.Generator) -> Floats:
    """A calm baseline with a brief peak about once a minute."""
    signal = 0.1 * _smooth(count, rng, 6.0)
    for centre in rng.integers(0, count, max(count // 60, 1)):
        near = np.arange(max(centre - 15, 0), min(centre + 16, count))
        bell = np.exp(-0.5 * ((near - centre) / rng.uniform(1.0, 3.0)) ** 2)
        signal[near] += rng.uniform(0.5, 1.0) * bell
    return signal


_SHAPES: dict[str, Callable[[int, np.random.Generator], Floats]] = {
    "smooth": _smooth,
    "cuts": _cuts,
    "plateaus": _plateaus,
    "peaks": _peaks,
    "noise": lambda count, rng: rng.random(count),
}
SIGNALS = tuple(_SHAPES)


@dataclass(frozen=True)
class Annotator:
    """A simulated annotator of a signal in [0, 1]. The defaults are the standard one.

    The chance of choosing A is `lapse + (1 - 2 lapse) logistic(slope (b - a) / (1 + growth
    (a + b)))`, where a and b are the true distances from the reference to A and B.
    """

    slope: float = 20.0
    lapse: float = 0.03
    growth: float = 0.0

    def probability(self, truth: ArrayLike, questions: Ints) -> Floats:
        """The chance of choosing A in each row of reference, A and B; or of A and B in a pair."""
        rows = padded_rows(questions)
        (a, b), spread = contrasts(truth, rows), np.add(*distances(truth, rows))
        margin = self.slope * (b - a) / (1 + self.growth * spread)
        return with_lapse(0.5 + 0.5 * np.tanh(margin / 2), np.float64(self.lapse))

    def answer(self, truth: ArrayLike, questions: ArrayLike, rng: np.random.Generator) -> Ints:
        """The questions' rows with the chosen one of A and B first: nearer, or more."""
        rows = np.array(questions, np.int64, ndmin=2)
        chose_b = rng.random(len(rows)) >= self.probability(truth, rows)
        rows[chose_b, -2:] = rows[chose_b, :-3:-1]
        return rows

    def rank(self, truth: ArrayLike, questions: ArrayLike, rng: np.random.Generator) -> Ints:
        """Each row from most to least, with the same chance for any two as in a pair."""
        rows = np.array(questions, np.int64, ndmin=2)
        values = np.asarray(truth, float)[rows]
        slopes = self.slope / (1 + self.growth * np.ptp(values, axis=1, keepdims=True))
        attentive = rng.random((len(rows), 1)) >= 2 * self.lapse
        looks = attentive * slopes * values + rng.gumbel(size=rows.shape)
        return np.take_along_axis(rows, np.argsort(-looks), axis=1)

    def answer_random(self, truth: Floats, count: int, rng: np.random.Generator) -> Ints:
        """Answers to `count` different, uniformly random questions."""
        return self.answer(truth, draw_uniform(len(truth), count, rng), rng)


def constant_error(error: float) -> Annotator:
    """Wrong with the same chance however easy the question is. Exact ties are a coin toss."""
    return Annotator(slope=1e12, lapse=error)


STANDARD = Annotator()
# Errors grow with distance; about one random question in five is answered wrongly.
DISTANCE_DEPENDENT = Annotator(slope=40.0, lapse=0.06, growth=4.0)
GUESSER = Annotator(lapse=0.5)
# A sorter's, on a signal in [0, 1]. It errs on triplets about as often as the standard annotator.
PERCEPTUAL_NOISE = 0.05


def simulated_bins(
    points: Floats, n_bins: int, rng: np.random.Generator, noise: float = 0.0
) -> Ints:
    """Each item's bin, from a person who sees `points` through noise and groups by k-means."""
    from scipy.cluster.vq import kmeans2  # scipy is slow to load

    seen = points.reshape(len(points), -1)
    seen = seen + rng.normal(0, noise, seen.shape)
    distinct = len(np.unique(seen, axis=0))
    with warnings.catch_warnings(action="ignore"):  # about an empty bin, which people leave too
        return kmeans2(seen, min(n_bins, distinct), iter=5, minit="++", seed=rng)[1]
