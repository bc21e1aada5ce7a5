"""People's views, and the updates of their angles and of the residuals' length scale.

A person with angle θ sees  y = cos θ · shared + sin θ · residual,  where both have a variance of 1.
θ is normal around a learnt mean angle, except for a few dissenters whose θ is uniform on (0, π).
Angles are drawn twice a sweep, given the residuals (non-centred) and given the views (centred),
which is ancillarity-sufficiency interweaving (ASIS).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints
from tercet.engine.label.sites import LONGEST_GAP, Sites, ar1_table
from tercet.engine.numerics import tridiagonal
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32, helper
from tercet.engine.tuning import TUNING

SMALLEST_ANGLE = 0.004
TRIES = 4  # Metropolis steps, which are cheap once the sums that they need are known


class State(NamedTuple):
    shared: Floats  # at each item
    residual: Singles  # at each site
    angles: Floats  # of each person


class Steps(NamedTuple):
    """The random numbers for random-walk Metropolis steps, a row a step."""

    normals: Floats
    log_uniforms: Floats


@kernel
def views_at(sites: Sites, state: State) -> Singles:
    """Each person's view y at each of their sites."""
    seen, shared = np.empty_like(state.residual), state.shared.astype(np.float32)
    for person, angle in enumerate(state.angles):
        mine, cosine, sine = sites_for(sites, person), f32(np.cos(angle)), f32(np.sin(angle))
        items, residual, out = sites.items[mine], state.residual[mine], seen[mine]
        for s in range(len(out)):
            out[s] = cosine * shared[items[s]] + sine * residual[s]
    return seen


@kernel
def residual_given(sites: Sites, seen: Singles, shared: Floats, angles: Floats) -> Singles:
    """The residuals that give the views `seen`: the inverse of `views_at`."""
    residual = np.empty_like(seen)
    for person, angle in enumerate(angles):
        mine, cosine, inverse = sites_for(sites, person), np.cos(angle), 1 / np.sin(angle)
        items, view, out = sites.items[mine], seen[mine], residual[mine]
        for s in range(len(out)):
            out[s] = (view[s] - cosine * shared[items[s]]) * inverse
    return residual


@helper
def sites_for(sites: Sites, person: int) -> slice:
    return slice(sites.starts[person], sites.starts[person + 1])


@kernel
def per_site(sites: Sites, of_people: Floats) -> Singles:
    """Repeat each person's value for each of their sites."""
    out = np.empty(len(sites.items), np.float32)
    for person, value in enumerate(of_people):
        out[sites_for(sites, person)] = value
    return out


@helper
def _densities(angle: float, mean_angle: float) -> tuple[float, float]:
    """The two terms of an angle's prior density: the normal one, and the dissenters' uniform."""
    width = TUNING.angle_spread * mean_angle
    usual = np.exp(-0.5 * ((angle - mean_angle) / width) ** 2) / (width * np.sqrt(2 * np.pi))
    return (1 - TUNING.dissenters) * usual, TUNING.dissenters / np.pi


@kernel
def log_prior(angle: float, mean_angle: float) -> float:
    usual, odd = _densities(angle, mean_angle)
    return np.log(usual + odd)


@kernel
def angle_scores(sites: Sites, state: State, gradient: Singles, information: Singles) -> Floats:
    """The log likelihood's gradient in each angle, and below that its information."""
    scores, shared = np.empty((2, len(state.angles))), state.shared.astype(np.float32)
    for person, angle in enumerate(state.angles):
        mine, cosine, sine = sites_for(sites, person), f32(np.cos(angle)), f32(np.sin(angle))
        items, residual = sites.items[mine], state.residual[mine]
        by_value, weight = gradient[mine], information[mine]
        score = total = first = second = f32(0)
        for s in range(len(residual)):
            derivative = cosine * residual[s] - sine * shared[items[s]]
            score += by_value[s] * derivative
            total += weight[s]
            first += weight[s] * derivative
            second += weight[s] * derivative * derivative
        # Answers say nothing about a shift of the whole view.
        scores[0, person] = score
        scores[1, person] = max(float(second - first * first / (total + 1e-9)), 1e-9)
    return scores


@kernel
def draw_angles_noncentred(
    angles: Floats, mean_angle: float, scores: Floats, normals: Floats, uniforms: Floats
) -> float:
    """Draw the angles, in place, given the residuals. Returns the new mean angle.

    This mixes well where answers are few. It uses the Laplace approximation that `scores` give.
    """
    usual, gradients, information = np.empty(len(angles), np.bool_), scores[0].copy(), scores[1]
    joint_score = joint_info = 0.0
    for person, angle in enumerate(angles):
        inside, outside = _densities(angle, mean_angle)
        usual[person] = uniforms[person] * (inside + outside) < inside
        joint_score += usual[person] * gradients[person] * angle / mean_angle
        joint_info += usual[person] * information[person] * (angle / mean_angle) ** 2
    # `usual` marks the people drawn as not being dissenters. Their angles are scaled in proportion
    # as the mean angle is drawn, since fixed angles would hardly let it move.
    moved = _langevin_step(mean_angle, joint_score, joint_info, normals[-1], TUNING.widest_angle)
    for person, angle in enumerate(angles):
        precision = 0.0
        if usual[person]:
            gradients[person] -= information[person] * angle * (moved / mean_angle - 1)
            angle, precision = angle * moved / mean_angle, (TUNING.angle_spread * moved) ** -2
        score = gradients[person] + precision * (moved - angle)
        precision += information[person]
        angles[person] = _langevin_step(angle, score, precision, normals[person], np.pi)
    return moved


@helper
def _langevin_step(
    angle: float, score: float, precision: float, normal: float, most: float
) -> float:
    """A draw from N(angle + score / precision, 1 / precision), reflected into (0, most).

    Where that is wide, it is a short Crank-Nicolson step that leaves the normal invariant.
    """
    fraction = min(1.0, 0.02 * precision + 1e-9)
    precision += 5e-8
    step = (fraction * score + np.sqrt(fraction * (2 - fraction) * precision) * normal) / precision
    angle = abs(angle + min(max(step, -0.6), 0.6))
    return min(max(min(angle, 2 * most - angle), SMALLEST_ANGLE), most - SMALLEST_ANGLE)


@kernel
def draw_angles_centred(
    sites: Sites, state: State, prior: tridiagonal.Tridiagonal, mean_angle: float, steps: Steps
) -> tuple[Singles, float]:
    """Random-walk Metropolis on the angles, in place, given the views; then on the mean angle.

    This mixes well where answers are many. For n sites the target is prior(θ) exp(−zᵀ Q z / 2) /
    sinⁿ θ, with z = (view − cos θ · shared) / sin θ. Returns the new residuals z and mean angle.
    """
    shared = state.shared[sites.items].astype(np.float32)
    by_residual = tridiagonal.multiply(prior, state.residual)
    by_shared = tridiagonal.multiply(prior, shared)
    residual, angles = np.empty_like(shared), state.angles
    for person, angle in enumerate(angles):
        mine, cosine, sine = sites_for(sites, person), np.cos(angle), np.sin(angle)
        z, y, out = state.residual[mine], shared[mine], residual[mine]
        qz, qy = by_residual[mine], by_shared[mine]  # Q z and Q y, for the prior precision Q
        zz = zy = yy = 0.0
        for s in range(len(z)):
            zz, zy, yy = zz + z[s] * qz[s], zy + z[s] * qy[s], yy + y[s] * qy[s]
        best = log_prior(angle, mean_angle) - len(z) * np.log(sine) - zz / 2
        for attempt in range(TRIES):
            # Steps are in log tan(θ / 2), which suits any angle. Their Jacobian is sin θ.
            step = steps.normals[attempt, person] * min(1.5 / np.sqrt(len(z)), 0.5)
            tried = 2 * np.arctan(np.tan(angles[person] / 2) * np.exp(step))
            # With the view fixed, the new residual is (sine · z + rest · y) / new_sine.
            rest, new_sine = cosine - np.cos(tried), np.sin(tried)
            squares = (sine**2 * zz + 2 * sine * rest * zy + rest**2 * yy) / new_sine**2
            value = log_prior(tried, mean_angle) - len(z) * np.log(new_sine) - squares / 2
            gain = value - best + np.log(new_sine / np.sin(angles[person]))
            if gain > steps.log_uniforms[attempt, person] and new_sine > SMALLEST_ANGLE:
                angles[person], best = tried, value
        new_sine = np.sin(angles[person])
        keep, take = f32(sine / new_sine), f32((cosine - np.cos(angles[person])) / new_sine)
        for s in range(len(z)):
            out[s] = keep * z[s] + take * y[s]
    best = _mean_angle_density(angles, mean_angle)
    for attempt in range(TRIES):
        tried = mean_angle * np.exp(0.6 * steps.normals[attempt, -1] / np.sqrt(len(angles)))
        if SMALLEST_ANGLE < tried < TUNING.widest_angle:
            value = _mean_angle_density(angles, tried)
            if value - best > steps.log_uniforms[attempt, -1]:
                mean_angle, best = tried, value
    return residual, mean_angle


@helper
def _mean_angle_density(angles: Floats, mean_angle: float) -> float:
    """The log posterior of the log of the mean angle, whose own prior is flat."""
    total = np.log(mean_angle)
    for angle in angles:
        total += log_prior(angle, mean_angle)
    return total


@kernel
def draw_length_scale(
    gaps: NDArray[np.uint8], residual: Singles, length_scale: float, longest: float, steps: Steps
) -> float:
    """Random-walk Metropolis on the log of the length scale, given the residuals."""
    normals, log_uniforms = steps
    # For each gap: the count of such steps, and the sums of now², now × before and before².
    sums, length_scale = np.zeros((LONGEST_GAP + 1, 4)), min(length_scale, longest)
    for s in range(1, len(residual)):
        row, before, now = sums[gaps[s]], residual[s - 1], residual[s]
        row[0] += 1
        row[1] += now * now
        row[2] += now * before
        row[3] += before * before
    best, width = -np.inf, min(3 / np.sqrt(sums[1:, 0].sum() + 1), 0.5)
    for attempt in range(TRIES + 1):
        tried = length_scale * np.exp(width * normals[attempt - 1]) if attempt else length_scale
        table = ar1_table(tried)
        value = -0.5 * (np.log(tried / TUNING.length_scale[0]) / TUNING.length_scale[1]) ** 2
        for gap in range(1, LONGEST_GAP + 1):
            count, squares, products, earlier = sums[gap]
            if count:
                rho, precision = np.float64(table[0, gap]), np.float64(table[1, gap])
                errors = squares - 2 * rho * products + rho * rho * earlier
                value += (count * np.log(precision) - precision * errors) / 2
        if value - best > log_uniforms[attempt - 1] and tried <= longest:
            length_scale, best = tried, value
    return length_scale


@kernel
def flip_odds(angles: Floats, mean_angle: float) -> Floats:
    """The log prior odds of π − θ against θ, which is each view mirrored."""
    odds = np.empty_like(angles)
    for person, angle in enumerate(angles):
        odds[person] = log_prior(np.pi - angle, mean_angle) - log_prior(angle, mean_angle)
    return odds


@kernel
def carried_residual(residual: Singles, places: Ints, sites: Sites) -> Singles:
    """Residuals at new sites, by their old `places`. A new site (-1) copies its neighbour."""
    out = np.zeros(len(places), np.float32)
    for s, place in enumerate(places):
        if place >= 0:
            out[s] = residual[place]
        elif sites.gaps[s]:
            out[s] = out[s - 1]
        elif sites.gaps[s + 1] and places[s + 1] >= 0:
            out[s] = residual[places[s + 1]]
    return out
