"""Where a study's items are in its videos, and stretches of them."""

import math

import numpy as np

from tercet.arrays import Floats, Mask
from tercet.errors import InputError
from tercet.study import Study, index_of
from tercet.words import clock, listed


def place_in_words(
    study: Study, item: int, time_s: float | None = None, with_video: bool = True
) -> str:
    source = study.videos[study.items["video"][item]]
    name = study.item_names[item] if study.item_names else ""
    if not source.ordered:
        return name or f"Item {item}"
    until = ""
    if time_s is None:
        time_s = study.items["time_s"][item]
        until = f"–{clock(study.items['end_s'][item], tenths=True)}" if source.segments else ""
    where = f" in {source.name[-40:]}" if with_video and len(study.videos) > 1 else ""
    return clock(time_s, tenths=True) + until + where


def stretch_in_words(study: Study, items: range) -> str:
    last = place_in_words(study, items[-1])
    first = place_in_words(study, items[0], with_video=False)
    return f"{first} to {last}" if len(items) > 1 else last


def stretches_in(study: Study, chosen: Mask) -> list[range]:
    """The runs of chosen items. None goes on into the next video."""
    items = np.flatnonzero(chosen)
    breaks = (np.diff(items) > 1) | (np.diff(study.items["video"][items]) > 0)
    runs = np.split(items, np.flatnonzero(breaks) + 1)
    return [range(run[0], run[-1] + 1) for run in runs if len(run)]


def stretches_in_words(study: Study, chosen: Mask, most: int = 8) -> str:
    stretches = stretches_in(study, chosen)[: most + 1]
    return listed([stretch_in_words(study, each) for each in stretches], most)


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


def items_between(study: Study, video: int, start: float, end: float) -> range:
    """As `stretch`, but without an item that lies at the end."""
    if not start < end:
        raise InputError(f"The start ({start:g}) must come before the end ({end:g}).")
    return stretch(study, video, start, end - 2e-6)


def item_at(study: Study, video: int, place: float) -> int:
    """The item nearest to a place. Of segments that hold it, the one that started last."""
    run = study.items_of(video)
    rows = study.items[run.start : run.stop]
    if not study.videos[video].segments or not study.videos[video].ordered:
        return run[int(np.abs(places(study, video) - place).argmin())]
    outside = np.maximum(rows["start_s"] - place, place - rows["end_s"] + 1e-6).clip(min=0)
    nearest = np.flatnonzero(outside == outside.min())
    return run[nearest[np.abs(rows["start_s"][nearest] - place).argmin()]]


def item_near(study: Study, video: int, place: float | None) -> int:
    """The item at a place that a user gave. A video of one item needs no place."""
    run, source = study.items_of(video), study.videos[video]
    if place is None and len(run) == 1:
        return run[0]
    if place is not None and run:
        item = item_at(study, video, place)
        start_s, end_s = study.items[item][["start_s", "end_s"]].item()
        if (start_s <= place <= end_s) if source.ordered else place == item:
            return item
    where = "that place" if place is None else f"{place:g}"
    raise InputError(f"{source.name} has no item at {where}.")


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
