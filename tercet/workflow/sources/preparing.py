"""Turning a study's videos into items and cached frames, and mending the cache."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import MIN_ITEMS, Study
from tercet.workflow.sources.cache import delete_unused, refuse_rebuilding_a_pack
from tercet.workflow.sources.table import source_of
from tercet.workflow.sources.video import MissingVideoError


def videos_to_prepare(study_path: Path, study: Study) -> list[int]:
    sources = enumerate(map(source_of, study.videos))
    return [index for index, source in sources if not source.is_ready(study_path, study, index)]


def prepare(store: StudyStore, progress: Progress = no_progress) -> list[str]:
    """Sample what is not sampled, and rebuild lost frames. Returns notes on damaged video.

    Items join the study as their frames reach the disk, so annotating can start early.
    """
    pending, clip_s = videos_to_prepare(store.path, store.study), store.study.settings.clip_s
    if pending:
        refuse_rebuilding_a_pack(store.path, store.study)
    videos = [store.study.videos[index] for index in pending]
    lengths = np.nan_to_num([video.duration_s for video in videos], nan=60.0).clip(min=1)
    bounds = np.cumsum([0, *lengths]) / max(lengths.sum(), 1)
    notes = []
    for step, (index, video) in enumerate(zip(pending, videos, strict=True)):
        try:
            reporting = part_of(progress, bounds[step], bounds[step + 1])
            warnings = source_of(video).prepare(store, index, reporting)
        except InputError as error:
            if not isinstance(error, MissingVideoError):
                before = store.study
                after = store.update(partial(_without_unusable, index=index))
                delete_unused(store.path, before, after)
            raise
        notes += [f"{video.name}: {warning}" for warning in warnings]
    if store.study.settings.clip_s != clip_s:  # clips were switched on meanwhile
        notes += prepare(store, progress)
    if pending and store.study.n_items < MIN_ITEMS:
        raise InputError(
            f"The video is too short: it gives {store.study.n_items} of the {MIN_ITEMS} frames "
            "that one question needs. Raise the rate, or choose a longer part."
            if not videos[0].segments
            else f"One question needs {MIN_ITEMS} segments, and there are {store.study.n_items}."
        )
    return notes


def _without_unusable(study: Study, index: int) -> Study:
    """Drop a video that gave no frame, so that it does not block the study each time it opens."""
    if study.items_of(index).start < study.n_items:
        return study
    return replace(study, videos=study.videos[:index] + study.videos[index + 1 :])
