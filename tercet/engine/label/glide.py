"""Short Hamiltonian trajectories, whose mass is the prior's precision plus Fisher's information.

There is no accept step, which would force ever smaller steps as videos get longer. So what error is
left must be small for any curvature: how far people differ is learnt from thousands of values, and
would follow a bias of 1% in their variance. Leapfrog steps leave several times that; the
three-stage scheme of Blanes, Casas and Sanz-Serna (2014) costs the same.
"""

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.likelihood import Noise, Sheet, loss
from tercet.engine.label.slots import Slots
from tercet.engine.label.views import State, seen_at, spread_over
from tercet.engine.numerics import banded, tridiagonal
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32
from tercet.engine.tuning import TUNING

_DRIFTS = (0.11888, 0.38112, 0.38112, 0.11888)
_KICKS = (0.296195, 0.40761, 0.296195)


@kernel
def glide(
    slots: Slots,
    state: State,
    priors: tuple[Floats, tridiagonal.Tridiagonal],
    answers: tuple[Sheet, Noise, Singles],
    normals: tuple[Floats, Singles],
) -> None:
    """Move the shared label, in place, and the own parts too if there are normals for them.

    The own parts give way to the label as far as the answers tie them to it.
    """
    (band, own_prior), (sheet, noise, information) = priors, answers
    shared, own, together = state.shared, state.own, len(normals[1]) > 0
    loads, spreads = (
        spread_over(slots, np.cos(state.angles)),
        spread_over(slots, np.sin(state.angles)),
    )
    spreads *= f32(together)  # own parts that are held cannot give way
    stiffness, ties = spreads * spreads * information, loads * spreads * information
    # What is left of the information once the own parts have given way is at most this.
    firmest = own_prior[0] - own_prior[1][1:] - own_prior[1][:-1]
    left = loads * loads * information * firmest / (firmest + stiffness)
    factor = banded.factorise(band, _per_item(slots, left, len(shared)) + 0.5)
    move = TUNING.reach * banded.solve(factor, np.zeros(len(shared)), normals[0])
    own_factor, own_move = own_prior, np.zeros_like(own)
    if together:
        own_factor = tridiagonal.factorise(own_prior, stiffness)
        own_move = tridiagonal.solve(
            own_factor, _tied(slots, ties, -move), f32(TUNING.reach) * normals[1]
        )
    for step, share in enumerate(_DRIFTS):
        shared += share * move
        own += f32(share) * own_move
        if step == len(_KICKS):
            break
        gradient = loss(seen_at(slots, state), sheet, noise, False)[1]
        if together:
            pull = spreads * gradient + tridiagonal.multiply(own_prior, own)
            alone = tridiagonal.solve(own_factor, pull, tridiagonal.NO_NORMALS)
            gradient = loads * gradient - ties * alone
        total = _per_item(slots, gradient, len(shared)) + banded.multiply(band, shared)
        kick = banded.solve(factor, total, banded.NO_NORMALS)
        strength = _KICKS[step] * TUNING.reach**2
        move -= strength * kick
        if together:
            own_move -= f32(strength) * (
                alone
                - tridiagonal.solve(own_factor, _tied(slots, ties, kick), tridiagonal.NO_NORMALS)
            )


@kernel
def glide_under(
    slots: Slots, state: State, priors: tuple[Floats, tridiagonal.Tridiagonal], normals: Floats
) -> Floats:
    """A new shared label under views that stay as they are, so the answers have no say.

    Where people differ, `glide` alone would take hundreds of sweeps to get as far.
    """
    (band, own_prior), count = priors, len(state.shared)
    ratios = spread_over(slots, 1 / np.tan(state.angles))
    factor = banded.factorise(band + _as_band(slots, own_prior, ratios, count), np.zeros(count))
    move, moved = TUNING.reach * banded.solve(factor, np.zeros(count), normals), np.zeros(count)
    for step, share in enumerate(_KICKS):
        moved += _DRIFTS[step] * move
        pull = ratios * tridiagonal.multiply(own_prior, state.own - _tied(slots, ratios, moved))
        gradient = banded.multiply(band, state.shared + moved) - _per_item(slots, pull, count)
        move -= share * TUNING.reach**2 * banded.solve(factor, gradient, banded.NO_NORMALS)
    return state.shared + moved + _DRIFTS[-1] * move


@kernel
def _as_band(slots: Slots, prior: tridiagonal.Tridiagonal, ratios: Singles, count: int) -> Floats:
    """At least the precision that the own parts lend the label, with each gap as a row of steps."""
    band, changes = np.zeros((count, banded.ORDER + 1)), np.zeros(count + 1)
    diagonal, left = prior
    for s, item in enumerate(slots.items):
        weight, gap = np.float64(ratios[s]) ** 2, np.int64(slots.gaps[s])
        band[item, 0] += weight * max(diagonal[s] + left[s] + left[s + 1], 0)
        changes[np.int64(item) - gap + 1] -= weight * left[s] * gap
        changes[np.int64(item) + 1] += weight * left[s] * gap
    firmness = 0.0
    for t in range(1, count):
        firmness = max(firmness + changes[t], 0.0)
        band[t - 1, 0] += firmness
        band[t, 0] += firmness
        band[t, 1] = -firmness
    return band


@kernel
def _per_item(slots: Slots, of_slots: Singles, count: int) -> Floats:
    totals = np.zeros(count)
    for s, item in enumerate(slots.items):
        totals[item] += of_slots[s]
    return totals


@kernel
def _tied(slots: Slots, ties: Singles, of_items: Floats) -> Singles:
    out = np.empty_like(ties)
    for s, item in enumerate(slots.items):
        out[s] = ties[s] * of_items[item]
    return out
