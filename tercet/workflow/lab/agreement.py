"""How well people agree with each other, and how well two halves of the answers do."""

import math
from dataclasses import dataclass

import numpy as np

from tercet.arrays import Ints, Mask
from tercet.engine.results.measures import correlation
from tercet.engine.results.method import Method
from tercet.engine.results.quality import Tally, pairwise_agreement
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Kind, Reason, Study, select, triplet_rows
from tercet.workflow.results.labels import evidence_of

_LEAST_HALF = 0.35


@dataclass(frozen=True)
class SplitHalf:
    correlation: float  # between the labels of the two halves; NaN with too few answers
    by_people: bool  # False where no split of the people gives two similar halves

    @property
    def reliability(self) -> float:
        """Stepped up to all the answers, by the Spearman-Brown formula."""
        return 2 * self.correlation / (1 + self.correlation)


def shared_agreement(study: Study, construct: int) -> Tally:
    """On the questions that everyone answers, among people who are not excluded."""
    rows = study.evidence(construct)
    rows = select(rows, (rows["reason"] == Reason.SHARED) & (rows["kind"] == Kind.TRIPLET))
    return pairwise_agreement(triplet_rows(rows), rows["annotator"].astype(np.int64))


def split_half(study: Study, construct: int, progress: Progress = no_progress) -> SplitHalf:
    from tercet.engine.fitting.cold import fit_answers

    data = evidence_of(study, construct)
    first = _half_of_the_people(data.annotators)
    by_people = len(data) > 0 and min(first.mean(), 1 - first.mean()) >= _LEAST_HALF
    if not by_people:
        # Earlier against later, which keeps the triplets that come from one sort together.
        first = np.arange(len(data)) < len(data) // 2
    if len(data) < study.n_items:
        return SplitHalf(math.nan, by_people)
    method, seed = Method(study.settings.method), study.settings.seed
    one, other = (
        fit_answers(data.subset(half), method, seed, part_of(progress, at, at + 0.5)).values
        for half, at in ((first, 0), (~first, 0.5))
    )
    return SplitHalf(abs(correlation(one, other)), by_people)


def _half_of_the_people(annotators: Ints) -> Mask:
    """Deals people out, the busiest first, each to the half that has fewer answers."""
    counts = np.bincount(annotators)
    in_first, lead = np.zeros(len(counts), dtype=bool), 0
    for person in np.argsort(-counts, kind="stable"):
        in_first[person] = lead <= 0
        lead += counts[person] if lead <= 0 else -counts[person]
    return in_first[annotators]
