"""Sites, and the prior on people's residuals.

A site is an item that a person has seen, and residuals are sampled only there. Each residual is a
stationary AR(1) process of variance 1: values g items apart have correlation ρ = exp(−g / length
scale). On unevenly spaced sites its precision matrix is still tridiagonal.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Ints
from tercet.engine.answers.terms import WIDEST
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Indices, Singles, f32

LONGEST_GAP = 255  # items; sites further apart are taken as independent


class Sites(NamedTuple):
    """All sites, person after person, each in the order of the items."""

    items: Indices
    starts: Ints  # of each person's sites, and the end of the last
    # The distance in items from the site before. It is 0 where the two are independent: at a new
    # person, at a new video, and beyond LONGEST_GAP. One more 0 follows the last site.
    gaps: NDArray[np.uint8]


@kernel
def sites_of(rows: Ints, people: Ints, n_people: int, segments: Ints) -> tuple[Sites, Ints]:
    """The sites, and the rows with sites in place of items. `segments` has an entry an item."""
    flat, starts = rows.reshape(-1), np.zeros(n_people + 1, np.int64)
    offsets, cells = grouped(flat, len(segments))
    # A second, stable sort by person leaves each one's cells in the order of the items.
    offsets, order = grouped(people[cells // WIDEST], n_people)
    items, gaps = np.empty(len(flat), np.uint32), np.zeros(len(flat) + 1, np.uint8)
    site_rows, count = np.empty(len(flat), np.int64), 0
    for person in range(n_people):
        last = -1
        for cell in cells[order[offsets[person] : offsets[person + 1]]]:
            item = flat[cell]
            if item != last:
                if last >= 0 and segments[item] == segments[last] and item - last <= LONGEST_GAP:
                    gaps[count] = item - last
                items[count], count, last = item, count + 1, item
            site_rows[cell] = count - 1
        starts[person + 1] = count
    sites = Sites(items[:count].copy(), starts, gaps[: count + 1].copy())
    return sites, site_rows.reshape(-1, WIDEST)


@kernel
def grouped(keys: Ints, n_keys: int) -> tuple[Ints, Indices]:
    """A counting sort: `order[offsets[k] : offsets[k + 1]]` are the indices of key k."""
    offsets, order = np.zeros(n_keys + 2, np.int64), np.empty(len(keys), np.uint32)
    for key in keys:
        offsets[key + 2] += 1
    for key in range(n_keys):
        offsets[key + 2] += offsets[key + 1]
    for place, key in enumerate(keys):
        order[offsets[key + 1]] = place
        offsets[key + 1] += 1
    return offsets[:-1], order


@kernel
def ar1_table(length_scale: float) -> Singles:
    """For each gap, ρ and below it the innovation precision 1 / (1 − ρ²). Gap 0 is unrelated."""
    table = np.empty((2, LONGEST_GAP + 1), np.float32)
    rho, step = 1.0, np.exp(-1 / length_scale)
    table[0, 0], table[1, 0] = 0, 1
    for gap in range(1, LONGEST_GAP + 1):
        rho = rho * step if rho > 1e-6 else 0.0
        table[0, gap], table[1, gap] = rho, 1 / (1 - rho * rho)
    return table


@kernel
def residual_precision(gaps: NDArray[np.uint8], table: Singles) -> tuple[Singles, Singles]:
    """The residuals' prior precision, as `tridiagonal` holds it."""
    count = len(gaps) - 1
    diagonal, left = np.empty(count, np.float32), np.zeros(count + 1, np.float32)
    for s in range(count):
        gap, later = gaps[s], gaps[s + 1]
        diagonal[s] = table[1, gap] + table[1, later] - f32(1)
        left[s] = -table[0, gap] * table[1, gap]
    return diagonal, left
