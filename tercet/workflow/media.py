"""Where a study's videos and cached frames are, also after a move."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import copy_file, explaining_write_errors
from tercet.io.frames import frame_path
from tercet.io.playback import PLAYBACK_FILES
from tercet.io.store import StudyStore
from tercet.io.streams import VIDEO_SUFFIXES
from tercet.progress import Progress, no_progress
from tercet.study import Study, Video

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp"})


class MissingVideoError(InputError):
    def __init__(self, video: Video, expected_at: Path) -> None:
        super().__init__(
            f'The video "{video.name}" is no longer at {expected_at}, or has changed. '
            "Show Tercet where it is now with Study > Find moved videos, or the relink command."
        )


def media_folder(study_path: Path) -> Path:
    return study_path.with_suffix(".media")


def video_folder(study_path: Path, study: Study, video: int) -> Path:
    """All that is cached for one video. Another sampling of it gets another folder."""
    return media_folder(study_path) / f"{study.videos[video].key}-{study.settings.rate:g}hz"


def frame_file(study_path: Path, study: Study, item: int) -> Path:
    video = int(study.items["video"][item])
    return frame_path(video_folder(study_path, study, video), item - study.items_of(video).start)


def has_pictures(study: Study) -> bool:
    """Whether there is something to show for every item, and so whether one can annotate."""
    return all(video.source != "items" for video in study.videos)


def frames_are_cached(study_path: Path, study: Study, video: int) -> bool:
    folder = video_folder(study_path, study, video)
    present = set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208
    n_frames = len(study.items_of(video))
    return all(frame_path(Path(), index).name in present for index in range(n_frames))


def path_from_study(study_path: Path, file: Path) -> str:
    folder, file = study_path.resolve().parent, file.resolve()
    on_one_drive = folder.drive == file.drive
    return Path(os.path.relpath(file, folder) if on_one_drive else file).as_posix()


def refuse_rebuilding_a_pack(study_path: Path, study: Study) -> None:
    """A pack's annotator has no video to rebuild its pictures from."""
    if study.packed_for:
        raise InputError(
            f"The pack's pictures are missing from {media_folder(study_path).name}. Copy the "
            "pack's whole folder, and keep this file in it: it holds your answers."
        )


def video_file(study_path: Path, video: Video) -> Path:
    """The video where it was, or beside the study. Never another file of the same name."""
    from tercet.io.video import fingerprint

    expected = (study_path.parent / video.path).resolve()
    for candidate in (expected, study_path.parent / expected.name):
        if candidate.is_file() and fingerprint(candidate) == video.fingerprint:
            return candidate
    raise MissingVideoError(video, expected)


def missing_videos(study_path: Path, study: Study) -> list[Video]:
    """A quick look that reads no video."""
    return [
        video
        for video in study.videos
        if video.source == "video"
        and not (study_path.parent / video.path).is_file()
        and not (study_path.parent / Path(video.path).name).is_file()
    ]


def relink(
    store: StudyStore, places: Sequence[Path], progress: Progress = no_progress
) -> list[str]:
    """Find the study's videos by content among files and folders. Returns the names found."""
    from tercet.io.video import fingerprint

    found = {}
    for file in _videos_in(places):
        progress(math.nan)
        with suppress(InputError):  # a stranger's unreadable file is not one of ours
            found[fingerprint(file)] = file
    names = [video.name for video in store.study.videos if video.fingerprint in found]
    if not names:
        where = ", ".join(map(str, places))
        raise InputError(f"None of the study's videos is in {where}: their content differs.")

    def relinked(video: Video) -> Video:
        if video.fingerprint not in found:
            return video
        return replace(video, path=path_from_study(store.path, found[video.fingerprint]))

    store.update(lambda study: replace(study, videos=tuple(map(relinked, study.videos))))
    return names


def seen_from(new_path: Path, old_path: Path, study: Study) -> Study:
    """The study with its videos' paths as they read from another folder."""
    videos = (
        replace(video, path=path_from_study(new_path, old_path.parent / video.path))
        if video.path
        else video
        for video in study.videos
    )
    return replace(study, videos=tuple(videos))


def copy_media(
    old_path: Path, new_path: Path, progress: Progress = no_progress, playback: bool = True
) -> None:
    """Give the study at `new_path` the cached files that it lacks and the other one has."""
    source, target = media_folder(old_path), media_folder(new_path)
    files = [file for file in source.rglob("[!.]*") if file.is_file()]
    files = [file for file in files if playback or file.name not in PLAYBACK_FILES]
    for count, file in enumerate(files):
        progress(count / len(files))
        copy = target / file.relative_to(source)
        if not copy.exists():
            with explaining_write_errors(copy):
                copy.parent.mkdir(parents=True, exist_ok=True)
            copy_file(file, copy)


def _videos_in(places: Sequence[Path]) -> Iterator[Path]:
    for place in places:
        if place.is_dir():
            files = (file for file in place.rglob("*") if file.suffix.lower() in VIDEO_SUFFIXES)
            yield from filter(Path.is_file, files)
        elif place.is_file():
            yield place
        else:
            raise InputError(f"There is no file or folder {place}.")
