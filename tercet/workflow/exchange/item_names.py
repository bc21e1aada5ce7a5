"""Finding a study's items by the names that a file gives them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.frame_list import read_frame_list
from tercet.io.media.streams import VIDEO_SUFFIXES
from tercet.study import NONE, Study, name_key
from tercet.study.removing import items_shown
from tercet.workflow.sources.images import IMAGE_SUFFIXES
from tercet.workflow.sources.table import source_of

_MEDIA_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES | {".gif", ".svg", ".wav", ".mp3"}
_SAME_TIME_S = 0.002


def folder_and_name(text: str) -> tuple[str, str]:
    """Split a path or a web address into its folder and its file name."""
    path = text.partition("?")[0] if "://" in text else text.replace("\\", "/")
    folder, _, name = name_key(path).rpartition("/")
    return folder, name


def in_one_folder(texts: Sequence[str]) -> bool:
    """Whether folders may be ignored. They may not in happy/1.png and sad/1.png."""
    return len({folder_and_name(text)[0] for text in texts}) <= 1


def stem(text: str) -> str:
    name = folder_and_name(text)[1]
    start, dot, suffix = name.rpartition(".")
    return start if dot + suffix in _MEDIA_SUFFIXES else name


def look_up(texts: Sequence[str], names: Sequence[str]) -> list[int]:
    """Each text's position in `names`, or NONE. Case, folder and extension may differ."""
    found = [NONE] * len(texts)
    forms: list[Callable[[str], str]] = [str, name_key]
    both_have_folders = all(any(folder_and_name(one)[0] for one in some) for some in (names, texts))
    if in_one_folder(texts) and not both_have_folders:
        forms += [lambda text: folder_and_name(text)[1], stem]
    for form in forms:
        known: dict[str, int] = {}
        for position, name in enumerate(names):
            if key := name and form(name):
                known[key] = NONE if key in known else position
        found = [
            known.get(form(text), NONE) if position == NONE and known else position
            for text, position in zip(texts, found, strict=True)
        ]
        if NONE not in found:
            break
    return found


def by_frame_list(study: Study, path: Path, texts: Sequence[str]) -> list[int]:
    """The item of each text, by its video and time. NONE for a text that is not in the list."""
    frames = read_frame_list(path)
    rows = look_up(texts, [frames.files[row] for row in range(len(frames.times))])
    videos = {name_key(video.name): index for index, video in enumerate(study.videos)}
    spans = [study.items_of(video) for video in range(len(study.videos))]

    def item_in(row: int) -> int:
        video = 0
        # Bare items stand in for any one video, whatever it was called.
        if len(videos) > 1 or source_of(study.videos[0]).has_pictures:
            if frames.videos is None and len(videos) > 1:
                raise InputError(f'{path.name} needs a column "video": the study has several.')
            video = videos.get(name_key(frames.videos[row]), NONE) if frames.videos else 0
        if video == NONE:
            raise frames.files.error(row, "is from a video that the study does not have")
        first_s = study.items["time_s"][spans[video].start] if spans[video] else np.nan
        sample = (frames.times[row] - first_s) * study.settings.rate
        on_sample = abs(sample - np.round(sample)) / study.settings.rate < _SAME_TIME_S
        if not on_sample or not 0 <= round(sample) < len(spans[video]):
            raise frames.files.error(
                row,
                f"shows {frames.times[row]:g} s, where the study has no frame. "
                "Make the study with the same --start and --rate",
            )
        return spans[video][round(sample)]

    return [NONE if row == NONE else item_in(row) for row in rows]


def unclaimed_items(study: Study) -> list[int]:
    """Bare items that have no name and are in no answer, so that they can be anything."""
    is_bare = np.array([not source_of(video).has_pictures for video in study.videos])
    free = is_bare[study.items["video"]] & ~items_shown(study)
    if study.item_names:
        free &= [not name for name in study.item_names]
    return np.flatnonzero(free).tolist()


def without_time_order(study: Study) -> Study:
    """Mark bare items as unordered, since their names say nothing about their neighbours."""
    for index, video in enumerate(study.videos):
        if not source_of(video).has_pictures:
            study = study.with_video_changed(index, ordered=False)
    return study
