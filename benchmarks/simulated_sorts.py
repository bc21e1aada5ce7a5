"""Whole simulated sorting studies, for benchmarks and tests."""

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.engine.attributes.answers import Groups
from tercet.engine.attributes.drawing import draw_sort, phase_start
from tercet.engine.attributes.fitting import fit_attributes
from tercet.engine.simulation.annotators import simulated_bins


def letter_maps(rng: np.random.Generator, n_items: int = 214) -> Floats:
    """Two unrelated maps of the same items, shaped like the letters A and O."""
    strokes = np.array([[(0, 0), (0.5, 1)], [(1, 0), (0.5, 1)], [(0.2, 0.4), (0.8, 0.4)]])
    spans = strokes[:, 1] - strokes[:, 0]
    lengths = np.linalg.norm(spans, axis=1)
    stroke = rng.choice(3, n_items, p=lengths / lengths.sum())
    letter_a = strokes[stroke, 0] + rng.random((n_items, 1)) * spans[stroke]
    angle = rng.uniform(0, 2 * np.pi, n_items)
    letter_o = 0.5 + np.column_stack([0.4 * np.cos(angle), 0.5 * np.sin(angle)])
    stroke_width = 0.025
    return np.stack([letter_a, letter_o]) + rng.normal(0, stroke_width, (2, n_items, 2))


def simulated_study(
    truths: Floats,
    n_sorts: int,
    rng: np.random.Generator,
    size: int = 20,
    n_bins: int = 5,
    noise: float = 0.0,
    local: bool = False,
) -> tuple[list[list[list[int]]], Ints]:
    """Sorts, each by one of the true maps at random, and which one that was.

    With `local`, items are drawn as in the app: in phases, from the maps fitted so far.
    """
    n_attributes, n_items, dimensions = truths.shape
    followed = rng.integers(n_attributes, size=n_sorts)
    sorts: list[list[list[int]]] = []
    times_shown, fit = np.zeros(n_items, np.int64), None
    for done, attribute in enumerate(followed):
        if local and done and phase_start(done, n_items, size) == done:
            groups = Groups.checked(sorts, n_items, segments=())
            fit = fit_attributes(groups, n_attributes, dimensions, previous=fit)
        maps = None if fit is None else fit.maps
        items, _ = draw_sort(np.arange(n_items), size, rng, maps, times_shown if local else None)
        times_shown[items] += 1
        bins = simulated_bins(truths[attribute, items], n_bins, rng, noise)
        sorts.append([items[bins == number].tolist() for number in np.unique(bins)])
    return sorts, followed
