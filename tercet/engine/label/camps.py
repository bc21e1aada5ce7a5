"""Where people form two camps, fit each by itself and average their labels."""

import math
from dataclasses import replace

import numpy as np

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.label.draws import correlation_table
from tercet.engine.label.multichain import MultiChain
from tercet.engine.label.posterior import Posterior
from tercet.engine.label.problem import Problem
from tercet.engine.label.splitting import find_split, person_scores
from tercet.engine.numerics.helpers import Singles
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.engine.results.panel import Z_90, Estimate, Panel, View
from tercet.engine.tuning import TUNING
from tercet.progress import Progress, step_of

SEARCH_SHARE = 0.9  # of a fit's progress that comes before camps are looked for
_LOOK_AGAIN = 0.2  # the share by which the answers change before camps are looked for afresh
_CLEAR_DIRECTION = 3.0  # log odds

type AnyPosterior = Posterior | CampPosterior


class Camps:
    """Looks for camps as answers come in, and keeps the chains of any that it finds."""

    def __init__(self) -> None:
        self._samplers: list[MultiChain] = []
        self._last: CampPosterior | None = None
        self._looked_at = 0  # the number of answers

    def posterior(self, everyone: MultiChain, sweeps: int, progress: Progress) -> AnyPosterior:
        """That of two camps if there are such, and else that of `everyone`.

        Camps that are already known run `sweeps` more.
        """
        problem = everyone.problem
        second = self._sides(problem)
        is_stale = abs(len(problem.data) - self._looked_at) > _LOOK_AGAIN * self._looked_at
        if is_stale or (self._last and second is None):
            self._look(everyone, second, progress)
        elif second is not None:
            for sampler, part in zip(self._samplers, _parts(problem, second), strict=True):
                sampler.adopt(part)
                sampler.run(sweeps)
            self._last = CampPosterior(problem, self._samplers)
        return self._last or Posterior(everyone)

    def _look(self, everyone: MultiChain, earlier: Mask | None, progress: Progress) -> None:
        problem = everyone.problem
        # A generator of its own leaves the chains as they would be without this search.
        rng = np.random.default_rng(len(problem.data))
        self._looked_at, self._last, self._samplers = len(problem.data), None, []
        if (second := find_split(problem, everyone.chains[0].state.shared, rng, earlier)) is None:
            return
        self._samplers = [MultiChain(part, rng) for part in _parts(problem, second)]
        for done, sampler in enumerate(self._samplers):
            sampler.search(step_of(progress, done, 2))
        found = CampPosterior(problem, self._samplers)
        self._last = found if found.are_opposed else None

    def _sides(self, problem: Problem) -> Mask | None:
        """Who is in the second of the known camps. None if there are none, or one is gone.

        Whoever has answered since joins the camp whose label fits them better.
        """
        last = self._last
        if last is None or last.problem.data.n_items != problem.data.n_items:
            return None
        one, other = (person_scores(problem, mean[problem.sites.items]) for mean in last.means)
        places = problem.places_in(last.problem)[0]
        unchanged = (places >= 0) & (last.problem.counts[places] == problem.counts)
        second = np.where(unchanged, last.second[places], other > one)
        return second if min(second.sum(), (~second).sum()) > 1 else None


def _parts(problem: Problem, second: Mask) -> list[Problem]:
    theirs = np.isin(problem.data.annotators, problem.codes[second])
    return [Problem(problem.data.subset(side)) for side in (~theirs, theirs)]


class CampPosterior:
    """Two camps' independent posteriors, which together offer what one `Posterior` does."""

    def __init__(self, problem: Problem, samplers: list[MultiChain]) -> None:
        self.problem, self._parts = problem, [Posterior(sampler) for sampler in samplers]
        self.second = np.isin(problem.codes, self._parts[1].problem.codes)
        self.slope, self.growth = np.mean([(p.slope, p.growth) for p in self._parts], axis=0)
        self.lapses = np.empty(len(problem.codes))
        self.lapses[~self.second], self.lapses[self.second] = (p.lapses for p in self._parts)
        self._in_label = problem.weights(self.lapses)
        self._shares = np.bincount(self.second, self._in_label)
        fits = [part.fit(Method()) for part in self._parts]
        self._signs = np.array([-1 if fit.direction < 0 else 1 for fit in fits])
        covariance = np.cov([part.mean[problem.supported] for part in self._parts], ddof=0)
        # Triplets cannot tell which way up one camp lies to the other, so they are made to agree.
        self._directed = min(abs(fit.direction) for fit in fits) > _CLEAR_DIRECTION
        if not self._directed and covariance[0, 1] * self._signs.prod() < 0:
            self._signs[np.argmin([abs(fit.direction) for fit in fits])] *= -1
        turned = list(zip(self._signs.tolist(), self._parts, fits, strict=True))
        self.means = np.array([sign * part.mean for sign, part, _ in turned])
        self._fits = [fit if sign > 0 else fit.flipped() for sign, _, fit in turned]
        self._people = [
            replace(part.people, signs=sign * part.people.signs, supported=problem.supported)
            for sign, part, _ in turned
        ]
        self._covariance = covariance * np.outer(self._signs, self._signs)  # of the two labels
        self._variances = np.array([part.variances.mean() for part in self._parts])  # of the truths
        self._within = np.array([fit.panel.modelled_agreement for fit in fits if fit.panel])
        # Each label is shrunk by its squared precision, and so is their covariance.
        self._shrinkage = float(np.prod([max(fit.precision, 0.5) ** 2 for fit in fits]))
        self._between = float(np.clip(self._covariance[0, 1] / self._shrinkage, -1, 1))

    @property
    def are_opposed(self) -> bool:
        """Whether people agree enough within each camp, and little enough between them."""
        least, gap = TUNING.camps
        return bool(self._within[:, 0].min() >= max(least, self._between + gap))

    @property
    def unchecked(self) -> Floats:
        return (self._parts[0].unchecked + self._parts[1].unchecked) / 2

    def differs(self, code: int) -> bool:
        return code in self.problem.codes

    def seen_by(self, code: int | None, rng: np.random.Generator) -> tuple[Singles, Singles]:
        """As for a `Posterior`. A person's answers can only improve their own camp's label."""
        if code is not None:
            part = self._parts[self._camp_of(code)]
            return part.seen_by(code if part.differs(code) else None, rng)
        one, other = (
            np.float32(factor) * part.seen_by(None, rng)[0]
            for factor, part in zip(self._signs * self._shares, self._parts, strict=True)
        )
        both = one[:, : other.shape[1]] + other[:, : one.shape[1]]
        return both, both

    def fit(self, method: Method) -> Fit:
        problem, fits, shares = self.problem, self._fits, self._shares
        values = np.where(problem.supported, shares @ self.means, np.nan)
        lapse = np.full(problem.data.n_annotators, np.nan)
        lapse[problem.codes] = self.lapses
        panel = self._panel()
        # Other people would fall into the camps in other proportions.
        by_shares = shares.prod() / panel.size * (self.means[0] - self.means[1]) ** 2
        # An item that one camp's answers do not place has the band of the prior in that camp.
        margins = np.array([[fit.lower - fit.values, fit.upper - fit.values] for fit in fits])
        squares = np.einsum("c,cei->ei", shares**2, np.nan_to_num(margins, nan=Z_90) ** 2)
        below, above = np.sqrt(squares + Z_90**2 * by_shares)
        precision = self._with_average([fit.precision_estimate for fit in fits])
        reliability = self._reliability(float(by_shares.mean()))
        heights = max((fit.heights for fit in fits), key=lambda each: each.doubt if each else -1)

        def chance(rows: Ints) -> Floats:
            return shares @ np.array([fit.attentive(rows) for fit in fits])

        band, figures = (values - below, values + above), (precision, reliability)
        return Fit(values, method, problem.data, *band, lapse, chance, *figures, panel, heights)

    def _panel(self) -> Panel:
        def view(code: int, items: Ints | None) -> View:
            return self._people[self._camp_of(code)].view(code, items)

        def correlations(codes: Ints) -> Floats:
            people = [(self._people[self._camp_of(code)], code) for code in codes.tolist()]
            return correlation_table([camp.unit_draws(code) for camp, code in people])

        codes, weights = self.problem.codes, self._in_label
        main = weights > weights.max() / 2
        camps = tuple(codes[side & main].tolist() for side in (~self.second, self.second))
        # The mean over all pairs of people, whose weights are summed within and between camps.
        within = self._shares**2 - np.bincount(self.second, weights**2)
        between = 2 * self._shares.prod()
        doubt = Z_90 * math.sqrt((1 - self._shrinkage) / 4 + 0.01)
        mirrored = 2 * abs(self._between) * (not self._directed)
        ends = self._between + np.array([0, -doubt - mirrored, doubt])
        means = (within @ self._within + between * ends) / (within.sum() + between)
        agreement = Estimate(*means.clip(0, 1).tolist())
        return Panel(codes, weights, view, correlations, self.problem.overlap, agreement, camps)

    def _reliability(self, by_shares: float) -> Estimate:
        """The average of two camps is nobody's view, so this is how well it describes each."""
        figures = [
            fit.precision_estimate if math.isnan(fit.reliability) else fit.reliability_estimate
            for fit in self._fits
        ]
        overall = np.array(self._with_average(figures, by_shares))
        described = (self._covariances(figures) / np.sqrt(self._variances)[:, None]).mean(axis=0)
        value, low, _ = np.minimum(described, overall).clip(0, 1).tolist()
        return Estimate(value, min(low, value), max(float(overall[2]), value))

    def _covariances(self, figures: list[Estimate]) -> Floats:
        """(camps, 3): the standardised label's covariance with each camp's true view.

        `figures` say how well each camp's own label correlates with that view.
        """
        shares, covariance = self._shares, self._covariance
        own = (
            np.array(figures) * (shares * np.sqrt(covariance.diagonal() * self._variances))[:, None]
        )
        spread = math.sqrt(shares @ covariance @ shares + 1e-12)
        return (own + (shares[::-1] * covariance[0, 1])[:, None]) / spread

    def _with_average(self, figures: list[Estimate], more_variance: float = 0.0) -> Estimate:
        """The label's correlation with the average of the camps' true views."""
        shares = self._shares
        variance = shares**2 @ self._variances + 2 * shares.prod() * self._covariance[0, 1]
        spread = math.sqrt(max(variance, 1e-9) + more_variance)
        return Estimate(*(shares @ self._covariances(figures) / spread).clip(0, 1).tolist())

    def _camp_of(self, code: int) -> int:
        """0 or 1. A new person is taken to be in the larger camp."""
        known = self.second[self.problem.codes == code]
        return int(known[0] if len(known) else self._shares.argmax())
