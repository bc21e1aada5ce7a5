"""What a study holds, without fitting anything."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from tercet.engine.results.fit import LEAST_PRECISION
from tercet.engine.results.panel import Z_90
from tercet.io.study.file import saved_version
from tercet.study import SavedLabel, Study, select
from tercet.words import clock
from tercet.workflow.kinds.table import task_name
from tercet.workflow.results.direction import direction_answers, direction_of
from tercet.workflow.results.effort import answers_to_expect
from tercet.workflow.setup.people import excluded_names
from tercet.workflow.sources.table import missing_videos


def summarise(path: Path, study: Study) -> dict[str, Any]:
    answers = study.real_answers
    by_annotator = np.bincount(answers["annotator"], minlength=len(study.annotators)).tolist()
    missing = [] if study.packed_for else missing_videos(path, study)  # a pack needs none
    return {
        "name": study.name,
        "format_version": saved_version(path),
        "n_items": study.n_items,
        "n_answers": len(answers),
        "n_annotators": int(np.count_nonzero(by_annotator)),
        "rate": study.settings.rate,
        "expected_answers": answers_to_expect(study),
        "videos": [
            {
                "name": video.name,
                "path": video.path,
                "n_items": len(study.items_of(index)),
                "complete": video.complete,
                "missing": video in missing,
                "notes": video.notes.splitlines(),
            }
            for index, video in enumerate(study.videos)
        ],
        "constructs": [
            {
                "name": construct.name,
                "questions": task_name(construct),
                "n_answers": study.answer_count(index),
                "direction": direction_source(study, index),
                "excluded": excluded_names(study, index),
            }
            for index, construct in enumerate(study.constructs)
        ],
        "annotators": [
            {"name": person.name, "n_answers": count, "excluded": person.excluded}
            for person, count in zip(study.annotators, by_annotator, strict=True)
        ],
        "imports": [
            {"file": each.name, "n_answers": int(np.sum(study.answers["batch"] == each.batch))}
            for each in study.imports
        ],
    }


def direction_source(study: Study, construct: int) -> str:
    """How the direction is known: "set" by the lead, from "answers", or it is "unknown"."""
    if len(direction_answers(study, construct)):
        return "set"
    for saved in study.labels:
        is_curve = saved.construct == construct and saved.values.ndim == 1
        if is_curve and _has_shape(saved) and direction_of(study, construct, saved.values)[1]:
            return "answers"
    return "unknown"


def _has_shape(saved: SavedLabel) -> bool:
    """The opposite of `Fit.imprecise`, judged by the band. A label with no band passes."""
    known = np.isfinite(saved.lower)
    if not known.any():
        return True
    signal = saved.values[known].var()
    noise = np.mean((saved.upper - saved.lower)[known] ** 2) / (2 * Z_90) ** 2
    return bool(signal >= LEAST_PRECISION * (signal + noise))


def video_remarks(video: dict[str, Any]) -> list[str]:
    """What is the matter with one of the summary's videos, if anything."""
    remarks = [] if video["complete"] else ["Not fully sampled yet"]
    if video["missing"]:
        remarks.append(f"No longer at {video['path']}")
    return remarks + video["notes"]


def video_figures(study: Study, construct: int) -> list[tuple[str, str, str, str]]:
    """Each video's length, rate and items, and the share of those that answers have compared."""
    answers, rate = study.real_answers, study.settings.rate
    compared = study.times_shown(select(answers, answers["construct"] == construct)) > 0
    compared[study.skipped] = True
    rows = []
    for index, video in enumerate(study.videos):
        run = study.items_of(index)
        length = min(video.duration_s, video.end_s) - video.start_s
        sampled = video.ordered and not video.segments
        length = len(run) / rate if sampled and not math.isfinite(length) else length
        duration = clock(length) if math.isfinite(length) else ""
        share = f"{math.floor(100 * compared[run.start : run.stop].mean())}%" if run else ""
        rows.append((duration, f"{rate:g} Hz" if sampled else "", f"{len(run):,}", share))
    return rows
