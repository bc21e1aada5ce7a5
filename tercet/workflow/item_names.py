"""Finding a study's items by the names that a file gives them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tercet.errors import InputError
from tercet.io.formats.frame_list import read_frame_list
from tercet.study import NONE, Study, name_key

_SAME_TIME_S = 0.002


def natural_key(name: str) -> list[tuple[str, int]]:
    """Sorts 2.png before 10.png."""
    pairs = re.findall(r"(\D*)(\d{0,18})", name.casefold())
    return [(words, int(digits or -1)) for words, digits in pairs]


def file_name(text: str) -> str:
    """Without the folder or web address before it."""
    return re.split(r"[/\\]", text.partition("?")[0] if "://" in text else text)[-1]


def stem(text: str) -> str:
    return re.sub(r"\.[a-z][a-z0-9]{1,3}$", "", file_name(text).casefold())


def look_up(texts: Sequence[str], names: Sequence[str]) -> list[int]:
    """Each text's position in `names`, or NONE. Case, folder and extension may differ."""
    found = [NONE] * len(texts)
    for form in (str, lambda text: name_key(file_name(text)), stem):
        known: dict[str, int] = {}
        for position, name in enumerate(names):
            if name:
                known[form(name)] = NONE if form(name) in known else position
        found = [
            known.get(form(text), NONE) if position == NONE and known else position
            for text, position in zip(texts, found, strict=True)
        ]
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
        if len(videos) > 1 or study.videos[0].source != "items":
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
    free = np.array([video.source == "items" for video in study.videos])[study.items["video"]]
    for used in (
        *(study.answers[side] for side in ("reference", "left", "right")),
        study.sort_members["item"],
    ):
        free[used[used != NONE]] = False
    if study.item_names:
        free &= [not name for name in study.item_names]
    return np.flatnonzero(free).tolist()


def with_item_names(study: Study, names: Mapping[int, str]) -> Study:
    merged = list(study.item_names or ("",) * study.n_items)
    for item, name in names.items():
        merged[item] = merged[item] or name
    return replace(study, item_names=tuple(merged))


def without_time_order(study: Study) -> Study:
    """Bare items known only by name are in no order, so neighbours say nothing of each other."""
    videos = (
        replace(video, ordered=False) if video.source == "items" else video
        for video in study.videos
    )
    return replace(study, videos=tuple(videos))
