"""How far people agree (by views, on shared questions, half against half), also in words."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tercet.arrays import Ints, Mask
from tercet.engine.results.measures import correlation
from tercet.engine.results.method import Method
from tercet.engine.results.panel import Estimate, spearman_brown
from tercet.engine.results.quality import Tally, krippendorff_alpha, pairwise_agreement
from tercet.progress import Progress, no_progress, part_of
from tercet.study import Reason, Study, select
from tercet.words import counted
from tercet.workflow.label import Label
from tercet.workflow.results.effort import estimate_in_words, remedy_in_words
from tercet.workflow.results.evidence import evidence_of, judgements_in

LEAST_ANSWERS = 20  # from one person, for any figure about them
MOST_TABLED = 12


@dataclass(frozen=True)
class SplitHalf:
    correlation: float  # between the labels of the two halves; NaN with too few answers
    by_people: bool  # False where only one person answered

    @property
    def reliability(self) -> float:
        """The reliability of all the answers, by the Spearman-Brown formula."""
        return spearman_brown(self.correlation, 2)


@dataclass(frozen=True, eq=False)
class Between:
    """Agreement between annotators. A figure that cannot be estimated is NaN."""

    single: Estimate  # ICC(C,1)
    average: Estimate  # ICC(C,k)
    k: float  # the effective number of people, in which unreliable ones count for less
    names: list[str]  # of the people in the table
    table: list[list[Estimate]]  # the correlation between each two people's views
    n_shared: int
    alpha: Estimate
    alike: Tally  # of the pairs of answers to one shared question
    is_thin: bool = False  # the ICC is withheld, since people saw too little twice


def between_people(study: Study, label: Label) -> Between:
    answers = study.evidence(label.construct)
    # Other tools do not say why they asked, so any question of theirs may have been shared.
    shared = np.isin(answers["reason"], (Reason.SHARED, Reason.IMPORTED))
    # Kinds differ in what chance would give, so only the commonest counts.
    commonest = np.bincount(answers["kind"][shared], minlength=1).argmax()
    answers = select(answers, shared & (answers["kind"] == commonest))
    rows, source, _ = judgements_in(study, answers)
    given = rows, answers["annotator"][source].astype(np.int64)
    alpha, n_shared = krippendorff_alpha(*given)
    alike = pairwise_agreement(*given)
    panel, data = label.fit.panel, label.fit.data
    unknown = Between(Estimate(), Estimate(), math.nan, [], [], n_shared, alpha, alike)
    if panel is None or math.isnan(panel.modelled_agreement.value) or not panel.consistent:
        return unknown
    people = panel.main_people(MOST_TABLED)
    people = people[np.bincount(data.annotators, data.weights)[people] >= LEAST_ANSWERS]
    if len(people) < 2:  # the model would give little more than what it assumes
        return unknown
    if panel.is_thin:
        return replace(unknown, is_thin=True)
    table = panel.correlations(people)
    order = sorted(range(len(people)), key=lambda at: study.annotators[people[at]].name.casefold())
    return replace(
        unknown,
        single=panel.agreement,
        average=panel.agreement_of_average,
        k=panel.size,
        names=[study.annotators[people[at]].name for at in order],
        table=[[Estimate.of(table[:, one, other]) for other in order] for one in order],
    )


def split_half(study: Study, construct: int, progress: Progress = no_progress) -> SplitHalf:
    from tercet.engine.fitting.cold import fit_answers

    data = evidence_of(study, construct)
    by_people = len(np.unique(data.annotators)) > 1
    if by_people:
        data = data.canonical()[0]
        first = _half_of_the_people(data.annotators)
    else:  # earlier against later, which keeps the triplets that come from one sort together
        first = np.arange(len(data)) < len(data) // 2
    if min(data.weights[first].sum(), data.weights[~first].sum()) < LEAST_ANSWERS:
        return SplitHalf(math.nan, by_people)
    method, seed = Method(study.settings.method), study.settings.seed
    one, other = (
        fit_answers(data.subset(half), method, seed, part_of(progress, at, at + 0.5))
        for half, at in ((first, 0), (~first, 0.5))
    )
    if np.isfinite(one.values + other.values).mean() < 0.5:
        return SplitHalf(math.nan, by_people)
    found = correlation(one.values, other.values)
    directed = one.direction_known and other.direction_known
    return SplitHalf(found if directed else abs(found), by_people)


def _half_of_the_people(annotators: Ints) -> Mask:
    """Assign people, the busiest first, each to the half that has fewer answers so far."""
    counts = np.bincount(annotators)
    in_first, lead = np.zeros(len(counts), dtype=bool), 0
    for person in np.argsort(-counts, kind="stable"):
        in_first[person] = lead <= 0
        lead += counts[person] if lead <= 0 else -counts[person]
    return in_first[annotators]


LEAST_SHARED = 10
TABLE_TITLE = "Correlations between people's views, ± half the 90% interval"


def figures_in_words(study: Study, label: Label) -> list[str]:
    """Sentences on precision and reliability, and on what would raise them."""
    fit, target = label.fit, study.settings.target_reliability
    if fit.panel is None:
        return ["Only the automatic method estimates precision, reliability and the ICC."]
    lines = [f"Precision: {estimate_in_words(fit.precision_estimate)}, for a target of {target:g}."]
    if fit.data.named and not math.isnan(fit.reliability):
        lines.append(f"Reliability: {estimate_in_words(fit.reliability_estimate)}.")
    return [*lines, *filter(None, [remedy_in_words(study, label)])]


def between_in_words(between: Between, by_views: bool) -> list[str]:
    lines = []
    if not math.isnan(between.single.value):
        k = f"{round(between.k, 1):g}"
        lines += [
            f"One person, ICC(C,1): {estimate_in_words(between.single)}.",
            f"The average of {k}, ICC(C,k): {estimate_in_words(between.average)}.",
        ]
    elif between.is_thin:
        lines.append(
            "The ICC is withheld: people seldom saw the same moment twice, so their own views "
            "cannot be told from their slips. It needs more answers from each person."
        )
    elif by_views:
        lines.append(f"The ICC needs two people with {LEAST_ANSWERS} or more consistent answers.")
    shared = counted(between.n_shared, "shared question")
    if not between.n_shared:
        return [*lines, "No two people have answered the same shared question yet."]
    if between.n_shared < LEAST_SHARED:
        return [*lines, f"With only {shared}, it is too soon for Krippendorff's alpha."]
    alike = f"{between.alike.share:.0%} of {counted(between.alike.total, 'pair')} of answers agree"
    return [*lines, f"Krippendorff's alpha on {shared}: {alpha_in_words(between)}; {alike}."]


def alpha_in_words(between: Between) -> str:
    return "{:z.2f} (90% interval {:z.2f} to {:z.2f})".format(*between.alpha)


def table_rows(between: Between) -> list[list[str]]:
    """The correlations, with names above and on the left. Empty with nobody to compare."""
    rows = [
        [name, *(f"{each.value:z.2f} ±{max((each.high - each.low) / 2, 0.01):.2f}" for each in row)]
        for name, row in zip(between.names, between.table, strict=True)
    ]
    for place, row in enumerate(rows, 1):
        row[place] = ""
    return [["", *between.names], *rows] if rows else []


def split_half_in_words(halves: SplitHalf) -> str:
    if math.isnan(halves.correlation):
        return "There are too few answers for a split-half reliability."
    parts = "two separate groups of people" if halves.by_people else "the earlier and later answers"
    return (
        f"Labels from {parts} correlate {halves.correlation:z.2f}, "
        f"a split-half reliability of {halves.reliability:.2f} (Spearman-Brown)."
    )
