"""One Markov chain over the auto method's posterior: values, regimes and annotators' noise."""

from __future__ import annotations

import copy
import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tercet.arrays import Floats
from tercet.engine.answers.likelihood import Assessment, Noise, assess, chances, loss
from tercet.engine.label import jumps
from tercet.engine.label.noise import draw_lapses, draw_shape
from tercet.engine.label.problem import Problem
from tercet.engine.label.time_prior import ROUGH, TimePrior
from tercet.engine.numerics import banded
from tercet.engine.numerics.helpers import Singles
from tercet.engine.tuning import TUNING

KEPT_DRAWS = 48
_FIRST_SLOPE = 2.5
_LEAPFROGS = 3
_SCORED_DRAWS = 24
_MOVES = (jumps.shifts, jumps.mirrors, jumps.swaps)
_SWEEPS_PER_VIDEO_MOVE = 5


class Chain:
    """Values are kept at mean 0 and standard deviation 1; the slope carries the scale."""

    def __init__(self, problem: Problem, values: Floats, rng: np.random.Generator) -> None:
        self.values = values
        self.shape = self.mean_shape = (_FIRST_SLOPE, 0.0)
        self.prior = TimePrior()
        self.draws: deque[Singles] = deque(maxlen=KEPT_DRAWS)
        self._rng = rng
        self._sweeps = 0
        self._lapse_by_code = np.empty(0)
        self._regimes = np.empty(0, np.int64)
        self.adopt(problem)

    def copy(self) -> Chain:
        """A chain that starts where this one is, with no draws yet."""
        replacements = {id(self.problem): self.problem, id(self._rng): self._rng}
        return copy.deepcopy(self, replacements | {id(self.draws): deque(maxlen=KEPT_DRAWS)})

    def adopt(self, problem: Problem) -> None:
        """Carry on with other answers, about the same items and any added after them."""
        codes = max(problem.data.n_annotators, len(self._lapse_by_code))
        self._lapse_by_code = _extended(self._lapse_by_code, codes, TUNING.usual_lapse)
        self.problem = problem
        self._lapses = self.mean_lapses.astype(np.float32)[problem.annotators]
        count = problem.data.n_items
        if count == len(self._regimes):
            return
        self.values = problem.standardised(self._with_unknowns(self.values, count))
        for index, draw in enumerate(list(self.draws)):
            self.draws[index] = self._with_unknowns(draw, count)
        self._information = self._assess().information
        self._regimes = _extended(self._regimes, count, ROUGH)

    def _with_unknowns(self, values: NDArray[Any], count: int) -> NDArray[Any]:
        unknown = self._rng.standard_normal(count - len(values)).astype(values.dtype)
        return np.concatenate([values, unknown])

    def forget_start(self) -> None:
        """Drop the older half of the draws."""
        for _ in range(len(self.draws) // 2):
            self.draws.popleft()

    @property
    def mean_lapses(self) -> Floats:
        """The recent average for each of the problem's annotators."""
        return self._lapse_by_code[self.problem.codes]

    def sweep(self, keep: bool = True) -> None:
        """Update everything once, and keep the values as a draw."""
        problem, rng = self.problem, self._rng
        self._sweeps += 1
        self.values = problem.standardised(self._glide())
        found = self._assess()
        self._information += 0.2 * (found.information - self._information)
        if keep:
            self.draws.append(self.values.astype(np.float32))
        move = _MOVES[self._sweeps % len(_MOVES)]
        if len(problem.data.segments) > 1 and self._sweeps % _SWEEPS_PER_VIDEO_MOVE == 0:
            move = jumps.whole_videos
        if self._sweeps > TUNING.rough_sweeps:
            self._jump(move(self.values, problem.history, rng), found)
        # Running averages that forget the start quickly at first, then settle.
        rate = max(3 / (self._sweeps + 2), 0.03)
        self.shape = draw_shape(self.shape, found.scoring, rng)
        slope, growth = self.mean_shape
        self.mean_shape = (
            slope + rate * (self.shape[0] - slope),
            growth + rate * (self.shape[1] - growth),
        )
        if self._sweeps % 2 == 0:
            drawn, expected = draw_lapses(found.margins, rng)
            self._lapses = drawn.astype(np.float32)[problem.annotators]
            self._lapse_by_code[problem.codes] += min(2 * rate, 1) * (expected - self.mean_lapses)

    def held_out_fit(self) -> Floats:
        """For each answer, the log of its chance as if it had been left out of the fit."""
        draws = list(self.draws)[-min(_SCORED_DRAWS, (len(self.draws) + 1) // 2) :]
        sheet, lapses = self.problem.sheet, self.mean_lapses.astype(np.float32)
        noise = (*self.mean_shape, lapses[self.problem.annotators])
        # Importance sampling, whose weights the lapse rate keeps bounded.
        surprise = sum(1 / chances(draw, sheet, noise) for draw in draws) / len(draws)
        return -np.log(surprise, dtype=np.float64) * sheet.weights.astype(np.float64)

    @property
    def _noise(self) -> Noise:
        return (*self.shape, self._lapses)

    def _assess(self) -> Assessment:
        problem, values = self.problem, self.values.astype(np.float32)
        return assess(values, problem.sheet, self._noise, problem.annotators, len(problem.codes))

    def _glide(self) -> Floats:
        """A short Hamiltonian trajectory, with the prior plus the Fisher information as mass.

        There is no accept step, which would force ever smaller steps as videos get longer. The
        starting speed is scaled so that the draw is exact wherever the mass matches the curvature.
        """
        band = self.prior.precision(self._regimes, self.problem.history)
        factor = banded.factorise(band, self._information + 0.5)
        normals = self._rng.standard_normal(len(self.values)) / math.sqrt(1 - TUNING.step**2 / 4)
        move = TUNING.step * banded.solve(factor, np.zeros(len(normals)), normals)
        values = self.values - move / 2
        for _ in range(_LEAPFROGS):
            values += move
            gradient = loss(values.astype(np.float32), self.problem.sheet, self._noise, False)[1]
            gradient += banded.multiply(band, values)
            move -= TUNING.step**2 * banded.solve(factor, gradient, banded.NO_NORMALS)
        return values + move / 2

    def _jump(self, proposal: jumps.Proposal, found: Assessment) -> None:
        problem, prior = self.problem, self.prior
        filtered = jumps.try_jumps(
            self.values,
            (proposal.values, proposal.starts, proposal.stops),
            -self._rng.standard_exponential(len(proposal.starts)),
            (problem.sheet, *problem.by_item),
            self._noise,
            found.log_chances,
            prior.arrays(problem.history),
        )
        self._regimes = prior.draw_regimes(self.values, problem.history, filtered, self._rng)


def _extended(values: NDArray[Any], count: int, fill: float) -> NDArray[Any]:
    return np.concatenate([values, np.full(count - len(values), fill)])
