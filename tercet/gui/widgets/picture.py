"""A cached frame, as large as fits."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QImageReader, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget


def small_image(path: Path, pixels: int) -> QImage:
    """Decode at most that many pixels a side, which is quicker. An unreadable file gives null."""
    reader = QImageReader(str(path))
    size, bound = reader.size(), QSize(pixels, pixels)
    reader.setScaledSize(size.scaled(bound, Qt.AspectRatioMode.KeepAspectRatio).boundedTo(size))
    return reader.read()


def as_image(pixels: NDArray[Any]) -> QImage:
    """Copy OpenCV's blue, green and red pixels into a format that Qt draws quickly."""
    height, width, _ = pixels.shape
    image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_BGR888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def paint_verdict(painter: QPainter, box: QRect, right: bool) -> None:
    """Mark a box as right or wrong, by a sign as well as by a colour."""
    colour, side = QColor("#1a9c4b" if right else "#d92b2b"), min(44, box.height() // 3)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(colour, side / 4))
    painter.drawRect(box)
    corner = QRect(box.topLeft(), QSize(side, side))
    painter.fillRect(corner, colour)
    font = painter.font()
    font.setPixelSize(max(side * 3 // 4, 1))
    painter.setFont(font)
    painter.setPen(Qt.GlobalColor.white)
    painter.drawText(corner, Qt.AlignmentFlag.AlignCenter, "✓" if right else "✗")


class Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = self._scaled = QImage()
        self._faded = False
        self.verdict: bool | None = None

    def show_file(self, path: Path) -> bool:
        """Returns whether the file could be read."""
        self.set_image(QImage(str(path)))
        return not self.image.isNull()

    def set_image(self, image: QImage) -> None:
        self.image, self._scaled = image, QImage()
        self.update()

    def set_faded(self, faded: bool) -> None:
        if faded != self._faded:
            self._faded = faded
            self.update()

    def paint_small(self, painter: QPainter, box: QRect) -> None:
        """Paint a copy of the picture into `box`, with another widget's painter."""
        size = self.image.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
        target = QRect(box.topLeft(), size)
        target.moveCenter(box.center())
        painter.drawImage(target, self.image if self._scaled.isNull() else self._scaled)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        ratio, keep = self.devicePixelRatioF(), Qt.AspectRatioMode.KeepAspectRatio
        size = self.image.size().scaled(self.size() * ratio, keep)
        if self._scaled.size() != size:
            self._scaled = self.image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
            self._scaled.setDevicePixelRatio(ratio)
        spare = self.size() - size / ratio
        with QPainter(self) as painter:
            painter.setOpacity(0.35 if self._faded else 1)
            painter.drawImage(QPointF(spare.width() // 2, spare.height() // 2), self._scaled)
            if self.verdict is not None:
                paint_verdict(painter, self.rect(), self.verdict)
