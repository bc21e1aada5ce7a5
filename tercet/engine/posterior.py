"""From the chains' draws to a label, its band and its reliability."""

import math
from functools import cached_property, partial

import numpy as np

from tercet.engine import measures
from tercet.engine.answer_model import attentive_chance
from tercet.engine.compiled import Singles
from tercet.engine.method import Method
from tercet.engine.population import Population
from tercet.engine.result import Fit
from tercet.engine.triplets import Floats, Ints

_TAIL = 0.05
# Below this, rival shapes abound and the estimate itself is not to be trusted.
_LOWEST_TRUSTED = 0.75
_DRAWS_FOR_CHANCES = 16


class Posterior:
    """The members' pooled draws, turned the same way up as `facing` where that is given."""

    def __init__(self, population: Population, facing: Floats | None = None) -> None:
        self.problem = population.problem
        members = population.members
        supported = self.problem.supported
        blocks = [np.array(member.draws) for member in members]
        means = [block.mean(axis=0, dtype=np.float64) for block in blocks]
        for block, mean in zip(blocks[1:], means[1:], strict=True):
            if mean[supported] @ means[0][supported] < 0:
                block *= -1
                mean *= -1
        self.draws: Singles = np.concatenate(blocks)
        self._means = np.array(means)
        self.mean: Floats = self._means.mean(axis=0)
        if facing is not None and measures.correlation(self.mean, facing) < 0:
            self.draws *= -1
            self.mean = -self.mean
        self.slope, self.growth = np.mean([member.mean_shape for member in members], axis=0)
        self.lapses: Floats = np.mean([member.mean_lapses for member in members], axis=0)

    @cached_property
    def deviations(self) -> Singles:
        return self.draws - self.mean.astype(np.float32)

    @cached_property
    def variance(self) -> Floats:
        squares = np.einsum("si,si->i", self.deviations, self.deviations)
        return squares.astype(np.float64) / len(self.draws)

    @cached_property
    def expected_correlation(self) -> float:
        """Between the mean and the truth, of which each chain's draws are stand-ins.

        A chain agrees with a mean that includes it, so each is set against the others only.
        """
        means = self._means[:, self.problem.supported]
        products = means @ means.T / means.shape[1]
        between = (products.sum() - products.trace()) / (len(means) * (len(means) - 1))
        return float(np.clip(between / math.sqrt(products.mean() + 1e-12), 0, 1))

    def fit(self, method: Method) -> Fit:
        data, supported = self.problem.data, self.problem.supported
        values = np.where(supported, self.mean, np.nan)
        ranked = np.sort(np.ascontiguousarray(self.draws.T), axis=1)
        tail = int(_TAIL * len(self.draws))
        lower, upper = np.minimum(ranked[:, tail], values), np.maximum(ranked[:, -1 - tail], values)
        lapse = np.full(data.n_annotators, np.nan)
        lapse[self.problem.codes] = self.lapses
        few = self.draws[:: max(len(self.draws) // _DRAWS_FOR_CHANCES, 1)]
        attentive = partial(_chance, np.where(supported, few, np.nan), self.slope, self.growth)
        violations = measures.violations(values, data.rows)
        reliability = self.expected_correlation
        if reliability < _LOWEST_TRUSTED:
            reliability = math.nan
        return Fit(
            values,
            violations,
            method,
            data,
            lower,
            upper,
            lapse,
            attentive,
            reliability,
        )


def _chance(draws: Singles, slope: float, growth: float, rows: Ints) -> Floats:
    total = np.zeros(len(rows))
    for values in draws:
        total += attentive_chance(*measures.distances(values, rows), slope, growth)
    return total / len(draws)
