"""Where a study's items are in its videos, and stretches of them."""

import math

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.study import Study, index_of
from tercet.words import clock


def place_in_words(
    study: Study, item: int, time_s: float | None = None, with_video: bool = True
) -> str:
    source = study.videos[study.items["video"][item]]
    name = study.item_names[item] if study.item_names else ""
    if not source.ordered:
        return name or f"Item {item}"
    time_s = study.items["time_s"][item] if time_s is None else time_s
    where = f" in {source.name[-40:]}" if with_video and len(study.videos) > 1 else ""
    return clock(time_s, tenths=True) + where


def places(study: Study, video: int) -> Floats:
    """Where each of a video's items is: its time, or its number if the items have no order."""
    run = study.items_of(video)
    if study.videos[video].ordered:
        return study.items["time_s"][run.start : run.stop]
    return np.array(run, dtype=float)


def stretch(study: Study, video: int, start: float = 0.0, end: float = math.inf) -> range:
    """A video's items from one place to another, both included."""
    at, run = places(study, video), study.items_of(video)
    found = run[np.searchsorted(at, start - 1e-6) : np.searchsorted(at, end + 1e-6)]
    if not found:
        raise InputError(f"{study.videos[video].name} has no frame from {start:g} to {end:g}.")
    return found


def video_index(study: Study, name: str | None) -> int:
    """The video of that name; with no name, the only one."""
    if name is None and len(study.videos) != 1:
        raise InputError(f"The study has {len(study.videos)} videos: name one of them.")
    return 0 if name is None else index_of(study.videos, name, "video")


def focus_of(study: Study, construct: int) -> tuple[range, int]:
    """The stretch that is being asked about, and how many answers are still to come."""
    record, so_far = study.constructs[construct], study.answer_count(construct)
    return record.focus(so_far) or range(0), max(0, record.focus_until - so_far)


def with_focus(study: Study, construct: int, items: range, n_answers: int) -> Study:
    """Make the next `n_answers` questions about a stretch of items."""
    if not items or items.start < 0 or items.stop > study.n_items:
        raise InputError("There is no frame in that stretch.")
    so_far = study.answer_count(construct)
    return study.with_construct_changed(
        construct, focus_first=items[0], focus_last=items[-1], focus_until=so_far + n_answers
    )


def without_focus(study: Study, construct: int) -> Study:
    return study.with_construct_changed(construct, focus_until=0)
