"""Segments as bars at their values, in a row for each speaker."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from tercet.arrays import Floats
from tercet.gui.plots.timeline import Timeline
from tercet.gui.widgets.theme import Colours
from tercet.study import speaker_names
from tercet.words import counted

_MOST_BARS = 1_200  # beyond this, neighbours are drawn as their lowest and highest
_HEIGHT = 0.78  # the share of a row that its values take; the speaker's name is above them
_ROOM_FOR_TICKS = 60  # pixels of a row's height


class Bars(NamedTuple):
    """A bar for each item, from `low` to `high`. There is none where they are NaN."""

    low: Floats
    high: Floats
    colour: str
    thickness: float  # the least, in pixels


class SpeakerRows(pg.GraphicsObject):
    """Row r runs from y = -r down to -r - 1, and holds the values from `reach` to -`reach`."""

    def __init__(self) -> None:
        super().__init__()
        self.reach = 1.0
        self.rectangles: list[tuple[QColor, list[QRectF]]] = []
        self.names: list[tuple[QPointF, str, int]] = []  # each with its room in pixels
        self._area, self._pixel, self._ink = QRectF(), (1.0, 1.0), QColor()

    def y_of(self, rows: Any, values: Any) -> Any:
        return -rows - 0.97 + _HEIGHT * (0.5 + 0.5 * np.clip(values / self.reach, -1, 1))

    def ticks(self, n_rows: int, sign: int) -> list[tuple[float, str]]:
        top = int(self.reach - 0.5)
        values = (-top, 0, top) if 1 / self._pixel[1] >= _ROOM_FOR_TICKS else (0,)
        return [(self.y_of(row, v), str(sign * v)) for row in range(n_rows) for v in values]

    def show_bars(self, timeline: Timeline, layers: Sequence[Bars], colours: Colours) -> None:
        """Lay out what is in view. Call it again when the view or its size changes."""
        view, n_rows = self.getViewBox(), timeline.n_rows
        left, right = view.viewRange()[0]
        self.prepareGeometryChange()
        self._area = QRectF(left, -n_rows, right - left, n_rows)
        self._pixel = (right - left) / max(view.width(), 1), n_rows / max(view.height(), 1)
        self._ink = QColor(colours.text)
        lines = [QRectF(left, -row, right - left, self._pixel[1]) for row in range(1, n_rows)]
        self.rectangles = [(QColor(colours.border), lines)]
        items = np.flatnonzero((timeline.ends >= left) & (timeline.x <= right))
        if len(items):
            self.rectangles += self._bars(timeline, items, layers)
        self.names = self._names(timeline)
        self.update()

    def _bars(
        self, timeline: Timeline, items: Any, layers: Sequence[Bars]
    ) -> list[tuple[QColor, list[QRectF]]]:
        area, (wide, high) = self._area, self._pixel
        videos = timeline.study.items["video"][items]
        starts = timeline.study.items["start_s"][items] + timeline.offsets[videos]
        firsts = np.arange(len(items))
        if len(items) > _MOST_BARS:
            # The columns are fixed in time, so that they do not flicker as the view moves.
            columns = starts // max(wide, area.width() * timeline.n_rows / _MOST_BARS)
            firsts = np.flatnonzero(np.r_[True, (np.diff(columns) != 0) | (np.diff(videos) != 0)])
        lefts = starts[firsts].clip(min=area.left())
        rights = np.maximum.reduceat(timeline.ends[items], firsts).clip(max=area.right())
        widths, rows = np.maximum(rights - lefts, wide), timeline.rows[videos[firsts]]
        found = []
        for layer in layers:
            bottoms = self.y_of(rows, np.fmin.reduceat(layer.low[items], firsts))
            heights = self.y_of(rows, np.fmax.reduceat(layer.high[items], firsts)) - bottoms
            extra = np.maximum(layer.thickness * high - heights, 0)
            boxes = np.column_stack([lefts, bottoms - extra / 2, widths, heights + extra])
            drawn = boxes[np.isfinite(heights)].tolist()
            found.append((pg.mkColor(layer.colour), [QRectF(*box) for box in drawn]))
        return found

    def _names(self, timeline: Timeline) -> list[tuple[QPointF, str, int]]:
        """Each row's speaker, where its recording comes into view."""
        names, area = [], self._area
        for group, (start, end) in zip(timeline.groups, timeline.extents.tolist(), strict=True):
            left = max(start, area.left())
            room = int((min(end, area.right()) - left) / self._pixel[0])
            videos = [timeline.study.videos[video] for video in group]
            if room > 30 and (len(group) > 1 or videos[0].speaker):
                rows = timeline.rows[group].tolist()
                for row, name in dict(zip(rows, speaker_names(videos), strict=True)).items():
                    shared = rows.count(row)
                    words = counted(shared, "other") if shared > 1 else name
                    names.append((QPointF(left, -row), words, room))
        return names

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, rectangles in self.rectangles:
            if rectangles:
                painter.setBrush(colour)
                painter.drawRects(rectangles)
        painter.setPen(self._ink)
        metrics = QFontMetrics(painter.font())
        for corner, name, room in self.names:
            painter.save()
            painter.translate(corner)
            painter.scale(self._pixel[0], -self._pixel[1])
            shown = metrics.elidedText(name, Qt.TextElideMode.ElideRight, room - 4)
            painter.drawText(4, metrics.ascent() + 1, shown)
            painter.restore()
