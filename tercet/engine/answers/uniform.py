"""Uniformly random questions, without listing all of them.

A question is a row that ends in A and B. With a width of 3 it starts with a reference. A ranking or
a sort is a set of items, in any order.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Ints, Mask

# Says which of some questions may be asked.
type Allowed = Callable[[Ints], Mask]
type Draw = Callable[[int, int, np.random.Generator, Allowed | None, range | None, int], Ints]

_KEY_BITS = 21
# Up to this many questions can be listed, so that the very last ones are found.
_LISTABLE = 2_000_000
_ROUNDS = 8


def question_count(n_items: int, width: int = 3) -> int:
    """How many different questions there are."""
    return math.perm(max(n_items, 0), width) // 2


def question_keys(rows: ArrayLike) -> Ints:
    """One number for each question, the same whichever way round A and B are."""
    table = np.atleast_2d(np.asarray(rows, np.int64))
    *first, a, b = (table if table.size else table.reshape(0, 2)).T
    reference = first[0] if first else (1 << _KEY_BITS) - 1
    return (reference << 2 * _KEY_BITS) | (np.minimum(a, b) << _KEY_BITS) | np.maximum(a, b)


def _random_rows(first: Ints, n_items: int, width: int, rng: np.random.Generator) -> Ints:
    """A question that starts with each of these items, and has others drawn uniformly."""
    steps = [np.zeros_like(first), rng.integers(1, n_items, len(first))]
    if width == 3:
        further = rng.integers(1, n_items - 1, len(first))
        steps.append(further + (further >= steps[1]))
    return (first[:, None] + np.column_stack(steps)) % n_items


def draw_uniform(
    n_items: int,
    count: int,
    rng: np.random.Generator,
    allowed: Allowed | None = None,
    within: range | None = None,
    width: int = 3,
) -> Ints:
    """`count` different allowed questions, or fewer if they run out. A and B are in random order.

    The first items come from `within`, if it is given.
    """
    references = reference_range(n_items, within)
    found = np.empty((0, width), np.int64)
    if n_items < width or not references or count <= 0:
        return found
    total = question_count(n_items, width) // n_items * len(references) + len(references)
    size = count + count // 8 + 8
    for _ in range(_ROUNDS):
        if size >= total:
            break
        firsts = rng.integers(references.start, references.stop, size)
        found = _distinct(found, _random_rows(firsts, n_items, width, rng), allowed)
        if len(found) >= count:
            return found[:count]
        size = min(size * 4, max(size, _LISTABLE // 4))
    if total <= max(_LISTABLE, size):
        found = _distinct(found, _every_question(references, n_items, width, rng), allowed)
    return found[:count]


def reference_range(n_items: int, within: range | None) -> range:
    """The part of `within` that names items; all of them for None."""
    if within is None:
        return range(n_items)
    return range(max(within.start, 0), min(within.stop, n_items))


def _distinct(
    found: Ints, drawn: Ints, allowed: Allowed | None, keys: Callable[[Ints], Ints] = question_keys
) -> Ints:
    """`found`, then the allowed rows of `drawn`, without repeats."""
    rows = np.concatenate([found, drawn if allowed is None else drawn[allowed(drawn)]])
    _, first = np.unique(keys(rows), return_index=True)
    return rows[np.sort(first)]


def _every_question(references: range, n_items: int, width: int, rng: np.random.Generator) -> Ints:
    others = np.triu_indices(n_items - 1, 1) if width == 3 else [np.arange(n_items - 1)]
    steps = np.column_stack(others) + 1
    reference = np.repeat(np.asarray(references), len(steps))[:, None]
    options = (reference + np.tile(steps, (len(references), 1))) % n_items
    return rng.permutation(np.hstack([reference, rng.permuted(options, axis=1)]))


def set_keys(items: Ints, sizes: Ints | None = None) -> Ints:
    """A hash of each row that ignores order; with `sizes`, of each run of that many items."""
    spread = (np.asarray(items).astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    spread = ((spread ^ (spread >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)) >> np.uint64(12)
    if sizes is None:
        return np.atleast_2d(spread).sum(axis=1).astype(np.int64)
    totals = np.append(np.uint64(0), np.cumsum(spread))[np.append(0, np.cumsum(sizes))]
    return np.diff(totals).astype(np.int64)


def draw_sets(
    n_items: int,
    count: int,
    rng: np.random.Generator,
    allowed: Allowed | None = None,
    within: range | None = None,
    width: int = 4,
) -> Ints:
    """As `draw_uniform`, for sets. Among very few items, the very last ones may be missed."""
    references, found = reference_range(n_items, within), np.empty((0, width), np.int64)
    size = count + count // 8 + 8
    for _ in range(_ROUNDS if n_items >= width and references else 0):
        if len(found) >= count:
            break
        drawn = np.empty((size, width), np.int64)
        drawn[:, 0] = rng.integers(references.start, references.stop, size)
        for place in range(1, width):
            drawn[:, place] = rng.integers(n_items - place, size=size)
            for taken in np.sort(drawn[:, :place], axis=1).T:  # step over those drawn already
                drawn[:, place] += drawn[:, place] >= taken
        found, size = _distinct(found, drawn, allowed, set_keys), 2 * size
    return found[: max(count, 0)]
