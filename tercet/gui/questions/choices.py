"""The reference above, A and B below, all equally large on neutral grey."""

import time
from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget

from tercet.gui.document import Document
from tercet.gui.questions.view import QuestionView
from tercet.gui.widgets.parts import column, text
from tercet.study import Choice, Question
from tercet.workflow.sitting.wording import Text

_GAP = 10
_RING = 4
_CAPTION_HEIGHT = 24


class Tile(QWidget):
    """A caption above a picture, with a ring around the picture when it can be clicked."""

    clicked = Signal()

    def __init__(self, caption: str, picture: QWidget, clickable: bool) -> None:
        super().__init__()
        self.picture, self._clickable = picture, clickable
        self._ring = False
        self.caption = text(caption, "caption", wrap=False, centred=True)
        self.caption.setFixedHeight(_CAPTION_HEIGHT - _RING)
        self.setAccessibleName(caption)
        self.setLayout(column(self.caption, picture, spacing=_RING, margin=_RING, grow=picture))
        if clickable:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setMouseTracking(True)
            picture.setMouseTracking(True)

    def set_ring(self, shown: bool) -> None:
        """Only while the mouse is in use: a resting one must not favour a side."""
        if shown != self._ring:
            self._ring = shown
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.set_ring(self._clickable)

    def leaveEvent(self, event: QEvent) -> None:
        self.set_ring(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._clickable and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second half of a double click is no answer."""

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._ring:
            with QPainter(self) as painter:
                painter.setPen(QPen(Qt.GlobalColor.white, 2))
                painter.drawRect(self.picture.geometry().adjusted(-2, -2, 2, 2))


class ClickGuard:
    """Passes one click of a double click, even when the second lands on another widget."""

    def __init__(self) -> None:
        self._last = 0.0

    def once(self, action: Callable[[], None]) -> None:
        now = time.monotonic()
        if now - self._last >= QApplication.doubleClickInterval() / 1000:
            self._last = now
            action()


class ChoicesView(QuestionView):
    """Subclasses give three picture widgets, and fill them in `show_items`."""

    def __init__(self, document: Document, pictures: Sequence[QWidget]) -> None:
        super().__init__(document)
        self.ready = False  # whether the question can be answered yet
        self.aspect = 16 / 9
        self.tiles = [
            Tile(document.words(caption), picture, clickable=caption != Text.REFERENCE)
            for caption, picture in zip((Text.REFERENCE, Text.A, Text.B), pictures, strict=True)
        ]
        self._guard = ClickGuard()
        for tile in self.tiles:
            tile.setParent(self)
        self.tiles[1].clicked.connect(lambda: self._guard.once(lambda: self.choose(Choice.LEFT)))
        self.tiles[2].clicked.connect(lambda: self._guard.once(lambda: self.choose(Choice.RIGHT)))
        self.setMinimumSize(380, 280)

    def show_items(self, tiles: Sequence[Tile], items: Sequence[int]) -> None:
        """Put each item in its tile's picture, and set `ready` and `aspect`."""
        raise NotImplementedError

    def show_question(self, question: Question) -> None:
        self.tiles[0].setVisible(len(question.items) == len(self.tiles))
        for tile in self.tiles:
            tile.set_ring(False)
        self.show_items(self.tiles[-len(question.items) :], question.items)
        self._place_tiles()

    def choose(self, choice: Choice) -> None:
        if self.ready:
            self.answered.emit(choice)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_tiles()

    def _place_tiles(self) -> None:
        trim = QSize(2 * _RING, 2 * _RING + _CAPTION_HEIGHT)
        room = (self.size() - QSize(3 * _GAP, 2 * _GAP)) / 2 - trim
        picture = QSize(round(1000 * self.aspect), 1000)
        size = picture.scaled(room, Qt.AspectRatioMode.KeepAspectRatio) + trim
        middle_x, middle_y, width = self.width() // 2, self.height() // 2 - 2, size.width()
        # Without a reference the pair moves to the middle, so the change of question is plain.
        top = middle_y - size.height() // 2 if self.tiles[0].isHidden() else middle_y
        corners = (
            (middle_x - width // 2, middle_y - size.height()),
            (middle_x - _GAP // 2 - width, top),
            (middle_x + _GAP // 2, top),
        )
        for tile, corner in zip(self.tiles, corners, strict=True):
            tile.setGeometry(QRect(*corner, width, size.height()))
