"""Every source of items, and what a study's sources allow."""

from collections.abc import Sequence
from pathlib import Path

from tercet.io.media.streams import VIDEO_SUFFIXES
from tercet.study import MIN_ITEMS, Study, Video
from tercet.workflow.sources.bare import BareItems
from tercet.workflow.sources.images import IMAGE_SUFFIXES, Images, files_in
from tercet.workflow.sources.source import Source
from tercet.workflow.sources.video import VideoFile

SOURCES = {source.name: source for source in (VideoFile(), Images(), BareItems())}


def source_of(video: Video) -> Source:
    return SOURCES[video.source]


def has_pictures(study: Study) -> bool:
    """Whether there is something to show for every item, and so whether one can annotate."""
    return all(source_of(video).has_pictures for video in study.videos)


def is_all_film(study: Study) -> bool:
    return all(source_of(video).plays for video in study.videos)


def missing_videos(study_path: Path, study: Study) -> list[Video]:
    return [video for video in study.videos if source_of(video).is_missing(study_path, video)]


def sources_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for its videos, unless it has the images for a study."""
    found: list[Path] = []
    for path in paths:
        videos = path.is_dir() and len(files_in(path, IMAGE_SUFFIXES)) < MIN_ITEMS
        found += (videos and files_in(path, VIDEO_SUFFIXES)) or [path]
    return found
