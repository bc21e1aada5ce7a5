"""How many attributes the answers hold, by the likelihood of answers that a fit has not seen."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tercet.engine.groups.answers import Groups
from tercet.engine.groups.likelihood import chance_loss
from tercet.engine.groups.maps import likeness, principal_axes
from tercet.engine.groups.mixture import Mixture, Search
from tercet.engine.triplets import Floats
from tercet.progress import Progress, no_progress, part_of
from tercet.study import MAX_ATTRIBUTES

FEWEST_ANSWERS = 12

_FOLDS = 5
_ENOUGH_HELD_OUT = 8_000  # members; past this, more folds would only cost time
# Two copies of one map predict a little better than one, so a significant gain is not enough.
_LEAST_GAIN = 0.03
# Maps more alike than this are one attribute, whose bins people divide at different places.
_SAME_ATTRIBUTE = 0.85


@dataclass(frozen=True)
class Suggestion:
    n_attributes: int
    # For 1, 2, ... attributes: a held-out answer's mean log-likelihood, above that of chance.
    held_out: tuple[float, ...] = ()
    standard_errors: tuple[float, ...] = ()  # of the gain from each further attribute
    clear: bool = False  # whether that many attributes predict clearly better than chance


def suggest_count(
    groups: Groups, dimensions: int = 1, seed: int = 0, progress: Progress = no_progress
) -> Suggestion:
    """Add attributes while each clearly helps. Whole answers are held out, never single pairs."""
    groups = groups.subset(groups.informative)
    if len(groups) < FEWEST_ANSWERS:
        return Suggestion(1)
    rng = np.random.default_rng(seed)
    fold_of = rng.permutation(len(groups)) % _FOLDS
    folds = min(math.ceil(_ENOUGH_HELD_OUT * _FOLDS / len(groups.items)), _FOLDS)

    def held_out(count: int, report: Progress) -> tuple[Floats, float]:
        scores, overlaps = [], []
        for fold in range(folds):
            seen, unseen = groups.subset(fold_of != fold), groups.subset(fold_of == fold)
            part = part_of(report, fold / folds, (fold + 1) / folds)
            mixture = Search(seen, count, dimensions, rng, part).run()
            scores.append(mixture.applied_to(unseen).log_likelihoods + chance_loss(unseen))
            overlaps.append(_greatest_likeness(mixture))
        return np.concatenate(scores), float(np.median(overlaps))

    best, means, errors = 1, [], []
    earlier = np.zeros(np.count_nonzero(fold_of < folds))
    for count in range(1, MAX_ATTRIBUTES + 1):
        part = part_of(progress, 1 - 0.65 ** (count - 1), 1 - 0.65**count)
        scores, overlap = held_out(count, part)
        gains, earlier = scores - earlier, scores
        means.append(float(scores.mean()))
        errors.append(float(gains.std() / math.sqrt(len(gains))))
        if count > 1:
            clear = gains.mean() > max(2 * errors[-1], _LEAST_GAIN * means[-1])
            if not (clear and means[-1] > 0 and overlap < _SAME_ATTRIBUTE):
                break
            best = count
    return Suggestion(best, tuple(means), tuple(errors), best > 1 or means[0] > 2 * errors[0])


def _greatest_likeness(mixture: Mixture) -> float:
    maps = [principal_axes(each.points).T for each in mixture.maps]
    return max((likeness(*two) for two in combinations(maps, 2)), default=0.0)
