"""A study's videos laid end to end on one axis, in seconds."""

import itertools
from typing import Any

import numpy as np
import pyqtgraph as pg

from tercet.arrays import Floats
from tercet.study import Study
from tercet.words import clock

_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 36000)
_PIXELS_A_TICK = 70


class Timeline:
    """`x[item]` is an item's place. Within a video, x is its time plus `offsets[video]`."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.timed = all(video.ordered for video in study.videos)
        self.runs = [study.items_of(video) for video in range(len(study.videos))]
        self.offsets = np.zeros(len(self.runs))
        self.x: Floats = np.arange(study.n_items, dtype=float)
        if self.timed:
            times, end = study.items["time_s"], None
            gap = max(2, 0.02 * study.n_items / max(len(self.runs) ** 0.5, 1)) / study.settings.rate
            for video, run in enumerate(self.runs):
                if run:
                    self.offsets[video] = 0 if end is None else end + gap - times[run[0]]
                    end = times[run[-1]] + self.offsets[video]
            self.x = times + self.offsets[study.items["video"]]

    @property
    def span(self) -> tuple[float, float]:
        return (self.x[0], self.x[-1]) if len(self.x) > 1 else (0.0, 1.0)

    def item_at(self, x: float) -> int:
        return int(np.abs(self.x - x).argmin())


class TimeAxis(pg.AxisItem):
    """Times within each video or, where too many videos are in view for that, their names."""

    def __init__(self) -> None:
        super().__init__("bottom")
        self.timeline: Timeline | None = None
        self._names: dict[float, str] = {}

    def tickValues(self, minVal: float, maxVal: float, size: float) -> Any:
        timeline, self._names = self.timeline, {}
        if timeline is None or not timeline.timed or size <= 0:
            return super().tickValues(minVal, maxVal, size)
        least = (maxVal - minVal) * _PIXELS_A_TICK / size
        step = next((step for step in _STEPS_S if step >= least), _STEPS_S[-1])
        stretches = {
            video: (max(timeline.x[run[0]], minVal), min(timeline.x[run[-1]], maxVal))
            for video, run in enumerate(timeline.runs)
            if run and timeline.x[run[-1]] >= minVal and timeline.x[run[0]] <= maxVal
        }
        free_from, names = -np.inf, [video.name for video in timeline.study.videos]
        for video, (start, end) in stretches.items():
            if len(stretches) > 1:
                if (middle := (start + end) / 2) >= free_from:
                    room = max(round(10 * (end - start) / least), 10)
                    self._names[middle] = _shortened(names, video, room)
                    free_from = middle + least
                continue
            offset = timeline.offsets[video]
            for count in itertools.count(int(np.ceil((start - offset) / step))):
                if count * step + offset > end:
                    break
                self._names[count * step + offset] = clock(count * step, tenths=step < 1)
        return [(step, list(self._names))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._names.get(value, f"{value:g}") for value in values]


def _shortened(names: list[str], index: int, length: int) -> str:
    """What tells a file's name from the others tends to come last, before a shared ending."""
    name = names[index]
    if len(name) <= length:
        return name
    endings = (count for count in range(len(name)) if len({n[-count - 1 :] for n in names}) > 1)
    shared = next(endings, 0)
    head = name[: max(len(name) - shared, length - 1)]
    return head if len(head) <= length else f"…{head[1 - length :]}"
