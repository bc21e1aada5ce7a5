"""Look for two groups of people whose answers follow different labels.

The model has one shared part. It takes a second group for guessers, or for people who each differ
in a way of their own, unless each gave many answers. Pooled, their answers are plainly consistent.
So a mixture of two labels is fitted by expectation maximisation (EM). A person is only ever scored
by labels that were fitted without them, so that a split cannot vouch for itself.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from tercet.arrays import Floats, Mask
from tercet.engine.answers.likelihood import chances, loss
from tercet.engine.label.problem import Problem
from tercet.engine.label.sites import Sites, ar1_table
from tercet.engine.label.starts import cautious_noise, fresh_start, mode_near, smoothness
from tercet.engine.numerics import banded
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles
from tercet.engine.tuning import TUNING

_FEWEST_PEOPLE = 4
_FOLDS, _FOLD_STEPS = 5, 4  # of people, and the optimiser's steps after leaving a fold out
_ROUNDS, _POWER_STEPS = 5, 20
_SLOPES = (0.0, 0.5, 1.0, 2.0, 4.0)  # a person follows a label by any of these; 0 is guessing
_STARTS = (0, 2)  # attempts for a group's own start, since the label may be a poor one
_ALIKE = 0.75  # labels that correlate more than this are taken for one
# Fitting two camps in full doubles the work, so groups that cannot be camps are dropped here. A
# camp's answers follow its own label with at least this slope, and the other's with at most this
# share of it. The first is about what an agreement of 0.6 gives.
_LEAST_SLOPE, _CROSSOVER = 0.9, 0.35
_TRIED_SLOPES = np.geomspace(0.1, 4, 21)


def person_scores(problem: Problem, at_sites: Floats) -> Floats:
    """Each person's log likelihood ratio against a coin, if these values are their view."""
    return np.logaddexp.reduce(_by_slope(problem, at_sites, _SLOPES)) - np.log(len(_SLOPES))


def _by_slope(problem: Problem, at_sites: Floats, slopes: Iterable[float]) -> Floats:
    """(slopes, people): that ratio under each of these slopes."""
    noise, seen, scores = cautious_noise(problem), at_sites.astype(np.float32), []
    for slope in slopes:
        logs = np.log(2 * chances(seen, problem.packed, noise._replace(slope=float(slope))))
        scores.append(np.bincount(problem.people, problem.packed.weights * logs))
    return np.array(scores)


def find_split(
    problem: Problem, label: Floats, rng: np.random.Generator, earlier: Mask | None = None
) -> Mask | None:
    """Which people are in the second group, or None if one label serves them all as well.

    `label` is a draw of the shared part. An `earlier` split is tried first.
    """
    if len(problem.codes) < _FEWEST_PEOPLE:
        return None
    mixture = _Mixture(problem, label, rng)
    for guess in mixture.guesses(earlier):
        if (second := mixture.refined(guess)) is not None:
            return second
    return None


class _Mixture:
    def __init__(self, problem: Problem, label: Floats, rng: np.random.Generator) -> None:
        self._problem, self._rng = problem, rng
        linked = problem.n_lags[1:] > 0
        rho = (label[1:] * label[:-1]) @ linked / max(int(linked.sum()), 1)
        self._width = -0.5 / float(np.log(np.clip(rho, 0.01, 0.93)))
        self._band = smoothness(problem.n_lags, self._width)
        self._whose = np.repeat(np.arange(len(problem.codes)), np.diff(problem.sites.starts))
        everyone = np.ones(len(problem.codes))
        self._label = self._fitted(everyone, [label])
        self._as_one = person_scores(problem, self._held_out(everyone, self._label))

    def guesses(self, earlier: Mask | None) -> Iterator[Mask]:
        """Splits to start from."""
        if earlier is not None:
            yield earlier
        yield self._by_pull()
        # Where the label follows one group, the other consists of those whom it fits badly.
        rates = self._as_one / self._problem.counts
        yield rates < np.quantile(rates, 0.75) / 3

    def refined(self, second: Mask) -> Mask | None:
        """The split that EM reaches from this one, if it has two real and distinct groups."""
        problem, labels = self._problem, [self._label, self._label]
        shares = np.array([~second, second], float)
        least = max(TUNING.least_camp * len(second), 2) - 0.5
        for turn in range(_ROUNDS):
            if shares.sum(axis=1).min() < 0.75 * least:
                return None
            labels = [
                self._fitted(share, [label, *self._own_starts(share, turn)])
                for share, label in zip(shares, labels, strict=True)
            ]
            if turn and self._are_alike(*labels):
                return None
            held_out = list(map(self._held_out, shares, labels, strict=True))
            scores = np.array([person_scores(problem, each) for each in held_out])
            joint = scores + np.log(shares.mean(axis=1))[:, None]
            either, before = np.logaddexp(*joint), second
            shares, second = np.exp(joint - either), joint[1] > joint[0]
            evidence = either.sum() - self._as_one.sum()
            if turn and ((second == before).all() or evidence < -TUNING.camp_evidence * turn):
                break
        if evidence < TUNING.camp_evidence:
            return None
        fits = np.array([_by_slope(problem, each / each.std(), _TRIED_SLOPES) for each in held_out])
        for camp, side in enumerate((~second, second)):
            slopes = _TRIED_SLOPES[fits[..., side].sum(axis=2).argmax(axis=1)]
            weak = slopes[camp] < max(_LEAST_SLOPE, slopes[1 - camp] / _CROSSOVER)
            if weak or np.sum(scores[camp, side] > 0) < least:
                return None
        return second

    def _are_alike(self, one: Floats, other: Floats) -> bool:
        alike = np.mean(self._problem.standardised(one) * self._problem.standardised(other))
        return bool((alike if len(self._problem.pairs.runs) else abs(alike)) > _ALIKE)

    def _own_starts(self, shares: Floats, turn: int) -> list[Floats]:
        """Starts from a group's own answers, in the first two rounds, and only if it can fold."""
        problem, theirs = self._problem, self._problem.codes[shares > 0.5]
        if turn > 1 or len(problem.pairs.runs) == len(problem.packed.runs) or not len(theirs):
            return []
        alone = Problem(problem.data.subset(np.isin(problem.data.annotators, theirs)))
        return [fresh_start(alone, _STARTS[turn], self._rng).shared]

    def _fitted(self, shares: Floats, starts: list[Floats], **options: int) -> Floats:
        """The best mode from these starts, where each person's answers count by their share."""
        problem = self._problem
        weights = problem.packed.weights * shares.astype(np.float32)[problem.people]
        packed, share = problem.one_view._replace(weights=weights), float(weights.mean())
        modes = (mode_near(problem, self._band, x, packed, share=share, **options) for x in starts)
        return min(modes, key=lambda mode: mode.value).point

    def _held_out(self, shares: Floats, label: Floats) -> Floats:
        """At each site, the value of `label` when it is refitted without that person's fold."""
        items, folds = self._problem.sites.items, np.argsort(np.argsort(shares)) % _FOLDS
        at_sites = np.empty(len(items))
        for fold in range(folds.max() + 1):
            without = self._fitted(shares * (folds != fold), [label], steps=_FOLD_STEPS)
            theirs = folds[self._whose] == fold
            at_sites[theirs] = without[items[theirs]]
        return at_sites

    def _by_pull(self) -> Mask:
        """Split people by the way in which their answers pull at the label.

        That is the sign of the leading eigenvector of the correlations between their smoothed
        gradients, by power iteration.
        """
        problem, whose = self._problem, self._whose
        sites, count = problem.sites, len(self._label)
        gentle = cautious_noise(problem)._replace(slope=0.7)
        raw = loss(self._label.astype(np.float32)[sites.items], problem.packed, gentle, False)[1]
        pulls = raw / _smoothed_norms(sites, raw, ar1_table(2 * self._width))[whose]
        factor = banded.factorise(self._band, np.zeros(count))
        vector = self._rng.standard_normal(len(problem.codes))
        for _ in range(_POWER_STEPS):
            total = np.bincount(sites.items, pulls * vector[whose], count)
            smoothed = banded.solve(factor, total, banded.NO_NORMALS)
            vector = np.bincount(whose, pulls * smoothed[sites.items]) - 0.4 * vector
            vector -= vector.mean()
            vector /= np.linalg.norm(vector) + 1e-12
        return vector > 0


@kernel
def _smoothed_norms(sites: Sites, values: Singles, table: Singles) -> Floats:
    """√(vᵀ K v) for each person's values v at their sites, and the AR(1) covariance K."""
    squares, earlier = np.full(len(sites.starts) - 1, 1e-12), 0.0
    for person in range(len(squares)):
        for s in range(sites.starts[person], sites.starts[person + 1]):
            earlier *= table[0, sites.gaps[s]]
            squares[person] += values[s] * (values[s] + 2 * earlier)
            earlier += values[s]
    return np.sqrt(np.abs(squares))
