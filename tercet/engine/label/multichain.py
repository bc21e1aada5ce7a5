"""Several independent chains: multi-start, warm-up, comparison by LOO score, and restarts.

One chain can stay in a mode where part of the label is mirrored. So each has its own start and
random numbers, and none is ever copied. One whose leave-one-out (LOO) score is clearly worse is not
pooled. Disagreement among the rest widens the band, lowers the precision and attracts questions.
"""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from tercet.arrays import Floats
from tercet.engine.label.chain import KEPT_DRAWS, Chain
from tercet.engine.label.problem import Problem
from tercet.engine.label.starts import fresh_start, start_from
from tercet.engine.numerics.compiled import run_on_threads
from tercet.engine.tuning import TUNING
from tercet.progress import Progress, no_progress, part_of, step_of

N_CHAINS = 4
_STARTS = 8
# Sweeps for each chain. A restart is compared with the others after _RESTART_SWEEPS.
_WARM_UP = 16
_BURN_IN = 60
_SAMPLING = 192
_RESTART_SWEEPS = 80
_EXTRA_ROUNDS = 2  # further rounds of a search in which no two chains agree
_EFFORT_BY_ITEMS = (1500, 2000, 10_000, 30_000), (1.0, 0.7, 0.7, 0.55)  # interpolated
_REFITTED_GUESSERS = 4  # at most, the busiest first
_MAIN_PEOPLE = 20  # a main person gave over one in this many of all answers
_WORTH_THREADS = 450  # a sweep's cost, below which threads only wait for each other


class MultiChain:
    """The chains of one fit.

    Work is counted in sweeps, so that a seed gives one result on any number of threads.
    """

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self.chains: list[Chain] = []  # the best first
        self.n_pooled = 0  # the first so many are not clearly behind the best
        self._restart: Chain | None = None  # a spare chain from a fresh start, for `run`
        self._rng = rng
        self._starts = self._restart_age = 0

    def adopt(self, problem: Problem) -> None:
        """Carry on with other answers."""
        if problem is not self.problem:
            self.problem = problem
            for chain in filter(None, (*self.chains, self._restart)):
                chain.adopt(problem)

    def resume(self, values: Floats, sweeps: int) -> None:
        """Start from an earlier label instead of searching."""
        problem, rngs = self.problem, self._rng.spawn(N_CHAINS)
        self.chains = [Chain(problem, start_from(problem, values), rng) for rng in rngs]
        self.n_pooled = N_CHAINS
        self._sweep(self.chains, sweeps)
        for chain in self.chains:
            chain.drop_burn_in()

    def search(self, progress: Progress = no_progress) -> None:
        """Warm up fresh starts beside any earlier chains, then burn in and sample the best."""
        problem = self.problem
        # With many answers for each item the posterior is narrow, and sweeps are slow.
        effort = float(np.clip(20 * len(problem.sites.items) / len(problem.data), 0.25, 1.0))
        # Long videos average over more, so they need fewer sweeps too.
        effort = min(effort, float(np.interp(problem.data.n_items, *_EFFORT_BY_ITEMS)))
        sampling, burn_in = int(_SAMPLING * effort), int(_BURN_IN * effort)
        warm_up, thinning = max(int(_WARM_UP * effort), 8), max(sampling // KEPT_DRAWS, 1)
        self._starts, self._restart, earlier = 0, None, self.chains[:2]
        self.chains = self._best_after_warm_up(earlier, _STARTS, warm_up, part_of(progress, 0, 0.2))
        self._sweep(self.chains, burn_in, burn_in, part_of(progress, 0.2, 0.4))
        self._refit_guessers(burn_in, part_of(progress, 0.4, 0.4))
        self._sweep(self.chains, sampling, thinning, part_of(progress, 0.4, 0.9))
        self._rank(self.chains)
        for extra in range(_EXTRA_ROUNDS):
            if self.n_pooled > 1:
                break
            report = step_of(part_of(progress, 0.9, 1), extra, _EXTRA_ROUNDS)
            restarts = self._best_after_warm_up([], N_CHAINS, warm_up, part_of(report, 0, 0.2))[:2]
            self._sweep(restarts, burn_in + sampling, thinning, part_of(report, 0.2, 1))
            self._rank(self.chains + restarts)

    def run(self, sweeps: int) -> None:
        """Spread about `sweeps` over the chains and one restart, which may replace the worst."""
        rounds = max(sweeps // (N_CHAINS + 1), 1)
        while rounds:
            self._restart = self._restart or self._new_chains(1)[0]
            now = min(rounds, _RESTART_SWEEPS - self._restart_age)
            self._sweep([*self.chains, self._restart], now)
            rounds, self._restart_age = rounds - now, (self._restart_age + now) % _RESTART_SWEEPS
            if not self._restart_age:
                self._restart.drop_burn_in()
                self._rank([*self.chains, self._restart])
                self._restart = None

    def _refit_guessers(self, sweeps: int, progress: Progress) -> None:
        """Fit alone each person who seems to guess, and give the chains any view that is found.

        A guesser's answers have almost no gradient, so a chain would not find that view by itself.
        """
        problem = self.problem
        lapses = np.max([chain.mean_lapses for chain in self.chains], axis=0)
        guessers = np.flatnonzero((lapses > TUNING.careless[0]) & problem.dense & problem.has_views)
        for person in guessers[np.argsort(-problem.counts[guessers])][:_REFITTED_GUESSERS]:
            theirs = problem.data.subset(problem.data.annotators == problem.codes[person])
            alone = MultiChain(Problem(theirs), self._rng)
            chains = alone._best_after_warm_up([], _STARTS, _WARM_UP, progress)
            alone._sweep(chains, 2 * sweeps, sweeps, progress)
            found = [chain for chain in chains if chain.loo_gains()[0] > problem.optimism[person]]
            for chain, solo in zip(self.chains, cycle(found)):
                if chain.mean_lapses[person] > TUNING.careless[0]:
                    chain.set_view(person, solo.state.shared)

    def _new_chains(self, count: int, progress: Progress = no_progress) -> list[Chain]:
        made: dict[int, Chain] = {}

        def start(attempt: int, rng: np.random.Generator) -> Iterator[None]:
            made[attempt] = Chain(self.problem, fresh_start(self.problem, attempt, rng), rng)
            yield

        attempts, self._starts = range(self._starts, self._starts + count), self._starts + count
        tasks = list(map(start, attempts, self._rng.spawn(count), strict=True))
        self._run_tasks(tasks, 1, progress)
        return [made[attempt] for attempt in attempts]

    def _best_after_warm_up(
        self, earlier: list[Chain], count: int, sweeps: int, progress: Progress
    ) -> list[Chain]:
        candidates = earlier + self._new_chains(count, part_of(progress, 0, 0.3))
        self._sweep(candidates, sweeps, sweeps, part_of(progress, 0.3, 1))
        return sorted(candidates, key=lambda chain: -chain.loo_scores().sum())[:N_CHAINS]

    def _sweep(
        self, chains: list[Chain], sweeps: int, thinning: int = 1, progress: Progress = no_progress
    ) -> None:
        def steps(chain: Chain) -> Iterator[None]:
            for left in range(sweeps - 1, -1, -1):
                chain.sweep(keep=left % thinning == 0)
                yield

        self._run_tasks(list(map(steps, chains)), sweeps, progress)

    def _run_tasks(self, tasks: list[Iterator[None]], steps_each: int, progress: Progress) -> None:
        run_on_threads(tasks, steps_each, self.problem.sweep_cost > _WORTH_THREADS, progress)

    def _rank(self, chains: list[Chain]) -> None:
        """Keep the best chains by LOO score, and count those that are not clearly behind."""
        fits = np.array([chain.loo_scores() for chain in chains])
        gaps = fits[fits.sum(axis=1).argmax()] - fits
        nats, errors, each = TUNING.loo_tolerance
        tolerance = nats + errors * np.linalg.norm(gaps, axis=1) + each * self.problem.counts.sum()
        behind = gaps.sum(axis=1) > tolerance
        # A chain is also behind (`unfair`) if it takes a main person for a guesser, although
        # another chain has `found` a view that predicts that person's answers.
        main = self.problem.counts > self.problem.counts.sum() / _MAIN_PEOPLE
        best_gains = np.max([chain.loo_gains() for chain in chains], axis=0)
        found = best_gains > 1.5 * self.problem.optimism
        lapses = np.array([chain.mean_lapses for chain in chains])
        careful = main & found & (lapses.min(axis=0) < TUNING.careless[0])
        unfair = (lapses[:, careful] > TUNING.careless[1]).any(axis=1)
        if not (behind | unfair).all():
            behind |= unfair
        order = np.lexsort([gaps.sum(axis=1), behind])[:N_CHAINS]
        self.chains, self.n_pooled = [chains[index] for index in order], int(np.sum(~behind[order]))
