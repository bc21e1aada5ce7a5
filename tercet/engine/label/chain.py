"""One Markov chain of the auto method: a sweep updates each block of parameters in turn."""

import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.likelihood import Evaluation, Noise, chances, evaluate, records_of
from tercet.engine.label import metropolis, views
from tercet.engine.label.draws import Average, Views, average_view, view_scales
from tercet.engine.label.hmc import hmc_step, hmc_step_centred
from tercet.engine.label.noise import draw_lapses, draw_link
from tercet.engine.label.problem import Problem
from tercet.engine.label.sites import ar1_table, residual_precision
from tercet.engine.label.time_prior import ROUGH, TimePrior
from tercet.engine.label.views import State
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32, fast_exp
from tercet.engine.numerics.tridiagonal import Tridiagonal
from tercet.engine.tuning import TUNING

KEPT_DRAWS = 48
_KEPT_SITES = 3_000_000  # in all of a chain's draws of the views, which bounds their size
_FIRST_SLOPE = 2.5
_LOO_SWEEPS = 24  # about as many recent sweeps enter the leave-one-out scores
_MOVES = (metropolis.shifts, metropolis.mirrors, metropolis.swaps)
_SWEEPS_PER_VIDEO_MOVE = 5
_SWEEPS_IF_SIMILAR = 4


class Chain:
    """The shared part is kept at mean 0 and SD 1, so the slope carries the scale."""

    def __init__(self, problem: Problem, start: State, rng: np.random.Generator) -> None:
        self.problem, self.state, self._rng = problem, start, rng
        self.link = (_FIRST_SLOPE, 0.0)  # the slope and the growth of the link function
        self.mean_link = list(self.link)  # a running mean over sweeps, as `mean_lapses` is
        self.prior = TimePrior()
        # Unlike those two, this is a parameter: the centre of the prior on people's angles.
        self.mean_angle = max(float(np.median(start.angles)), 0.1)
        self._set_length_scale(TUNING.length_scale[0])
        self.mean_lapses = np.full(len(problem.codes), TUNING.usual_lapse)
        self.draws: deque[Average] = deque(maxlen=KEPT_DRAWS)
        self.views: deque[Views] = deque()
        self._sweeps, self._max_slope = 0, math.inf
        self._regimes = np.full(problem.data.n_items, ROUGH)
        self._lapses = self.mean_lapses.astype(np.float32)[problem.people]
        # Running means of the Fisher information at each site, and of 1 / chance of each answer.
        self._information = self._evaluate(views.views_at(problem.sites, start)).information
        self._inverse_chances = np.full(len(problem.data), 2, np.float32)

    def adopt(self, problem: Problem) -> None:
        """Carry the state over to other answers, about the same items and any appended ones."""
        old, count = self.problem, problem.data.n_items
        shared, residual, angles = self.state
        people, sites, answers = problem.places_in(old)
        if count > len(shared):
            added = count - len(shared)
            shared = problem.standardised(np.append(shared, self._rng.standard_normal(added)))
            self._regimes = np.pad(self._regimes, (0, added), constant_values=ROUGH)
            self.draws.clear()
            self.views.clear()
        if problem.has_views and not old.has_views:
            self.mean_angle = TUNING.first_angle
            angles = angles + self.mean_angle
            residual = np.zeros_like(residual)
        angles = _carried(angles, people, self.mean_angle) * problem.has_views
        self.problem = problem
        self._set_length_scale(self.length_scale)
        self.state = State(shared, views.carried_residual(residual, sites, problem.sites), angles)
        self.mean_lapses = _carried(self.mean_lapses, people, TUNING.usual_lapse)
        self._lapses = self.mean_lapses.astype(np.float32)[problem.people]
        self._inverse_chances = _carried(self._inverse_chances, answers, 2)
        self._information = _carried(self._information, sites, 1)

    def set_view(self, person: int, view: Floats) -> None:
        """Set a person's view, which has an SD of 1, and give them the usual lapse rate."""
        shared, residual, angles = self.state
        mine = views.sites_for(self.problem.sites, person)
        items = self.problem.sites.items[mine]
        cosine = float(np.clip(np.mean(view * shared), -0.7, 0.7))
        angles[person] = math.acos(cosine)
        residual[mine] = (view - cosine * shared)[items] / math.sin(angles[person])
        self.mean_lapses[person] = self._lapses[self.problem.people == person] = TUNING.usual_lapse
        self._information[mine] = 1

    def drop_burn_in(self) -> None:
        """Drop the older half of the draws."""
        for kept in (self.draws, self.views):
            for _ in range(len(kept) // 2):
                kept.popleft()

    def sweep(self, keep: bool = True) -> None:
        """Update each block of parameters once. With `keep`, store a draw."""
        problem, sites = self.problem, self.problem.sites
        self._sweeps += 1
        # Where all see much the same, residuals and angles are updated only now and then.
        differ = np.sin(self.state.angles) > TUNING.small_angle
        few_differ = problem.counts[differ].sum() < 0.1 * len(problem.data)
        similar = self.mean_angle < TUNING.small_angle and few_differ
        with_views = problem.has_views and not (similar and self._sweeps % _SWEEPS_IF_SIMILAR)
        residual_prior = self._residual_prior
        self._hmc(residual_prior, with_views)
        if self._sweeps % 4 == 1:
            self._flip()
        seen = views.views_at(sites, self.state)
        found = self._evaluate(seen)
        # The weight of this sweep in running averages, which forget the start quickly at first.
        rate = max(3 / (self._sweeps + 2), 0.03)
        loo_rate, weights = max(rate, 1 / _LOO_SWEEPS), problem.packed.weights
        _update_averages(self._information, self._inverse_chances, found, weights, loo_rate)
        if keep:
            self._keep(seen)
        records = records_of(seen, problem.packed, self._noise, found.log_chances)
        if with_views:
            scores = views.angle_scores(sites, self.state, found.gradient, found.information)
            self._move_views(seen, records, residual_prior, differ & problem.dense)
        if self._sweeps > TUNING.rough_sweeps:
            self._move_shared(records)
        if with_views:
            self._draw_view_parameters(scores, residual_prior)
        self.link = draw_link(self.link, found.scoring, self._max_slope, self._rng)
        for i, value in enumerate(self.link):
            self.mean_link[i] += rate * (value - self.mean_link[i])
        if self._sweeps % 2 == 0:
            drawn, expected = draw_lapses(found.margins, self._rng)
            self._lapses = drawn.astype(np.float32).take(problem.people)
            self.mean_lapses += min(2 * rate, 1) * (expected - self.mean_lapses)

    def loo_scores(self) -> Floats:
        """Each answer's weighted log leave-one-out (LOO) probability, by importance sampling.

        That is the harmonic mean of its recent probabilities. Lapses keep the weights bounded.
        """
        return -np.log(self._inverse_chances, dtype=np.float64) * self.problem.packed.weights

    def loo_gains(self) -> Floats:
        """Each person's LOO log score, less that of tossing a coin."""
        problem = self.problem
        return np.bincount(problem.people, self.loo_scores()) + math.log(2) * problem.counts

    @property
    def _noise(self) -> Noise:
        return Noise(*self.link, self._lapses)

    def _set_length_scale(self, length: float) -> None:
        self.length_scale = length
        self._residual_prior = residual_precision(self.problem.sites.gaps, ar1_table(length))

    def _evaluate(self, seen: Singles) -> Evaluation:
        problem = self.problem
        return evaluate(seen, problem.packed, self._noise, problem.people, len(problem.codes))

    def _hmc(self, residual_prior: Tridiagonal, with_views: bool) -> None:
        """One HMC step. Where people differ, a centred step comes first in every other sweep."""
        problem, rng, sites, state = self.problem, self._rng, self.problem.sites, self.state
        priors = self.prior.precision(self._regimes, problem.n_lags), residual_prior
        count = len(state.shared)
        if with_views and self.mean_angle > TUNING.small_angle and self._sweeps % 2:
            seen = views.views_at(sites, state)
            shared = hmc_step_centred(sites, state, priors, rng.standard_normal(count))
            shared = problem.standardised(shared)
            residual = views.residual_given(sites, seen, shared, state.angles)
            state = state._replace(shared=shared, residual=residual)
        n_moved = len(state.residual) if with_views else 0
        normals = rng.standard_normal(count), rng.standard_normal(n_moved, np.float32)
        hmc_step(sites, state, priors, problem.packed, self._noise, self._information, normals)
        self.state = state._replace(shared=problem.standardised(state.shared))

    def _flip(self) -> None:
        """Gibbs steps on three signs: of everything, of the shared part, and of each view."""
        problem, (shared, residual, angles) = self.problem, self.state
        gains: NDArray[Any] = np.zeros(len(angles))  # only pairs can tell a view from its mirror
        if len(problem.pairs.runs):
            # Mirroring a view turns the chance p of each of its pairs into 1 − p.
            upright = chances(views.views_at(problem.sites, self.state), problem.pairs, self._noise)
            odds = np.log(1 / upright - 1, where=upright < 1, out=np.zeros_like(upright))
            gains = np.bincount(problem.people, odds * problem.packed.weights, len(angles))
            if gains.sum() > self._rng.logistic():
                shared, residual, gains = -shared, -residual, -gains
        if problem.has_views:
            odds = views.flip_odds(angles, self.mean_angle)
            if odds.sum() > self._rng.logistic():  # this leaves every view as it is
                shared, angles = -shared, np.pi - angles
                odds = views.flip_odds(angles, self.mean_angle)
            flipped = gains + odds > self._rng.logistic(size=len(angles))
            residual = residual * views.per_site(problem.sites, 1 - 2.0 * flipped)
            angles = np.where(flipped, np.pi - angles, angles)
        self.state = State(shared, residual, angles)

    def _keep(self, seen: Singles) -> None:
        problem, state = self.problem, self.state
        if not problem.has_views:
            shared = state.shared.astype(np.float32)
            self.draws.append(Average(shared, 0.0, shared, 1.0))
            return
        sites, length = problem.sites, self.length_scale
        scales = view_scales(sites, seen)
        weights = problem.weights(self.mean_lapses) * scales
        average = average_view(sites, state, weights, length, problem.data.segment_of)
        self.draws.append(average)
        residual, angles = state.residual.astype(np.float16), state.angles.copy()
        self.views.append(Views(sites, problem.codes, residual, angles, scales, length, average))
        while len(self.views) > min(max(_KEPT_SITES // len(residual), 4), KEPT_DRAWS):
            self.views.popleft()

    def _move_shared(self, records: Singles) -> None:
        """Metropolis moves of the shared part, then a draw of the regimes given it."""
        problem, prior, shared = self.problem, self.prior, self.state.shared
        move = _MOVES[self._sweeps % len(_MOVES)]
        if len(problem.data.segments) > 1 and self._sweeps % _SWEEPS_PER_VIDEO_MOVE == 0:
            move = metropolis.whole_videos
        proposal = move(shared, problem.n_lags, self._rng)
        log_uniforms = -self._rng.standard_exponential(len(proposal.starts))
        cosines = np.cos(self.state.angles).astype(np.float32).take(problem.people)
        current = metropolis.Current(problem.by_item, records, self.link)
        model = prior.arrays(problem.n_lags)
        filtered = metropolis.update_shared(shared, cosines, proposal, log_uniforms, current, model)
        self._regimes = prior.draw_regimes(shared, model, filtered, self._rng)

    def _move_views(self, seen: Singles, records: Singles, prior: Tridiagonal, whose: Mask) -> None:
        """In every other sweep, Metropolis moves that mirror stretches of these views."""
        if self._sweeps % 2 or not whose.any():
            return
        sites, rng = self.problem.sites, self._rng
        values, starts, stops = metropolis.mirrors(seen.astype(np.float64), sites.gaps[:-1], rng)
        theirs = np.repeat(whose, np.diff(sites.starts))[starts]
        proposal = metropolis.Proposal(values, starts[theirs], stops[theirs])
        log_uniforms = -rng.standard_exponential(theirs.sum())
        current = metropolis.Current(self.problem.by_site, records, self.link)
        residual, sines = self.state.residual, views.per_site(sites, np.sin(self.state.angles))
        metropolis.update_residuals(residual, seen, sines, proposal, log_uniforms, current, prior)

    def _draw_view_parameters(self, scores: Floats, prior: Tridiagonal) -> None:
        """Draw the angles in both parametrisations, their mean, and the length scale."""
        sites, state, rng = self.problem.sites, self.state, self._rng
        count = len(state.angles)
        # A column for each person, one for the length scale, and one for the mean angle.
        normals = rng.standard_normal((views.TRIES + 1, count + 2))
        log_uniforms = -rng.standard_exponential((views.TRIES, count + 2))
        mean, uniforms = self.mean_angle, rng.random(count)
        mean = views.draw_angles_noncentred(state.angles, mean, scores, normals[-1], uniforms)
        steps = views.Steps(normals, log_uniforms)
        residual, self.mean_angle = views.draw_angles_centred(sites, state, prior, mean, steps)
        self.state = state._replace(residual=residual)
        steps = views.Steps(normals[:, -2], log_uniforms[:, -2])
        length, longest = self.length_scale, self.problem.longest_scale
        length = views.draw_length_scale(sites.gaps, residual, length, longest, steps)
        self._set_length_scale(length)
        # The SD of a view at one site, given the shared part and the neighbouring sites. A slope
        # that is steep beside it would make HMC overshoot, so the slope is capped.
        conditional_sd = math.sin(self.mean_angle) * math.sqrt(np.reciprocal(prior[0]).mean())
        self._max_slope = TUNING.max_sharpness / conditional_sd


def _carried(values: NDArray[Any], places: Ints, new: float) -> NDArray[Any]:
    """`values[places]`, with `new` where a place is -1."""
    return np.append(values, values.dtype.type(new))[places]


@kernel
def _update_averages(
    information: Singles, inverse_chances: Singles, found: Evaluation, weights: Singles, rate: float
) -> None:
    for s in range(len(information)):
        information[s] += f32(0.2) * (found.information[s] - information[s])
    for t in range(len(inverse_chances)):
        inverse = fast_exp(-found.log_chances[t] / weights[t])
        inverse_chances[t] += f32(rate) * (inverse - inverse_chances[t])
