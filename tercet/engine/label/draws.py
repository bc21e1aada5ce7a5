"""Stored posterior draws, and each person's view at every item as it follows from them.

Residuals are sampled only at sites. Between sites they are conditionally normal (a Gaussian
bridge), and are filled in only for the people whose views are asked for.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.label.sites import LONGEST_GAP, Sites, ar1_table, residual_precision
from tercet.engine.label.views import State, sites_for
from tercet.engine.numerics import tridiagonal
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Indices, Singles, f32, helper
from tercet.engine.results.panel import Z_90, View
from tercet.engine.tuning import TUNING

_PRIOR_SITES = 30  # the weight of the pooled variance in a view's own, counted in sites
_UNSURE = 0.1  # a view's sign is in doubt if this share of its draws are mirrored
_DRAWS_FOR_BANDS = 48
# How many draws, and how many items of each, two views are correlated over.
_DRAWS_FOR_TABLES, _GRID_ITEMS = 20, 600


class Average(NamedTuple):
    """One draw of the weighted average of people's views, each scaled to an SD of about 1."""

    values: Singles  # with residuals at their conditional mean between the sites
    unobserved: float  # the variance that `values` lack for that reason, averaged over the items
    shared: Singles
    loading: float  # the coefficient of `shared` in `values`


class Views(NamedTuple):
    """One draw of everything that people's views are made of."""

    sites: Sites
    codes: Ints
    residual: NDArray[np.float16]
    angles: Floats
    scales: Floats  # that give each view a standard deviation of 1
    length_scale: float
    average: Average

    def of(self, code: int, items: Ints, segments: Ints, normals: Singles) -> Singles:
        """A person's view of some sorted items; for an unknown code, that of a new person.

        Row 0 is the conditional mean given the sites, and row 1 a conditional draw.
        """
        person = min(int(np.searchsorted(self.codes, code)), len(self.codes) - 1)
        known = self.codes[person] == code
        mine = sites_for(self.sites, person) if known else slice(0)
        angle = float(self.angles[person] if known else np.median(self.angles))
        at, stored = self.sites.items[mine], self.residual[mine].astype(np.float32)
        residual = _interpolated(at, stored, ar1_table(self.length_scale), items, segments, normals)
        shared = self.average.shared[items]
        scale = self.scales[person] if known else self.scales.mean()
        return f32(scale * math.cos(angle)) * shared + f32(scale * math.sin(angle)) * residual


@kernel
def view_scales(sites: Sites, seen: Singles) -> Floats:
    """1 / SD of each view, shrunk toward that of all views.

    Active questions crowd where a view is extreme, so a site is weighted by the time around it.
    """
    counts = np.diff(sites.starts) - 1
    squares = np.empty(len(counts))
    for person in range(len(counts)):
        mine, total, first, second = sites_for(sites, person), 0.0, 0.0, 0.0
        view, before, after = seen[mine], sites.gaps[mine], sites.gaps[1:][mine]
        for s in range(len(view)):
            weight = max(float(before[s]) + float(after[s]), 1.0)
            total += weight
            first += weight * view[s]
            second += weight * view[s] ** 2
        squares[person] = max(second / total - (first / total) ** 2, 1e-9) * len(view)
    usual = squares.sum() / counts.sum()
    return np.sqrt((counts + _PRIOR_SITES) / (squares + _PRIOR_SITES * usual))


@kernel
def average_view(
    sites: Sites, state: State, weights: Floats, length_scale: float, segments: Ints
) -> Average:
    """The weighted sum of all views, in time linear in sites plus items.

    A residual's conditional mean is K Q z, for its values z and precision Q at the sites and the
    exponential kernel K. One forward and one backward filter apply K for everyone at once.
    """
    count, table = len(segments), ar1_table(length_scale)
    coefficients = tridiagonal.multiply(residual_precision(sites.gaps, table), state.residual)
    # For each gap, the variance that the site at its end explains, summed over all items.
    explained = np.empty(LONGEST_GAP + 1)
    for gap in range(1, LONGEST_GAP + 1):
        squared = np.float64(table[0, gap]) ** 2
        explained[gap] = 1 / np.tanh(1 / length_scale) - 2 * gap * squared * table[1, gap]
    explained[0] = min(1 / np.tanh(1 / length_scale), count / (segments[-1] + 1))
    # `impulses` is Q z, weighted and summed over people, at the item of each site.
    impulses, loading, unobserved = np.zeros(count), 0.0, 0.0
    for person, angle in enumerate(state.angles):
        spread, known = weights[person] * np.sin(angle), 0.0
        for s in range(sites.starts[person], sites.starts[person + 1]):
            impulses[sites.items[s]] += spread * coefficients[s]
            known += explained[sites.gaps[s]]
        loading += weights[person] * np.cos(angle)
        unobserved += spread**2 * max(1 - known / count, 0.0)
    values, forwards, backwards = loading * state.shared - impulses, 0.0, 0.0
    for t in range(count):
        back = count - 1 - t
        forwards = impulses[t] + table[0, 1] * forwards * (segments[t] == segments[t - 1])
        same_video = segments[back] == segments[(back + 1) % count]
        backwards = impulses[back] + table[0, 1] * backwards * same_video
        values[t] += forwards
        values[back] += backwards
    return Average(values.astype(np.float32), unobserved, state.shared.astype(np.float32), loading)


@kernel
def _interpolated(
    at: Indices, residual: Singles, table: Singles, items: Ints, segments: Ints, normals: Singles
) -> Singles:
    """The conditional mean and a draw of an AR(1) process at `items`, given its values `at`."""
    out, following, last = np.empty((2, len(items)), np.float32), 0, -LONGEST_GAP - 1
    expected = drawn = f32(0)
    for t, item in enumerate(items):
        while following < len(at) and at[following] <= item:
            expected, drawn, last = residual[following], residual[following], int(at[following])
            following += 1
        if last < item:
            gap = _gap(last, item, segments)
            from_last, from_next, precision = table[0, gap] * table[1, gap], f32(0), table[1, gap]
            if following < len(at):
                gap = _gap(item, int(at[following]), segments)
                from_next = table[0, gap] * table[1, gap] * residual[following]
                precision += table[1, gap] - f32(1)
            expected = from_last / precision * expected + from_next / precision
            noise = np.sqrt(precision) * normals[t]
            drawn = from_last / precision * drawn + (from_next + noise) / precision
        out[0, t], out[1, t], last = expected, drawn, item
    return out


@helper
def _gap(earlier: int, later: int, segments: Ints) -> int:
    related = later - earlier <= LONGEST_GAP and segments[earlier] == segments[later]
    return later - earlier if related else 0


@dataclass(frozen=True, eq=False)
class People:
    """Posterior summaries of people's views: their bands, and their correlations."""

    draws: list[Views]  # none where all answers are one person's
    signs: Singles  # that turn them all the same way up
    segments: Ints
    supported: Mask

    def drawn(
        self, code: int, rng: np.random.Generator, most: int, items: Ints | None = None
    ) -> Singles:
        """(2, draws, items): the two rows of `Views.of`, for at most `most` draws."""
        items = np.arange(len(self.segments)) if items is None else items
        some = slice(0, None, math.ceil(len(self.draws) / most))
        normals = rng.standard_normal((len(self.draws[some]), len(items)), np.float32)
        pairs = zip(self.draws[some], normals, strict=True)
        both = np.stack([each.of(code, items, self.segments, row) for each, row in pairs], axis=1)
        return both * self.signs[some, None]

    def view(self, code: int, items: Ints | None) -> View:
        """The centred posterior mean and 90% band, at `items` or, for None, everywhere."""
        known = np.flatnonzero(self.supported)
        items = known if items is None else np.union1d(items[self.supported[items]], self._grid)
        both = self.drawn(code, np.random.default_rng(code), _DRAWS_FOR_BANDS, items)
        middles = both[..., np.searchsorted(items, self._grid)].mean(axis=2, keepdims=True)
        both -= middles
        expected, drawn = both * _upright(both[0])
        view = np.full((3, len(self.supported)), np.nan)
        view[:, items] = expected.mean(axis=0) + np.outer([0, -Z_90, Z_90], drawn.std(axis=0))
        return View(*view)

    @cached_property
    def _grid(self) -> Ints:
        items = np.flatnonzero(self.supported)
        return items[:: math.ceil(len(items) / _GRID_ITEMS)].copy()

    def unit_draws(self, code: int) -> tuple[Singles, bool]:
        """Centred draws of length 1 of a view on a grid of items, and if its sign is in doubt."""
        both = self.drawn(code, np.random.default_rng(code), _DRAWS_FOR_TABLES, self._grid)
        both -= both.mean(axis=2, keepdims=True)
        signs = _upright(both[0])
        units = both[1] * signs / (np.linalg.norm(both[1], axis=1, keepdims=True) + 1e-9)
        return units, bool((signs < 0).mean() > _UNSURE)

    def correlations(self, codes: Ints) -> Floats:
        return correlation_table([self.unit_draws(code) for code in codes.tolist()])

    def differs(self, code: int) -> bool:
        """Whether a person's view is far enough from the label to need questions of its own."""
        if not self.draws:
            return False
        known = np.concatenate([each.angles[each.codes == code] for each in self.draws[::8]])
        angles = known if len(known) else self.draws[-1].angles
        return bool(np.sin(angles).mean() > TUNING.small_angle)


def correlation_table(people: list[tuple[Singles, bool]]) -> Floats:
    """(draws, people, people): how views correlate, given each person's `unit_draws`."""
    count = min(len(units) for units, _ in people)
    seen = [units[:count] for units, _ in people]
    table = np.einsum("asi,bsi->sab", seen, seen).astype(np.float64)
    # Someone whose sign is in doubt is turned to agree with the person most like them.
    for place in np.flatnonzero([unsure for _, unsure in people]):
        others = table[:, place].mean(axis=0) * (np.arange(len(people)) != place)
        if others[np.abs(others).argmax()] < 0:
            table[:, place] *= -1
            table[:, :, place] *= -1
    return table


def _upright(draws: Singles) -> Singles:
    """A column of signs that turn a view's draws the way that most of them point."""
    signs = aligning_signs(draws, np.ones(draws.shape[1], np.float32))
    return (signs if signs.sum() >= 0 else -signs)[:, None]


def aligning_signs(draws: Singles, weights: Singles) -> Singles:
    """Signs that align the draws. Triplets fit a mirror image as well, so chains visit both."""
    guide = draws[0]
    for _ in range(2):
        signs = np.where(np.einsum("si,i->s", draws, guide * weights) < 0, f32(-1), f32(1))
        guide = np.einsum("si,s->i", draws, signs)
    return signs
