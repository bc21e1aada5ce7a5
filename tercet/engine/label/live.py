"""Keep the auto method's posterior up to date, with work in proportion to what changed."""

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.data import Answers
from tercet.engine.label.population import Population
from tercet.engine.label.posterior import Posterior
from tercet.engine.label.problem import Problem
from tercet.progress import Progress

_FEWEST_SWEEPS = 5  # one for each chain
_MOST_SWEEPS = 240
_RESUME_SWEEPS = 20  # and as many again for people's views, which a saved label lacks
_QUICK_SWEEP = 330
_DEAR_SWEEP = 1800  # here one answer changes little, and summing up the draws takes time too
# After a change of this share of the answers, the chains' draws are worth nothing: search anew.
_UPHEAVAL = 0.15
_FEW_ANSWERS = 40
# The sweeps that replace every kept draw. They are spent over a change of this share.
_RENEWAL_SWEEPS = 240
_RENEWAL_SHARE = 0.04


class LiveFit:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._population: Population | None = None

    def update(
        self, data: Answers, last: Floats | None, microseconds: float, progress: Progress
    ) -> Posterior:
        """The posterior of `data`, which may start from the `last` label (NaN where unknown)."""
        # A cancelled search leaves the chains half made, so they are put back only at the end.
        population, self._population = self._population, None
        old = population.problem if population else None
        problem = old if old and old.data is data else Problem(data)
        sweeps = int(np.clip(microseconds / problem.sweep_cost, _FEWEST_SWEEPS, _MOST_SWEEPS))
        sweeps = _FEWEST_SWEEPS if problem.sweep_cost > _DEAR_SWEEP else sweeps
        if population is None or old is None or not _same_items_or_more(old.data, data):
            population = Population(problem, self._rng)
            # A saved label may predate many answers, so it only spares a search that is slow.
            if last is not None and problem.sweep_cost > _QUICK_SWEEP and _covers(last, problem):
                population.resume(_filled(last), _RESUME_SWEEPS * (1 + problem.has_views))
            else:
                population.search(progress)
        else:
            population.adopt(problem)
            changed = _changed_answers(old.data, data)
            if changed > max(_UPHEAVAL * len(data), _FEW_ANSWERS):
                population.search(progress)
            else:
                renewal = min(changed / (_RENEWAL_SHARE * len(data) + _FEW_ANSWERS), 1.0)
                population.run(max(sweeps, int(renewal * _RENEWAL_SWEEPS)))
        self._population = population
        return Posterior(population)


def _same_items_or_more(old: Answers, new: Answers) -> bool:
    """Whether the chains can carry on: items were at most added at the end."""
    return new.n_items >= old.n_items and np.array_equal(
        old.segment_of, new.segment_of[: old.n_items]
    )


def _changed_answers(old: Answers, new: Answers) -> int:
    """About how many answers were added or removed, whatever their order."""
    counts = np.pad(old.n_answers, (0, new.n_items - old.n_items))
    return int(np.abs(new.n_answers - counts).sum()) // 3


def _covers(label: Floats, problem: Problem) -> bool:
    known = label[np.isfinite(label)]
    return bool(len(known) > problem.supported.sum() / 2 and np.ptp(known))


def _filled(label: Floats) -> Floats:
    return np.where(np.isfinite(label), label, np.nanmean(label))
