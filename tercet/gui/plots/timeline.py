"""A study's videos laid end to end on one axis, in seconds."""

from functools import cached_property
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics, QPainter

from tercet.arrays import Floats, Ints
from tercet.study import MAX_NAME_LENGTH, Study
from tercet.words import clock
from tercet.workflow.results.places import item_at
from tercet.workflow.sources.table import recording_name, recordings_of

MOST_ROWS = 6
_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 36000)
_PIXELS_A_TICK = 70
_FEWEST_LETTERS = 14
_LEFT_FOR_CURVES = 200  # pixels of the plot's height


class Timeline:
    """`x[item]` is an item's place. Within a video, x is its time plus `offsets[video]`.

    Segments are `in_rows`: the speakers of a recording share its stretch of the axis, a row each.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self.timed = all(video.ordered for video in study.videos)
        self.in_rows = self.timed and any(video.segments for video in study.videos)
        self.runs = [study.items_of(video) for video in range(len(study.videos))]
        alone = [[video] for video, run in enumerate(self.runs) if run]
        self.groups = recordings_of(study) if self.in_rows else alone  # the videos of each stretch
        self.rows = np.zeros(len(self.runs), int)  # of each video
        for group in self.groups:
            self.rows[group] = _rows([len(self.runs[video]) for video in group])
        self.x: Floats = study.items["time_s"] if self.timed else np.arange(study.n_items + 0.0)
        self.ends: Floats = study.items["end_s"] if self.in_rows else self.x
        # Where each group starts and ends.
        self.extents = np.array([self.extent(*group) for group in self.groups]).reshape(-1, 2)
        self.offsets = np.zeros(len(self.runs))
        if self.timed:
            self._lay_end_to_end()
        self.order = np.argsort(self.x, kind="stable")

    def _lay_end_to_end(self) -> None:
        study, end = self.study, None
        period = 1 / study.settings.rate
        total = np.diff(self.extents).sum() if self.in_rows else study.n_items * period
        gap = max(2 * period, 0.02 * total / max(len(self.groups) ** 0.5, 1))
        for group, extent in zip(self.groups, self.extents, strict=True):
            self.offsets[group] = 0 if end is None else end + gap - extent[0]
            extent += self.offsets[group[0]]
            end = extent[1]
        shifts = self.offsets[study.items["video"]]
        self.x, self.ends = self.x + shifts, self.ends + shifts

    def extent(self, *videos: int) -> tuple[float, float]:
        runs = [self.runs[video] for video in videos]
        last = max(self.ends[run.start : run.stop].max() for run in runs)
        return min(self.x[run.start] for run in runs), last

    @property
    def span(self) -> tuple[float, float]:
        return (self.extents[0, 0], self.extents[-1, 1]) if len(self.x) > 1 else (0.0, 1.0)

    @property
    def n_rows(self) -> int:
        return int(self.rows.max(initial=0)) + 1

    @cached_property
    def names(self) -> list[str]:
        """Of the groups."""
        return [recording_name([self.study.videos[v] for v in group]) for group in self.groups]

    def item_at(self, x: float, row: int = 0) -> int:
        """The nearest item. Of a row's segments that hold x, the one that started last."""
        if not self.in_rows:
            return int(np.abs(self.x - x).argmin())
        outside = np.maximum(self.extents[:, 0] - x, x - self.extents[:, 1])
        group = np.array(self.groups[outside.argmin()])
        videos = group[self.rows[group] == min(row, self.rows[group].max())]
        items = [item_at(self.study, video, x - self.offsets[video]) for video in videos.tolist()]
        return min(items, key=lambda item: max(self.x[item] - x, x - self.ends[item]))


def _rows(sizes: list[int]) -> Ints:
    """A row for each speaker. If they are too many, those with fewest segments share the last."""
    if len(sizes) <= MOST_ROWS:
        return np.arange(len(sizes))
    rows = np.full(len(sizes), MOST_ROWS - 1)
    largest = np.argsort(np.negative(sizes), kind="stable")[: MOST_ROWS - 1]
    rows[np.sort(largest)] = np.arange(len(largest))
    return rows


class TimeAxis(pg.AxisItem):
    """Shows times within each video, above its name. If they do not fit, time runs through all."""

    def __init__(self) -> None:
        super().__init__("bottom")
        self.timeline: Timeline | None = None
        self.times: dict[float, str] = {}
        self.names: dict[float, str] = {}  # by the pixel of their middle
        self._upright = False

    def tickValues(self, minVal: float, maxVal: float, size: float) -> Any:
        timeline, self.times = self.timeline, {}
        if timeline is None or not timeline.timed or size <= 0:
            self._place_names({}, [], size)
            return super().tickValues(minVal, maxVal, size)
        scale = size / (maxVal - minVal)
        step = next((step for step in _STEPS_S if step * scale >= _PIXELS_A_TICK), _STEPS_S[-1])
        whole = dict(enumerate(timeline.extents))
        shown = {
            video: (max(start, minVal), min(end, maxVal))
            for video, (start, end) in whole.items()
            if end >= minVal and start <= maxVal
        }
        zeros = timeline.offsets[[group[0] for group in timeline.groups]]
        if len(shown) > 1 and np.median([np.ptp(whole[video]) for video in shown]) < step:
            elapsed = 0.0
            for video, (start, end) in whole.items():
                zeros[video] = start - elapsed
                elapsed += end - start + 1 / timeline.study.settings.rate
        for video, (start, end) in shown.items():
            first, last = (np.array([start, end]) - zeros[video]) / step
            for count in range(int(np.ceil(first)), int(last) + 1):
                place = count * step + zeros[video]
                if self.times and (place - max(self.times)) * scale < 0.7 * _PIXELS_A_TICK:
                    self.times.popitem()  # a video's start says more than the last one's end
                self.times[place] = clock(count * step, tenths=step < 1)
        pixels = {video: (np.array(ends) - minVal) * scale for video, ends in shown.items()}
        names = timeline.names
        self._place_names(pixels if len(names) > 1 else {}, names, size)
        return [(step, list(self.times))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self.times.get(value, f"{value:g}") for value in values]

    def drawPicture(self, painter: QPainter, *specifications: Any) -> None:
        super().drawPicture(painter, *specifications)
        metrics = QFontMetrics(painter.font())
        for middle, name in self.names.items():
            width, line = metrics.horizontalAdvance(name), metrics.height()
            painter.save()
            if self._upright:
                painter.translate(middle + line / 3, 1.6 * line + width)
                painter.rotate(-90)
            else:
                painter.translate(np.clip(middle - width / 2, 0, self.width() - width), 2.3 * line)
            painter.drawText(0, 0, name)
            painter.restore()

    def _place_names(self, stretches: dict[int, Floats], names: list[str], size: float) -> None:
        """Lay the names out horizontally if each fits under its video, and otherwise upright."""
        metrics = QFontMetrics(self.font())
        line, width = metrics.height(), metrics.horizontalAdvance
        letter, widest = metrics.averageCharWidth(), max(map(width, names), default=0)
        middles = {video: float(ends.mean()) for video, ends in stretches.items()}
        room = min([*np.diff(list(middles.values())), size]) - letter
        self._upright = room < min(widest, _FEWEST_LETTERS * letter)
        if self._upright:
            room = np.clip(self.parentItem().height() - _LEFT_FOR_CURVES, 8 * letter, 24 * letter)
        letters = MAX_NAME_LENGTH if widest <= room else int(0.9 * room / letter)
        self.names, free_from = {}, -np.inf
        for video, middle in middles.items():
            if middle >= free_from:
                self.names[middle], free_from = _shortened(names, video, letters), middle + line
        depth = max(map(width, self.names.values()), default=0) if self._upright else line
        if (height := round(1.8 * line + depth) if self.names else None) != self.fixedHeight:
            self.setHeight(height)


def _shortened(names: list[str], index: int, length: int) -> str:
    """Shorten a name, keeping what comes just before the common ending, where names differ."""
    name = names[index]
    if len(name) <= length:
        return name
    endings = (count for count in range(len(name)) if len({n[-count - 1 :] for n in names}) > 1)
    shared = next(endings, 0)
    head = name[: max(len(name) - shared, length - 1)] + ("…" if shared else "")
    return head if len(head) <= length else f"…{head[1 - length :]}"
