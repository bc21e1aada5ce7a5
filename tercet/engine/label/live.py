"""Keep the auto method's posterior up to date, with work in proportion to what changed."""

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.data import Answers
from tercet.engine.label.camps import SEARCH_SHARE, AnyPosterior, Camps
from tercet.engine.label.multichain import MultiChain
from tercet.engine.label.problem import Problem
from tercet.progress import Progress, part_of

_FEWEST_SWEEPS = 5  # one for each chain
_MOST_SWEEPS = 240
_RESUME_SWEEPS = 20  # and as many again for people's views, which a saved label lacks
_QUICK_SWEEP = 330  # microseconds; below this, a fresh search is cheap enough
_SLOW_SWEEP = 1800  # above this, one answer changes little and gets the fewest sweeps
# When this share of the answers has changed, the draws are stale and the search starts again.
_LARGE_CHANGE = 0.15
_FEW_ANSWERS = 40
# This many sweeps replace every kept draw. They are spread over a change of this share.
_RENEWAL_SWEEPS = 240
_RENEWAL_SHARE = 0.04


class LiveFit:
    """Keeps the chains between updates. Work is counted in nominal microseconds, not timed."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._sampler: MultiChain | None = None
        self._camps = Camps()

    def update(
        self, data: Answers, last: Floats | None, microseconds: float, progress: Progress
    ) -> AnyPosterior:
        """The posterior of `data`, which may start from the `last` label (NaN where unknown)."""
        # A cancelled search leaves the chains half made, so they are put back only at the end.
        sampler, self._sampler = self._sampler, None
        old = sampler.problem if sampler else None
        problem = old if old and old.data is data else Problem(data)
        sweeps = int(np.clip(microseconds / problem.sweep_cost, _FEWEST_SWEEPS, _MOST_SWEEPS))
        sweeps = _FEWEST_SWEEPS if problem.sweep_cost > _SLOW_SWEEP else sweeps
        if sampler is None or old is None or not _same_items_or_more(old.data, data):
            sampler, self._camps = MultiChain(problem, self._rng), Camps()
            # A saved label may lack many answers, so it replaces only a slow search.
            if last is not None and problem.sweep_cost > _QUICK_SWEEP and _covers(last, problem):
                start = np.where(np.isfinite(last), last, np.nanmean(last))
                sampler.resume(start, _RESUME_SWEEPS * (1 + problem.has_views))
            else:
                sampler.search(part_of(progress, 0, SEARCH_SHARE))
        else:
            sampler.adopt(problem)
            changed = _changed_answers(old.data, data)
            if changed > max(_LARGE_CHANGE * len(data), _FEW_ANSWERS):
                sampler.search(part_of(progress, 0, SEARCH_SHARE))
            else:
                renewal = min(changed / (_RENEWAL_SHARE * len(data) + _FEW_ANSWERS), 1.0)
                sweeps = max(sweeps, int(renewal * _RENEWAL_SWEEPS))
                sampler.run(sweeps)
        posterior = self._camps.posterior(sampler, sweeps, part_of(progress, SEARCH_SHARE, 1))
        self._sampler = sampler
        return posterior


def _same_items_or_more(old: Answers, new: Answers) -> bool:
    """Whether the chains can carry on: items were at most added at the end."""
    return np.array_equal(old.segment_of, new.segment_of[: old.n_items])


def _changed_answers(old: Answers, new: Answers) -> int:
    """About how many answers were added or removed, whatever their order."""
    # Each answer adds to the counts of up to three items.
    counts = np.pad(old.n_answers, (0, new.n_items - old.n_items))
    return int(np.abs(new.n_answers - counts).sum()) // 3


def _covers(label: Floats, problem: Problem) -> bool:
    """Whether an earlier label varies, and has values for over half of the supported items."""
    known = label[np.isfinite(label)]
    return bool(len(known) > problem.supported.sum() / 2 and np.ptp(known))
