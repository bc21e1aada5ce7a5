"""Where a study's videos and cached frames are, also after a move."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from tercet.errors import InputError
from tercet.io.atomic import copy_file, explaining_write_errors
from tercet.io.media.frames import WRITES_IN_FLIGHT, frame_path
from tercet.io.media.playback import INDEX, PLAYBACK_FILES, SOUND, WAVEFORM
from tercet.io.study.file import media_folder
from tercet.progress import Progress, no_progress
from tercet.study import Settings, Study

_COPIES_A_STEP = 64


def video_folder(study_path: Path, study: Study, video: int) -> Path:
    """The folder of one video's frames. Another sampling of it gets another folder."""
    return _folder(study_path, study, study.videos[video].key)


def copy_folder(study_path: Path, study: Study, video: int) -> Path:
    """The folder of its playback copy, which is that of its frames unless it has a speaker."""
    return _folder(study_path, study, study.videos[video].copy_key)


def cached_folders(study_path: Path, study: Study) -> set[Path]:
    keys = (key for video in study.videos for key in (video.key, video.copy_key))
    return {_folder(study_path, study, key) for key in keys}


def delete_unused(study_path: Path, before: Study, after: Study) -> None:
    """Delete what is cached for the videos that the study no longer has."""
    for folder in cached_folders(study_path, before) - cached_folders(study_path, after):
        shutil.rmtree(folder, ignore_errors=True)


def _folder(study_path: Path, study: Study, key: str) -> Path:
    return media_folder(study_path) / f"{key}-{study.settings.rate:g}hz"


def frame_file(study_path: Path, study: Study, item: int) -> Path:
    video = int(study.items["video"][item])
    return frame_path(video_folder(study_path, study, video), item - study.items_of(video).start)


def has_all_frames(study_path: Path, study: Study, video: int) -> bool:
    folder = video_folder(study_path, study, video)
    present = set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208
    names = (frame_path(Path(), index).name for index in range(len(study.items_of(video))))
    return study.videos[video].complete and present.issuperset(names)


def path_from_study(study_path: Path, file: Path) -> str:
    folder, file = study_path.resolve().parent, file.resolve()
    on_one_drive = folder.drive == file.drive
    return Path(os.path.relpath(file, folder) if on_one_drive else file).as_posix()


def refuse_rebuilding_a_pack(study_path: Path, study: Study) -> None:
    """Raise for a pack, whose annotator has no video to rebuild its pictures from."""
    if study.packed_for:
        raise InputError(
            f"The pack's pictures are missing from {media_folder(study_path).name}. Copy the "
            "pack's whole folder, and keep this file in it: it holds your answers."
        )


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
    old_path: Path,
    new_path: Path,
    study: Study,
    progress: Progress = no_progress,
    only_asked: bool = False,
) -> None:
    """Give `study`, at `new_path`, the cached files of its own videos that the other place has.

    With `only_asked`, nothing goes along that annotators are not shown or played.
    """
    folders = cached_folders(old_path, study)
    files = [file for folder in folders for file in folder.glob("[!.]*") if file.is_file()]
    files = [file for file in files if not only_asked or _is_asked(file.name, study.settings)]

    def copy(file: Path) -> None:
        target = media_folder(new_path) / file.parent.name / file.name
        if not target.exists():
            with explaining_write_errors(target):
                target.parent.mkdir(parents=True, exist_ok=True)
            copy_file(file, target, cached=True)

    with ThreadPoolExecutor(WRITES_IN_FLIGHT) as pool:  # each mostly waits for the disk
        for first in range(0, len(files), _COPIES_A_STEP):
            progress(first / len(files))
            list(pool.map(copy, files[first : first + _COPIES_A_STEP]))


def _is_asked(name: str, settings: Settings) -> bool:
    if name == WAVEFORM or (name in PLAYBACK_FILES and not settings.clip_s):
        return False
    return name == INDEX or settings.channels in ("both", "sound" if name == SOUND else "picture")
