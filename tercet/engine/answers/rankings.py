"""Rankings, as a weighted composite likelihood of the pairs that they imply.

An item that happens to look high wins all its pairs at once, so the pairs are not independent.
Among close items, an item's score is its wins less its losses. The weight makes the variance of
that score equal the information, which keeps the band honest: 3 / (k + 1) for k items in order.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tercet.arrays import Floats, Ints
from tercet.errors import InputError
from tercet.study import MAX_RANKED


def implied_pairs(sizes: Ints, items: Ints, places: Ints) -> tuple[Ints, Ints, Floats]:
    """Rows of more and less, the ranking that each is from, and their weights.

    `items` and `places` run through all rankings. Place 0 is the most; equal places say nothing.
    """
    starts = np.cumsum(sizes) - sizes
    parts = [(np.empty((0, 2), np.int64), np.empty(0, np.int64), np.empty(0))]
    for size in np.unique(sizes).tolist():
        rankings = np.flatnonzero(sizes == size)
        cells = starts[rankings, None] + np.arange(size)
        beats = places[cells][:, :, None] < places[cells][:, None, :]
        scores = beats.sum(axis=2) - beats.sum(axis=1)
        weights = 2 * beats.sum(axis=(1, 2)) / np.maximum((scores**2).sum(axis=1), 1)
        which, more, less = np.nonzero(beats)
        rows = np.column_stack([items[cells[which, more]], items[cells[which, less]]])
        parts.append((rows, rankings[which], weights[which]))
    rows, source, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(source, kind="stable")
    return rows[order], source[order], weights[order]


def pairs_in(rankings: Iterable[Any], n_items: int, ends_only: bool) -> tuple[Ints, Ints, Floats]:
    """Check a caller's rankings, each from most to least, and return their `implied_pairs`."""
    shape_error = InputError(f"A ranking is a row of 2 to {MAX_RANKED} whole item numbers.")
    try:
        rows = list(rankings)
        sizes = np.array(list(map(len, rows)), np.int64)
        given = np.concatenate([np.empty(0), *rows])
    except TypeError, ValueError:
        raise shape_error from None
    whole = given.dtype.kind == "f" and (given == given.round()).all()
    if not whole or ((sizes < 2) | (sizes > MAX_RANKED)).any():
        raise shape_error
    row_of = np.repeat(np.arange(len(sizes)), sizes)
    if (outside := (given < 0) | (given >= n_items)).any():
        raise InputError(
            f"Ranking {row_of[outside][0]} names item {given[outside][0]:.0f}, "
            f"but there are {n_items} items, counted from 0."
        )
    items = given.astype(np.int64)
    keys = np.sort(row_of * n_items + items)
    if len(twice := keys[1:][np.diff(keys) == 0]):
        raise InputError(f"Ranking {twice[0] // n_items} names the same item twice.")
    places = np.arange(len(items)) - (np.cumsum(sizes) - sizes)[row_of]
    if ends_only:
        places = np.where(places == sizes[row_of] - 1, 2, np.minimum(places, 1))
    return implied_pairs(sizes, items, places)


def pairs_of(rows: Ints) -> Ints:
    """(rankings, pairs, 2): each two items of each row, the earlier one first."""
    return rows[:, np.column_stack(np.triu_indices(rows.shape[1], 1))]


def worth(size: int) -> float:
    """How many independent pairs a full ranking of this size is worth."""
    return 3 / (size + 1) * size * (size - 1) / 2
