"""How far each person's view lies from the shared label.

A person with angle θ sees  cos θ · shared + sin θ · own,  where both parts have a variance of 1.
Angles scatter around their group's, which is learnt, and falls to nothing where people agree.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints
from tercet.engine.label.slots import LONGEST_GAP, Slots, links
from tercet.engine.numerics import tridiagonal
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32, helper
from tercet.engine.tuning import TUNING

SMALLEST_ANGLE = 0.004
TRIES = 4  # Metropolis steps, which are cheap once the sums that they need are known


class State(NamedTuple):
    shared: Floats  # at each item
    own: Singles  # at each slot
    angles: Floats  # of each person


@kernel
def seen_at(slots: Slots, state: State) -> Singles:
    """The views, at their slots."""
    seen, shared = np.empty_like(state.own), state.shared.astype(np.float32)
    for person, angle in enumerate(state.angles):
        mine, load, spread = slots_for(slots, person), f32(np.cos(angle)), f32(np.sin(angle))
        items, own, out = slots.items[mine], state.own[mine], seen[mine]
        for s in range(len(out)):
            out[s] = load * shared[items[s]] + spread * own[s]
    return seen


@kernel
def own_given(slots: Slots, seen: Singles, shared: Floats, angles: Floats) -> Singles:
    """The inverse of `seen_at`."""
    own = np.empty_like(seen)
    for person, angle in enumerate(angles):
        mine, load, inverse = slots_for(slots, person), np.cos(angle), 1 / np.sin(angle)
        items, view, out = slots.items[mine], seen[mine], own[mine]
        for s in range(len(out)):
            out[s] = (view[s] - load * shared[items[s]]) * inverse
    return own


@helper
def slots_for(slots: Slots, person: int) -> slice:
    return slice(slots.starts[person], slots.starts[person + 1])


@kernel
def spread_over(slots: Slots, of_people: Floats) -> Singles:
    out = np.empty(len(slots.items), np.float32)
    for person, value in enumerate(of_people):
        out[slots_for(slots, person)] = value
    return out


@helper
def _densities(angle: float, group: float) -> tuple[float, float]:
    """Of an angle, as one of the group's and as a dissenter's."""
    width = TUNING.angle_spread * group
    usual = np.exp(-0.5 * ((angle - group) / width) ** 2) / (width * np.sqrt(2 * np.pi))
    return (1 - TUNING.dissenters) * usual, TUNING.dissenters / np.pi


@kernel
def log_prior(angle: float, group: float) -> float:
    usual, odd = _densities(angle, group)
    return np.log(usual + odd)


@kernel
def angle_scores(slots: Slots, state: State, gradient: Singles, information: Singles) -> Floats:
    """The log likelihood's gradient in each angle, and below that its information."""
    scores, shared = np.empty((2, len(state.angles))), state.shared.astype(np.float32)
    for person, angle in enumerate(state.angles):
        mine, load, spread = slots_for(slots, person), f32(np.cos(angle)), f32(np.sin(angle))
        items, own, pull, weight = (
            slots.items[mine],
            state.own[mine],
            gradient[mine],
            information[mine],
        )
        score = total = first = second = f32(0)
        for s in range(len(own)):
            turn = load * own[s] - spread * shared[items[s]]
            score += pull[s] * turn
            total += weight[s]
            first += weight[s] * turn
            second += weight[s] * turn * turn
        # Answers say nothing about a shift of the whole view.
        scores[0, person] = score
        scores[1, person] = max(float(second - first * first / (total + 1e-9)), 1e-9)
    return scores


@kernel
def turn_views(
    angles: Floats, group: float, scores: Floats, normals: Floats, uniforms: Floats
) -> float:
    """Draw the angles with the own parts held, which moves the views. Returns the group's angle.

    This is what works where answers are few. The likelihood is taken for a quadratic.
    """
    usual, pulls, stiffness = np.empty(len(angles), np.bool_), scores[0].copy(), scores[1]
    together = firmness = 0.0
    for person, angle in enumerate(angles):
        inside, outside = _densities(angle, group)
        usual[person] = uniforms[person] * (inside + outside) < inside
        together += usual[person] * pulls[person] * angle / group
        firmness += usual[person] * stiffness[person] * (angle / group) ** 2
    # The whole group turns at once, or hundreds of angles would hold each other in place.
    moved = _drawn(group, together, firmness, normals[-1], TUNING.widest_angle)
    for person, angle in enumerate(angles):
        precision = 0.0
        if usual[person]:
            pulls[person] -= stiffness[person] * angle * (moved / group - 1)
            angle, precision = angle * moved / group, (TUNING.angle_spread * moved) ** -2
        pull = pulls[person] + precision * (moved - angle)
        angles[person] = _drawn(angle, pull, stiffness[person] + precision, normals[person], np.pi)
    return moved


@helper
def _drawn(angle: float, pull: float, precision: float, normal: float, most: float) -> float:
    """A draw from a normal distribution; or if that is wide, a short step that keeps to it."""
    share = min(1.0, 0.02 * precision + 1e-9)
    step = (share * pull + np.sqrt(share * (2 - share) * (precision + 5e-8)) * normal) / (
        precision + 5e-8
    )
    angle = abs(angle + min(max(step, -0.6), 0.6))
    return min(max(min(angle, 2 * most - angle), SMALLEST_ANGLE), most - SMALLEST_ANGLE)


@kernel
def split_views(
    slots: Slots,
    state: State,
    prior: tridiagonal.Tridiagonal,
    group: float,
    normals: Floats,
    thresholds: Floats,
) -> tuple[Singles, float]:
    """Draw the angles with the views held, then the group's. Returns the own parts, and that.

    This is what works where answers are many.
    """
    shared = state.shared[slots.items].astype(np.float32)
    by_own, by_shared = tridiagonal.multiply(prior, state.own), tridiagonal.multiply(prior, shared)
    own, angles = np.empty_like(shared), state.angles
    for person, angle in enumerate(angles):
        mine, load, spread = slots_for(slots, person), np.cos(angle), np.sin(angle)
        z, y, qz, qy, out = state.own[mine], shared[mine], by_own[mine], by_shared[mine], own[mine]
        zz = zy = yy = 0.0
        for s in range(len(z)):
            zz, zy, yy = zz + z[s] * qz[s], zy + z[s] * qy[s], yy + y[s] * qy[s]
        best = log_prior(angle, group) - len(z) * np.log(spread) - zz / 2
        for attempt in range(TRIES):
            # Steps in log tan(θ / 2) are as wide at any angle. They favour sin θ, which is undone.
            step = normals[attempt, person] * min(1.5 / np.sqrt(len(z)), 0.5)
            tried = 2 * np.arctan(np.tan(angles[person] / 2) * np.exp(step))
            rest, sine = load - np.cos(tried), np.sin(tried)
            squares = (spread**2 * zz + 2 * spread * rest * zy + rest**2 * yy) / sine**2
            value = log_prior(tried, group) - len(z) * np.log(sine) - squares / 2
            gain = value - best + np.log(sine / np.sin(angles[person]))
            if gain > thresholds[attempt, person] and sine > SMALLEST_ANGLE:
                angles[person], best = tried, value
        sine = np.sin(angles[person])
        keep, take = f32(spread / sine), f32((load - np.cos(angles[person])) / sine)
        for s in range(len(z)):
            out[s] = keep * z[s] + take * y[s]
    best = _group_density(angles, group)
    for attempt in range(TRIES):
        tried = group * np.exp(0.6 * normals[attempt, -1] / np.sqrt(len(angles)))
        if SMALLEST_ANGLE < tried < TUNING.widest_angle:
            value = _group_density(angles, tried)
            if value - best > thresholds[attempt, -1]:
                group, best = tried, value
    return own, group


@helper
def _group_density(angles: Floats, group: float) -> float:
    """Of the log of the group's angle, whose own prior is flat."""
    total = np.log(group)
    for angle in angles:
        total += log_prior(angle, group)
    return total


@kernel
def draw_memory(
    gaps: NDArray[np.uint8],
    own: Singles,
    memory: float,
    longest: float,
    normals: Floats,
    thresholds: Floats,
) -> float:
    """For how many items the own parts last, given them."""
    sums, memory = np.zeros((LONGEST_GAP + 1, 4)), min(memory, longest)
    for s in range(1, len(own)):
        row, before, now = sums[gaps[s]], own[s - 1], own[s]
        row[0] += 1
        row[1] += now * now
        row[2] += now * before
        row[3] += before * before
    best, width = -np.inf, min(3 / np.sqrt(sums[1:, 0].sum() + 1), 0.5)
    for attempt in range(TRIES + 1):
        tried = memory * np.exp(width * normals[attempt - 1]) if attempt else memory
        table, value = (
            links(tried),
            -0.5 * (np.log(tried / TUNING.memory[0]) / TUNING.memory[1]) ** 2,
        )
        for gap in range(1, LONGEST_GAP + 1):
            count, squares, products, earlier = sums[gap]
            if count:
                carry, precision = np.float64(table[0, gap]), np.float64(table[1, gap])
                errors = squares - 2 * carry * products + carry * carry * earlier
                value += (count * np.log(precision) - precision * errors) / 2
        if value - best > thresholds[attempt - 1] and tried <= longest:
            memory, best = tried, value
    return memory


@kernel
def flip_odds(angles: Floats, group: float) -> Floats:
    """The prior's log odds on each view being the other way up."""
    odds = np.empty_like(angles)
    for person, angle in enumerate(angles):
        odds[person] = log_prior(np.pi - angle, group) - log_prior(angle, group)
    return odds


@kernel
def carried_own(own: Singles, places: Ints, slots: Slots) -> Singles:
    """Own parts at new slots. One with no place in the old ones starts as its neighbour."""
    out = np.zeros(len(places), np.float32)
    for s, place in enumerate(places):
        if place >= 0:
            out[s] = own[place]
        elif slots.gaps[s]:
            out[s] = out[s - 1]
        elif slots.gaps[s + 1] and places[s + 1] >= 0:
            out[s] = own[places[s + 1]]
    return out
