"""Fit one attribute's map to the answers that have weight for it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from tercet.arrays import Floats
from tercet.engine.attributes.answers import Groups
from tercet.engine.attributes.likelihood import Terms, terms
from tercet.engine.attributes.smoothness import Smoothness
from tercet.engine.attributes.spectral import eigenmaps
from tercet.engine.numerics.optimiser import minimise

_START_SPREADS = (2.5, 7.0, 20.0)  # sorts of near neighbours need a larger map
_USUAL_LAPSE = 0.02
_MAX_LAPSE = 0.35
_USUAL_ODDS = logit(_USUAL_LAPSE / _MAX_LAPSE)
_TOLERANCE = 3e-5
_PRIOR_SPREADS = (2.0, 60.0)  # at least and at most
# Sorts pin a map's extremes down only from one side, so a prior that just fits would pull them in.
_ROOM = 1.3


@dataclass(frozen=True, eq=False)
class Map:
    points: Floats  # (dimensions, n_items), in units of the answer model's noise
    prior: Smoothness
    lapse: float = _USUAL_LAPSE


@dataclass(frozen=True, eq=False)
class MapFitter:
    """Each method takes `weights`: how much each group counts for the attribute."""

    groups: Groups
    dimensions: int
    rng: np.random.Generator
    on_step: Callable[[], None]  # may raise, to cancel

    def start(self, weights: Floats, through_time: bool) -> Map:
        shape = eigenmaps(self.groups, weights, self.dimensions, through_time, self.rng)
        points = self._best_size(shape, weights, _USUAL_LAPSE)
        spread = self._prior_spread(points, weights)
        return Map(points, Smoothness.of((self.groups.n_items,), 0.0, spread))

    def refitted(self, old: Map, weights: Floats, steps: int) -> Map:
        """Learn the prior from the map as it stands, then improve the map."""
        found = terms(self.groups, old.points, old.lapse, weights, with_information=True)
        gradient, information = self._gradient(found, weights), self._information(found, weights)
        spread = self._prior_spread(old.points, weights)
        observed = information * old.points - gradient
        prior = Smoothness.learnt(observed, information, self.groups.segments, spread)
        return self.improve(replace(old, prior=prior), weights, steps)

    def improve(self, old: Map, weights: Floats, steps: int) -> Map:
        """Descend on the points and the lapse rate together."""
        shape = old.points.shape

        def objective(flat: Floats) -> tuple[float, Floats]:
            points, odds = flat[:-1].reshape(shape), flat[-1]
            found = terms(self.groups, points, _lapse(odds), weights)
            prior_gradient = old.prior.times(points)
            penalty = ((points * prior_gradient).sum() + (odds - _USUAL_ODDS) ** 2) / 2
            value = weights @ found.loss + penalty
            by_odds = weights @ found.lapse_gradient * _MAX_LAPSE * expit(odds) * expit(-odds)
            gradient = self._gradient(found, weights) + prior_gradient
            return float(value), np.append(gradient, by_odds + odds - _USUAL_ODDS)

        information = self.information(old, weights)
        solve = old.prior.solver(information + 0.2 * information.mean())
        of_odds = 1 + 0.1 * information.sum()

        def precondition(flat: Floats) -> Floats:
            return np.append(solve(flat[:-1].reshape(shape)), flat[-1] / of_odds)

        start = np.append(old.points, logit(np.clip(old.lapse / _MAX_LAPSE, 1e-3, 0.99)))
        best = minimise(objective, start, precondition, steps, _TOLERANCE, self.on_step)
        return Map(best.point[:-1].reshape(shape), old.prior, _lapse(best.point[-1]))

    def unfolded(self, old: Map, weights: Floats, steps: int) -> Map:
        """The best of this map and of fresh starts on its own answers, which undo a fold."""
        starts = (old.points, *self._fresh_starts(old, weights, steps))
        fits = (self.refitted(replace(old, points=points), weights, steps) for points in starts)
        return min(fits, key=lambda fit: weights @ self.left_out_loss(fit, weights))

    def left_out_loss(self, fitted: Map, weights: Floats) -> Floats:
        """Each group's loss, about as it would be had the map been fitted without it.

        A map bends towards its own answers, and would otherwise keep those it was wrongly given.
        """
        groups = self.groups
        found = terms(groups, fitted.points, fitted.lapse, np.ones(len(groups)), True)
        of_members = weights[groups.group_of]
        variance = fitted.prior.variances(self._information(found, weights))[groups.items]
        variance /= np.maximum(1 - of_members * found.information * variance, 0.2)
        optimism = of_members * variance * (found.gradient**2).sum(axis=0)
        return found.loss + np.bincount(groups.group_of, optimism, len(groups))

    def information(self, fitted: Map, weights: Floats) -> Floats:
        """How sharply the answers place each item."""
        found = terms(self.groups, fitted.points, fitted.lapse, weights, with_information=True)
        return self._information(found, weights)

    def _fresh_starts(self, old: Map, weights: Floats, steps: int) -> Iterator[Floats]:
        for through_time in (False, True) if self.groups.segments else (False,):
            wider = eigenmaps(self.groups, weights, self.dimensions + 1, through_time, self.rng)
            yield self._best_size(wider[:-1], weights, old.lapse)
        # With a dimension to spare, parts of the map can pass each other and straighten out.
        lifted = replace(old, points=np.vstack([old.points, wider[-1:]]))
        yield principal_axes(self.improve(lifted, weights, steps).points)[:-1]

    def _prior_spread(self, points: Floats, weights: Floats) -> float:
        """Wider where sorts cover only parts of the map: nothing else keeps those parts apart."""
        groups = self.groups
        shown, counted = points[:, groups.items], weights[groups.group_of] + 1e-9
        centres = np.array([np.bincount(groups.group_of, axis, len(groups)) for axis in shown])
        within = shown - (centres / np.maximum(groups.sizes, 1))[:, groups.group_of]
        overall = (shown**2).mean(axis=0) @ counted / counted.sum()
        inside = (within**2).mean(axis=0) @ counted / (weights @ (groups.sizes - 1).clip(0) + 1e-9)
        return float(np.clip(_ROOM * overall**1.5 / (inside + 1e-9), *_PRIOR_SPREADS))

    def _best_size(self, shape: Floats, weights: Floats, lapse: float) -> Floats:
        sizes = (spread * shape for spread in _START_SPREADS)
        return min(sizes, key=lambda each: weights @ terms(self.groups, each, lapse, weights).loss)

    def _gradient(self, found: Terms, weights: Floats) -> Floats:
        of_members = weights[self.groups.group_of]
        return np.array([self.groups.per_item(of_members * axis) for axis in found.gradient])

    def _information(self, found: Terms, weights: Floats) -> Floats:
        return self.groups.per_item(weights[self.groups.group_of] * found.information)


def principal_axes(points: Floats) -> Floats:
    """Centred, and turned so that the widest axis is first."""
    centred = points - points.mean(axis=1, keepdims=True)
    return np.linalg.eigh(centred @ centred.T)[1][:, ::-1].T @ centred


def likeness(one: Floats, other: Floats) -> float:
    """Of two centred maps (items, dimensions), after the best turn. In one dimension it is |ρ|."""
    sizes = np.linalg.norm(one) * np.linalg.norm(other)
    return float(np.linalg.norm(one.T @ other, "nuc") / (sizes + 1e-12))


def _lapse(odds: float) -> float:
    return float(_MAX_LAPSE * expit(odds) + 1e-5)
