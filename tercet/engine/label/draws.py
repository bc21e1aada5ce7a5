"""One draw from the posterior, and the views at all items that follow from it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints
from tercet.engine.label.slots import LONGEST_GAP, Slots, links, own_precision
from tercet.engine.label.views import State, slots_for
from tercet.engine.numerics import tridiagonal
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Places, Singles, f32, helper

_PRIOR_SLOTS = 30  # a view of few slots is taken to vary as much as people's do on the whole


class Average(NamedTuple):
    """Of people's views, each with a standard deviation of about 1."""

    values: Singles  # with each own part at its expectation between the slots
    unseen: float  # the variance that own parts have besides
    shared: Singles
    load: float  # of the shared part in the values


class Views(NamedTuple):
    slots: Slots
    codes: Ints
    own: NDArray[np.float16]
    angles: Floats
    scales: Floats  # that give each view a standard deviation of 1
    memory: float
    average: Average

    def of(self, code: int, items: Ints, segments: Ints, normals: Singles) -> Singles:
        """A person's view of some items, in order. For someone who has not answered, anyone's.

        Between their slots the first row is at its expectation, and the second is drawn.
        """
        person = min(int(np.searchsorted(self.codes, code)), len(self.codes) - 1)
        known = self.codes[person] == code
        mine = slots_for(self.slots, person) if known else slice(0)
        angle = float(self.angles[person] if known else np.median(self.angles))
        known_at = self.slots.items[mine], self.own[mine].astype(np.float32)
        own = _filled_in(known_at, self.memory, (items, segments), normals)
        shared, scale = (
            self.average.shared[items],
            self.scales[person] if known else self.scales.mean(),
        )
        return f32(scale * math.cos(angle)) * shared + f32(scale * math.sin(angle)) * own


@kernel
def view_scales(slots: Slots, seen: Singles) -> Floats:
    """Chosen questions crowd where a view is extreme, so a slot counts for the time around it."""
    counts = np.diff(slots.starts) - 1
    squares = np.empty(len(counts))
    for person in range(len(counts)):
        mine, total, first, second = slots_for(slots, person), 0.0, 0.0, 0.0
        view, before, after = seen[mine], slots.gaps[mine], slots.gaps[1:][mine]
        for s in range(len(view)):
            weight = max(float(before[s]) + float(after[s]), 1.0)
            total, first, second = (
                total + weight,
                first + weight * view[s],
                second + weight * view[s] ** 2,
            )
        squares[person] = max(second / total - (first / total) ** 2, 1e-9) * len(view)
    usual = squares.sum() / counts.sum()
    return np.sqrt((counts + _PRIOR_SLOTS) / (squares + _PRIOR_SLOTS * usual))


@kernel
def average_view(
    slots: Slots, state: State, weights: Floats, memory: float, segments: Ints
) -> Average:
    """The weighted sum of all views, at a cost that does not grow with people times items.

    Between its slots, an own part's expectation is a sum of bumps that decay from each of them.
    """
    count, table = len(segments), links(memory)
    heights = tridiagonal.multiply(own_precision(slots.gaps, table), state.own)
    # For each gap, how many items' worth of variance the slot at its end explains.
    explained = np.empty(LONGEST_GAP + 1)
    for gap in range(1, LONGEST_GAP + 1):
        squared = np.float64(table[0, gap]) ** 2
        explained[gap] = 1 / np.tanh(1 / memory) - 2 * gap * squared * table[1, gap]
    explained[0] = min(1 / np.tanh(1 / memory), count / (segments[-1] + 1))
    bumps, load, unseen = np.zeros(count), 0.0, 0.0
    for person, angle in enumerate(state.angles):
        spread, known = weights[person] * np.sin(angle), 0.0
        for s in range(slots.starts[person], slots.starts[person + 1]):
            bumps[slots.items[s]] += spread * heights[s]
            known += explained[slots.gaps[s]]
        load += weights[person] * np.cos(angle)
        unseen += spread**2 * max(1 - known / count, 0.0)
    values, forwards, backwards = load * state.shared - bumps, 0.0, 0.0
    for t in range(count):
        back = count - 1 - t
        forwards = bumps[t] + table[0, 1] * forwards * (segments[t] == segments[t - 1])
        backwards = bumps[back] + table[0, 1] * backwards * (
            segments[back] == segments[(back + 1) % count]
        )
        values[t] += forwards
        values[back] += backwards
    return Average(values.astype(np.float32), unseen, state.shared.astype(np.float32), load)


@kernel
def _filled_in(
    slots: tuple[Places, Singles], memory: float, wanted: tuple[Ints, Ints], normals: Singles
) -> Singles:
    """An own part at each wanted item in turn, given the last value known and the next slot."""
    (places, own), (items, segments), table = slots, wanted, links(memory)
    out, following, last = np.empty((2, len(items)), np.float32), 0, -LONGEST_GAP - 1
    expected = drawn = f32(0)
    for t, item in enumerate(items):
        while following < len(places) and places[following] <= item:
            expected, drawn, last = own[following], own[following], int(places[following])
            following += 1
        if last < item:
            gap = _gap(last, item, segments)
            carry, pull, precision = table[0, gap] * table[1, gap], f32(0), table[1, gap]
            if following < len(places):
                gap = _gap(item, int(places[following]), segments)
                pull = table[0, gap] * table[1, gap] * own[following]
                precision += table[1, gap] - f32(1)
            expected = carry / precision * expected + pull / precision
            drawn = carry / precision * drawn + (pull + np.sqrt(precision) * normals[t]) / precision
        out[0, t], out[1, t], last = expected, drawn, item
    return out


@helper
def _gap(earlier: int, later: int, segments: Ints) -> int:
    related = later - earlier <= LONGEST_GAP and segments[earlier] == segments[later]
    return later - earlier if related else 0
