"""Adding items to a study as its sources give them."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tercet.arrays import Floats
from tercet.errors import InputError
from tercet.study import ITEM, MAX_ITEMS, MIN_ITEMS, Study, Table, joined


def with_samples(study: Study, index: int, source_times: Floats, **changes: Any) -> Study:
    """Append the video's samples that the study lacks. Existing items never change."""
    video, known = study.videos[index], study.items_of(index)
    samples = np.arange(len(known), len(source_times))
    if known.stop < study.n_items:
        samples = samples[:0]  # later items are numbered already, and answers refer to them
    if study.n_items + len(samples) > MAX_ITEMS:
        raise InputError(f"A study holds at most {MAX_ITEMS:,} frames. Lower the rate.")
    items = sampled_items(index, video.start_s + samples / study.settings.rate, study.settings.rate)
    items["source_time_s"] = source_times[len(known) :][: len(samples)]
    videos = (*study.videos[:index], replace(video, **changes), *study.videos[index + 1 :])
    names = study.item_names + ("",) * len(samples) if study.item_names else ()
    return replace(study, videos=videos, items=joined(study.items, items), item_names=names)


def sampled_items(video: int, times: Floats, rate: float) -> Table:
    """Items at `times`, each standing for the time that is nearer to it than to the next."""
    items = np.zeros(len(times), ITEM)
    items["video"], items["time_s"], items["source_time_s"] = video, times, math.nan
    items["start_s"], items["end_s"] = (times - 0.5 / rate).clip(min=0), times + 0.5 / rate
    return items


def with_item_names(study: Study, names: Mapping[int, str]) -> Study:
    merged = list(study.item_names or ("",) * study.n_items)
    for item, name in names.items():
        merged[item] = merged[item] or name
    return replace(study, item_names=tuple(merged))


def natural_key(name: str) -> list[tuple[str, int]]:
    """A sort key that puts 2.png before 10.png."""
    pairs = re.findall(r"(\D*)(\d{0,18})", name.casefold())
    return [(words, int(digits or -1)) for words, digits in pairs]


def check_count(count: int, found: str) -> None:
    if not MIN_ITEMS <= count <= MAX_ITEMS:
        raise InputError(f"{found}, and a study holds from {MIN_ITEMS} to {MAX_ITEMS:,} items.")
