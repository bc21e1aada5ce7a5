"""Where people's views are held, and the prior over time on what is their own in them.

A view is needed only at the items that its person saw: their slots. Its own part forgets at a
steady rate, which on those uneven times still gives a precision with one band.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Ints
from tercet.engine.answers.term import WIDEST
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Places, Singles, f32

LONGEST_GAP = 255  # items; slots further apart are unrelated


class Slots(NamedTuple):
    """Person after person, each in the order of the items."""

    items: Places
    starts: Ints  # of each person's slots, and the end of the last
    gaps: NDArray[np.uint8]  # to the slot before, 0 if unrelated; one more at the end, which is 0


@kernel
def slots_of(rows: Ints, people: Ints, n_people: int, segments: Ints) -> tuple[Slots, Ints]:
    """The slots, and the rows with slots in place of items."""
    flat, everyone = rows.reshape(-1), np.zeros(n_people + 1, np.int64)
    offsets, cells = grouped(flat, len(segments))
    # By person now, which leaves each one's cells in the order of the items.
    offsets, order = grouped(people[cells // WIDEST], n_people)
    items, gaps = np.empty(len(flat), np.uint32), np.zeros(len(flat) + 1, np.uint8)
    slot_rows, count = np.empty(len(flat), np.int64), 0
    for person in range(n_people):
        last = -1
        for cell in cells[order[offsets[person] : offsets[person + 1]]]:
            item = flat[cell]
            if item != last:
                if last >= 0 and segments[item] == segments[last] and item - last <= LONGEST_GAP:
                    gaps[count] = item - last
                items[count], count, last = item, count + 1, item
            slot_rows[cell] = count - 1
        everyone[person + 1] = count
    return Slots(items[:count].copy(), everyone, gaps[: count + 1].copy()), slot_rows.reshape(
        -1, WIDEST
    )


@kernel
def grouped(keys: Ints, n_keys: int) -> tuple[Ints, Places]:
    """`order[offsets[k] : offsets[k + 1]]` are the places of key k, in order."""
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
def links(memory: float) -> Singles:
    """For each gap: the share of a value that carries over, and the precision of the rest."""
    table = np.empty((2, LONGEST_GAP + 1), np.float32)
    carry, step = 1.0, np.exp(-1 / memory)
    table[0, 0], table[1, 0] = 0, 1
    for gap in range(1, LONGEST_GAP + 1):
        carry = carry * step if carry > 1e-6 else 0.0
        table[0, gap], table[1, gap] = carry, 1 / (1 - carry * carry)
    return table


@kernel
def own_precision(gaps: NDArray[np.uint8], table: Singles) -> tuple[Singles, Singles]:
    """Its diagonal, and the entries left of that with one more 0 at the end."""
    count = len(gaps) - 1
    diagonal, left = np.empty(count, np.float32), np.zeros(count + 1, np.float32)
    for s in range(count):
        gap, later = gaps[s], gaps[s + 1]
        diagonal[s] = table[1, gap] + table[1, later] - f32(1)
        left[s] = -table[0, gap] * table[1, gap]
    return diagonal, left
