"""How many attributes the answers hold, by the likelihood of answers that a fit has not seen."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tercet.arrays import Floats
from tercet.engine.attributes.answers import Groups
from tercet.engine.attributes.likelihood import chance_loss
from tercet.engine.attributes.maps import likeness, principal_axes
from tercet.engine.attributes.mixture import Mixture, Search
from tercet.progress import Progress, no_progress, part_of
from tercet.study import MAX_ATTRIBUTES

FEWEST_ANSWERS = 12

_FOLDS = 5
_ENOUGH_HELD_OUT = 8_000  # members; past this, more folds would only cost time
# Two copies of one map predict a little better than one, so a significant gain is not enough.
_LEAST_GAIN = 0.03
# People divide one attribute at different places, above all with two bins, and a map for each
# place predicts better. Such maps are alike, and do not put the bins in any better order.
_UNLIKE, _ALL_BUT_EQUAL = 0.45, 0.85
_LESS_DISORDER = 0.7


@dataclass(frozen=True)
class Suggestion:
    n_attributes: int
    # For 1, 2, ... attributes: a held-out answer's mean log-likelihood, above that of chance.
    held_out: tuple[float, ...] = ()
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

    def trial(count: int, report: Progress) -> _Trial:
        scores, overlaps, disorders = [], [], []
        for fold in range(folds):
            seen, unseen = groups.subset(fold_of != fold), groups.subset(fold_of == fold)
            part = part_of(report, fold / folds, (fold + 1) / folds)
            mixture = Search(seen, count, dimensions, rng, part).run().applied_to(unseen)
            scores.append(mixture.log_likelihoods + chance_loss(unseen))
            overlaps.append(_greatest_likeness(mixture))
            disorders.append(_disorder(mixture, unseen) if dimensions == 1 else math.nan)
        return _Trial(np.concatenate(scores), float(np.median(overlaps)), float(np.mean(disorders)))

    trials: list[_Trial] = []
    for count in range(1, MAX_ATTRIBUTES + 1):
        trials.append(trial(count, part_of(progress, 1 - 0.65 ** (count - 1), 1 - 0.65**count)))
        if count > 1 and not trials[-1].improves_on(trials[-2]):
            break
        best = count
    means = tuple(float(each.scores.mean()) for each in trials)
    return Suggestion(best, means, _clearly_positive(trials[best - 1].scores))


@dataclass(frozen=True, eq=False)
class _Trial:
    scores: Floats  # of each held-out answer
    overlap: float  # the likeness of the two maps that are most alike
    disorder: float

    def improves_on(self, fewer: _Trial) -> bool:
        gains = self.scores - fewer.scores
        better = _clearly_positive(gains) and gains.mean() > _LEAST_GAIN * self.scores.mean() > 0
        same_order = self.overlap > _UNLIKE and self.disorder > _LESS_DISORDER * fewer.disorder
        return bool(better and self.overlap < _ALL_BUT_EQUAL and not same_order)


def _clearly_positive(values: Floats) -> bool:
    return bool(values.mean() > 2 * values.std() / math.sqrt(len(values)))


def _disorder(mixture: Mixture, groups: Groups) -> float:
    """The share of pairs from different bins that lie the other way round than their bins do."""
    curves = np.array([each.points[0] for each in mixture.maps])
    values = curves[mixture.log_joint[:-1].argmax(axis=0)[groups.group_of], groups.items]
    centres = (np.bincount(groups.bin_of, values) / groups.bin_sizes)[groups.bin_of]
    pairs = groups.pairs
    members = pairs.places + np.repeat(groups.starts[:-1], np.diff(pairs.starts))[:, None]
    one, other = members[pairs.together < 0].T
    return float(np.mean((values[one] - values[other]) * (centres[one] - centres[other]) < 0))


def _greatest_likeness(mixture: Mixture) -> float:
    maps = [principal_axes(each.points).T for each in mixture.maps]
    return max((likeness(*two) for two in combinations(maps, 2)), default=0.0)
