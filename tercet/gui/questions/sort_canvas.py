"""Draws a sort. It takes no input: the board adds that."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tercet.gui.questions.sort_layout import NUMBER_WIDTH, SortLayout
from tercet.gui.questions.sort_state import SortState
from tercet.gui.widgets.picture import paint_verdict

# All greys, like the stage behind them, so that no colour sways a judgement.
_BIN = QColor(0, 0, 0, 50)
_FAINT = QColor(255, 255, 255, 45)
_WHITE, _BLACK = QColor(Qt.GlobalColor.white), QColor(Qt.GlobalColor.black)


class SortCanvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.state = SortState(1, 1)
        self.images: Sequence[QImage] = ()
        self.verdicts: Sequence[bool | None] = ()
        self.mark_key = ""  # with one, the last bin is for what cannot be rated
        self._scaled: dict[int, QImage] = {}

    def show_sort(self, state: SortState, images: Sequence[QImage]) -> None:
        self.state, self.images, self._scaled = state, images, {}
        self.verdicts = ()
        self.update()

    @property
    def places(self) -> SortLayout:
        shapes = sorted(image.width() / image.height() for image in self.images) or [1.0]
        return SortLayout.of(self.state, self.size(), shapes[len(shapes) // 2])

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.images:
            return
        places = self.places
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(_BIN)
            for box in places.bins:
                painter.drawRoundedRect(box, 8, 8)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(_FAINT)
            for home in places.homes:
                painter.drawRect(home.adjusted(1, 1, -1, -1))
            font = painter.font()
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(_WHITE)
            for number, box in enumerate(places.bins):
                margin = QRect(box.left(), box.top(), NUMBER_WIDTH, box.height())
                for_marks = self.mark_key and number == len(places.bins) - 1
                name = f"⊘\n{self.mark_key}" if for_marks else str(number + 1)
                painter.drawText(margin, Qt.AlignmentFlag.AlignCenter, name)
            self.paint_tiles(painter, places)
            for tile, verdict in zip(places.tiles, self.verdicts, strict=False):
                if verdict is not None:
                    paint_verdict(painter, tile, verdict)

    def paint_tiles(self, painter: QPainter, places: SortLayout) -> None:
        for place, tile in enumerate(places.tiles):
            self.paint_picture(painter, place, tile)

    def paint_picture(self, painter: QPainter, place: int, tile: QRect) -> None:
        ratio, image = self.devicePixelRatioF(), self.images[place]
        size = image.size().scaled(tile.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio)
        if place not in self._scaled or self._scaled[place].size() != size:
            self._scaled[place] = image.scaled(
                size, mode=Qt.TransformationMode.SmoothTransformation
            )
            self._scaled[place].setDevicePixelRatio(ratio)
        spare = (tile.size() - size / ratio) / 2
        painter.drawImage(tile.x() + spare.width(), tile.y() + spare.height(), self._scaled[place])


def paint_ring(painter: QPainter, box: QRect, dashed: bool = False) -> None:
    """White on black, so that it shows against any picture."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    for pen in (QPen(_BLACK, 3 if dashed else 5), QPen(_WHITE, 2 if dashed else 3, style)):
        painter.setPen(pen)
        painter.drawRoundedRect(box, 3, 3)
