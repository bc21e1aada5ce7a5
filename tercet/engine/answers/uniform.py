"""Uniformly random questions, without listing all of them.

A question is a row that ends in A and B. With a width of 3 it starts with a reference.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Ints, Mask

# Says which of some questions may be asked.
Allowed = Callable[[Ints], Mask]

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
        drawn = _random_rows(
            rng.integers(references.start, references.stop, size), n_items, width, rng
        )
        found = _distinct(found, drawn, allowed)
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


def _distinct(found: Ints, drawn: Ints, allowed: Allowed | None) -> Ints:
    rows = np.concatenate([found, drawn if allowed is None else drawn[allowed(drawn)]])
    _, first = np.unique(question_keys(rows), return_index=True)
    return rows[np.sort(first)]


def _every_question(references: range, n_items: int, width: int, rng: np.random.Generator) -> Ints:
    others = np.triu_indices(n_items - 1, 1) if width == 3 else [np.arange(n_items - 1)]
    steps = np.column_stack(others) + 1
    reference = np.repeat(np.asarray(references), len(steps))[:, None]
    options = (reference + np.tile(steps, (len(references), 1))) % n_items
    return rng.permutation(np.hstack([reference, rng.permuted(options, axis=1)]))
