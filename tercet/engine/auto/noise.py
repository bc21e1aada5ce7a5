"""Learn how noisy the annotators are: a shared slope and growth, and a lapse rate for each."""

import math
from dataclasses import dataclass

import numpy as np

from tercet.engine.auto.answer_model import answer_terms
from tercet.engine.compiled import Singles, Unsigned, f32, fast_log, kernel
from tercet.engine.triplets import Floats, Ints

USUAL_LAPSE = 0.04
# Normal priors on the log of the slope and on the growth, and the limits of each.
_CENTRE = (math.log(3.0), 0.1)
_PRECISION = (1 / 0.6**2, 1 / 0.4**2)
_SLOPES = (0.5, 25.0)
_GROWTHS = (-1.0, 1.2)

# Lapse rates are drawn from a grid, given a histogram of each annotator's margins.
_LEVELS = np.concatenate([np.geomspace(0.004, 0.2, 14), [0.25, 0.3, 0.35, 0.4, 0.45, 0.5]])
_WIDEST_MARGIN = 8.0
_BINS = 65
_ATTENTIVE = 1 / (1 + np.exp(-np.linspace(-_WIDEST_MARGIN, _WIDEST_MARGIN, _BINS)))
_LOG_CHANCE = np.log(_LEVELS + np.outer(_ATTENTIVE, 1 - 2 * _LEVELS))


def _around(centres: Floats, width: float) -> Floats:
    """For each centre, a log-normal distribution over the levels."""
    logs = np.log(_LEVELS)
    density = np.gradient(logs) * np.exp(-0.5 * ((logs - np.log(centres)[:, None]) / width) ** 2)
    return density / density.sum(axis=1, keepdims=True)


# Most annotators lie close to their group's level. A few are anywhere, and a few only guess.
_GROUP_PRIOR = np.log(_around(np.array([USUAL_LAPSE]), 0.9)[0])
_GIVEN_GROUP = 0.92 * _around(_LEVELS, 0.4) + 0.04 / len(_LEVELS) + 0.04 * (_LEVELS == 0.5)


@dataclass(frozen=True, eq=False)
class Assessment:
    """What one pass over the answers finds at given values."""

    log_chances: Singles  # (m,)
    information: Floats  # (n,) the Fisher information about each item
    scoring: Floats  # the gradient in log slope and growth, then their information: ss, sg, gg
    margins: Floats  # (annotators, bins), a weighted histogram


def assess(
    values: Floats,
    rows: Ints,
    weights: Floats,
    annotators: Ints,
    n_annotators: int,
    shape: tuple[float, float],
    lapses: Singles,
) -> Assessment:
    singles, unsigned = values.astype(np.float32), rows.view(np.uint64)
    return Assessment(
        *_assess(singles, unsigned, weights, annotators, n_annotators, *shape, lapses)
    )


def draw_shape(
    shape: tuple[float, float], scoring: Floats, rng: np.random.Generator
) -> tuple[float, float]:
    """A new slope and growth, from the normal approximation that Fisher scoring gives."""
    log_slope, growth = math.log(shape[0]), shape[1]
    by_slope, by_growth, ss, sg, gg = scoring.tolist()
    by_slope -= _PRECISION[0] * (log_slope - _CENTRE[0])
    by_growth -= _PRECISION[1] * (growth - _CENTRE[1])
    ss, gg = ss + _PRECISION[0], gg + _PRECISION[1]
    rest = gg - sg * sg / ss
    first, second = rng.standard_normal(2).tolist()
    growth_step = (by_growth - sg / ss * by_slope) / rest + first / math.sqrt(rest)
    new_growth = _within(growth + _within(growth_step, (-0.3, 0.3)), _GROWTHS)
    slope_step = (by_slope - sg * (new_growth - growth)) / ss + second / math.sqrt(ss)
    return _within(shape[0] * math.exp(_within(slope_step, (-0.5, 0.5))), _SLOPES), new_growth


def _within(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])


def draw_lapses(margins: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A draw of each annotator's lapse rate, and its expectation."""
    fits = margins @ _LOG_CHANCE
    likelihoods = np.exp(fits - fits.max(axis=1, keepdims=True))
    groups = _GROUP_PRIOR + np.log(likelihoods @ _GIVEN_GROUP.T).sum(axis=0)
    posterior = likelihoods * _GIVEN_GROUP[np.argmax(groups + rng.gumbel(size=len(groups)))]
    cumulative = posterior.cumsum(axis=1)
    totals = cumulative[:, -1:]
    drawn = (cumulative < rng.random(totals.shape) * totals).sum(axis=1)
    return _LEVELS[drawn], posterior @ _LEVELS / totals[:, 0]


@kernel
def _assess(
    values: Singles,
    rows: Unsigned,
    weights: Floats,
    annotators: Ints,
    n_annotators: int,
    slope: float,
    growth: float,
    lapses: Singles,
) -> tuple[Singles, Floats, Floats, Floats]:
    count = len(rows)
    to_near, to_far = np.empty(count, np.float32), np.empty(count, np.float32)
    for t in range(count):
        to_near[t] = values[rows[t, 0]] - values[rows[t, 1]]
        to_far[t] = values[rows[t, 0]] - values[rows[t, 2]]
    log_chances, bins = np.empty(count, np.float32), np.empty(count, np.int32)
    by_slope = by_growth = ss = sg = gg = f32(0)
    for t in range(count):
        a, b, weight, lapse = to_near[t], to_far[t], f32(weights[t]), lapses[t]
        margin, attentive, by_near, by_far, log_spread = answer_terms(
            a * a, b * b, f32(slope), f32(growth)
        )
        chance = lapse + (f32(1) - f32(2) * lapse) * attentive
        rise = (f32(1) - f32(2) * lapse) * attentive * (f32(1) - attentive)
        root = rise * np.sqrt(weight / (chance * (f32(1) - chance)))
        pull, stiffness = weight * margin * rise / chance, (root * margin) * (root * margin)
        by_slope += pull
        by_growth -= pull * log_spread
        ss += stiffness
        sg -= stiffness * log_spread
        gg += stiffness * log_spread * log_spread
        log_chances[t] = weight * fast_log(chance)
        to_near[t], to_far[t] = root * by_near * a, root * by_far * b
        place = (margin + f32(_WIDEST_MARGIN)) * f32((_BINS - 1) / (2 * _WIDEST_MARGIN))
        bins[t] = np.int32(min(max(place + f32(0.5), f32(0)), f32(_BINS - 1)))
    information, margins = np.zeros(len(values)), np.zeros((n_annotators, _BINS))
    for t in range(count):
        a, b = to_near[t], to_far[t]
        information[rows[t, 0]] += (a + b) * (a + b)
        information[rows[t, 1]] += a * a
        information[rows[t, 2]] += b * b
        margins[annotators[t], bins[t]] += weights[t]
    scoring = np.empty(5)
    scoring[0], scoring[1], scoring[2], scoring[3], scoring[4] = by_slope, by_growth, ss, sg, gg
    return log_chances, information, scoring, margins
