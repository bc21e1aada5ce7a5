"""Fit a published loss: a label or a map that knows nothing of time or annotators."""

import math
from functools import partial

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers
from tercet.engine.answers.support import supported_items
from tercet.engine.answers.terms import TRIPLET
from tercet.engine.numerics.optimiser import Minimum, Objective, minimise
from tercet.engine.ordinal.losses import RIDGE, Loss, with_ridge
from tercet.engine.results import measures
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.progress import Progress, no_progress

_TOLERANCE = 2e-5
_SKETCH_TOLERANCE = 5e-4
_SKETCH_ANSWERS = 25
_START_SPREAD = 0.3


def fit_embedding(
    data: Answers,
    method: Method,
    rng: np.random.Generator,
    progress: Progress = no_progress,
    start: Floats | None = None,
) -> Fit:
    """The best fit from several random starts, or from `start` (NaN where unknown) and one."""
    given, data = data, data.with_term(TRIPLET)  # pairs then say only which end is high
    if not len(data):
        return Fit.empty(given, method)
    alpha = method.parameter_value if method.name == "tste" else 1.0
    loss = partial(Loss(data, method.name), alpha=alpha)
    shape = (method.dimensions, data.n_items)
    restarts = method.restarts or _default_restarts(data, 0.0)
    minima: list[Minimum] = []
    while (attempt := len(minima)) < (restarts if start is None else 2):
        on_step = partial(progress, min(attempt / restarts, 1.0))
        points = _START_SPREAD * rng.standard_normal(shape)
        if start is not None and attempt == 0:
            known = start.reshape(data.n_items, -1).T / _scale(method)
            points = np.where(np.isfinite(known), known, points)
        elif start is not None or attempt % 2 == 0:
            # Every other start stays random, for variety.
            points = _head_start(data, method, points, on_step)
        minima.append(_descend(loss, data, points, on_step))
        best = min(minima, key=lambda minimum: minimum.value)
        restarts = method.restarts or _default_restarts(data, best.value)
    values = _oriented(best.point.reshape(shape).T, data) * _scale(method)
    if start is not None:
        for axis, earlier in zip(values.T, start.reshape(data.n_items, -1).T, strict=True):
            axis *= -1 if measures.correlation(axis, earlier) < 0 else 1
    if method.dimensions == 1:
        values = values[:, 0]
    return Fit.without_band(values, method, given, partial(_chance, values, method))


def _default_restarts(data: Answers, loss_so_far: float) -> int:
    """Local minima are a risk where answers are few, or so noisy that they say little each."""
    near_guessing = loss_so_far > 0.9 * math.log(2) * data.weights.sum()
    return int(np.clip((1000 if near_guessing else 150) * data.n_items // len(data), 1, 8))


def _head_start(data: Answers, method: Method, points: Floats, on_step: partial[None]) -> Floats:
    # Where answers abound, a sample of them finds the broad shape at a fraction of the cost.
    stride = len(data) // (_SKETCH_ANSWERS * points.size)
    if stride >= 4:
        sample = data.subset(np.arange(0, len(data), stride))
        sketch = _descend(Loss(sample, "ste"), sample, points, on_step, _SKETCH_TOLERANCE)
        points = sketch.point.reshape(points.shape)
    # Heavy tails hardly pull on an item that is far from its place, so a random start sticks.
    # STE sorts the items out first.
    if method.name != "ste":
        points = _descend(Loss(data, "ste"), data, points, on_step).point.reshape(points.shape)
    return points


def _descend(
    loss: Objective,
    data: Answers,
    start: Floats,
    on_step: partial[None],
    tolerance: float = _TOLERANCE,
) -> Minimum:
    objective = with_ridge(loss, start.shape)
    inverse = np.tile(1 / (0.5 * data.n_answers + RIDGE), len(start))
    return minimise(objective, start, inverse.__mul__, tolerance=tolerance, on_step=on_step)


def _scale(method: Method) -> float:
    """From the units of the kernels to those of the method's parameter."""
    if method.name == "ste":
        return method.parameter_value * math.sqrt(2)
    return math.sqrt(method.parameter_value) if method.name == "ckl" else 1.0


def _oriented(points: Floats, data: Answers) -> Floats:
    """Centred, with the widest axis first, and NaN where the answers say nothing."""
    supported = supported_items(data, through_time=False)
    points = points - points[supported].mean(axis=0)
    if points.shape[1] > 1:
        _, axes = np.linalg.eigh(points[supported].T @ points[supported])
        points = points @ axes[:, ::-1]
    points[~supported] = np.nan
    return points


def _chance(values: Floats, method: Method, rows: Ints) -> Floats:
    """The method's probability of each row. GNMDS has none, and borrows STE's."""
    near, far = ((distance / _scale(method)) ** 2 for distance in measures.distances(values, rows))
    if method.name == "ckl":
        return (1 + far) / (2 + near + far)
    margin = far - near
    if method.name == "tste":
        alpha = method.parameter_value
        margin = (alpha + 1) / 2 * np.log((alpha + far) / (alpha + near))
    return 0.5 + 0.5 * np.tanh(margin / 2)
