"""Each published loss and its gradient, in any dimension.

Answers are taken in blocks: gather the differences, do the arithmetic in vectorised loops,
scatter the gradient. They are split into chunks by their number alone, and the chunks are added
in order, so the result does not depend on the number of threads.
"""

import math
import time
from typing import Any

import numpy as np
from numba import prange

from tercet.arrays import Floats
from tercet.engine.answers.data import Answers
from tercet.engine.numerics.compiled import kernel, threaded_kernel, threads
from tercet.engine.numerics.helpers import Singles, Unsigned, f32, fast_exp, fast_log, helper
from tercet.engine.numerics.optimiser import Objective

STE, TSTE, GNMDS, CKL = range(4)
_CODES = {"ste": STE, "tste": TSTE, "gnmds": GNMDS, "ckl": CKL}

type _Loss = tuple[Unsigned, Floats, int, float]  # rows, weights, which loss, and α
RIDGE = 0.02  # a light penalty on squared values, so that few answers still give finite ones
_BLOCK = 512
_ANSWERS_PER_CHUNK = 16_000
_MAX_CHUNKS = 16
# The most calls that go without threads after threads proved slow.
_LONGEST_REST = 300
_QUICK_S_PER_ANSWER = 3e-9


class Loss:
    """A loss over some answers. Points are (dimensions, n_items).

    STE is taken at σ = 1/√2 and CKL at μ = 1: in both, the parameter only sets the scale.
    """

    def __init__(self, data: Answers, name: str) -> None:
        self._answers = (data.rows.view(np.uint64), data.weights, _CODES[name])
        # A power of two shares out evenly. Each chunk pays for a gradient of its own.
        chunks = len(data) // max(_ANSWERS_PER_CHUNK, 8 * data.n_items)
        self._chunks = min(1 << max(chunks.bit_length() - 1, 0), _MAX_CHUNKS)
        self._alone_s = math.inf
        self._rest = 0.0

    def __call__(self, points: Floats, alpha: float = 1.0) -> tuple[float, Floats]:
        """The loss and its gradient. Only t-STE has a use for `alpha`."""
        singles = points.astype(np.float32)
        gradients = np.empty((self._chunks, *points.shape), np.float32)
        arguments = (singles, (*self._answers, float(alpha)))
        if self._chunks == 1:
            return _chunk_loss(*arguments, 0, gradients), gradients[0].astype(np.float64)
        values = np.empty(self._chunks)
        with threads(self._rest <= 0) as threaded:
            began = time.perf_counter()
            if threaded:
                _chunks_threaded(*arguments, values, gradients)
            else:
                for chunk in range(self._chunks):
                    values[chunk] = _chunk_loss(*arguments, chunk, gradients)
            seconds = time.perf_counter() - began
        if not threaded:
            self._alone_s = min(self._alone_s, seconds)
            self._rest -= 1
        elif self._alone_s == math.inf:
            # Only a call that seems slow is worth comparing with one on a single thread.
            self._rest = float(seconds > _QUICK_S_PER_ANSWER * len(self._answers[0]))
        elif seconds > 2 * self._alone_s:
            # On a busy machine threads wait for each other, and one alone is many times quicker.
            self._rest = min(10 * seconds / self._alone_s, _LONGEST_REST)
        return _total(values, gradients)


def with_ridge(loss: Objective, shape: tuple[int, ...]) -> Objective:
    """The loss plus the ridge penalty, as a function of the flattened points."""

    def objective(flat: Floats) -> tuple[float, Floats]:
        value, gradient = loss(flat.reshape(shape))
        return value + RIDGE / 2 * float(flat @ flat), gradient.ravel() + RIDGE * flat

    return objective


@kernel
def _total(values: Floats, gradients: Singles) -> tuple[float, Floats]:
    value, gradient = 0.0, np.zeros(gradients[0].shape)
    for chunk in range(len(values)):
        value += values[chunk]
        for axis in range(gradient.shape[0]):
            for item in range(gradient.shape[1]):
                gradient[axis, item] += gradients[chunk, axis, item]
    return value, gradient


@threaded_kernel
def _chunks_threaded(points: Singles, loss: _Loss, values: Floats, gradients: Singles) -> None:
    for chunk in prange(len(values)):
        values[chunk] = _chunk_loss(points, loss, np.int64(chunk), gradients)


@kernel
def _chunk_loss(points: Singles, loss: _Loss, chunk: Any, gradients: Singles) -> float:
    rows, weights, kind, alpha = loss
    gradient = gradients[chunk]
    gradient[:] = 0
    to_near = np.empty((len(points), _BLOCK), np.float32)
    to_far = np.empty((len(points), _BLOCK), np.float32)
    near, far = np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.float32)
    total = 0.0
    end = len(rows) * (chunk + 1) // len(gradients)
    for first in range(len(rows) * chunk // len(gradients), end, _BLOCK):
        size = min(_BLOCK, end - first)
        block = rows[first : first + size].reshape(-1)
        near[:] = 0
        far[:] = 0
        for axis in range(len(points)):
            y, a, b = points[axis], to_near[axis], to_far[axis]
            for t in range(size):
                reference = y[block[3 * t]]
                a[t] = reference - y[block[3 * t + 1]]
                b[t] = reference - y[block[3 * t + 2]]
            for t in range(size):
                near[t] += a[t] * a[t]
                far[t] += b[t] * b[t]
        total += _block_loss(near, far, weights[first : first + size], kind, f32(alpha))
        for axis in range(len(points)):
            g, a, b = gradient[axis], to_near[axis], to_far[axis]
            for t in range(size):
                a[t] *= near[t]
                b[t] *= far[t]
            for t in range(size):
                by_near, by_far = a[t], b[t]
                g[block[3 * t]] += by_near + by_far
                g[block[3 * t + 1]] -= by_near
                g[block[3 * t + 2]] -= by_far
    return total


@helper
def _logistic_loss(margin: Any) -> tuple[Any, Any]:
    """-log logistic(margin), and minus its derivative."""
    small = fast_exp(-abs(margin))
    wrong = (small if margin > 0 else f32(1)) / (f32(1) + small)
    return fast_log(f32(1) + small) + max(-margin, f32(0)), wrong


@helper
def _block_loss(near: Singles, far: Singles, weights: Floats, kind: int, alpha: Any) -> Any:
    """The loss of squared distances, which are replaced by twice its derivative in each."""
    total = f32(0)
    if kind == STE:
        for t in range(len(weights)):
            weight = f32(weights[t])
            loss, wrong = _logistic_loss(far[t] - near[t])
            total += weight * loss
            near[t] = f32(2) * weight * wrong
            far[t] = f32(-2) * weight * wrong
    elif kind == TSTE:
        for t in range(len(weights)):
            weight, a, b = f32(weights[t]), alpha + near[t], alpha + far[t]
            loss, wrong = _logistic_loss(f32(0.5) * (alpha + f32(1)) * fast_log(b / a))
            total += weight * loss
            near[t] = weight * wrong * (alpha + f32(1)) / a
            far[t] = -weight * wrong * (alpha + f32(1)) / b
    elif kind == GNMDS:
        for t in range(len(weights)):
            slack = f32(1) + near[t] - far[t]
            weight = f32(weights[t]) * f32(slack > 0)
            total += weight * slack
            near[t] = f32(2) * weight
            far[t] = f32(-2) * weight
    else:
        for t in range(len(weights)):
            weight, chosen, both = f32(weights[t]), f32(1) + far[t], f32(2) + near[t] + far[t]
            total += weight * fast_log(both / chosen)
            near[t] = f32(2) * weight / both
            far[t] = f32(2) * weight * (f32(1) / both - f32(1) / chosen)
    return total
