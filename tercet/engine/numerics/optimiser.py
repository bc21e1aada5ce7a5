"""The one optimiser: preconditioned L-BFGS with a backtracking line search."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tercet.arrays import Floats
from tercet.engine.numerics.compiled import kernel

# Gives the value at a flat point, and the gradient as a new array.
type Objective = Callable[[Floats], tuple[float, Floats]]
# Multiplies a vector by a rough inverse of the Hessian, without changing its argument.
type Preconditioner = Callable[[Floats], Floats]

_MEMORY = 6
_BACKTRACKS = 20
_SUFFICIENT = 1e-4


@dataclass(frozen=True, eq=False)
class Minimum:
    point: Floats
    value: float
    steps: int
    converged: bool  # False if it stopped at `max_steps`


def minimise(
    objective: Objective,
    start: Floats,
    precondition: Preconditioner | None = None,
    max_steps: int = 300,
    tolerance: float = 1e-6,
    on_step: Callable[[], None] | None = None,
) -> Minimum:
    """Descend until two steps running gain less than `tolerance` of the value.

    `on_step` is called before each step, and may raise to cancel.
    """
    point = np.array(start, np.float64).ravel()
    value, gradient = objective(point)
    scaled = precondition(gradient) if precondition else gradient
    # For each remembered step: the move, the gradient's change, and that change preconditioned.
    history = np.empty((_MEMORY, 3, len(point)))
    curvatures = np.empty(_MEMORY)
    stored = small_gains = 0
    for step in range(max_steps):
        if on_step:
            on_step()
        direction, slope = _direction(gradient, scaled, history, curvatures, stored)
        if not slope < 0:
            return Minimum(point, value, step, True)
        length = 1.0 if stored or precondition else min(1.0, 1 / np.abs(direction).max())
        for _ in range(_BACKTRACKS):
            trial = point + length * direction
            new_value, new_gradient = objective(trial)
            if new_value <= value + _SUFFICIENT * length * slope:
                break
            # The minimum of the parabola through what is known, kept within bounds.
            ratio = -slope * length / (2 * (new_value - value - slope * length))
            length *= min(ratio, 0.5) if ratio > 0.1 else 0.1
        else:
            return Minimum(point, value, step, True)
        new_scaled = precondition(new_gradient) if precondition else new_gradient
        before, after = (gradient, scaled), (new_gradient, new_scaled)
        stored = _remember(history, curvatures, stored, direction, length, before, after)
        small_gains = small_gains + 1 if value - new_value <= tolerance * abs(value) else 0
        point, value, gradient, scaled = trial, new_value, new_gradient, new_scaled
        if small_gains == 2:
            return Minimum(point, value, step + 1, True)
    return Minimum(point, value, max_steps, False)


@kernel
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _add(target: Floats, factor: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@kernel
def _direction(
    gradient: Floats, scaled: Floats, history: Floats, curvatures: Floats, stored: int
) -> tuple[Floats, float]:
    """The two-loop recursion, and the slope along the direction that it gives."""
    rest, direction = gradient.copy(), scaled.copy()
    alphas = np.empty(_MEMORY)
    oldest = max(stored - _MEMORY, 0)
    for age in range(stored - 1, oldest - 1, -1):
        row = age % _MEMORY
        alphas[row] = _dot(history[row, 0], rest) / curvatures[row]
        _add(rest, -alphas[row], history[row, 1])
        _add(direction, -alphas[row], history[row, 2])
    factor = 1.0
    if stored:
        row = (stored - 1) % _MEMORY
        factor = curvatures[row] / _dot(history[row, 1], history[row, 2])
    for i in range(len(direction)):
        direction[i] *= -factor
    for age in range(oldest, stored):
        row = age % _MEMORY
        beta = _dot(history[row, 1], direction) / curvatures[row]
        _add(direction, -alphas[row] - beta, history[row, 0])
    return direction, _dot(direction, gradient)


@kernel
def _remember(
    history: Floats,
    curvatures: Floats,
    stored: int,
    direction: Floats,
    length: float,
    old: tuple[Floats, Floats],
    new: tuple[Floats, Floats],
) -> int:
    """Store a step if its curvature is positive. `old` and `new` hold raw and scaled gradients."""
    gradient, scaled = old
    new_gradient, new_scaled = new
    before = _dot(direction, gradient)
    curvature = length * (_dot(direction, new_gradient) - before)
    if curvature <= -1e-6 * length * before:
        return stored
    row = stored % _MEMORY
    curvatures[row] = curvature
    for i in range(len(direction)):
        history[row, 0, i] = length * direction[i]
        history[row, 1, i] = new_gradient[i] - gradient[i]
        history[row, 2, i] = new_scaled[i] - scaled[i]
    return stored + 1
