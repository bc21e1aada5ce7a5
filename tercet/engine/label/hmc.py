"""Hamiltonian Monte Carlo (HMC) for the shared part and the residuals.

The mass matrix M is the prior precision plus the diagonal of the Fisher information, so the
posterior is close to N(·, M⁻¹) and a quarter period gives a nearly independent draw.

There is no Metropolis correction, which would force ever smaller steps as videos get longer. The
integrator's bias must therefore be small: the angles are learnt from thousands of values, and would
follow a bias of 1% in their variance. Leapfrog leaves several times that. The three-stage splitting
of Blanes, Casas and Sanz-Serna (2014) costs the same.
"""

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.likelihood import Noise, Packed, loss
from tercet.engine.label.sites import Sites
from tercet.engine.label.views import State, per_site, views_at
from tercet.engine.numerics import banded, tridiagonal
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32
from tercet.engine.tuning import TUNING

# The fractions of a trajectory by which position and velocity are updated in turn.
_DRIFTS = (0.11888, 0.38112, 0.38112, 0.11888)
_KICKS = (0.296195, 0.40761, 0.296195)


@kernel
def hmc_step(
    sites: Sites,
    state: State,
    priors: tuple[Floats, tridiagonal.Tridiagonal],
    packed: Packed,
    noise: Noise,
    information: Singles,
    normals: tuple[Floats, Singles],
) -> None:
    """One trajectory, in place. With no normals for the residuals, they are held fixed.

    `priors` are the precisions, and `normals` standard normals, for the shared part and for the
    residuals. M is solved by block elimination: with R the residuals' block and C the coupling, the
    shared part's block is a banded bound on the Schur complement S − Cᵀ R⁻¹ C.
    """
    band, residual_prior = priors
    length = TUNING.hmc_length
    shared, residual, joint = state.shared, state.residual, len(normals[1]) > 0
    loadings = per_site(sites, np.cos(state.angles))
    sines = per_site(sites, np.sin(state.angles))
    sines *= f32(joint)  # fixed residuals have no coupling
    residual_info, off_diagonal = sines * sines * information, loadings * sines * information
    # `marginal` is an upper bound on each site's information about the shared part, with the
    # residuals integrated out. `excess` holds the row sums of the residuals' prior precision.
    excess = residual_prior[0] - residual_prior[1][1:] - residual_prior[1][:-1]
    marginal = loadings * loadings * information * excess / (excess + residual_info)
    factor = banded.factorise(band, _per_item(sites, marginal, len(shared)) + 0.5)
    velocity = length * banded.solve(factor, np.zeros(len(shared)), normals[0])
    residual_factor, residual_velocity = residual_prior, np.zeros_like(residual)
    if joint:
        residual_factor = tridiagonal.factorise(residual_prior, residual_info)
        coupled = _scaled_at_sites(sites, off_diagonal, -velocity)
        residual_velocity = tridiagonal.solve(residual_factor, coupled, f32(length) * normals[1])
    for step, fraction in enumerate(_DRIFTS):
        shared += fraction * velocity
        residual += f32(fraction) * residual_velocity
        if step == len(_KICKS):
            break
        gradient = loss(views_at(sites, state), packed, noise, False)[1]
        if joint:
            force = sines * gradient + tridiagonal.multiply(residual_prior, residual)
            first_solve = tridiagonal.solve(residual_factor, force, tridiagonal.NO_NORMALS)
            gradient = loadings * gradient - off_diagonal * first_solve
        total = _per_item(sites, gradient, len(shared)) + banded.multiply(band, shared)
        kick = banded.solve(factor, total, banded.NO_NORMALS)
        strength = _KICKS[step] * length**2
        velocity -= strength * kick
        if joint:
            coupled = _scaled_at_sites(sites, off_diagonal, kick)
            correction = tridiagonal.solve(residual_factor, coupled, tridiagonal.NO_NORMALS)
            residual_velocity -= f32(strength) * (first_solve - correction)


@kernel
def hmc_step_centred(
    sites: Sites, state: State, priors: tuple[Floats, tridiagonal.Tridiagonal], normals: Floats
) -> Floats:
    """A new shared part given the views (the centred form), so the likelihood drops out.

    As it moves by d, each residual moves by −d / tan θ. Alternating this with `hmc_step` is
    ancillarity-sufficiency interweaving, without which people who differ take hundreds of sweeps.
    """
    band, residual_prior = priors
    count, length = len(state.shared), TUNING.hmc_length
    ratios = per_site(sites, 1 / np.tan(state.angles))
    mass = band + _residual_band(sites, residual_prior, ratios, count)
    factor = banded.factorise(mass, np.zeros(count))
    velocity, moved = length * banded.solve(factor, np.zeros(count), normals), np.zeros(count)
    for step, fraction in enumerate(_KICKS):
        moved += _DRIFTS[step] * velocity
        residual = state.residual - _scaled_at_sites(sites, ratios, moved)
        force = ratios * tridiagonal.multiply(residual_prior, residual)
        gradient = banded.multiply(band, state.shared + moved) - _per_item(sites, force, count)
        velocity -= fraction * length**2 * banded.solve(factor, gradient, banded.NO_NORMALS)
    return state.shared + moved + _DRIFTS[-1] * velocity


@kernel
def _residual_band(
    sites: Sites, prior: tridiagonal.Tridiagonal, ratios: Singles, count: int
) -> Floats:
    """A banded upper bound on the precision that the residuals' prior gives the shared part.

    A link across a gap of g items is replaced by g links between neighbours, each g times as stiff.
    """
    band, changes = np.zeros((count, banded.ORDER + 1)), np.zeros(count + 1)
    diagonal, left = prior
    for s, item in enumerate(sites.items):
        weight, gap = np.float64(ratios[s]) ** 2, np.int64(sites.gaps[s])
        band[item, 0] += weight * max(diagonal[s] + left[s] + left[s + 1], 0)
        changes[np.int64(item) - gap + 1] -= weight * left[s] * gap
        changes[np.int64(item) + 1] += weight * left[s] * gap
    stiffness = 0.0
    for t in range(1, count):
        stiffness = max(stiffness + changes[t], 0.0)
        band[t - 1, 0] += stiffness
        band[t, 0] += stiffness
        band[t, 1] = -stiffness
    return band


@kernel
def _per_item(sites: Sites, of_sites: Singles, count: int) -> Floats:
    """Sum over the sites of each item."""
    totals = np.zeros(count)
    for s, item in enumerate(sites.items):
        totals[item] += of_sites[s]
    return totals


@kernel
def _scaled_at_sites(sites: Sites, factors: Singles, of_items: Floats) -> Singles:
    """Each site's factor times the value of its item."""
    out = np.empty_like(factors)
    for s, item in enumerate(sites.items):
        out[s] = factors[s] * of_items[item]
    return out
