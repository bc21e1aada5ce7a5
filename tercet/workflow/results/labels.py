"""From a study's answers to a construct's label, the right way up."""

from dataclasses import replace

import numpy as np

from tercet.arrays import Floats
from tercet.engine.answers.terms import PAIR
from tercet.engine.results.fit import Fit
from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.progress import Progress, no_progress
from tercet.study import SavedLabel, Study
from tercet.workflow.kinds.table import kinds_in
from tercet.workflow.label import EMPTY_ABOVE, Label
from tercet.workflow.results.direction import direction_answers, direction_of
from tercet.workflow.results.evidence import evidence_of
from tercet.workflow.results.ratable import unratable
from tercet.workflow.setup.people import with_exclusion
from tercet.workflow.setup.settings import check_scope

NO_SINGLE_LABEL = (
    'People sort "{}" by whatever they see, so it has no single label. '
    "Export or name its attributes on the Explore page, or with the attributes command."
)


def fit_label(
    study: Study, construct: int, method: Method | None = None, progress: Progress = no_progress
) -> Label:
    """Fit from scratch. The same study always gives the same label."""
    from tercet.engine.fitting.cold import fit_answers

    if not study.constructs[construct].named:
        raise InputError(NO_SINGLE_LABEL.format(study.constructs[construct].name))
    method = method or Method(study.settings.method)
    check_scope(study, method.name)
    fit = fit_answers(evidence_of(study, construct), method, study.settings.seed, progress)
    return oriented(study, construct, fit, saved_values(study, construct))


def with_views(study: Study, label: Label, person: int, progress: Progress = no_progress) -> Label:
    """The label if it has this person's view, or else one refitted with their answers."""
    if label.fit.panel and not study.excluded(label.construct)[person]:
        return label
    study = with_exclusion(study, person, False)
    other = fit_label(study, label.construct, Method(), progress)
    return other.flipped() if _resemblance(other.values, label.values) < 0 else other


def oriented(study: Study, construct: int, fit: Fit, last_seen: Floats | None) -> Label:
    """High end up where that is known. Otherwise the way up in which it was last seen."""
    label = _label_of(study, construct, fit)
    if fit.values.ndim > 1:
        return label
    sign, known = direction_of(study, construct, fit.values, fit.direction)
    if not known:
        sign = _resemblance(fit.values, last_seen) or sign or _skew(fit.values)
    vouched_for = not fit.imprecise or len(direction_answers(study, construct)) > 0
    label = replace(label, direction_known=known and vouched_for and not undirected_runs(label))
    return label.flipped() if sign < 0 else label


def undirected_runs(label: Label) -> list[slice]:
    """Where each video has its own scale: those in which nothing says which end is high."""
    if len(runs := label.runs) == 1:
        return []
    data = label.fit.data
    directed = np.bincount(data.with_term(PAIR).rows[:, 0], minlength=data.n_items)
    return [run for run in runs if np.isfinite(label.values[run]).any() and not directed[run].any()]


def saved_values(study: Study, construct: int) -> Floats | None:
    for saved in study.labels:
        if saved.construct == construct:
            missing = study.n_items - len(saved.values)
            return np.pad(saved.values, (0, missing), constant_values=np.nan)
    return None


def with_label(study: Study, label: Label) -> Study:
    """Keep `label` as its construct's last one."""
    series = label.values, label.lower, label.upper
    saved = SavedLabel(label.construct, label.fit.method.name, len(label.fit.data), *series)
    others = (old for old in study.labels if old.construct != label.construct)
    return replace(study, labels=(*others, saved))


def _label_of(study: Study, construct: int, fit: Fit) -> Label:
    n_answers, has_gap, kinds = fit.n_answers, False, kinds_in(fit.data.kinds)
    if any(kind.implies_rows for kind in kinds):
        # An answer counts once for each of its items, however many rows it implies.
        n_answers = study.times_shown(study.evidence(construct))
    for kind in kinds:
        fit, found_gap = kind.adjusted(study, construct, fit)
        has_gap |= found_gap
    chances = unratable(study, construct, fit.data.segment_of)
    empty = chances > EMPTY_ABOVE
    values, lower, upper = (
        np.where(empty, np.nan, part.T).T for part in (fit.values, fit.lower, fit.upper)
    )
    return Label(construct, values, lower, upper, False, fit, n_answers, chances, has_gap)


def _centred(values: Floats) -> Floats:
    finite = np.isfinite(values)
    return np.where(finite, values - (values[finite].mean() if finite.any() else 0), 0)


def _resemblance(values: Floats, other: Floats | None) -> int:
    if other is None:
        return 0
    return int(np.sign(_centred(values)[: len(other)] @ _centred(other)))


def _skew(values: Floats) -> int:
    """With nothing else to go by, rare extremes point up, so that all methods tend to agree."""
    return int(np.sign((_centred(values) ** 3).sum()))
