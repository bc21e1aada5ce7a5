"""Group optimisation: fit the maps together with the attribute that each answer followed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logsumexp, softmax

from tercet.arrays import Floats
from tercet.engine.attributes.answers import Groups
from tercet.engine.attributes.likelihood import chance_loss, terms
from tercet.engine.attributes.maps import Map, MapFitter
from tercet.engine.attributes.spectral import eigenmaps, split_by_direction
from tercet.progress import Progress

# The share of answers that follow none of the attributes: as first expected, and at most.
_USUAL_STRAYS, _MOST_STRAYS = 0.02, 0.2
_MAX_BASIS = 20


@dataclass(frozen=True, eq=False)
class Mixture:
    """Arrays have a row for each attribute, and a last one for answers that follow none."""

    maps: tuple[Map, ...]
    proportions: Floats  # of all answers
    losses: Floats  # (attributes + 1, groups)

    @cached_property
    def log_joint(self) -> Floats:
        return np.log(self.proportions)[:, None] - self.losses

    @cached_property
    def weights(self) -> Floats:
        return softmax(self.log_joint, axis=0)

    @cached_property
    def log_likelihoods(self) -> Floats:
        return logsumexp(self.log_joint, axis=0)

    @property
    def score(self) -> float:
        return float(self.log_likelihoods.sum())

    def with_weights(self) -> Iterator[tuple[Map, Floats]]:
        return zip(self.maps, self.weights[:-1], strict=True)

    def applied_to(self, groups: Groups) -> Mixture:
        """The same maps, on other answers about the same items."""
        everyone = np.ones(len(groups))
        losses = [terms(groups, each.points, each.lapse, everyone).loss for each in self.maps]
        return replace(self, losses=np.stack([*losses, chance_loss(groups)]))


class Search:
    """EM from several starts. The best is refined, and its maps are restarted to undo folds."""

    def __init__(
        self,
        groups: Groups,
        n_attributes: int,
        dimensions: int,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        self._groups, self._count, self._rng = groups, n_attributes, rng
        self._done = 0.0
        self._by_chance = chance_loss(groups)
        self.fitter = MapFitter(groups, dimensions, rng, lambda: progress(self._done))

    def run(self, previous: Mixture | None = None) -> Mixture:
        """`previous`, a fit of earlier answers, competes with the fresh starts."""
        candidates = []
        for start in self._starts(previous):
            candidates.append(self._em(start, rounds=8, steps=6))
            self._done += 0.12
        best = self._em(max(candidates, key=lambda candidate: candidate.score), rounds=12, steps=12)
        if self._count > 1:
            other = self._em(self._reseeded(best), rounds=12, steps=12)
            best = max(best, other, key=lambda candidate: candidate.score)
        for _ in range(4):
            self._done = (self._done + 1) / 2
            maps = [self.fitter.unfolded(*each, steps=30) for each in best.with_weights()]
            earlier, best = best, self._em(self._e_step(maps, best.weights), 8, 30)
            if best.score - earlier.score < 0.005 * abs(earlier.score):
                break
        return best

    def _starts(self, previous: Mixture | None) -> Iterator[Mixture]:
        groups = self._groups
        if previous is not None:
            yield previous.applied_to(groups)
        # One attribute also makes several eigenvectors, as a string has overtones.
        size = min(3 * self._count * self.fitter.dimensions + 2, _MAX_BASIS)
        for through_time in (False, True) if groups.segments else (False,):
            yield self._one_by_one(through_time)
            basis = eigenmaps(groups, np.ones(len(groups)), size, through_time, self._rng)
            split = split_by_direction(groups, basis, self._count, self._rng).T
            yield self._e_step([self._first_fit(part, through_time) for part in split], split)

    def _first_fit(self, weights: Floats, through_time: bool) -> Map:
        return self.fitter.improve(self.fitter.start(weights, through_time), weights, steps=4)

    def _one_by_one(self, through_time: bool) -> Mixture:
        """Start each attribute from the answers that the earlier ones leave unexplained."""
        fitter, maps, used = self.fitter, [], []
        left = np.ones(len(self._groups))
        for _ in range(self._count):
            rough = fitter.start(left, through_time)
            gain = self._by_chance - fitter.left_out_loss(rough, np.zeros_like(left))
            best_explained = gain >= np.quantile(gain, 0.6, weights=left, method="inverted_cdf")
            used.append(left * best_explained)
            maps.append(self._first_fit(used[-1], through_time))
            left = left * expit(fitter.left_out_loss(maps[-1], used[-1]) - self._by_chance) + 1e-9
        return self._e_step(maps, np.array(used))

    def _reseeded(self, mixture: Mixture) -> Mixture:
        """Start the least needed map afresh, from the answers that the others leave unexplained.

        A rare attribute is otherwise lost to a second copy of a common one.
        """
        others = [np.delete(mixture.losses[:-1], k, axis=0).min(axis=0) for k in range(self._count)]
        spare = int(np.argmin([np.minimum(each, self._by_chance).sum() for each in others]))
        maps, weights = list(mixture.maps), mixture.weights.copy()
        weights[spare] = expit(others[spare] - self._by_chance)
        maps[spare] = self._first_fit(weights[spare], any(each.prior.length for each in maps))
        return self._e_step(maps, weights)

    def _em(self, mixture: Mixture, rounds: int, steps: int) -> Mixture:
        """Refit the maps and reassign the answers in turn, until that gains little."""
        for _ in range(rounds):
            maps = [self.fitter.refitted(*each, steps) for each in mixture.with_weights()]
            earlier, mixture = mixture, self._e_step(maps, mixture.weights)
            if abs(mixture.score - earlier.score) < 0.002 * abs(earlier.score):
                break
        return mixture

    def _e_step(self, maps: Sequence[Map], weights: Floats) -> Mixture:
        """The responsibilities and proportions, for maps that were fitted under `weights`."""
        of_maps = map(self.fitter.left_out_loss, maps, weights[: len(maps)], strict=True)
        losses = np.stack([*of_maps, self._by_chance])
        usual = np.append(np.full(len(maps), (1 - _USUAL_STRAYS) / len(maps)), _USUAL_STRAYS)
        mixture = Mixture(tuple(maps), usual, losses)
        counts = mixture.weights @ self._groups.informative + 10 * usual
        counts[-1] = min(counts[-1], counts[:-1].sum() * _MOST_STRAYS / (1 - _MOST_STRAYS))
        return replace(mixture, proportions=counts / counts.sum())
