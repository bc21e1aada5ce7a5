"""A picture on which a box is drawn by dragging."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen

from tercet.gui.widgets.picture import Picture
from tercet.io.media.streams import SMALLEST, Box


class BoxPicker(Picture):
    """`box` is in the pixels of a picture of `full_size`, however small this one is."""

    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.box: Box | None = None
        self.full_size = QSize(1, 1)
        self._from = QPoint()
        self.setCursor(Qt.CursorShape.CrossCursor)

    @property
    def area(self) -> QRectF:
        """The rectangle of this widget that the picture covers."""
        size = self.full_size.scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        area = QRectF(QPointF(), QSizeF(size))
        area.moveCenter(QRectF(self.rect()).center())
        return area

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._from = self._pixel(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        box = QRectF(self._from, self._pixel(event)).normalized().toRect()
        if min(box.width(), box.height()) >= SMALLEST:
            self.box = Box(box.x(), box.y(), box.width(), box.height())
            self.drawn.emit()
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.box:
            area, outside = self.area, QPainterPath()
            scale = area.width() / self.full_size.width()
            box = QRectF(*(scale * side for side in self.box)).translated(area.topLeft())
            outside.addRect(area)
            outside.addRect(box)
            with QPainter(self) as painter:
                painter.fillPath(outside, QColor(110, 110, 110, 190))
                painter.setPen(QPen(Qt.GlobalColor.white, 2))
                painter.drawRect(box)

    def _pixel(self, event: QMouseEvent) -> QPoint:
        area, width, height = self.area, self.full_size.width(), self.full_size.height()
        point = ((event.position() - area.topLeft()) * (width / area.width())).toPoint()
        return QPoint(min(max(point.x(), 0), width), min(max(point.y(), 0), height))
