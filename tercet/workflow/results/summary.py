"""What a study holds."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tercet.io.study.file import saved_version
from tercet.progress import Progress, no_progress
from tercet.study import Study, select
from tercet.words import clock
from tercet.workflow.kinds.table import task_name
from tercet.workflow.results.direction import direction_source, evident_source
from tercet.workflow.results.effort import answers_to_expect
from tercet.workflow.results.labels import fit_label
from tercet.workflow.setup.people import excluded_names
from tercet.workflow.sources.table import missing_videos


def summarise(
    path: Path, study: Study, direction: Callable[[Study, int], str | None] | None = None
) -> dict[str, Any]:
    """`direction` replaces `known_direction`, for a caller that cannot wait for a fit."""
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
                "direction": (direction or known_direction)(study, index),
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


def known_direction(study: Study, construct: int, progress: Progress = no_progress) -> str:
    """How the direction of the exported label is known. It is fitted only if nothing else tells."""
    evident = evident_source(study, construct)
    return evident or direction_source(study, fit_label(study, construct, progress=progress))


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
