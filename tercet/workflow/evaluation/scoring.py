"""Scoring a label against a known truth, by the paper's measures."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tercet.engine.answers.terms import TRIPLET
from tercet.engine.fitting.comparison import expected_violations_of
from tercet.engine.results.measures import correlation, violations
from tercet.engine.results.method import Method
from tercet.errors import InputError
from tercet.io.formats.columns import column_key
from tercet.io.formats.trace import Trace
from tercet.io.study.file import is_study
from tercet.io.study.recovery import read_whole
from tercet.progress import Progress, no_progress
from tercet.study import Study
from tercet.workflow.results.curves import (
    Agreement,
    agreement_of,
    agreement_with,
    curves_of,
    read_reference,
)
from tercet.workflow.results.evidence import evidence_of
from tercet.workflow.results.labels import fit_label
from tercet.workflow.results.trace_files import NO_HINTS, Hints, read_placed, single_series

_MIN_FRAMES = 3
_NOTABLE_GAIN = 0.01


@dataclass(frozen=True)
class Score:
    name: str
    agreement: Agreement  # with the truth
    violations: float = math.nan  # the share of a study's answers that this contradicts


@dataclass(frozen=True)
class Evaluation:
    """The label's score comes first, and then those of any curves or further columns."""

    scores: list[Score]
    notes: list[str]
    truth_violations: float = math.nan
    expected_violations: float = math.nan  # from the noise that the fit found


def evaluate_file(
    labelled: Path,
    truth: Path,
    construct: str | None = None,
    hints: Hints = NO_HINTS,
    method: Method | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Score `labelled`, which is a study or a table of values over time."""
    if is_study(labelled):
        study = read_whole(labelled)
        index = study.construct_index(construct)
        return _evaluate_study(study, index, truth, hints, method, progress)
    if method is not None:
        raise InputError(f"{labelled.name} is fitted already. A method is for a study.")
    labels = read_placed([labelled], None, hints, construct)
    truths = read_placed([truth], list(labels.by_video), hints, construct)
    truth_of = single_series(truths, truth, hints.column)
    pairs: dict[str, list[tuple[Trace, Trace]]] = {}
    for name, trace in truth_of.items():
        columns = labels.by_video[name]
        for one in [one for one in columns if column_key(one.name) == "label"] or columns:
            pairs.setdefault(one.name, []).append((one, trace))
    scores = [Score(name, agreement_of(series)) for name, series in pairs.items()]
    return Evaluation(scores, labels.notes + truths.notes + _remarks(scores[0], truth))


def _evaluate_study(
    study: Study,
    construct: int,
    truth_file: Path,
    hints: Hints,
    method: Method | None,
    progress: Progress,
) -> Evaluation:
    if method is not None and method.dimensions > 1:
        raise InputError("A truth has one dimension, and so must the label.")
    truth, over_time, notes = read_reference(study, construct, truth_file, hints)
    rows = evidence_of(study, construct).with_term(TRIPLET).rows
    series = {curve.name: curve.values for curve in curves_of(study, construct)}
    series.pop(truth.name, None)
    expected = math.nan
    if len(study.evidence(construct)):
        label = fit_label(study, construct, method, progress)
        if not label.direction_known and correlation(label.values, truth.values) < 0:
            label = label.flipped()
            notes.append("The label's direction is unknown, and it was turned over to be scored.")
        if n_empty := np.count_nonzero(np.isnan(label.values) & np.isfinite(truth.values)):
            notes.append(f"The label is empty at {n_empty:,} frames, which are not scored.")
        series.pop("label", None)
        series = {"label": label.values, **series}
        expected = expected_violations_of(label.fit)
    elif not series:
        raise InputError("There is nothing to score yet: answer some questions, or import answers.")
    scores = [
        Score(name, agreement_with(study, values, over_time), violations(values, rows))
        for name, values in series.items()
    ]
    notes += _remarks(scores[0], truth_file)
    return Evaluation(scores, notes, violations(truth.values, rows), expected)


def _remarks(score: Score, truth: Path) -> list[str]:
    found = score.agreement
    if found.frames < _MIN_FRAMES:
        raise InputError(
            f"The label and {truth.name} both have values at only {found.frames} times. "
            "Both must count seconds from the video's start."
        )
    if math.isnan(found.correlation):
        return ["The label or the truth is constant, so they have no correlation."]
    remarks = ["The label is upside down against the truth."] if found.correlation < 0 else []
    if abs(found.correlation_at_lag) > abs(found.correlation) + _NOTABLE_GAIN:
        remarks.append(f'"{score.name}" is out of step with the truth: {found.words}.')
    return remarks
