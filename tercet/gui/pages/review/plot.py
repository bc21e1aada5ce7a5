"""The label plot with a cursor, worked by mouse and keyboard."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent, QWheelEvent

from tercet.gui.plots.label_plot import LabelPlot

ZOOM_STEP = 1.6
_FEWEST_ITEMS = 4  # in view
_MARGIN = 0.01  # of the whole, at each end


class ReviewPlot(LabelPlot):
    seek_requested = Signal(float)  # a place on the timeline
    item_requested = Signal(int)
    hovered = Signal(int, QPoint)  # an item, and the screen's point above it on the plot's top edge
    hover_ended = Signal()
    marked = Signal(int, int)  # the items at the two ends of a Shift-drag
    play_pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cursor_line = pg.InfiniteLine()
        self.cursor_line.setZValue(5)
        self.stretch = pg.LinearRegionItem(movable=False, pen=pg.mkPen(None))
        self.stretch.setZValue(-1)
        self.stretch.hide()
        self.addItem(self.cursor_line)
        self.addItem(self.stretch)
        self.item = 0  # at the cursor
        self.row = 0  # of the speaker whom the cursor is on
        self._pressed_x = 0.0
        self._marking = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription(
            "Left and right arrows step through the frames, Space plays, + and - zoom."
        )
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.redraw()

    @property
    def view(self) -> tuple[float, float]:
        return tuple(self.plotItem.viewRange()[0])

    def redraw(self) -> None:
        super().redraw()
        if "stretch" in self.__dict__:  # the base class draws before this one is built
            self.cursor_line.setPen(self.colours.text, width=1)
            self.stretch.setBrush(pg.mkBrush(f"{self.colours.faint}40"))

    def place_cursor(self, x: float, item: int) -> None:
        """Move the cursor. If it leaves the view, the view scrolls by nearly its own width."""
        self.cursor_line.setValue(x)
        if self.timeline and item < len(self.timeline.x):
            self.item, self.row = item, self.timeline.rows[self.timeline.study.items["video"][item]]
        start, end = self.view
        if not start <= x <= end:
            # During a drag, so large a step would scroll out of control.
            lead = 0.0 if QGuiApplication.mouseButtons() else 0.9 * (end - start)
            self._shift(x - end + lead if x > end else x - start - lead)

    def shade(self, items: range) -> None:
        self.stretch.setVisible(bool(items))
        if items and self.timeline and items.stop <= len(self.timeline.x):
            half = 0 if self.timeline.in_rows else self._item_width() / 2
            end = self.timeline.ends[items.start : items.stop].max()
            self.stretch.setRegion((self.timeline.x[items[0]] - half, end + half))

    def zoom(self, factor: float, around: float | None = None) -> None:
        """A factor above 1 zooms in. The centre is `around`, or else the cursor."""
        start, end = self.view
        around = float(np.clip(self.cursor_line.value() if around is None else around, start, end))
        factor = min(factor, max(1, (end - start) / (_FEWEST_ITEMS * self._item_width())))
        self._set_view(around - (around - start) / factor, around + (end - around) / factor)

    def show_all(self) -> None:
        self._set_view(-np.inf, np.inf)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hover_ended.emit()
        self._pressed_x = self._x_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton:
            self.row = self._row_at(event.position())
        self._marking = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, timeline = self._x_at(event.position()), self.timeline
        if timeline is None or not len(timeline.x):
            return
        if not event.buttons():
            if self.view[0] <= x <= self.view[1]:
                top = self.mapToGlobal(QPoint(event.position().toPoint().x(), 0))
                self.hovered.emit(timeline.item_at(x, self._row_at(event.position())), top)
            else:
                self.hover_ended.emit()
        elif not event.buttons() & Qt.MouseButton.LeftButton:
            self._shift(self._pressed_x - x)
        elif self._marking:
            first, last = sorted(timeline.item_at(each, self.row) for each in (self._pressed_x, x))
            self.shade(range(first, last + 1))
        else:
            self.seek_requested.emit(x)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._marking and self.timeline and event.button() == Qt.MouseButton.LeftButton:
            ends = self._pressed_x, self._x_at(event.position())
            self.marked.emit(*(self.timeline.item_at(x, self.row) for x in ends))
        self._marking = False

    def leaveEvent(self, event: QEvent) -> None:
        self.hover_ended.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.hover_ended.emit()
        across, along = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if abs(across) > abs(along):
            self._shift(-across * (self.view[1] - self.view[0]) / 8)
        else:
            self.zoom(ZOOM_STEP ** (along / 2), self._x_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, timeline = Qt.Key, self.timeline
        if timeline is None or not len(timeline.x):
            return
        count = len(timeline.x)
        steps: dict[int, int] = {
            key.Key_Left: -1,
            key.Key_Right: 1,
            key.Key_PageUp: -10,
            key.Key_PageDown: 10,
            key.Key_Home: -count,
            key.Key_End: count,
        }
        if event.key() in steps:
            place = int((timeline.order == self.item).argmax()) + steps[event.key()]
            self.item_requested.emit(int(timeline.order[np.clip(place, 0, count - 1)]))
        elif event.key() in (key.Key_Up, key.Key_Down) and timeline.n_rows > 1:
            self.row = max(self.row + (1 if event.key() == key.Key_Down else -1), 0)
            self.seek_requested.emit(self.cursor_line.value())
        elif event.key() in (key.Key_Plus, key.Key_Equal):
            self.zoom(ZOOM_STEP)
        elif event.key() == key.Key_Minus:
            self.zoom(1 / ZOOM_STEP)
        elif event.key() == key.Key_0:
            self.show_all()
        elif event.key() == key.Key_Space and not event.isAutoRepeat():
            self.play_pressed.emit()
        else:
            event.ignore()

    def _x_at(self, point: QPointF) -> float:
        return self._in_plot(point).x()

    def _row_at(self, point: QPointF) -> int:
        return max(int(-self._in_plot(point).y()), 0)

    def _in_plot(self, point: QPointF) -> QPointF:
        return self.plotItem.vb.mapSceneToView(self.mapToScene(point.toPoint()))

    def _item_width(self) -> float:
        timeline = self.timeline
        return 1 / timeline.study.settings.rate if timeline and timeline.timed else 1.0

    def _shift(self, by: float) -> None:
        self._set_view(self.view[0] + by, self.view[1] + by)

    def _set_view(self, start: float, end: float) -> None:
        """Show that range, moved or narrowed so that it stays on the timeline."""
        if self.timeline:
            first, last = self.timeline.span
            margin = _MARGIN * (last - first)
            width = min(end - start, last - first + 2 * margin)
            start = min(max(start, first - margin), last + margin - width)
            self.plotItem.setXRange(start, start + width, padding=0)
