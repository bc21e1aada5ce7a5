"""Adding videos, sound files and folders of images to a study."""

import itertools
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.media.streams import Sound, Streams
from tercet.progress import Progress, no_progress
from tercet.study import MAX_ITEMS, MAX_NAME_LENGTH, Construct, Removed, Study, Video, name_key
from tercet.study.codes import number_for
from tercet.study.history import edited
from tercet.study.removing import readmitting
from tercet.workflow.setup.settings import MAX_CLIP_S, check_design, check_settings
from tercet.workflow.sources.cache import path_from_study
from tercet.workflow.sources.part import Part, cut_to_segments, media_of
from tercet.workflow.sources.table import SOURCES
from tercet.workflow.sources.video import USUAL_CLIP_S

MAX_FPS = 5_000


def with_videos(
    study: Study, study_path: Path, sources: Sequence[Path | Part], progress: Progress = no_progress
) -> Study:
    """The study with these sources added. They give no items until `prepare` has run."""
    parts = [Part(each) if isinstance(each, Path) else each for each in sources]
    parts = cut_to_segments([_checked(part) for part in parts])
    videos = {video.key: video for video in study.videos}
    taken = {name_key(video.name) for video in study.videos}
    moment = next_moment(study.videos)
    media = media_of([part.file for part in parts], progress)
    for step, part in enumerate(parts):
        video = _identified(study_path, part)
        # The same segments may be there without a speaker, as an earlier release added them.
        if twin := videos.get(video.key) or videos.get(replace(video, speaker="").key):
            raise InputError(
                f'{part.file} is already in the study, as "{twin.name}". Nothing was added.'
            )
        # Cameras give every card's first file the same name.
        names = itertools.chain([video.name], (f"{video.name} ({n})" for n in itertools.count(2)))
        name = next(name for name in names if name_key(name) not in taken)
        taken.add(name_key(name))
        videos[video.key] = replace(video, name=name, added_at=moment + step / 1000)
    clip_s = study.settings.clip_s or usual_clip(parts, media)
    settings = check_settings(edited(study.settings, clip_s=clip_s))
    counts = [p.n_items(media[p.file].duration_s, settings.rate) for p in parts if p.file in media]
    expected = study.n_items + np.nansum(counts)
    if expected > MAX_ITEMS:
        raise InputError(
            f"That makes about {expected:,.0f} frames, and a study holds at most "
            f"{MAX_ITEMS:,}. Lower the rate, or set a start and an end."
        )
    study = readmitting(study, Removed.VIDEO, [number_for(key) for key in videos])
    return check_design(replace(study, videos=tuple(videos.values()), settings=settings))


def next_moment(records: Sequence[Video | Construct]) -> float:
    """Now, or just after the newest record if the clock was put back. Merges sort by this time."""
    return max([time.time(), *(record.added_at + 0.001 for record in records)])


def _checked(part: Part) -> Part:
    if not 0 <= part.start_s < part.end_s:
        raise InputError(f"The start ({part.start_s:g} s) must be 0 or more, and before the end.")
    if not 0 <= part.fps <= MAX_FPS:
        raise InputError(f"The frame rate must be above 0, and at most {MAX_FPS:,}.")
    return part


def _identified(study_path: Path, part: Part) -> Video:
    source = next(each for each in SOURCES.values() if each.takes(part.file, bool(part.segments)))
    draft = Video(
        " ".join(part.name.split())[:MAX_NAME_LENGTH],
        source.name,
        path_from_study(study_path, part.file),
        start_s=part.start_s,
        end_s=part.end_s,
        fps=part.fps,
        crop=str(part.crop or ""),
        channel=part.channel,
        speaker=part.speaker,
        segments="whole" if part.segments else "",
        pending=json.dumps(part.segments) if part.segments else "",
        ordered=part.ordered,
    )
    return source.identified(part.file, draft)


def usual_clip(parts: Sequence[Part], media: Mapping[Path, Streams | Sound]) -> float:
    """The default clip length: 0 for stills, and for segments their mean, to estimate effort."""
    parts = [part for part in parts if part.file in media]
    if any(isinstance(media[part.file], Sound) and not part.segments for part in parts):
        return USUAL_CLIP_S
    lengths = [each for part in parts for each in part.lengths(media[part.file].duration_s)]
    if not lengths:
        return 0.0
    mean = np.nan_to_num(lengths, nan=USUAL_CLIP_S, posinf=USUAL_CLIP_S).mean()
    return round(float(np.clip(mean, 0.1, MAX_CLIP_S)), 1)
