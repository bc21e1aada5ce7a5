"""Looking a label over: what to set beside it, which frames show its range, and stretches of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tercet.arrays import Floats
from tercet.engine.results.panel import Z_90
from tercet.errors import InputError
from tercet.progress import Progress, no_progress, step_of
from tercet.study import Reason, Study, index_of
from tercet.workflow.label import Label
from tercet.workflow.results.curves import Agreement, agreement, curves_of
from tercet.workflow.results.labels import fit_label, with_views

FOCUS_ANSWERS = 50
_LEAST_SHOWN = 50  # a person must have been shown this many items for a figure about their view


@dataclass(frozen=True)
class Overlay:
    """Something that can be drawn over a label."""

    kind: Literal["curve", "construct", "annotator"]
    name: str


@dataclass(frozen=True, eq=False)
class Comparison:
    title: str
    values: Floats
    agreement: Agreement
    view: Label | None = None  # where the title is an annotator's name

    @property
    def words(self) -> str:
        is_estimate = self.view is not None and not math.isnan(self.agreement.correlation)
        return self.agreement.words + (" (expected)" if is_estimate else "")


def overlays_for(study: Study, construct: int) -> list[Overlay]:
    answers = study.standing
    counted = (answers["construct"] == construct) & (answers["reason"] != Reason.PRACTICE)
    people = np.unique(answers["annotator"][counted]).tolist()
    others = (each for index, each in enumerate(study.constructs) if index != construct)
    return [
        *(Overlay("curve", curve.name) for curve in curves_of(study, construct)),
        *(Overlay("construct", other.name) for other in others if other.named),
        *(Overlay("annotator", study.annotators[person].name) for person in people),
    ]


def compare(
    study: Study, label: Label, overlays: Sequence[Overlay], progress: Progress = no_progress
) -> list[Comparison]:
    comparisons = []
    for count, overlay in enumerate(overlays):
        step = step_of(progress, count, len(overlays))
        if overlay.kind == "annotator":
            comparisons.append(_person(study, label, overlay.name, step))
        else:
            title, values = _overlay(study, label, overlay, step)
            comparisons.append(Comparison(title, values, agreement(study, values, label.values)))
    return comparisons


def coded(study: Study, comparisons: Sequence[Comparison]) -> list[Comparison]:
    """The comparisons, with annotators' codes in place of their names."""
    codes = {person.name: person.code for person in study.annotators}
    return [replace(c, title=codes[c.title]) if c.view else c for c in comparisons]


def by_title(comparisons: Sequence[Comparison]) -> dict[str, Floats | Label]:
    """The curves under distinct titles, for a plot. A person and a curve may have one name."""
    named: dict[str, Floats | Label] = {}
    for each in comparisons:
        title = each.title
        while title in named or title == "Label":
            title += "′"
        named[title] = each.view or each.values
    return named


def _overlay(study: Study, label: Label, overlay: Overlay, step: Progress) -> tuple[str, Floats]:
    if overlay.kind == "curve":
        curves = curves_of(study, label.construct)
        curve = curves[index_of(curves, overlay.name, "curve")]
        return curve.name, curve.values
    index = study.construct_index(overlay.name)
    other = over_time(fit_label(study, index, progress=step))
    remark = "" if other.direction_known else " (direction unknown)"
    return study.constructs[index].name + remark, other.values


def _person(study: Study, label: Label, name: str, step: Progress) -> Comparison:
    person = index_of(study.annotators, name, "annotator")
    view = with_views(study, label, person, step).view(person)
    found, expected = agreement(study, view.values, label.values), math.nan
    if view.n_answers.sum() >= _LEAST_SHOWN:
        # An uncertain view is shrunk towards the label, which must not pass for agreement.
        noise = np.nanmean(((view.upper - view.lower) / (2 * Z_90)) ** 2)
        alone = view.fit.panel is not None and len(view.fit.panel.people) == 1
        expected = found.correlation / math.sqrt(1 if alone else 1 + noise / np.nanvar(view.values))
    # Answers are about frames, so a person cannot be late.
    found = replace(found, correlation=expected, lag_s=math.nan, correlation_at_lag=math.nan)
    return Comparison(study.annotators[person].name, view.values, found, view)


def over_time(label: Label) -> Label:
    if label.values.ndim > 1:
        raise InputError("This construct is a map with several axes, so it has no single curve.")
    return label


def lowest_to_highest(values: Floats, among: range, count: int) -> list[int]:
    """Up to `count` different items whose values are spread evenly over their range."""
    part = values[among.start : among.stop]
    order = np.argsort(part)[: np.isfinite(part).sum()]
    count = min(count, len(order))
    if count < 2:
        return (among.start + order[:count]).tolist()
    ranks = np.searchsorted(part[order], np.linspace(part[order[0]], part[order[-1]], count))
    ranks[-1] = len(order) - 1
    # Where values are sparse, several steps land on one item: move them apart.
    steps = np.arange(count)
    ranks = np.minimum(np.maximum.accumulate(ranks - steps), len(order) - count) + steps
    return (among.start + order[ranks]).tolist()
