"""Symmetric matrices with two bands, held as (n, 3): the diagonal and the two entries left of it.

LAPACK's banded routines spend several times longer in overhead at this width.
"""

import numpy as np

from tercet.engine.compiled import kernel
from tercet.engine.triplets import Floats


@kernel
def multiply(band: Floats, vector: Floats) -> Floats:
    product = np.empty(len(vector))
    for t in range(len(vector)):
        product[t] = band[t, 0] * vector[t]
    for lag in range(1, 3):
        for t in range(lag, len(vector)):
            product[t] += band[t, lag] * vector[t - lag]
        for t in range(lag, len(vector)):
            product[t - lag] += band[t, lag] * vector[t]
    return product


@kernel
def factorise(band: Floats, diagonal: Floats) -> Floats:
    """L D Lᵀ of the matrix plus a diagonal: 1 / D in column 0, then the unit triangle L."""
    factor = np.empty((len(band), 3))
    inverse_1 = inverse_2 = last_link = 0.0
    for t in range(len(band)):
        two = band[t, 2] * inverse_2
        rest = band[t, 1] - band[t, 2] * last_link
        one = rest * inverse_1
        inverse = 1 / (band[t, 0] + diagonal[t] - one * rest - two * band[t, 2])
        factor[t, 0], factor[t, 1], factor[t, 2] = inverse, one, two
        inverse_1, inverse_2, last_link = inverse, inverse_1, one
    return factor


@kernel
def solve(factor: Floats, vector: Floats, normals: Floats) -> Floats:
    """M⁻¹ vector, plus a draw from N(0, M⁻¹) if there are standard normals to make it from."""
    result = np.empty(len(vector))
    one = two = 0.0
    for t in range(len(vector)):
        one, two = vector[t] - factor[t, 2] * two - factor[t, 1] * one, one
        result[t] = one * factor[t, 0]
    for t in range(len(normals)):
        result[t] += np.sqrt(factor[t, 0]) * normals[t]
    one = two = 0.0
    for t in range(len(vector) - 1, -1, -1):
        value = result[t] - one
        result[t] = value
        one, two = two + factor[t, 1] * value, factor[t, 2] * value
    return result


NO_NORMALS = np.empty(0)
