"""Several chains that compete. Those that explain the answers about equally well are pooled.

A single chain can settle with part of the label mirrored. So fresh starts keep challenging the
members, members that predict left-out answers clearly worse are replaced, and any disagreement
among the rest widens the band, lowers the reliability and attracts questions.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tercet.arrays import Floats
from tercet.engine.label.chain import KEPT_DRAWS, Chain
from tercet.engine.label.problem import Problem
from tercet.engine.label.starts import fresh_start
from tercet.engine.tuning import TUNING
from tercet.progress import Progress, no_progress

MEMBERS = 4
_STARTS = 8
# Sweeps for each chain: of every start, of the best starts, and between two comparisons.
_AUDITION = 16
_SETTLING = 60
_SAMPLING = 192
_CHALLENGE = 80
# A start costs about as much as this many sweeps.
_START_COST = 6
_SEARCH = _STARTS * (_START_COST + _AUDITION) + MEMBERS * _SETTLING


class Population:
    """Work is counted in sweeps: the generators below yield once for each."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self.members: list[Chain] = []
        self._challengers: list[Chain] = []
        self._rng = rng
        self._starts = 0
        self._rounds = self._compete()

    def adopt(self, problem: Problem) -> None:
        """Carry on with other answers."""
        self.problem = problem
        for chain in (*self.members, *self._challengers):
            chain.adopt(problem)

    def resume(self, values: Floats, sweeps: int) -> None:
        """Start from an earlier label instead of searching."""
        chain = Chain(self.problem, values, self._rng)
        for _ in range(sweeps):
            chain.sweep()
        self.members = [chain, *(chain.copy() for _ in range(MEMBERS - 1))]

    def search(self, progress: Progress = no_progress) -> None:
        """Fit from fresh starts, which compete with the members if there are any."""
        problem = self.problem
        # With many answers for each item the posterior is narrow, and sweeps are dear.
        effort = float(np.clip(20 * problem.data.n_items / len(problem.data), 0.25, 1.0))
        # Long videos average over more, so they need fewer sweeps too.
        effort = min(effort, 0.7) if problem.data.n_items > 1500 else effort
        sampling = int(_SAMPLING * effort)
        total = _SEARCH + MEMBERS * sampling
        for done, _ in enumerate(self._search(effort, sampling)):
            progress(min(done / total, 1.0))
        self._rounds = self._compete()

    def run(self, sweeps: int) -> None:
        """Spend a bounded amount of work on the members and on their next challenger."""
        for _ in islice(self._rounds, sweeps):
            pass

    def _search(self, effort: float, sampling: int) -> Iterator[object]:
        self._starts = 0
        entrants = self.members[:2]
        for _ in range(_STARTS):
            entrants.append(self._newcomer())
            yield from range(_START_COST)
        yield from self._sweep(entrants, max(int(_AUDITION * effort), 8))
        self.members = self._ranked(entrants)[0][:MEMBERS]
        yield from self._sweep(self.members, int(_SETTLING * effort))
        self._replace_losers()
        for _ in range(2):
            yield from self._sweep(self.members, sampling // 2, max(sampling // KEPT_DRAWS, 1))
            self._replace_losers()

    def _compete(self) -> Iterator[object]:
        while True:
            self._challengers = [self._newcomer()]
            yield from range(_START_COST)
            yield from self._sweep([*self.members, *self._challengers], _CHALLENGE)
            self._challengers[0].forget_start()
            self._replace_losers(*self._challengers)
            yield from range(_START_COST)

    def _newcomer(self) -> Chain:
        self._starts += 1
        values = fresh_start(self.problem, self._starts - 1, self._rng)
        return Chain(self.problem, values, self._rng)

    def _sweep(self, chains: list[Chain], sweeps: int, thinning: int = 1) -> Iterator[object]:
        for left in range(sweeps - 1, -1, -1):
            for chain in chains:
                chain.sweep(keep=left % thinning == 0)
                yield chain

    def _ranked(self, chains: list[Chain]) -> tuple[list[Chain], list[bool]]:
        """The chains from best to worst, and whether each is clearly behind the best."""
        fits = [chain.held_out_fit() for chain in chains]
        order = np.argsort([-fit.sum() for fit in fits])
        gaps = [fits[order[0]] - fits[index] for index in order]
        behind = [
            gap.sum() > TUNING.clear_gap[0] + TUNING.clear_gap[1] * np.linalg.norm(gap)
            for gap in gaps
        ]
        return [chains[index] for index in order], behind

    def _replace_losers(self, *challengers: Chain) -> None:
        chains, behind = self._ranked([*self.members, *challengers])
        kept = [chain for chain, lost in zip(chains, behind, strict=True) if not lost][:MEMBERS]
        self.members = kept + [
            kept[index % len(kept)].copy() for index in range(MEMBERS - len(kept))
        ]
