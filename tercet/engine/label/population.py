"""Several independent chains. Those that explain the answers about equally well are pooled.

A single chain can settle with part of the label mirrored. So each has its own start and its own
random numbers, and none is ever copied. One that predicts left-out answers clearly worse gives way
to a fresh start. Any disagreement among the rest widens the band, lowers the precision and
attracts questions.
"""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from tercet.arrays import Floats
from tercet.engine.label.chain import KEPT_DRAWS, Chain
from tercet.engine.label.problem import Problem
from tercet.engine.label.starts import fresh_start, start_from
from tercet.engine.numerics.together import run_together
from tercet.engine.tuning import TUNING
from tercet.progress import Progress, no_progress, part_of, step_of

MEMBERS = 4
_STARTS = 8
# Sweeps for each chain: of every start, of the best starts, and between two comparisons.
_AUDITION = 16
_SETTLING = 60
_SAMPLING = 192
_CHALLENGE = 80
_SECOND_CHANCES = 2  # further rounds of a search in which no two chains agree
_EFFORT_BY_ITEMS = (1500, 2000, 10_000, 30_000), (1.0, 0.7, 0.7, 0.55)
_SUSPECTS = 4  # at most, the busiest first
_MAIN_PEOPLE = 20
_WORTH_THREADS = 450  # a sweep's cost, below which threads only wait for each other


class Population:
    """Work is counted in sweeps, so that a seed gives one result on any number of threads."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self.members: list[Chain] = []  # the best first
        self.n_sound = 0  # how many of them are not clearly behind the best
        self._challenger: Chain | None = None
        self._rng = rng
        self._starts = self._challenged_for = 0

    def adopt(self, problem: Problem) -> None:
        """Carry on with other answers."""
        if problem is not self.problem:
            self.problem = problem
            for chain in filter(None, (*self.members, self._challenger)):
                chain.adopt(problem)

    def resume(self, values: Floats, sweeps: int) -> None:
        """Start from an earlier label instead of searching."""
        self.members = [
            Chain(self.problem, start_from(self.problem, values), rng)
            for rng in self._rng.spawn(MEMBERS)
        ]
        self.n_sound = MEMBERS
        self._sweep(self.members, sweeps)
        for chain in self.members:
            chain.forget_start()

    def search(self, progress: Progress = no_progress) -> None:
        """Fit from fresh starts, which compete with the members if there are any."""
        problem = self.problem
        # With many answers for each item the posterior is narrow, and sweeps are dear.
        effort = float(np.clip(20 * len(problem.slots.items) / len(problem.data), 0.25, 1.0))
        # Long videos average over more, so they need fewer sweeps too.
        effort = min(effort, float(np.interp(problem.data.n_items, *_EFFORT_BY_ITEMS)))
        sampling, settling = int(_SAMPLING * effort), int(_SETTLING * effort)
        audition, thinning = max(int(_AUDITION * effort), 8), max(sampling // KEPT_DRAWS, 1)
        self._starts, self._challenger, earlier = 0, None, self.members[:2]
        self.members = self._auditioned(earlier, _STARTS, audition, part_of(progress, 0, 0.2))
        self._sweep(self.members, settling, settling, part_of(progress, 0.2, 0.4))
        self._hear_suspects(settling, part_of(progress, 0.4, 0.4))
        self._sweep(self.members, sampling, thinning, part_of(progress, 0.4, 0.9))
        self._rank(self.members)
        for chance in range(_SECOND_CHANCES):
            if self.n_sound > 1:
                break
            share = step_of(part_of(progress, 0.9, 1), chance, _SECOND_CHANCES)
            rivals = self._auditioned([], MEMBERS, audition, part_of(share, 0, 0.2))[:2]
            self._sweep(rivals, settling + sampling, thinning, part_of(share, 0.2, 1))
            self._rank(self.members + rivals)

    def run(self, sweeps: int) -> None:
        """Spend a bounded amount of work on the members and on their next challenger."""
        rounds = max(sweeps // (MEMBERS + 1), 1)
        while rounds:
            self._challenger = self._challenger or self._newcomers(1)[0]
            now = min(rounds, _CHALLENGE - self._challenged_for)
            self._sweep([*self.members, self._challenger], now)
            rounds, self._challenged_for = rounds - now, (self._challenged_for + now) % _CHALLENGE
            if not self._challenged_for:
                self._challenger.forget_start()
                self._rank([*self.members, self._challenger])
                self._challenger = None

    def _hear_suspects(self, sweeps: int, progress: Progress) -> None:
        """Fit on their own those who pass for guessers, in case they have a view after all.

        A guesser's answers pull on nothing, so a chain would not find that view by itself.
        """
        problem = self.problem
        lapses = np.max([chain.mean_lapses for chain in self.members], axis=0)
        suspects = np.flatnonzero((lapses > TUNING.careless[0]) & problem.dense & problem.has_views)
        for person in suspects[np.argsort(-problem.counts[suspects])][:_SUSPECTS]:
            theirs = problem.data.subset(problem.data.annotators == problem.codes[person])
            alone = Population(Problem(theirs), self._rng)
            chains = alone._auditioned([], _STARTS, _AUDITION, progress)
            alone._sweep(chains, 2 * sweeps, sweeps, progress)
            found = [chain for chain in chains if chain.gains()[0] > problem.luck[person]]
            for member, chain in zip(self.members, cycle(found)):
                if member.mean_lapses[person] > TUNING.careless[0]:
                    member.give_view(person, chain.state.shared)

    def _newcomers(self, count: int, progress: Progress = no_progress) -> list[Chain]:
        made: dict[int, Chain] = {}

        def start(attempt: int, rng: np.random.Generator) -> Iterator[None]:
            made[attempt] = Chain(self.problem, fresh_start(self.problem, attempt, rng), rng)
            yield

        attempts, self._starts = range(self._starts, self._starts + count), self._starts + count
        self._together(list(map(start, attempts, self._rng.spawn(count), strict=True)), 1, progress)
        return [made[attempt] for attempt in attempts]

    def _auditioned(
        self, earlier: list[Chain], count: int, sweeps: int, progress: Progress
    ) -> list[Chain]:
        entrants = earlier + self._newcomers(count, part_of(progress, 0, 0.3))
        self._sweep(entrants, sweeps, sweeps, part_of(progress, 0.3, 1))
        return sorted(entrants, key=lambda chain: -chain.held_out_fit().sum())[:MEMBERS]

    def _sweep(
        self, chains: list[Chain], sweeps: int, thinning: int = 1, progress: Progress = no_progress
    ) -> None:
        def steps(chain: Chain) -> Iterator[None]:
            for left in range(sweeps - 1, -1, -1):
                chain.sweep(keep=left % thinning == 0)
                yield

        self._together(list(map(steps, chains)), sweeps, progress)

    def _together(self, tasks: list[Iterator[None]], steps_each: int, progress: Progress) -> None:
        run_together(tasks, steps_each, self.problem.sweep_cost > _WORTH_THREADS, progress)

    def _rank(self, chains: list[Chain]) -> None:
        fits = np.array([chain.held_out_fit() for chain in chains])
        gaps = fits[fits.sum(axis=1).argmax()] - fits
        nats, errors, each = TUNING.clear_gap
        luck = nats + errors * np.linalg.norm(gaps, axis=1) + each * self.problem.counts.sum()
        behind = gaps.sum(axis=1) > luck
        # Nor may a chain take one of the main people for a guesser, if another found their view.
        main = self.problem.counts > self.problem.counts.sum() / _MAIN_PEOPLE
        found = np.max([chain.gains() for chain in chains], axis=0) > 1.5 * self.problem.luck
        lapses = np.array([chain.mean_lapses for chain in chains])
        careful = main & found & (lapses.min(axis=0) < TUNING.careless[0])
        unfair = (lapses[:, careful] > TUNING.careless[1]).any(axis=1)
        if not (behind | unfair).all():
            behind |= unfair
        order = np.lexsort([gaps.sum(axis=1), behind])[:MEMBERS]
        self.members, self.n_sound = [chains[index] for index in order], int(np.sum(~behind[order]))
