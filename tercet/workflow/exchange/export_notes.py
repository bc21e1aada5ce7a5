"""What someone who uses an exported label needs to know about it."""

import numpy as np

from tercet.engine.results.panel import Z_90
from tercet.study import Study
from tercet.words import counted, listed
from tercet.workflow.label import Label
from tercet.workflow.results.effort import figure_in_words, remedy_in_words
from tercet.workflow.results.labels import undirected_runs
from tercet.workflow.results.places import stretches_in_words


def label_notes(study: Study, label: Label) -> list[str]:
    name, notes = study.constructs[label.construct].name, []
    if not label.direction_known and label.values.ndim == 1:
        notes.append(
            f'The direction of "{name}" is unknown, so its label may be upside down. '
            "Set it on the Review page, or with the direction command."
        )
    target = study.settings.target_reliability
    if label.fit.panel and not label.precision >= target:
        notes.append(f'"{name}" has not reached a precision of {target:g}: it needs more answers.')
    if label.reliability < target and (remedy := remedy_in_words(study, label)):
        notes.append(
            f'"{name}" has a reliability of {figure_in_words(label.reliability)}. {remedy}'
        )
    if len(label.runs) > 1:
        notes += _own_scales(study, label)
    if count := int(label.unratable.sum()):
        notes.append(
            f'"{name}" is empty for {counted(count, "item")}, skipped or not ratable: '
            f"{stretches_in_words(study, label.unratable)}."
        )
    unplaced = np.isnan(label.values.reshape(study.n_items, -1)[:, 0]) & ~label.unratable
    if n_empty := int(unplaced.sum()):
        notes.append(
            f'"{name}" is empty for {n_empty:,} of {study.n_items:,} items: '
            "the answers do not place them."
        )
    return notes


def elan_range(label: Label) -> str:
    values = np.concatenate([label.values, label.lower, label.upper, [0]])
    low, high = np.floor(np.nanmin(values)), np.ceil(np.nanmax(values))
    return (
        "ELAN gives a new track the range 0 to 100, in which the label looks flat. Under Configure "
        f'Tracks, set its range from {low:g} to {high:g}, and leave "Continuous Rate" off.'
    )


def _own_scales(study: Study, label: Label) -> list[str]:
    notes, vague = ["Each video has its own scale: do not compare values between videos."], []
    for run in label.runs:
        values, sd = label.values[run], (label.upper - label.lower)[run] / (2 * Z_90)
        if np.isfinite(sd).any() and np.nanvar(values) < np.nanmean(sd**2):
            vague.append(study.videos[study.items["video"][run.start]].name)
    if open_runs := undirected_runs(label):
        names = [study.videos[study.items["video"][run.start]].name for run in open_runs]
        notes.append(
            f"Triplets alone cannot tell which way up these are: {listed(names, 8)}. Their bands "
            'stay wide until people have answered some "which shows more?" questions about them.'
        )
    elif vague:
        name = study.constructs[label.construct].name
        notes.append(f'The answers do not settle the shape of "{name}" in: {listed(vague, 8)}.')
    return notes
