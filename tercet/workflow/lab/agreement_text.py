"""Agreement in words, the same in the window, the report and the command line."""

import math

from tercet.study import Study
from tercet.words import counted
from tercet.workflow.lab.agreement import LEAST_ANSWERS, Between, SplitHalf
from tercet.workflow.label import Label
from tercet.workflow.results.effort import estimate_in_words, remedy_in_words

LEAST_SHARED = 10
TABLE_TITLE = "Correlations between people's views, ± half the 90% interval"


def figures_in_words(study: Study, label: Label) -> list[str]:
    """Sentences on precision and reliability, and on what would raise them."""
    fit, target = label.fit, study.settings.target_reliability
    if fit.panel is None:
        return ["Only the automatic method estimates precision, reliability and the ICC."]
    lines = [f"Precision: {estimate_in_words(fit.with_panel)}, for a target of {target:g}."]
    if fit.data.named and not math.isnan(fit.reliability):
        lines.append(f"Reliability: {estimate_in_words(fit.with_everyone)}.")
    return [*lines, *filter(None, [remedy_in_words(study, label)])]


def between_in_words(between: Between, by_views: bool) -> list[str]:
    lines = []
    if not math.isnan(between.single.value):
        k = f"{round(between.k, 1):g}"
        lines += [
            f"One person, ICC(C,1): {estimate_in_words(between.single)}.",
            f"The average of {k}, ICC(C,k): {estimate_in_words(between.average)}.",
        ]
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
