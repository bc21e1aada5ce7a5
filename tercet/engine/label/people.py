"""People's views, worked out from the kept draws only for those who are asked about."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.label.draws import Views
from tercet.engine.numerics.helpers import Singles, f32
from tercet.engine.results.panel import Z_90, View
from tercet.engine.tuning import TUNING

_UNSURE = 0.1  # the share of draws that have a view the other way up
_DRAWS_FOR_BANDS = 48
# How many draws, and how many items of each, two views are correlated over.
_DRAWS_FOR_TABLES, _PROBES = 20, 600


@dataclass(frozen=True, eq=False)
class People:
    draws: list[Views]  # none where all answers are one person's
    signs: Singles  # that turn them all the same way up
    segments: Ints
    supported: Mask

    def drawn(
        self, code: int, rng: np.random.Generator, most: int, items: Ints | None = None
    ) -> Singles:
        """(2, draws, items): between the person's slots at its expectation, and drawn."""
        items = np.arange(len(self.segments)) if items is None else items
        some = slice(0, None, math.ceil(len(self.draws) / most))
        normals = rng.standard_normal((len(self.draws[some]), len(items)), np.float32)
        pairs = zip(self.draws[some], normals, strict=True)
        both = np.stack([each.of(code, items, self.segments, row) for each, row in pairs], axis=1)
        return both * self.signs[some, None]

    def view(self, code: int, items: Ints | None) -> View:
        known = np.flatnonzero(self.supported)
        items = known if items is None else np.union1d(items[self.supported[items]], self._probes)
        both = self.drawn(code, np.random.default_rng(code), _DRAWS_FOR_BANDS, items)
        middles = both[..., np.searchsorted(items, self._probes)].mean(axis=2, keepdims=True)
        both -= middles
        expected, drawn = both * _upright(both[0])
        view = np.full((3, len(self.supported)), np.nan)
        view[:, items] = expected.mean(axis=0) + np.outer([0, -Z_90, Z_90], drawn.std(axis=0))
        return View(*view)

    @cached_property
    def _probes(self) -> Ints:
        return np.flatnonzero(self.supported)[:: math.ceil(self.supported.sum() / _PROBES)].copy()

    def correlations(self, codes: Ints) -> Floats:
        seen, unsure = [], []
        for place, code in enumerate(codes.tolist()):
            both = self.drawn(code, np.random.default_rng(code), _DRAWS_FOR_TABLES, self._probes)
            both -= both.mean(axis=2, keepdims=True)
            signs = _upright(both[0])
            seen.append(both[1] * signs / (np.linalg.norm(both[1], axis=1, keepdims=True) + 1e-9))
            unsure += [place] if (signs < 0).mean() > _UNSURE else []
        table = np.einsum("asi,bsi->sab", seen, seen).astype(np.float64)
        # Whoever could be either way up is turned to side with the person most like them.
        for place in unsure:
            others = table[:, place].mean(axis=0) * (np.arange(len(codes)) != place)
            if others[np.abs(others).argmax()] < 0:
                table[:, place] *= -1
                table[:, :, place] *= -1
        return table

    def differs(self, code: int) -> bool:
        """Whether a person's view is far enough from the label to need questions of its own."""
        if not self.draws:
            return False
        known = np.concatenate([each.angles[each.codes == code] for each in self.draws[::8]])
        return bool(
            np.sin(known if len(known) else self.draws[-1].angles).mean() > TUNING.plain_angle
        )


def _upright(draws: Singles) -> Singles:
    """A column of signs that turn a view's draws as most are.

    Triplets alone may leave open which way up a person's view is, but not its shape.
    """
    signs = alike(draws, np.ones(draws.shape[1], np.float32))
    return (signs if signs.sum() >= 0 else -signs)[:, None]


def alike(draws: Singles, weights: Singles) -> Singles:
    """The sign for each draw. Triplets fit a mirror image as well, and chains visit both."""
    guide = draws[0]
    for _ in range(2):
        signs = np.where(np.einsum("si,i->s", draws, guide * weights) < 0, f32(-1), f32(1))
        guide = np.einsum("si,s->i", draws, signs)
    return signs
