"""Draw the parameters of the answer model: one slope and growth, and each person's lapse rate."""

import math

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.likelihood import MARGIN_BINS
from tercet.engine.answers.terms import with_lapse
from tercet.engine.tuning import TUNING

# Normal priors on the log of the slope and on the growth.
_CENTRE = (math.log(TUNING.slope[0]), TUNING.growth[0])
_PRECISION = (TUNING.slope[1] ** -2, TUNING.growth[1] ** -2)

# Lapse rates are drawn from a grid, given a histogram of each annotator's margins.
_LEVELS = np.concatenate([np.geomspace(0.004, 0.2, 14), [0.25, 0.3, 0.35, 0.4, 0.45, 0.5]])
_LOG_CHANCE = np.log(with_lapse(1 / (1 + np.exp(-MARGIN_BINS[:, None])), _LEVELS))


def _around(centres: Floats, width: float) -> Floats:
    """For each centre, a log-normal distribution over the levels."""
    logs = np.log(_LEVELS)
    density = np.gradient(logs) * np.exp(-0.5 * ((logs - np.log(centres)[:, None]) / width) ** 2)
    return density / density.sum(axis=1, keepdims=True)


# The group is all of a study's annotators, and its level is their typical lapse rate. Most lie
# close to that level. A few have any rate, and a few only guess.
_GROUP_PRIOR = np.log(_around(np.array([TUNING.usual_lapse]), 0.9)[0])
_GIVEN_GROUP = (1 - 2 * TUNING.outliers) * _around(_LEVELS, 0.4)
_GIVEN_GROUP += TUNING.outliers * (1 / len(_LEVELS) + (_LEVELS == 0.5))


def draw_link(
    link: tuple[float, float], scoring: Floats, max_slope: float, rng: np.random.Generator
) -> tuple[float, float]:
    """Draw (log slope, growth) from the Laplace approximation after one Fisher scoring step.

    That is N(x + I⁻¹ g, I⁻¹), for the log posterior's gradient g and information I. Steps are
    clipped.
    """
    log_slope, growth = math.log(link[0]), link[1]
    by_slope, by_growth, ss, sg, gg = scoring.tolist()
    by_slope -= _PRECISION[0] * (log_slope - _CENTRE[0])
    by_growth -= _PRECISION[1] * (growth - _CENTRE[1])
    ss, gg = ss + _PRECISION[0], gg + _PRECISION[1]
    rest = gg - sg * sg / ss
    first, second = rng.standard_normal(2).tolist()
    growth_step = (by_growth - sg / ss * by_slope) / rest + first / math.sqrt(rest)
    new_growth = _within(growth + _within(growth_step, (-0.3, 0.3)), TUNING.growths)
    slope_step = (by_slope - sg * (new_growth - growth)) / ss + second / math.sqrt(ss)
    slope = min(link[0] * math.exp(_within(slope_step, (-0.5, 0.5))), max_slope)
    return _within(slope, TUNING.slopes), new_growth


def _within(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])


def draw_lapses(margins: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Gibbs on a grid: the group's level with the rates summed out, then each person's rate.

    Returns the drawn rates and their conditional means.
    """
    # A matrix product would start threads of its own, which take cores from the chains.
    fits = np.einsum("pm,ml->pl", margins, _LOG_CHANCE)
    likelihoods = np.exp(fits - fits.max(axis=1, keepdims=True))
    groups = _GROUP_PRIOR + np.log(np.einsum("pl,gl->pg", likelihoods, _GIVEN_GROUP)).sum(axis=0)
    posterior = likelihoods * _GIVEN_GROUP[np.argmax(groups + rng.gumbel(size=len(groups)))]
    cumulative = posterior.cumsum(axis=1)
    totals = cumulative[:, -1:]
    drawn = (cumulative < rng.random(totals.shape) * totals).sum(axis=1)
    return _LEVELS[drawn], np.einsum("pl,l->p", posterior, _LEVELS) / totals[:, 0]
