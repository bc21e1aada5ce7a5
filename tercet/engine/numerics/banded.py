"""Symmetric matrices held as (n, ORDER + 1): the diagonal, then the entries left of it.

LAPACK's banded routines spend several times longer in overhead at this width.
"""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.numerics.compiled import kernel

ORDER = 4
NO_NORMALS = np.empty(0)


@kernel
def multiply(band: Floats, vector: Floats) -> Floats:
    product = np.empty(len(vector))
    for t in range(len(vector)):
        product[t] = band[t, 0] * vector[t]
    for lag in range(1, ORDER + 1):
        for t in range(lag, len(vector)):
            product[t] += band[t, lag] * vector[t - lag]
        for t in range(lag, len(vector)):
            product[t - lag] += band[t, lag] * vector[t]
    return product


@kernel
def factorise(band: Floats, diagonal: Floats) -> Floats:
    """L D Lᵀ of the matrix plus a diagonal: 1 / D in column 0, then the unit triangle L."""
    padded = np.zeros((len(band) + ORDER, ORDER + 1))
    for t in range(len(band)):
        f1, f2, f3, f4 = padded[t + 3], padded[t + 2], padded[t + 1], padded[t]
        four = band[t, 4]
        three = band[t, 3] - four * f3[1]
        two = band[t, 2] - four * f2[2] - three * f2[1]
        one = band[t, 1] - four * f1[3] - three * f1[2] - two * f1[1]
        row = padded[t + ORDER]
        row[1], row[2], row[3], row[4] = one * f1[0], two * f2[0], three * f3[0], four * f4[0]
        explained = four * row[4] + three * row[3] + two * row[2] + one * row[1]
        row[0] = 1 / (band[t, 0] + diagonal[t] - explained)
    return padded[ORDER:]


@kernel
def solve(factor: Floats, vector: Floats, normals: Floats) -> Floats:
    """M⁻¹ vector, plus a draw from N(0, M⁻¹) if there are standard normals to make it from."""
    result = np.empty(len(vector))
    one = two = three = four = 0.0
    for t in range(len(vector)):
        older = factor[t, 4] * four + factor[t, 3] * three + factor[t, 2] * two
        one, two, three, four = vector[t] - older - factor[t, 1] * one, one, two, three
        result[t] = one * factor[t, 0]
    for t in range(len(normals)):
        result[t] += np.sqrt(factor[t, 0]) * normals[t]
    one = two = three = four = 0.0
    for t in range(len(vector) - 1, -1, -1):
        value = result[t] - one
        result[t] = value
        one, two = two + factor[t, 1] * value, three + factor[t, 2] * value
        three, four = four + factor[t, 3] * value, factor[t, 4] * value
    return result


@kernel
def precision(table: Floats, regimes: Ints, n_lags: Ints) -> Floats:
    """The precision of an autoregression whose value t follows column `regimes[t]` of `table`.

    A column is ORDER weights and an SD. A value whose `n_lags` is 0 follows the first column.
    """
    band = np.zeros((len(regimes), ORDER + 1))
    error = np.empty(ORDER + 1)
    for t in range(len(regimes)):
        r = regimes[t] if n_lags[t] else 0
        # The weights that turn the last values into a standard normal. Near the start of a video,
        # its first value stands in for earlier ones.
        error[:] = 0
        error[0] = 1 / table[ORDER, r]
        for lag in range(1, ORDER + 1):
            error[min(lag, n_lags[t])] -= error[0] * table[lag - 1, r]
        for a in range(n_lags[t] + 1):
            for b in range(a, n_lags[t] + 1):
                band[t - a, b - a] += error[a] * error[b]
    return band
