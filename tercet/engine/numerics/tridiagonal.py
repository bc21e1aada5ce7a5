"""Symmetric matrices with one band: a diagonal, and the entries left of it with a last 0.

They are many times longer than those in `banded`, so they are held in single precision.
"""

import numpy as np

from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32

type Tridiagonal = tuple[Singles, Singles]


@kernel
def multiply(matrix: Tridiagonal, vector: Singles) -> Singles:
    diagonal, left = matrix
    product = np.empty_like(vector)
    for t in range(len(vector)):
        product[t] = diagonal[t] * vector[t]
    inner, earlier, later = left[1:], vector[:-1], vector[1:]
    onto_later = product[1:]
    for t in range(len(later)):
        onto_later[t] += inner[t] * earlier[t]
    for t in range(len(later)):
        product[t] += inner[t] * later[t]
    return product


@kernel
def factorise(matrix: Tridiagonal, extra: Singles) -> Tridiagonal:
    """L D Lᵀ of the matrix plus a diagonal: 1 / D, and the entries of L left of its diagonal."""
    diagonal, left = matrix
    inverse, lower, last = np.empty_like(diagonal), np.zeros_like(left), f32(0)
    for t in range(len(diagonal)):
        lower[t] = left[t] * last
        last = f32(1) / (diagonal[t] + extra[t] - left[t] * left[t] * last)
        inverse[t] = last
    return inverse, lower


@kernel
def solve(factor: Tridiagonal, vector: Singles, normals: Singles) -> Singles:
    """M⁻¹ vector, plus a draw from N(0, M⁻¹) if there are standard normals to make it from."""
    inverse, lower = factor
    result, last = np.empty_like(vector), f32(0)
    for t in range(len(vector)):
        last = vector[t] - lower[t] * last
        result[t] = last * inverse[t]
    for t in range(len(normals)):
        result[t] += np.sqrt(inverse[t]) * normals[t]
    last, backwards, uppers = f32(0), result[::-1], lower[::-1]
    for t in range(len(vector)):
        last = backwards[t] - uppers[t] * last
        backwards[t] = last
    return result


NO_NORMALS = np.empty(0, np.float32)
