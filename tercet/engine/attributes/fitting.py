"""Discover attributes: fit several maps to one set of sorts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.attributes.answers import Groups, Sort
from tercet.engine.attributes.counting import Suggestion, suggest_count
from tercet.engine.attributes.maps import Map, MapFitter, likeness, principal_axes
from tercet.engine.attributes.mixture import Mixture, Search
from tercet.engine.attributes.multiview import LOSSES, fit_multiview
from tercet.errors import InputError
from tercet.progress import Progress, no_progress, part_of
from tercet.study import MAX_ATTRIBUTES

METHODS = ("groups", *LOSSES)
MAX_DIMENSIONS = 4


@dataclass(frozen=True, eq=False)
class GroupFit:
    """Attributes, the most used first. A map's size, turn and mirroring carry no meaning."""

    maps: Floats = field(repr=False)  # (attributes, items, dimensions); NaN for an item never shown
    weights: Floats = field(repr=False)  # (answers, attributes): the chance that it followed each
    strays: Floats = field(repr=False)  # (answers,): the chance that it followed none of them
    # (attributes, items): whether the attribute's own answers place the item, or its neighbours.
    placed: Mask = field(repr=False)
    suggestion: Suggestion | None = None  # where the number of attributes was left open
    mixture: Mixture | None = field(default=None, repr=False)  # for the next fit to start from


def fit_groups(
    sorts: Iterable[Sort],
    n_items: int,
    n_attributes: int | None = 2,
    dimensions: int = 1,
    ordered: bool = True,
    seed: int = 0,
    *,
    triplets: ArrayLike = (),
    segments: Sequence[int] | None = None,
    method: str = "groups",
) -> GroupFit:
    """Fit a map for each attribute, and find which attribute each answer followed.

    Args:
        sorts: Each is a list of bins, and each bin a list of items counted from 0.
        n_items, seed, segments: As for `tercet.fit`.
        n_attributes: From 1 to 8, or None for the number that the answers suggest.
        dimensions: Of each map, from 1 to 4.
        ordered: Whether the items are in time order.
        triplets: Rows of reference, nearer and farther. Each is one more answer, after the sorts.
        method: "groups", or the baseline "mvte" or "tmvte".

    Returns:
        A `GroupFit`, with the `maps` and each answer's `weights` for them.
    """
    groups = Groups.checked(sorts, n_items, segments if ordered else (), triplets)
    return fit_attributes(groups, n_attributes, dimensions, method, seed)


def fit_attributes(
    groups: Groups,
    n_attributes: int | None,
    dimensions: int = 1,
    method: str = "groups",
    seed: int = 0,
    progress: Progress = no_progress,
    previous: GroupFit | None = None,
) -> GroupFit:
    """Fit checked answers. Attributes keep the order and direction they had in `previous`."""
    _check(n_attributes, dimensions, method, seed)
    suggestion = None
    if n_attributes is None:
        suggestion = suggest_count(groups, dimensions, seed, part_of(progress, 0, 0.9))
        n_attributes, progress = suggestion.n_attributes, part_of(progress, 0.9, 1)
    shape = (n_attributes, groups.n_items, dimensions)
    if not groups.informative.any():
        evenly = np.full((len(groups), n_attributes), 1 / n_attributes)
        nothing = np.zeros(shape[:2], bool)
        return GroupFit(np.full(shape, np.nan), evenly, np.zeros(len(groups)), nothing, suggestion)
    if previous is not None and previous.maps.shape[1:] != shape[1:]:
        previous = None
    rng = np.random.default_rng(seed)
    if method == "groups":
        start = previous.mixture if previous and previous.maps.shape == shape else None
        search = Search(groups, n_attributes, dimensions, rng, progress)
        fit = _of_mixture(search.run(start), search.fitter)
    else:
        maps, weights = fit_multiview(groups, n_attributes, dimensions, method, rng, progress)
        placed = np.tile(_shown(groups, groups.informative), (n_attributes, 1))
        fit = GroupFit(maps, weights, np.zeros(len(groups)), placed)
    return replace(_arranged(fit, groups, previous), suggestion=suggestion)


def _check(n_attributes: int | None, dimensions: int, method: str, seed: int) -> None:
    for what, value, most in (
        ("attributes", 1 if n_attributes is None else n_attributes, MAX_ATTRIBUTES),
        ("dimensions", dimensions, MAX_DIMENSIONS),
    ):
        if not (isinstance(value, Integral) and 1 <= value <= most):
            raise InputError(f"The number of {what} must be from 1 to {most}, not {value!r}.")
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}: choose from {', '.join(METHODS)}.")
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}.")


def _of_mixture(mixture: Mixture, fitter: MapFitter) -> GroupFit:
    return GroupFit(
        np.array([each.points.T for each in mixture.maps]),
        softmax(mixture.log_joint[:-1], axis=0).T,
        mixture.weights[-1],
        np.array([_placed(fitter, *each) for each in mixture.with_weights()]),
        mixture=mixture,
    )


def _placed(fitter: MapFitter, fitted: Map, weights: Floats) -> Mask:
    """Which items the attribute's answers show, or halve the prior variance of."""
    before = fitted.prior.variances(np.zeros(fitter.groups.n_items))
    after = fitted.prior.variances(fitter.information(fitted, weights))
    return (after < before / 2) | _shown(fitter.groups, weights * fitter.groups.informative)


def _shown(groups: Groups, weights: Floats | Mask) -> Mask:
    return groups.per_item(weights[groups.group_of].astype(float)) >= 0.5


def _arranged(fit: GroupFit, groups: Groups, previous: GroupFit | None) -> GroupFit:
    """Rotate and order the maps, and blank the items that nothing supports."""
    maps = np.array([principal_axes(points.T).T for points in fit.maps])
    order = np.argsort(-fit.weights.sum(axis=0), kind="stable")
    if previous is not None:
        order = _following(maps, order, np.nan_to_num(previous.maps))
    known = _shown(groups, np.ones(len(groups))) | fit.placed.any(axis=0)
    if fit.mixture and any(each.prior.length for each in fit.mixture.maps):
        video = np.repeat(np.arange(len(groups.segments)), groups.segments)
        known = np.isin(video, video[known])
    maps[:, ~known] = np.nan
    return replace(fit, maps=maps[order], weights=fit.weights[:, order], placed=fit.placed[order])


def _following(maps: Floats, order: Ints, earlier: Floats) -> Ints:
    """Turn each map, in place, onto the earlier one that it is most like. Returns their order."""
    alike = [[likeness(new, old) for new in maps] for old in earlier]
    olds, news = linear_sum_assignment(alike, maximize=True)
    for old, new in zip(olds, news, strict=True):
        maps[new] = maps[new] @ orthogonal_procrustes(maps[new], earlier[old])[0]
    return np.concatenate([news, order[~np.isin(order, news)]])
