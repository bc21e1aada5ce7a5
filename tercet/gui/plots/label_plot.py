"""A label over time, with its band and any curves to compare it with."""

import math
from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, QVariantAnimation
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from tercet.arrays import Floats
from tercet.engine.results.measures import correlation
from tercet.gui.plots.plot import Plot
from tercet.gui.plots.speaker_rows import Bars, SpeakerRows
from tercet.gui.plots.timeline import TimeAxis, Timeline
from tercet.gui.widgets.controls import shortened
from tercet.gui.widgets.theme import Colours
from tercet.study import Construct, Study
from tercet.workflow.label import Label
from tercet.workflow.results.places import stretches_in

_LEAST_RANGE_SD = 2.5
_MIRRORED_TICKS = [[(value, str(-value)) for value in range(-20, 21, 2)]]
_LEGEND_COLUMNS = 4
_MOST_POINTS = 900  # beyond this, neighbours are drawn as their lowest and highest


class LabelPlot(Plot):
    """Draws in standard deviations, so that the scale holds still as answers arrive."""

    def __init__(self, fixed: Colours | None = None) -> None:
        super().__init__("Label over time", fixed, axisItems={"bottom": TimeAxis()})
        self.timeline: Timeline | None = None
        self.label: Label | None = None  # as drawn
        self.upside_down = False
        self._overlays: dict[str, Floats] = {}
        self._views: dict[str, Label] = {}  # the overlays that have a band
        self._bands: list[QGraphicsPathItem] = []
        self.unrated = np.zeros(0, bool)
        self._unrated_bands = QGraphicsPathItem()
        self._unrated_bands.setPen(pg.mkPen(None))
        self.addItem(self._unrated_bands)
        self._curve = pg.PlotDataItem(connect="finite")
        self._curve.curve.setSegmentedLineMode("on")
        self._curve.setZValue(1)
        self._others: list[pg.PlotDataItem] = []
        self._legend_for: object = None
        self._first_colour = 0
        self.addItem(self._curve)
        self.rows = SpeakerRows()
        self.addItem(self.rows)
        self._y_range = QPointF(-_LEAST_RANGE_SD, _LEAST_RANGE_SD)
        self._easing = QVariantAnimation(self, duration=600)
        self._easing.valueChanged.connect(self._set_y_range)
        self.plotItem.disableAutoRange()
        self._set_y_range(self._y_range)
        self.plotItem.sigXRangeChanged.connect(self.redraw)
        self._constructs: tuple[Construct, ...] = ()
        self.plotItem.vb.sigResized.connect(self._name_ends)
        self.plotItem.vb.sigResized.connect(self._draw_rows)

    def show_label(
        self,
        study: Study,
        label: Label | None,
        overlays: Mapping[str, Floats | Label] | None = None,
        first_colour: int = 0,
        steady: bool = False,
    ) -> None:
        """`overlays` have a value per item, on any scale. They are standardised as the label is.

        A `steady` curve never flips: if the label turns over, the axis is relabelled instead.
        """
        self.upside_down, self._constructs = False, study.constructs
        if steady and label and self.label:
            before = self.label.values
            self.upside_down = correlation(label.values[: len(before)], before) < 0
        sign = -1 if self.upside_down else 1
        self.plotItem.getAxis("left").setTicks(_MIRRORED_TICKS if self.upside_down else None)
        label = label.flipped() if label and self.upside_down else label
        first = self.label is None and not self._overlays
        self._first_colour = first_colour
        self.label = label.scaled() if label else None
        self._overlays, self._views = {}, {}
        for name, curve in (overlays or {}).items():
            if isinstance(curve, Label):
                self._views[name] = (curve.flipped() if self.upside_down else curve).scaled()
                self._overlays[name] = self._views[name].values
            else:
                self._overlays[name] = sign * _standard(curve)
        if self.timeline is None or self.timeline.study.items is not study.items:
            # A view that was zoomed in stays, while more of a long video comes in.
            zoomed = self.timeline is not None and len(self.in_view()) < len(self.timeline.x)
            self.timeline = self.plotItem.getAxis("bottom").timeline = Timeline(study)
            if not zoomed:
                self.plotItem.setXRange(*self.timeline.span, padding=0.01)
        self._mark_unrated(self.timeline, study, label)
        self._name_ends()
        self._make_room(at_once=first)
        self.redraw()

    def in_view(self, among: range | None = None) -> range:
        """From the first item that is in view to the last."""
        if self.timeline is None:
            return range(0)
        among, (left, right) = among or range(len(self.timeline.x)), self.plotItem.viewRange()[0]
        run = slice(among.start, among.stop)
        seen = np.flatnonzero((self.timeline.ends[run] >= left) & (self.timeline.x[run] < right))
        return among[seen[0] : seen[-1] + 1] if len(seen) else range(0)

    def zoom_to(self, items: range) -> None:
        if self.timeline and (x := self.timeline.x[items.start : items.stop]).size:
            start, end = x.min(), self.timeline.ends[items.start : items.stop].max()
            spare = 0.5 if start == end else 0
            self.plotItem.setXRange(start - spare, end + spare, padding=0.01)

    def redraw(self) -> None:
        label, timeline = self.label, self.timeline
        while len(self._bands) <= len(self._views):
            self._bands.append(QGraphicsPathItem())
            self._bands[-1].setPen(pg.mkPen(None))
            self._bands[-1].setZValue(-1)
            self.addItem(self._bands[-1])
        for band in self._bands:
            band.setPath(QPainterPath())
        while len(self._others) > len(self._overlays):
            self.removeItem(self._others.pop())
        while len(self._others) < len(self._overlays):
            self._others.append(self.plot(connect="finite"))
            self._others[-1].curve.setSegmentedLineMode("on")
        if timeline is None:
            return
        self._unrated_bands.setBrush(pg.mkBrush(f"{self.colours.faint}30"))
        self._draw_rows()
        bands = iter(self._bands)
        for index, (name, values) in enumerate(self._overlays.items()):
            colour = self._colour_of(index)
            self._draw(self._others[index], timeline, values, colour, 1.5)
            if name in self._views:
                self._draw_band(next(bands), timeline, self._views[name], f"{colour}28")
        if label is None:
            self._curve.clear()
        else:
            self._draw(self._curve, timeline, label.values, self.colours.accent, 2)
            self._draw_band(next(bands), timeline, label, f"{self.colours.accent}38")
        wanted = self.colours, label is None, *self._overlays
        if self._legend_for != wanted:
            self._legend_for = wanted
            others = dict(zip(self._overlays, self._others, strict=True))
            curves = {"Label": self._curve, **others} if label else others
            self._name_above(curves if len(curves) > 1 else {})

    def _colour_of(self, overlay: int) -> str:
        return self.colours.series[(self._first_colour + overlay) % len(self.colours.series)]

    def _draw_rows(self) -> None:
        timeline, label, colours = self.timeline, self.label, self.colours
        self.rows.setVisible(bool(timeline and timeline.in_rows))
        if not (timeline and timeline.in_rows):
            return

        def bars(low: Floats, high: Floats, colour: str, thickness: float) -> Bars:
            # Items may have joined the study since the label was fitted.
            more = np.full(max(len(timeline.x) - len(low), 0), np.nan)
            return Bars(np.append(low, more), np.append(high, more), colour, thickness)

        values = label.values if label else np.empty(0)
        own = bars(values, values, colours.accent, 4)
        without_value = np.where(np.isnan(own.low), 0, np.nan)
        layers = [Bars(without_value, without_value, f"{colours.faint}80", 2)]
        layers += [bars(label.lower, label.upper, f"{colours.accent}38", 0)] if label else []
        for index, (name, values) in enumerate(self._overlays.items()):
            if view := self._views.get(name):
                layers.append(bars(view.lower, view.upper, f"{self._colour_of(index)}28", 0))
            layers.append(bars(values, values, self._colour_of(index), 2))
        self.rows.show_bars(timeline, [*layers, own], colours)
        ticks = self.rows.ticks(timeline.n_rows, -1 if self.upside_down else 1)
        self.plotItem.getAxis("left").setTicks([ticks])

    def _mark_unrated(self, timeline: Timeline, study: Study, label: Label | None) -> None:
        self.unrated, path = np.zeros(study.n_items, bool), QPainterPath()
        self.unrated[np.flatnonzero(label.unratable) if label else study.skipped] = True
        half = 0.5 / study.settings.rate if timeline.timed else 0.5
        for each in [] if timeline.in_rows else stretches_in(study, self.unrated)[:_MOST_POINTS]:
            first, last = timeline.x[[each[0], each[-1]]]
            path.addRect(first - half, -100, last - first + 2 * half, 200)
        self._unrated_bands.setPath(path)

    def _name_above(self, curves: dict[str, pg.PlotDataItem]) -> None:
        """A label fills its whole plot, so the legend gets rows of its own."""
        legend = self.plotItem.addLegend(offset=(-8, 1), verSpacing=-6, colCount=_LEGEND_COLUMNS)
        legend.setParentItem(self.plotItem)
        self.name_curves(curves)
        legend.setBrush(None)
        rows = math.ceil(len(curves) / _LEGEND_COLUMNS)
        self.plotItem.layout.setContentsMargins(8, 8 + rows * self.fontMetrics().height(), 16, 4)

    def _draw(
        self, curve: pg.PlotDataItem, timeline: Timeline, values: Floats, colour: str, width: float
    ) -> None:
        x, low, high = self._points_in_view(timeline, values, values)
        if (low < high).any():
            x, low, width = np.repeat(x, 2), np.column_stack([low, high]).ravel(), 1
        if timeline.timed:
            pen = self.pen(colour, width)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            curve.setData(x, low, pen=pen, symbol=None)
        else:  # a line would claim an order that the items do not have
            curve.setData(
                x, low, pen=None, symbol="o", symbolSize=6, symbolBrush=colour, symbolPen=None
            )

    def _draw_band(
        self, band: QGraphicsPathItem, timeline: Timeline, label: Label, colour: str
    ) -> None:
        x, low, high = self._points_in_view(timeline, label.lower, label.upper)
        if not timeline.timed:  # a bar for each item, with a gap after it
            x = (x[:, None] + [-0.3, 0.3, np.nan]).ravel()
            low, high = np.where(np.isnan(x), np.nan, np.repeat(low, 3)), np.repeat(high, 3)
        path = QPainterPath()
        edges = np.flatnonzero(np.diff(np.isfinite(low + high), prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2):
            run = slice(start, stop)
            outline = np.r_[x[run], x[run][::-1]], np.r_[low[run], high[run][::-1]]
            path.addPath(pg.arrayToQPath(*outline))
        band.setBrush(pg.mkBrush(colour))
        band.setPath(path)

    def _points_in_view(self, timeline: Timeline, low: Floats, high: Floats) -> tuple[Floats, ...]:
        """The points to draw: few enough to paint quickly, with a gap after each video."""
        if timeline.in_rows:  # a line would claim values between the segments
            return (np.empty(0),) * 3
        first, last = np.searchsorted(timeline.x, self.plotItem.viewRange()[0])
        first, last = max(first - 1, 0), min(last + 1, len(low), len(timeline.x))
        if first >= last:
            return (np.empty(0),) * 3
        step = math.ceil((last - first) / min(_MOST_POINTS, max(self.width(), 300) * 0.7))
        breaks = [run.start for run in timeline.runs if first < run.start < last]
        starts = np.union1d(np.arange(first, last, step), breaks).astype(int)
        points = (
            timeline.x[starts],
            np.fmin.reduceat(low[:last], starts),
            np.fmax.reduceat(high[:last], starts),
        )
        return tuple(np.insert(each, np.searchsorted(starts, breaks), np.nan) for each in points)

    def _name_ends(self) -> None:
        title, label = "", self.label
        if label is not None:
            construct = self._constructs[label.construct]
            upwards = (construct.low or "low", construct.high or "high")
            ends = " → ".join(reversed(upwards) if self.upside_down else upwards)
            title = f"{construct.name} ({ends if label.direction_known else 'direction unknown'})"
            room = max(int(self.plotItem.vb.height()) // self.fontMetrics().averageCharWidth(), 12)
            title = title if len(title) <= room else shortened(construct.name, room)
        self.title_axis("left", title)
        self.title_axis("bottom", "" if self.timeline is None or self.timeline.timed else "Item")

    def _make_room(self, at_once: bool) -> None:
        """Widen the view when a peak needs it, and gently, so that nothing jumps."""
        curves = [*self._overlays.values(), self.label.values if self.label else np.empty(0)]
        if self.timeline and self.timeline.in_rows:  # a band cannot run out of its row
            labels = filter(None, [self.label, *self._views.values()])
            curves += [edge for label in labels for edge in (label.lower, label.upper)]
        values = np.nan_to_num(np.concatenate([*curves, [0]]))
        needed = np.maximum(
            np.ceil(2 * np.array([-values.min(), values.max()]) + 0.5) / 2, _LEAST_RANGE_SD
        )
        if self.timeline and self.timeline.in_rows:
            self._easing.stop()
            self.rows.reach, self._y_range = needed.max(), QPointF(-self.timeline.n_rows, 0)
            self._set_y_range(self._y_range)
            return
        spare = np.array([-self._y_range.x(), self._y_range.y()]) - needed
        if spare.min() >= 0 and spare.max() <= 1:
            return
        self._easing.stop()
        self._y_range = QPointF(-needed[0], needed[1])
        if at_once or not self.isVisible():
            self._set_y_range(self._y_range)
        else:
            self._easing.setStartValue(QPointF(*self.plotItem.viewRange()[1]))
            self._easing.setEndValue(self._y_range)
            self._easing.start()

    def _set_y_range(self, limits: QPointF) -> None:
        self.plotItem.setYRange(limits.x(), limits.y(), padding=0)


def _standard(values: Floats) -> Floats:
    known = values[np.isfinite(values)]
    return (values - known.mean()) / (known.std() or 1) if len(known) else values
