"""Starting a study, and adding videos and constructs to it."""

import itertools
import math
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tercet.errors import InputError
from tercet.io.study.file import SUFFIX, SUFFIXES
from tercet.io.study.folders import media_folder
from tercet.io.study.store import StudyStore
from tercet.progress import Progress, no_progress
from tercet.study import (
    MAX_ITEMS,
    MAX_NAME_LENGTH,
    Construct,
    Removed,
    Settings,
    Study,
    Video,
    name_key,
)
from tercet.study.codes import number_for
from tercet.study.removing import readmitting
from tercet.workflow.setup.settings import check_instructions, check_method, check_settings
from tercet.workflow.sources.bare import with_bare_items
from tercet.workflow.sources.cache import path_from_study, video_folder
from tercet.workflow.sources.table import SOURCES

MAX_FPS = 5_000


def new_study(
    path: Path,
    videos: Sequence[Path],
    constructs: Sequence[Construct],
    settings: Settings,
    start_s: float = 0.0,
    end_s: float = math.inf,
    n_items: int | None = None,
    ordered: bool | None = None,
    fps: float = 0.0,
) -> StudyStore:
    """Create the study file. Videos and folders give no items until `sampling.prepare` has run.

    By default `n_items` bare items are in time order, and a folder's images are not.
    """
    path = study_file_name(path)
    study = Study(name=path.stem, settings=check_settings(settings))
    for construct in constructs:
        study = with_construct(study, construct)
    if n_items is not None:
        return StudyStore(path, with_bare_items(study, n_items, ordered is not False))
    study = with_videos(study, path, videos, start_s, end_s, images_ordered=bool(ordered), fps=fps)
    return StudyStore(path, study)


def study_file_name(path: Path) -> Path:
    if path.suffix.lower() not in (*SUFFIXES, ""):
        raise InputError(f"A study's file name ends in {SUFFIX}, and {path} does not.")
    return path


def abandon(store: StudyStore) -> None:
    """Close a study whose set-up failed, and delete it unless it holds answers."""
    if len(store.study.answers):
        store.close()
        return
    for video in range(len(store.study.videos)):
        shutil.rmtree(video_folder(store.path, store.study, video), ignore_errors=True)
    with suppress(OSError):  # it may be missing, or hold the frames of a study of the same name
        media_folder(store.path).rmdir()
    store.delete()


def with_construct(study: Study, construct: Construct) -> Study:
    construct = replace(construct, name=_free_construct_name(study.constructs, construct.name))
    construct = replace(construct, added_at=_next_moment(study.constructs))
    keys = {other.key for other in study.constructs}  # one may have been renamed from this
    while construct.key in keys or study.was_removed(Removed.CONSTRUCT, construct.key):
        construct = replace(construct, first_name=f"{construct.key} again")
    return check_method(replace(study, constructs=(*study.constructs, construct)))


def with_wording(study: Study, index: int, **words: str) -> Study:
    """Change a construct's name, low, high or instructions. Its answers and packs stay valid."""
    old, others = study.constructs[index], study.constructs[:index] + study.constructs[index + 1 :]
    words["name"] = _free_construct_name(others, words.get("name", old.name))
    check_instructions(words.get("instructions", ""))
    renamed = {"first_name": old.key} if words["name"] != old.name else {}
    return study.with_construct_changed(index, **words, **renamed)


def _next_moment(records: Sequence[Video | Construct]) -> float:
    """Merges order records by this, so a clock that was put back must not change their order."""
    return max([time.time(), *(record.added_at + 0.001 for record in records)])


def _free_construct_name(others: Sequence[Construct], name: str) -> str:
    name = checked_name(name, "construct")
    if name_key(name) in {name_key(other.name) for other in others}:
        raise InputError(f'The study already has a construct called "{name}".')
    return name


def with_videos(
    study: Study,
    study_path: Path,
    files: Sequence[Path],
    start_s: float = 0.0,
    end_s: float = math.inf,
    progress: Progress = no_progress,
    images_ordered: bool = False,
    fps: float = 0.0,
) -> Study:
    """Add videos, or folders of images, that are yet to be sampled."""

    if not 0 <= start_s < end_s:
        raise InputError(f"The start ({start_s:g} s) must be 0 or more, and before the end.")
    if not 0 <= fps <= MAX_FPS:
        raise InputError(f"The frame rate must be above 0, and at most {MAX_FPS:,}.")
    videos, expected_items = list(study.videos), float(study.n_items)
    for step, file in enumerate(files):
        progress(step / len(files))
        source = next(source for source in SOURCES.values() if source.takes(file))
        place = path_from_study(study_path, file)
        draft = Video("", source.name, place, "", start_s, end_s, fps=fps, ordered=images_ordered)
        video = source.identified(file, draft)
        video = replace(video, name=unused_name(video.name, videos), added_at=_next_moment(videos))
        if twin := next((other for other in videos if other.key == video.key), None):
            raise InputError(
                f'{file} is already in the study, as "{twin.name}". Nothing was added.'
            )
        videos.append(video)
        if not math.isnan(video.duration_s):
            expected_items += max(min(video.duration_s, end_s) - start_s, 0) * study.settings.rate
    if expected_items > MAX_ITEMS:
        raise InputError(
            f"That makes about {expected_items:,.0f} frames, and a study holds at most "
            f"{MAX_ITEMS:,}. Lower the rate, or set a start and an end."
        )
    study = readmitting(study, Removed.VIDEO, [number_for(video.key) for video in videos])
    return replace(study, videos=tuple(videos))


def unused_name(name: str, videos: Sequence[Video]) -> str:
    """Cameras give every card's first file the same name."""
    taken = {name_key(video.name) for video in videos}
    candidates = [name, *(f"{name} ({copy})" for copy in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if name_key(candidate) not in taken)


def unused_path(stem: Path, suffix: str) -> Path:
    """`stem` with `suffix`, or with a number between them if that is taken."""
    endings = itertools.chain([suffix], (f"-{count}{suffix}" for count in itertools.count(2)))
    paths = (stem.with_name(stem.name + ending) for ending in endings)
    return next(path for path in paths if not path.exists())


def checked_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise InputError(f"The {what} needs a name.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"The {what}'s name is longer than {MAX_NAME_LENGTH} characters.")
    return name
