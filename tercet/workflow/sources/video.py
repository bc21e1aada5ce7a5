"""A video or sound file: sampled at even steps, and played from a copy."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError, UnsettledError
from tercet.io.media.frames import extract_frames, fingerprint
from tercet.io.media.playback import PlaybackCopy, find_copy, make_copy
from tercet.io.media.streams import MEDIA_SUFFIXES, Box, Sound, read_media, read_streams, refusal
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress, part_of
from tercet.study import MAX_ITEMS, Study, Video
from tercet.study.codes import digest
from tercet.words import counted
from tercet.workflow.sources.cache import copy_folder, has_all_frames, path_from_study, video_folder
from tercet.workflow.sources.items import with_samples
from tercet.workflow.sources.source import Source, timed_identities

_SAVE_EVERY_S = 2.0
_CLIPS_SHARE = 0.75  # of the time that preparing a video takes
# The Review page may ask for a copy while the study is being prepared.
_making = threading.Lock()


class VideoFile(Source):
    name = "video"
    has_pictures = shows = plays = True

    def takes(self, file: Path, segmented: bool) -> bool:
        return not (file.is_dir() or segmented or isinstance(read_media(file), Sound))

    def identified(self, file: Path, draft: Video) -> Video:
        media = read_media(file)
        if box := Box.parsed(draft.crop):
            box.check(file, *read_streams(file).display_size)
        if not 0 <= draft.channel <= sum(media.tracks):
            has = counted(sum(media.tracks), "channel") if media.tracks else "no sound"
            raise refusal(file, f"it has {has}, so there is no channel {draft.channel}")
        if isinstance(media, Sound) or media.states_rate:
            draft = replace(draft, fps=0.0)
        elif not draft.fps:
            problem = f"{file.name} does not state its frame rate."
            raise UnsettledError(f"{problem} How many frames has it a second?", "--fps")
        found: Any = {"duration_s": media.duration_s, "fingerprint": fingerprint(file)}
        return replace(draft, name=draft.name or file.stem, ordered=True, **found)

    def identities(self, study: Study, index: int) -> list[str]:
        return timed_identities(content_of(study.videos[index]), study, index)

    def is_ready(self, study_path: Path, study: Study, index: int) -> bool:
        if study.settings.clip_s and as_played(study_path, study, index) is None:
            return False
        if not self.shows or (study.packed_for and study.settings.channels == "sound"):
            return study.videos[index].complete
        return has_all_frames(study_path, study, index)

    def is_missing(self, study_path: Path, video: Video) -> bool:
        places = (video.path, Path(video.path).name)
        return not any((study_path.parent / place).is_file() for place in places)

    def prepare(self, store: StudyStore, index: int, progress: Progress) -> tuple[str, ...]:
        path, study, saved_at = store.path, store.study, time.monotonic()
        video = study.videos[index]

        def add_frames(source_times: Floats) -> None:
            nonlocal saved_at
            if not video.complete and time.monotonic() - saved_at > _SAVE_EVERY_S:
                store.update(lambda old: with_samples(old, index, source_times))
                saved_at = time.monotonic()

        # Clips come first, so that every item that joins the study can be played.
        if study.settings.clip_s and as_played(path, study, index) is None:
            ensure_played(path, study, index, part_of(progress, 0, _CLIPS_SHARE))
            if has_all_frames(path, study, index):
                return ()
            progress = part_of(progress, _CLIPS_SHARE, 1)
        file, folder = video_file(path, video), video_folder(path, study, index)
        rate, crop = study.settings.rate, Box.parsed(video.crop)
        result = extract_frames(
            file, folder, rate, video.start_s, video.end_s, progress, add_frames, video.fps, crop
        )
        if not video.complete:
            found = {"duration_s": result.duration_s, "notes": "\n".join(result.warnings)}
            store.update(
                lambda old: with_samples(old, index, result.source_times, complete=True, **found)
            )
        return result.warnings

    def played(self, study: Study, item: int) -> tuple[float, float]:
        time_s, half_s = float(study.items["time_s"][item]), study.settings.clip_s / 2
        return time_s - half_s, time_s + half_s


def content_of(video: Video) -> str:
    """An id for a file with its crop and channel, whatever range or rate is sampled."""
    choices = f"{video.crop} channel {video.channel}" if video.channel else video.crop
    return (digest(f"{video.fingerprint} {choices}") if choices else video.fingerprint)[:8]


def copy_of(study_path: Path, study: Study, video: int) -> PlaybackCopy | None:
    return find_copy(copy_folder(study_path, study, video))


def as_played(study_path: Path, study: Study, video: int) -> PlaybackCopy | None:
    """The copy as annotators get it, which may be muted or without its picture."""
    return find_copy(copy_folder(study_path, study, video), study.settings.channels)


def ensure_played(study_path: Path, study: Study, video: int, progress: Progress) -> PlaybackCopy:
    copy = ensure_copy(study_path, study, video, progress)
    if study.settings.channels == "sound" and not copy.has_sound:
        raise InputError(
            f'"{study.videos[video].name}" has no sound, and the study is set to play sound alone.'
        )
    return copy


def ensure_copy(
    study_path: Path, study: Study, video: int, progress: Progress = no_progress
) -> PlaybackCopy:
    """The video's copy, made now if need be. It holds only the part that the study samples."""
    source, folder = study.videos[video], copy_folder(study_path, study, video)
    while not _making.acquire(timeout=0.1):
        progress(math.nan)
    try:
        return find_copy(folder) or make_copy(
            video_file(study_path, source),
            folder,
            source.start_s,
            source.end_s,
            progress,
            source.fps,
            Box.parsed(source.crop),
            source.channel,
        )
    finally:
        _making.release()


class MissingVideoError(InputError):
    def __init__(self, video: Video, expected_at: Path) -> None:
        super().__init__(
            f'The video "{video.name}" is no longer at {expected_at}, or has changed. '
            "Show Tercet where it is now with Study > Find moved videos, or the relink command."
        )


def video_file(study_path: Path, video: Video) -> Path:
    """Find the video by its fingerprint, where it was or beside the study."""
    expected = (study_path.parent / video.path).resolve()
    for candidate in (expected, study_path.parent / expected.name):
        if candidate.is_file() and fingerprint(candidate) == video.fingerprint:
            return candidate
    raise MissingVideoError(video, expected)


def relink(
    store: StudyStore, places: Sequence[Path], progress: Progress = no_progress
) -> list[str]:
    """Find the study's videos by content among files and folders. Returns the names found."""
    found = {}
    for file in _videos_in(places):
        progress(math.nan)
        with suppress(InputError):  # an unreadable file is none of the study's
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


def _videos_in(places: Sequence[Path]) -> Iterator[Path]:
    for place in places:
        if place.is_dir():
            files = (file for file in place.rglob("*") if file.suffix.lower() in MEDIA_SUFFIXES)
            yield from filter(Path.is_file, files)
        elif place.is_file():
            yield place
        else:
            raise InputError(f"There is no file or folder {place}.")


USUAL_CLIP_S = 3.0


class SoundFile(VideoFile):
    """A sound file: clips around evenly spaced moments, with nothing to show."""

    name, shows = "audio", False

    def takes(self, file: Path, segmented: bool) -> bool:
        return not (file.is_dir() or segmented) and isinstance(read_media(file), Sound)

    def prepare(self, store: StudyStore, index: int, progress: Progress) -> tuple[str, ...]:
        video, rate = store.study.videos[index], store.study.settings.rate
        end_s = ensure_copy(store.path, store.study, index, progress).end_s
        # An encoder pads the end with a little silence, which is no moment of its own.
        end_s = video.duration_s if 0 < end_s - video.duration_s < 0.1 else end_s
        count = math.ceil((end_s - video.start_s - 0.05) * rate)
        times = video.start_s + np.arange(min(count, MAX_ITEMS + 1)) / rate
        note = ""
        if end_s + 1 < video.end_s and end_s + 1 < video.duration_s:
            note = f"It ends at {end_s:.1f} s, though it should run for {video.duration_s:.1f} s."
        if not video.complete:
            store.update(lambda old: with_samples(old, index, times, complete=True, notes=note))
        return (note,) if note else ()
