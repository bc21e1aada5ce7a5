"""Every source of items, and what a study's sources allow."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from tercet.io.media.streams import MEDIA_SUFFIXES
from tercet.study import MIN_ITEMS, Study, Video
from tercet.workflow.sources.images import IMAGE_SUFFIXES, Images, files_in
from tercet.workflow.sources.segments import SoundSegments, VideoSegments
from tercet.workflow.sources.source import BareItems, Source
from tercet.workflow.sources.video import SoundFile, VideoFile, as_played

_CLASSES = (VideoFile, SoundFile, VideoSegments, SoundSegments, Images, BareItems)
SOURCES = {source.name: source() for source in _CLASSES}


def source_of(video: Video) -> Source:
    return SOURCES[video.source]


def has_pictures(study: Study) -> bool:
    """Whether there is something to show for every item, and so whether one can annotate."""
    return all(source_of(video).has_pictures for video in study.videos)


def is_all_film(study: Study) -> bool:
    return all(video.source == VideoFile.name for video in study.videos)


def has_frames(study: Study) -> bool:
    return all(source_of(video).shows for video in study.videos)


def has_segment_text(study: Study) -> bool:
    segmented = (study.items_of(at) for at, video in enumerate(study.videos) if video.segments)
    return any(any(study.item_names[run.start : run.stop]) for run in segmented)


def recordings_of(study: Study) -> list[list[int]]:
    """The videos that have items, grouped by the file that they are speakers or parts of."""
    groups: dict[object, list[int]] = {}
    for index, video in enumerate(study.videos):
        if study.items_of(index):
            is_timed = video.ordered and source_of(video).plays
            groups.setdefault(video.fingerprint if is_timed else index, []).append(index)
    return list(groups.values())


def recording_name(videos: Sequence[Video]) -> str:
    """What to call the recording that these are all the videos of."""
    return videos[0].name if len(videos) == 1 else PurePosixPath(videos[0].path).stem


def sound_sample(study_path: Path, study: Study) -> int | None:
    """An item to check the sound by, if annotators will hear any."""
    for video in range(len(study.videos) if study.settings.clip_s else 0):
        copy, run = as_played(study_path, study, video), study.items_of(video)
        if copy and copy.has_sound and len(items := np.setdiff1d(run, study.skipped)):
            return int(items[len(items) // 2])
    return None


def missing_videos(study_path: Path, study: Study) -> list[Video]:
    return [video for video in study.videos if source_of(video).is_missing(study_path, video)]


def sources_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for its videos and sound files, unless it has the images for a study."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir() and len(files_in(path, IMAGE_SUFFIXES)) < MIN_ITEMS:
            found += files_in(path, MEDIA_SUFFIXES) or [path]
        else:
            found.append(path)
    return found
