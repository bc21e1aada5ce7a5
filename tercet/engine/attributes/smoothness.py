"""A map's prior: normal, and smooth over time where the answers bear that out.

The search compares thousands of maps by their posterior, so it needs one fixed normal prior for
each comparison, where a label's prior over time is sampled along with the label.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats
from tercet.engine.numerics import banded
from tercet.engine.numerics.compiled import kernel

_LENGTHS = (0.7, 1.2, 2.0, 3.5, 6.0, 10.0, 18.0, 32.0)  # of the correlation, in items


@dataclass(frozen=True, eq=False)
class Smoothness:
    """A stationary autoregression with a double root, the discrete form of Matérn-3/2."""

    length: float  # 0 where neighbours in time are unrelated
    band: Floats  # the precision, as `banded` holds it

    @classmethod
    def of(cls, segments: tuple[int, ...], length: float, spread: float) -> Smoothness:
        place = np.arange(sum(segments)) - np.repeat(np.cumsum(segments) - segments, segments)
        root = math.exp(-1 / length) if length else 0.0
        next_alike = 2 * root / (1 + root**2)
        # By how many items come before in the video: weights on the last ones, and the variance.
        rows = [
            (0, 0, 0, 0, 1),
            (next_alike, 0, 0, 0, 1 - next_alike**2),
            (2 * root, -(root**2), 0, 0, (1 - root**2) ** 3 / (1 + root**2)),
        ]
        table = np.array(rows).T.copy()
        table[-1], before = spread * np.sqrt(table[-1]), np.minimum(place, 2)
        return cls(length, banded.precision(table, before, before))

    @classmethod
    def learnt(
        cls, observed: Floats, information: Floats, segments: tuple[int, ...], spread: float
    ) -> Smoothness:
        """The length of highest marginal likelihood, by the Laplace approximation.

        `observed` is information × points − gradient, with a row a dimension.
        """

        def evidence(prior: Smoothness) -> float:
            before, after = (banded.factorise(prior.band, part * information) for part in (0, 1))
            shrinkage = np.log(before[:, 0] / after[:, 0]).sum() / 2
            explained = (observed * prior.solver(information)(observed)).sum() / 2
            return explained - len(observed) * shrinkage

        unordered = cls.of((len(information),), 0.0, spread)
        if not segments:
            return unordered
        return max(unordered, *(cls.of(segments, each, spread) for each in _LENGTHS), key=evidence)

    def times(self, points: Floats) -> Floats:
        """The precision times each row: the gradient of the prior's penalty."""
        return np.array([banded.multiply(self.band, row) for row in np.ascontiguousarray(points)])

    def solver(self, information: Floats) -> Callable[[Floats], Floats]:
        """Multiplies each row by the posterior covariance."""
        factor = banded.factorise(self.band, information)
        return lambda rows: np.array(
            [banded.solve(factor, row, banded.NO_NORMALS) for row in np.ascontiguousarray(rows)]
        )

    def variances(self, information: Floats) -> Floats:
        return _inverse_diagonal(banded.factorise(self.band, information))


@kernel
def _inverse_diagonal(factor: Floats) -> Floats:
    """Takahashi's recursion for two bands: it needs only the inverse's entries within them."""
    count = len(factor)
    variances = np.empty(count)
    following = between = after = 0.0
    for t in range(count - 1, -1, -1):
        one = factor[t + 1, 1] if t + 1 < count else 0.0
        two = factor[t + 2, 2] if t + 2 < count else 0.0
        with_following, with_after = -one * following - two * between, -one * between - two * after
        variances[t] = factor[t, 0] - one * with_following - two * with_after
        following, between, after = variances[t], with_following, following
    return variances
