"""From a study's answers to a construct's label, the right way up."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tercet.engine.method import Method
from tercet.engine.result import Fit
from tercet.engine.triplets import Triplets
from tercet.errors import InputError
from tercet.progress import Progress, no_progress
from tercet.study import Floats, Kind, Reason, SavedLabel, Study, Table, select, triplet_rows
from tercet.workflow.direction import direction_of
from tercet.workflow.sorting.sorts import as_groups, sort_answers

NO_SINGLE_LABEL = (
    'People sort "{}" by whatever they see, so it has no single label. '
    "Export or name its attributes on the Explore page, or with the attributes command."
)
SCALES = {"standard": "Mean 0, SD 1", "unit": "From 0 to 1"}


@dataclass(frozen=True, eq=False)
class Label:
    """A value per item with its 90% band. NaN marks what the answers do not support."""

    construct: int
    values: Floats
    lower: Floats
    upper: Floats
    direction_known: bool
    fit: Fit  # violations, reliability and annotators' noise
    n_answers: NDArray[np.int64]  # how many answers each item is in
    has_gap: bool = False  # sorts alone cannot tell how its two parts lie to each other

    def scaled(self, scale: str = "standard") -> Self:
        """To mean 0 and SD 1 ("standard"), or to run from 0 to 1 ("unit")."""
        if scale not in SCALES:
            raise InputError(f"The scale must be {' or '.join(SCALES)}, not {scale}.")
        known = self.values[np.isfinite(self.values).all(axis=tuple(range(1, self.values.ndim)))]
        if not known.size or not np.ptp(known):
            return self._mapped(np.nan, 0.0)
        # The axes of a map share one unit, or its distances would change.
        if scale == "standard":
            return self._mapped(1 / np.sqrt(known.var(axis=0).mean()), known.mean(axis=0))
        return self._mapped(1 / np.ptp(known, axis=0).max(), known.min(axis=0))

    def flipped(self) -> Self:
        return replace(self, values=-self.values, lower=-self.upper, upper=-self.lower)

    def _mapped(self, factor: float, origin: float | Floats) -> Self:
        values, lower, upper = (
            (part - origin) * factor for part in (self.values, self.lower, self.upper)
        )
        return replace(self, values=values, lower=lower, upper=upper)


def segments_of(study: Study) -> tuple[int, ...]:
    """The lengths of the runs of items that are in time order."""
    if not any(video.ordered for video in study.videos):
        return ()
    lengths: list[int] = []
    for index, video in enumerate(study.videos):
        if count := len(study.items_of(index)):
            lengths += [count] if video.ordered else [1] * count
    return tuple(lengths)


def triplets_of(study: Study, construct: int) -> Triplets:
    """The one path from a study to the engine. Annotator codes index `study.annotators`."""
    evidence = study.evidence(construct)
    if not study.constructs[construct].named:
        evidence = evidence[:0]  # they follow different attributes, which no one label describes
    rows, source, weights = implied_by(study, evidence)
    return Triplets.checked(
        rows,
        study.n_items,
        annotators=evidence["annotator"][source],
        random=evidence["reason"][source] != Reason.ACTIVE,
        weights=weights,
        segments=segments_of(study),
    )


def implied_by(
    study: Study, answers: Table
) -> tuple[NDArray[Any], NDArray[np.intp], Floats | None]:
    """The triplets that answers give or imply, in their order; each one's answer; and weights."""
    given = np.flatnonzero(answers["kind"] == Kind.TRIPLET)
    rows, sorts = triplet_rows(select(answers, given)), np.flatnonzero(answers["kind"] == Kind.SORT)
    if not len(sorts):
        return rows, given, None
    from tercet.engine.groups.as_triplets import label_triplets

    implied, sort, weights = label_triplets(as_groups(study, select(answers, sorts)))
    source = np.concatenate([given, sorts[sort]])
    order = np.argsort(source, kind="stable")
    weights = np.concatenate([np.ones(len(given)), weights])
    return np.concatenate([rows, implied])[order], source[order], weights[order]


def only_annotator(study: Study, annotator: int) -> Study:
    """The study as if one person alone had answered, even one who is excluded."""
    people = (
        replace(person, excluded=index != annotator)
        for index, person in enumerate(study.annotators)
    )
    return replace(study, annotators=tuple(people))


def fit_label(
    study: Study, construct: int, method: Method | None = None, progress: Progress = no_progress
) -> Label:
    """Fit from scratch. The same study always gives the same label."""
    from tercet.engine.fitting import fit_triplets

    if not study.constructs[construct].named:
        raise InputError(NO_SINGLE_LABEL.format(study.constructs[construct].name))
    method = method or Method(study.settings.method)
    fit = fit_triplets(triplets_of(study, construct), method, study.settings.seed, progress)
    return oriented(study, construct, fit, saved_values(study, construct))


def oriented(study: Study, construct: int, fit: Fit, last_seen: Floats | None) -> Label:
    """High end up where that is known. Otherwise the way up in which it was last seen."""
    label = _label_of(study, construct, fit)
    if fit.values.ndim > 1:
        return label
    sign, known = direction_of(study, construct, fit.values)
    if not known:
        sign = _resemblance(fit.values, last_seen) or sign or _skew(fit.values)
    label = replace(label, direction_known=known)
    return label.flipped() if sign < 0 else label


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
    n_answers, has_gap, asked = fit.n_answers, False, fit.data.weights == 1
    if not asked.all():
        from tercet.engine.groups.label_doubt import with_doubt

        sorts = as_groups(study, sort_answers(study.evidence(construct)))
        fit, has_gap = with_doubt(fit, sorts, int(asked.sum()))
        # A sort counts once for each of its items, however many triplets it implies.
        shown = np.concatenate([fit.data.rows[asked].ravel(), sorts.items])
        n_answers = np.bincount(shown, minlength=study.n_items)
    return Label(construct, fit.values, fit.lower, fit.upper, False, fit, n_answers, has_gap)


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
