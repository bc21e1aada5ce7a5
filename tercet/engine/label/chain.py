"""One Markov chain over the auto method's posterior: label, views, regimes and people's noise."""

import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats, Ints, Mask
from tercet.engine.answers.likelihood import Assessment, Noise, assess, chances, records_of
from tercet.engine.label import jumps, views
from tercet.engine.label.draws import Average, Views, average_view, view_scales
from tercet.engine.label.glide import glide, glide_under
from tercet.engine.label.noise import draw_lapses, draw_shape
from tercet.engine.label.problem import Problem
from tercet.engine.label.slots import links, own_precision
from tercet.engine.label.time_prior import ROUGH, TimePrior
from tercet.engine.label.views import (
    State,
    angle_scores,
    carried_own,
    draw_memory,
    flip_odds,
    own_given,
    seen_at,
    split_views,
    spread_over,
    turn_views,
)
from tercet.engine.numerics.compiled import kernel
from tercet.engine.numerics.helpers import Singles, f32, fast_exp
from tercet.engine.numerics.tridiagonal import Tridiagonal
from tercet.engine.tuning import TUNING

KEPT_DRAWS = 48
_KEPT_SLOTS = 3_000_000  # in all of a chain's draws of the views, which bounds its memory
_FIRST_SLOPE = 2.5
_SCORED_SWEEPS = 24
_MOVES = (jumps.shifts, jumps.mirrors, jumps.swaps)
_SWEEPS_PER_VIDEO_MOVE = 5
_SWEEPS_PER_PLAIN_VIEWS = 4


class Chain:
    """The shared label is kept at mean 0 and standard deviation 1; the slope carries the scale."""

    def __init__(self, problem: Problem, start: State, rng: np.random.Generator) -> None:
        self.problem, self.state, self._rng = problem, start, rng
        self.shape = self.mean_shape = (_FIRST_SLOPE, 0.0)
        self.prior = TimePrior()
        self.group, self.memory = max(float(np.median(start.angles)), 0.1), TUNING.memory[0]
        self.mean_lapses = np.full(len(problem.codes), TUNING.usual_lapse)
        self.draws: deque[Average] = deque(maxlen=KEPT_DRAWS)
        self.views: deque[Views] = deque()
        self._sweeps, self._steepest = 0, math.inf
        self._regimes = np.full(problem.data.n_items, ROUGH)
        self._lapses = self.mean_lapses.astype(np.float32)[problem.people]
        self._information = self._assess(seen_at(problem.slots, start)).information
        self._surprise = np.full(len(problem.data), 2, np.float32)

    def adopt(self, problem: Problem) -> None:
        """Carry on with other answers, about the same items and any added after them."""
        old, (shared, own, angles), count = self.problem, self.state, problem.data.n_items
        people, slots, answers = problem.places_in(old)
        if count > len(shared):
            shared = problem.standardised(
                np.append(shared, self._rng.standard_normal(count - len(shared)))
            )
            self._regimes = np.pad(
                self._regimes, (0, count - len(self._regimes)), constant_values=ROUGH
            )
            self.draws.clear()
            self.views.clear()
        if problem.has_views and not old.has_views:
            self.group = TUNING.first_angle
            angles = angles + self.group
            own = np.zeros_like(own)
        angles = _carried(angles, people, self.group) * problem.has_views
        self.problem, self.state = (
            problem,
            State(shared, carried_own(own, slots, problem.slots), angles),
        )
        self.mean_lapses = _carried(self.mean_lapses, people, TUNING.usual_lapse)
        self._lapses = self.mean_lapses.astype(np.float32)[problem.people]
        self._surprise = _carried(self._surprise, answers, 2)
        self._information = _carried(self._information, slots, 1)

    def give_view(self, person: int, view: Floats) -> None:
        """Take a person to be careful, and to see this. It has a standard deviation of 1."""
        slots, (shared, own, angles) = self.problem.slots, self.state
        mine = views.slots_for(slots, person)
        load = float(np.clip(np.mean(view * shared), -0.7, 0.7))
        angles[person] = math.acos(load)
        own[mine] = (view - load * shared)[slots.items[mine]] / math.sin(angles[person])
        self.mean_lapses[person] = self._lapses[self.problem.people == person] = TUNING.usual_lapse
        self._information[mine] = 1

    def forget_start(self) -> None:
        """Drop the older half of the draws."""
        for kept in (self.draws, self.views):
            for _ in range(len(kept) // 2):
                kept.popleft()

    def sweep(self, keep: bool = True) -> None:
        """Update everything once, and keep a draw."""
        problem, rng = self.problem, self._rng
        self._sweeps += 1
        # Where all see much the same, there is little to learn about their views.
        differ = np.sin(self.state.angles) > TUNING.plain_angle
        plain = self.group < TUNING.plain_angle and problem.counts[differ].sum() < 0.1 * len(
            problem.data
        )
        learning = problem.has_views and not (plain and self._sweeps % _SWEEPS_PER_PLAIN_VIEWS)
        own_prior = own_precision(problem.slots.gaps, links(self.memory))
        self._glide(own_prior, learning)
        if self._sweeps % 4 == 1:
            self._flip()
        seen = seen_at(problem.slots, self.state)
        found = self._assess(seen)
        # Running averages that forget the start quickly at first, then settle.
        rate = max(3 / (self._sweeps + 2), 0.03)
        _follow(
            self._information,
            self._surprise,
            found,
            problem.sheet.weights,
            max(rate, 1 / _SCORED_SWEEPS),
        )
        if keep:
            self._keep(seen)
        records = records_of(seen, problem.sheet, self._noise, found.log_chances)
        if learning:
            scores = angle_scores(problem.slots, self.state, found.gradient, found.information)
            self._jump_views(seen, records, own_prior, differ & problem.dense)
        if self._sweeps > TUNING.rough_sweeps:
            self._jump(records)
        if learning:
            self._learn_views(scores, own_prior)
        self.shape = draw_shape(self.shape, found.scoring, self._steepest, rng)
        slope, growth = self.mean_shape
        self.mean_shape = (
            slope + rate * (self.shape[0] - slope),
            growth + rate * (self.shape[1] - growth),
        )
        if self._sweeps % 2 == 0:
            drawn, expected = draw_lapses(found.margins, rng)
            self._lapses = drawn.astype(np.float32)[problem.people]
            self.mean_lapses += min(2 * rate, 1) * (expected - self.mean_lapses)

    def held_out_fit(self) -> Floats:
        """For each answer, the log of its chance as if it had been left out of the fit.

        That is the harmonic mean of its recent chances, which the lapse rate keeps bounded.
        """
        return -np.log(self._surprise, dtype=np.float64) * self.problem.sheet.weights.astype(
            np.float64
        )

    def gains(self) -> Floats:
        """For each person, by how many nats their left-out answers beat the toss of a coin."""
        problem = self.problem
        return np.bincount(problem.people, self.held_out_fit()) + math.log(2) * problem.counts

    @property
    def _noise(self) -> Noise:
        return (*self.shape, self._lapses)

    def _assess(self, seen: Singles) -> Assessment:
        problem = self.problem
        return assess(seen, problem.sheet, self._noise, problem.people, len(problem.codes))

    def _glide(self, own_prior: Tridiagonal, with_views: bool) -> None:
        problem, rng, slots, state = self.problem, self._rng, self.problem.slots, self.state
        priors, count = (
            (self.prior.precision(self._regimes, problem.history), own_prior),
            len(state.shared),
        )
        if with_views and self.group > TUNING.plain_angle and self._sweeps % 2:
            shared = problem.standardised(
                glide_under(slots, state, priors, rng.standard_normal(count))
            )
            state = State(
                shared, own_given(slots, seen_at(slots, state), shared, state.angles), state.angles
            )
        normals = (
            rng.standard_normal(count),
            rng.standard_normal(len(state.own) if with_views else 0, np.float32),
        )
        glide(
            slots,
            state,
            priors,
            (problem.sheet, self._noise, self._information),
            normals,
        )
        self.state = state._replace(shared=problem.standardised(state.shared))

    def _flip(self) -> None:
        """Turn over everything, the label alone, and each view alone. Only pairs can tell."""
        problem, (shared, own, angles) = self.problem, self.state
        gains: NDArray[Any] = np.zeros(len(angles))
        if len(problem.pairs.runs):
            upright = chances(seen_at(problem.slots, self.state), problem.pairs, self._noise)
            odds = np.log(1 / upright - 1, where=upright < 1, out=np.zeros_like(upright))
            gains = np.bincount(problem.people, odds * problem.sheet.weights, len(angles))
            if gains.sum() > self._rng.logistic():
                shared, own, gains = -shared, -own, -gains
        if problem.has_views:
            if flip_odds(angles, self.group).sum() > self._rng.logistic():  # no view changes
                shared, angles = -shared, np.pi - angles
            flipped = gains + flip_odds(angles, self.group) > self._rng.logistic(size=len(angles))
            own = own * spread_over(problem.slots, 1 - 2.0 * flipped)
            angles = np.where(flipped, np.pi - angles, angles)
        self.state = State(shared, own, angles)

    def _keep(self, seen: Singles) -> None:
        problem, state = self.problem, self.state
        if not problem.has_views:
            shared = state.shared.astype(np.float32)
            self.draws.append(Average(shared, 0.0, shared, 1.0))
            return
        scales = view_scales(problem.slots, seen)
        weights = problem.weights(self.mean_lapses) * scales
        average = average_view(problem.slots, state, weights, self.memory, problem.data.segment_of)
        self.draws.append(average)
        own, angles = state.own.astype(np.float16), state.angles.copy()
        self.views.append(
            Views(problem.slots, problem.codes, own, angles, scales, self.memory, self.draws[-1])
        )
        while len(self.views) > min(max(_KEPT_SLOTS // len(own), 4), KEPT_DRAWS):
            self.views.popleft()

    def _jump(self, records: Singles) -> None:
        problem, prior, shared = self.problem, self.prior, self.state.shared
        move = _MOVES[self._sweeps % len(_MOVES)]
        if len(problem.data.segments) > 1 and self._sweeps % _SWEEPS_PER_VIDEO_MOVE == 0:
            move = jumps.whole_videos
        proposal = move(shared, problem.history, self._rng)
        filtered = jumps.try_jumps(
            shared,
            proposal,
            -self._rng.standard_exponential(len(proposal.starts)),
            (problem.pooled, *problem.by_item),
            (records, np.cos(self.state.angles).astype(np.float32)[problem.people], self.shape),
            prior.arrays(problem.history),
        )
        self._regimes = prior.draw_regimes(shared, problem.history, filtered, self._rng)

    def _jump_views(self, seen: Singles, records: Singles, prior: Tridiagonal, whose: Mask) -> None:
        if self._sweeps % 2 or not whose.any():
            return
        problem, slots = self.problem, self.problem.slots
        values, starts, stops = jumps.mirrors(seen.astype(np.float64), slots.gaps[:-1], self._rng)
        theirs = np.repeat(whose, np.diff(slots.starts))[starts]
        jumps.try_own_jumps(
            (self.state.own, seen, spread_over(slots, np.sin(self.state.angles))),
            jumps.Proposal(values, starts[theirs], stops[theirs]),
            -self._rng.standard_exponential(theirs.sum()),
            (problem.sheet, *problem.by_slot),
            (records, self.shape),
            prior,
        )

    def _learn_views(self, scores: Floats, own_prior: Tridiagonal) -> None:
        slots, angles, rng = self.problem.slots, self.state.angles, self._rng
        normals = rng.standard_normal((views.TRIES + 1, len(angles) + 2))
        thresholds = -rng.standard_exponential((views.TRIES, len(angles) + 2))
        self.group = turn_views(angles, self.group, scores, normals[-1], rng.random(len(angles)))
        own, self.group = split_views(slots, self.state, own_prior, self.group, normals, thresholds)
        self.state = self.state._replace(own=own)
        self.memory = draw_memory(
            slots.gaps,
            own,
            self.memory,
            self.problem.longest_memory,
            normals[:, -2],
            thresholds[:, -2],
        )
        leeway = math.sin(self.group) * math.sqrt(np.reciprocal(own_prior[0]).mean())
        self._steepest = TUNING.sharpest / leeway


def _carried(values: NDArray[Any], places: Ints, new: float) -> NDArray[Any]:
    return np.append(values, values.dtype.type(new))[places]


@kernel
def _follow(
    information: Singles, surprise: Singles, found: Assessment, weights: Singles, rate: float
) -> None:
    for s in range(len(information)):
        information[s] += f32(0.2) * (found.information[s] - information[s])
    for t in range(len(surprise)):
        surprise[t] += f32(rate) * (fast_exp(-found.log_chances[t] / weights[t]) - surprise[t])
