"""Uniformly random questions, without listing all n³ of them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from tercet.arrays import Ints, Mask

# Says which of some questions, as rows of reference, A and B, may be asked.
Allowed = Callable[[Ints], Mask]

_KEY_BITS = 21
# Up to this many questions can be listed, so that the very last ones are found.
_LISTABLE = 2_000_000
_ROUNDS = 8


def question_count(n_items: int) -> int:
    """How many different questions there are."""
    return max(n_items * (n_items - 1) * (n_items - 2) // 2, 0)


def question_keys(rows: ArrayLike) -> Ints:
    """One number for each question, the same whichever way round A and B are."""
    reference, a, b = np.asarray(rows, np.int64).reshape(-1, 3).T
    return (reference << 2 * _KEY_BITS) | (np.minimum(a, b) << _KEY_BITS) | np.maximum(a, b)


def random_rows(references: Ints, n_items: int, rng: np.random.Generator) -> Ints:
    """A question about each reference, with two other items drawn uniformly."""
    to_a = rng.integers(1, n_items, len(references))
    to_b = rng.integers(1, n_items - 1, len(references))
    to_b += to_b >= to_a
    return np.column_stack(
        [references, (references + to_a) % n_items, (references + to_b) % n_items]
    )


def draw_uniform(
    n_items: int,
    count: int,
    rng: np.random.Generator,
    allowed: Allowed | None = None,
    within: range | None = None,
) -> Ints:
    """`count` different allowed questions, or fewer if they run out. A and B are in random order.

    The references come from `within`, if it is given.
    """
    references = reference_range(n_items, within)
    found = np.empty((0, 3), np.int64)
    if n_items < 3 or not references or count <= 0:
        return found
    total = question_count(n_items) // n_items * len(references) + len(references)
    size = count + count // 8 + 8
    for _ in range(_ROUNDS):
        if size >= total:
            break
        drawn = random_rows(rng.integers(references.start, references.stop, size), n_items, rng)
        found = _distinct(found, drawn, allowed)
        if len(found) >= count:
            return found[:count]
        size = min(size * 4, max(size, _LISTABLE // 4))
    if total <= max(_LISTABLE, size):
        found = _distinct(found, _every_question(references, n_items, rng), allowed)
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


def _every_question(references: range, n_items: int, rng: np.random.Generator) -> Ints:
    steps = np.column_stack(np.triu_indices(n_items - 1, 1)) + 1
    reference = np.repeat(np.asarray(references), len(steps))[:, None]
    options = (reference + np.tile(steps, (len(references), 1))) % n_items
    return rng.permutation(np.hstack([reference, rng.permuted(options, axis=1)]))
