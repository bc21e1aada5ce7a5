"""From the chains' draws to a label, its band and its reliability."""

import math
from functools import cached_property, partial

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.triplet import TRIPLET
from tercet.engine.label.population import Population
from tercet.engine.numerics.helpers import Singles
from tercet.engine.results import measures
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.engine.tuning import TUNING

_DRAWS_FOR_CHANCES = 16
# Below this, rival shapes abound and the estimate means little.
_LOWEST_ESTIMATE = 0.7
# It is too soon to tell while ρ varies more than this between draws. Once it has been told, the
# limit is wider, so that the figure does not come and go.
_FIRST_DOUBT, _LATER_DOUBT = 0.015, 0.035


class Posterior:
    """The members' pooled draws, turned the same way up as `facing` where that is given."""

    def __init__(self, population: Population, facing: Floats | None = None) -> None:
        self.problem = population.problem
        supported = self.problem.supported
        # A chain that was copied a moment ago has no opinion of its own yet.
        most = max(len(member.draws) for member in population.members)
        members = [member for member in population.members if 3 * len(member.draws) >= most]
        self.draws: Singles = np.array([draw for member in members for draw in member.draws])
        _turn_alike(self.draws, supported)
        ends = np.cumsum([len(member.draws) for member in members])
        blocks = np.split(self.draws, ends[:-1] if len(members) > 1 else ends // 2)
        means = np.array([block.mean(axis=0) for block in blocks], np.float64)
        shares = np.array([len(block) / len(self.draws) for block in blocks])
        self.mean: Floats = shares @ means
        self._agreement = _agreement(means[:, supported], shares)
        if facing is not None and measures.correlation(self.mean, facing) < 0:
            self.draws *= -1
            self.mean = -self.mean
        self.slope, self.growth = np.mean([member.mean_shape for member in members], axis=0)
        self.lapses: Floats = np.mean([member.mean_lapses for member in members], axis=0)

    @cached_property
    def by_item(self) -> Singles:
        """The draws with one row for each item."""
        return np.ascontiguousarray(self.draws.T)

    def fit(self, method: Method, already_told: bool = False) -> Fit:
        """`already_told` says that an earlier fit of nearly the same answers had a reliability."""
        data, supported = self.problem.data, self.problem.supported
        values = np.where(supported, self.mean, np.nan)
        ranked = np.sort(self.by_item, axis=1)
        tail = int(TUNING.band_tail * len(self.draws))
        lapse = np.full(data.n_annotators, np.nan)
        lapse[self.problem.codes] = self.lapses
        few = np.where(supported, self.draws[:: len(self.draws) // _DRAWS_FOR_CHANCES + 1], np.nan)
        estimate = 1 - TUNING.calibration * (1 - self._agreement)
        if estimate < _LOWEST_ESTIMATE:
            estimate = math.nan
        sure = self._doubt() <= (_LATER_DOUBT if already_told else _FIRST_DOUBT)
        return Fit(
            values=values,
            method=method,
            data=data,
            lower=np.minimum(ranked[:, tail], values),
            upper=np.maximum(ranked[:, -1 - tail], values),
            lapse=lapse,
            attentive=partial(_chance, few, self.slope, self.growth),
            reliability=estimate if sure else math.nan,
            early_reliability=estimate,
        )

    def _doubt(self) -> float:
        """The standard deviation of the label's correlation with a draw."""
        supported = self.problem.supported
        label = np.where(supported, self.mean, 0).astype(np.float32)
        products = np.einsum("si,i->s", self.draws, label)
        return float(products.std() / (np.linalg.norm(label) * math.sqrt(supported.sum()) + 1e-12))


def _turn_alike(draws: Singles, supported: Mask) -> None:
    """Answers cannot tell a label from its mirror image, and a chain may pass between the two."""
    guide = draws[0]
    for _ in range(2):
        draws[np.einsum("si,i->s", draws, guide * supported) < 0] *= -1
        guide = draws.mean(axis=0)


def _agreement(means: Floats, shares: Floats) -> float:
    """The expected correlation of the pooled mean with the truth, for which draws stand in.

    A chain flatters a mean that includes it, so each is set against the others only.
    """
    pairs = np.outer(shares, shares)
    products = pairs * (means @ means.T) / means.shape[1]
    between = (products.sum() - products.trace()) / (1 - pairs.trace())
    return float(np.clip(between / math.sqrt(products.sum() + 1e-12), 0, 1))


def _chance(draws: Singles, slope: float, growth: float, rows: Ints) -> Floats:
    total = np.zeros(len(rows))
    for values in draws:
        total += 0.5 + 0.5 * np.tanh(TRIPLET.margins(values[rows.T], slope, growth) / 2)
    return total / len(draws)
