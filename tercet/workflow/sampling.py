"""Turning a study's videos into items and cached frames, and mending the cache."""

import math
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tercet.errors import InputError
from tercet.io.frames import extract_frames
from tercet.io.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import ITEM, MAX_ITEMS, Floats, Study, Table, joined
from tercet.workflow.exchange.item_names import with_item_names
from tercet.workflow.images import cache_images
from tercet.workflow.media import (
    MissingVideoError,
    frames_are_cached,
    refuse_rebuilding_a_pack,
    video_file,
    video_folder,
)
from tercet.workflow.playback import ensure_copy, lacks_clips

MIN_ITEMS = 3
_SAVE_EVERY_S = 2.0
_CLIPS_SHARE = 0.75  # of the time that a video takes


def videos_to_prepare(study_path: Path, study: Study) -> list[int]:
    return [
        index
        for index, video in enumerate(study.videos)
        if video.source != "items"
        and (_lacks_frames(study_path, study, index) or lacks_clips(study_path, study, index))
    ]


def _lacks_frames(study_path: Path, study: Study, index: int) -> bool:
    return not (study.videos[index].complete and frames_are_cached(study_path, study, index))


def prepare(store: StudyStore, progress: Progress = no_progress) -> list[str]:
    """Sample what is not sampled, and rebuild lost frames. Returns notes on damaged video.

    Items join the study as their frames reach the disk, so annotating can start early.
    """
    pending = videos_to_prepare(store.path, store.study)
    if pending:
        refuse_rebuilding_a_pack(store.path, store.study)
    videos = [store.study.videos[index] for index in pending]
    lengths = np.nan_to_num([video.duration_s for video in videos], nan=60.0).clip(min=1)
    bounds = np.cumsum([0, *lengths]) / max(lengths.sum(), 1)
    notes = []
    for step, (index, video) in enumerate(zip(pending, videos, strict=True)):
        warnings = _sample(store, index, part_of(progress, bounds[step], bounds[step + 1]))
        notes += [f"{video.name}: {warning}" for warning in warnings]
    for index in range(len(store.study.videos)):  # clips may have been switched on meanwhile
        if lacks_clips(store.path, store.study, index):
            ensure_copy(store.path, store.study, index, progress)
    if pending and store.study.n_items < MIN_ITEMS:
        raise InputError(
            f"The video is too short: it gives {store.study.n_items} of the {MIN_ITEMS} frames "
            "that one question needs. Raise the rate, or choose a longer part."
        )
    return notes


def _sample(store: StudyStore, index: int, progress: Progress) -> tuple[str, ...]:
    video, saved_at = store.study.videos[index], time.monotonic()

    def add_frames(source_times: Floats) -> None:
        nonlocal saved_at
        if not video.complete and time.monotonic() - saved_at > _SAVE_EVERY_S:
            store.update(lambda study: _with_samples(study, index, source_times))
            saved_at = time.monotonic()

    try:
        if video.source == "images":
            names = cache_images(store.path, store.study, index, progress)
            store.update(lambda study: _with_images(study, index, names))
            return ()
        # Clips come first, so that every item that joins the study can be played.
        if lacks_clips(store.path, store.study, index):
            ensure_copy(store.path, store.study, index, part_of(progress, 0, _CLIPS_SHARE))
            if not _lacks_frames(store.path, store.study, index):
                return ()
            progress = part_of(progress, _CLIPS_SHARE, 1)
        result = extract_frames(
            video_file(store.path, video),
            video_folder(store.path, store.study, index),
            store.study.settings.rate,
            video.start_s,
            video.end_s,
            progress,
            add_frames,
        )
    except InputError as error:
        if not isinstance(error, MissingVideoError):
            store.update(lambda study: _without_unusable(study, index))
        raise
    if not video.complete:
        found = {"duration_s": result.duration_s, "notes": "\n".join(result.warnings)}
        store.update(
            lambda study: _with_samples(study, index, result.source_times, complete=True, **found)
        )
    return result.warnings


def _with_samples(study: Study, index: int, source_times: Floats, **changes: Any) -> Study:
    """Append the video's samples that the study lacks. Existing items never change."""
    video, known = study.videos[index], study.items_of(index)
    samples = np.arange(len(known), len(source_times))
    if known.stop < study.n_items:
        samples = samples[:0]  # later items are numbered already, and answers refer to them
    if study.n_items + len(samples) > MAX_ITEMS:
        raise InputError(f"A study holds at most {MAX_ITEMS:,} frames. Lower the rate.")
    items = sampled_items(index, video.start_s + samples / study.settings.rate, study.settings.rate)
    items["source_time_s"] = source_times[len(known) :][: len(samples)]
    videos = (*study.videos[:index], replace(video, **changes), *study.videos[index + 1 :])
    names = study.item_names + ("",) * len(samples) if study.item_names else ()
    return replace(study, videos=videos, items=joined(study.items, items), item_names=names)


def _with_images(study: Study, index: int, names: list[str]) -> Study:
    if study.videos[index].complete:
        return study
    study = _with_samples(study, index, np.full(len(names), np.nan), complete=True)
    return with_item_names(study, dict(zip(study.items_of(index), names, strict=False)))


def sampled_items(video: int, times: Floats, rate: float) -> Table:
    """Items at `times`, each standing for the time that is nearer to it than to the next."""
    items = np.empty(len(times), ITEM)
    items["video"], items["time_s"], items["source_time_s"] = video, times, math.nan
    items["start_s"], items["end_s"] = (times - 0.5 / rate).clip(min=0), times + 0.5 / rate
    return items


def _without_unusable(study: Study, index: int) -> Study:
    """A video that gave no frame must not block the study each time it opens."""
    if study.items_of(index).start < study.n_items:
        return study
    return replace(study, videos=study.videos[:index] + study.videos[index + 1 :])
