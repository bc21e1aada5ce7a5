"""The sorting board under the mouse and the keyboard."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from tercet.gui.questions.sort_canvas import SortCanvas, paint_ring
from tercet.gui.questions.sort_layout import SortLayout
from tercet.gui.questions.sort_state import UNSORTED
from tercet.workflow.sitting.wording import Wording
from tercet.workflow.texts import Text

Key, Modifier = Qt.Key, Qt.KeyboardModifier

_ARROWS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0),
    Key.Key_Right: (1, 0),
    Key.Key_Up: (0, -1),
    Key.Key_Down: (0, 1),
}
_ENTER = (Key.Key_Return, Key.Key_Enter)
_ADDING = Modifier.ShiftModifier | Modifier.ControlModifier
_MOST_IN_HAND = 4  # drawn under the pointer


class SortBoard(SortCanvas):
    """It tracks the mouse itself, since Qt's drag and drop is meant for crossing windows."""

    changed = Signal()  # a picture moved, or another is current
    enlarge_toggled = Signal()
    finished = Signal()

    def __init__(self, words: Wording) -> None:
        super().__init__()
        self.words, self.locked = words, False
        self._pressed_at: QPoint | None = None
        self._held: int | None = None  # the picture under the press, or None for a selection box
        self._dragged_to: QPoint | None = None
        self._selected_before: set[int] = set()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(words(Text.SORT_HINT))
        self.setMinimumSize(380, 240)

    def move_chosen(self, number: int) -> None:
        """The selected pictures or, with none selected, the current one."""
        self.state.move(self.state.selected or {self.state.current}, number)
        self.announce()

    def undo(self) -> bool:
        undone = not self.locked and self.state.undo()
        self.announce()
        return undone

    def announce(self) -> None:
        state = self.state
        number = state.bins[state.current]
        where = Text.UNSORTED if number == UNSORTED else Text.IN_BIN
        self.setAccessibleDescription(
            self.words(where, number=state.current + 1, count=state.count, bin=number + 1)
        )
        self.update()
        self.changed.emit()

    def event(self, event: QEvent) -> bool:
        # The study's undo key may be one that the board needs.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            key = event.key()
            if key in (*_ARROWS, Key.Key_Space) or Key.Key_0 <= key <= Key.Key_9:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, state = event.key(), self.state
        if self.locked or self._pressed_at is not None:
            event.ignore()
        elif key in _ARROWS:
            start = state.current
            state.current = self.places.neighbour(start, *_ARROWS[key])
            adding = event.modifiers() & Modifier.ShiftModifier
            state.selected = state.selected | {start, state.current} if adding else set()
            self.announce()
        elif event.isAutoRepeat():
            return  # a held number key would pour every picture into one bin
        elif self.mark_key and QKeySequence(key) == QKeySequence(self.mark_key):
            self.move_chosen(state.n_bins - 1)
        elif Key.Key_0 <= key <= Key.Key_0 + state.n_bins - bool(self.mark_key):
            self.move_chosen(key - Key.Key_1)
        elif key == Key.Key_Space:
            self.enlarge_toggled.emit()
        elif key in _ENTER:
            self.finished.emit()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            state.selected = set(state.unsorted)
            self.announce()
        elif event.matches(QKeySequence.StandardKey.Undo):
            self.undo()
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.locked or event.button() != Qt.MouseButton.LeftButton:
            return
        state, point = self.state, event.position().toPoint()
        self._pressed_at, self._held = point, self.places.tile_at(point)
        self._selected_before = set(state.selected)
        if self._held is not None:
            state.current = self._held
            if event.modifiers() & _ADDING:
                state.selected ^= {self._held}
            elif self._held not in state.selected:
                state.selected = {self._held}
            self.announce()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, start = event.position().toPoint(), self._pressed_at
        if start is None:
            return
        far = (point - start).manhattanLength() >= QApplication.startDragDistance()
        if not far and self._dragged_to is None:
            return
        self._dragged_to = point
        if self._held is None:
            frame, tiles = QRect.span(start, point), enumerate(self.places.tiles)
            kept = self._selected_before if event.modifiers() & _ADDING else set()
            self.state.selected = kept | {place for place, tile in tiles if tile.intersects(frame)}
        else:
            self.state.selected.add(self._held)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or event.button() != Qt.MouseButton.LeftButton:
            return
        state, target = self.state, self.places.bin_at(event.position().toPoint())
        dragged, self._dragged_to, self._pressed_at = self._dragged_to is not None, None, None
        if self._held is not None and dragged and target is not None:
            state.move(state.selected, target)
        elif self._held is not None and not dragged and not event.modifiers() & _ADDING:
            state.selected = {self._held}
        elif self._held is None and not dragged:
            # A click on a bin takes the selection, for those who find dragging hard.
            taken = target not in (None, UNSORTED)
            state.move(state.selected if taken else (), target or 0)
        self.announce()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        on_current = self.places.tile_at(event.position().toPoint()) == self.state.current
        if on_current and not self.locked and not event.modifiers() & _ADDING:
            self.enlarge_toggled.emit()
        else:
            self.mousePressEvent(event)

    def paint_tiles(self, painter: QPainter, places: SortLayout) -> None:
        state, pointer = self.state, self._dragged_to
        in_hand = sorted(state.selected) if pointer is not None and self._held is not None else []
        for place, tile in enumerate(places.tiles):
            painter.setOpacity(0.3 if place in in_hand else 1)
            self.paint_picture(painter, place, tile)
        painter.setOpacity(1)
        for place in state.selected.difference(in_hand):
            paint_ring(painter, places.tiles[place])
        if not self.locked and not in_hand and state.current not in state.selected:
            paint_ring(painter, places.tiles[state.current], dashed=True)
        if pointer is None or self._pressed_at is None:
            return
        if not in_hand:
            paint_ring(painter, QRect.span(self._pressed_at, pointer), dashed=True)
        elif (target := places.bin_at(pointer)) is not None and target != UNSORTED:
            paint_ring(painter, places.bins[target].adjusted(2, 2, -2, -2))
        for depth, place in reversed(list(enumerate(in_hand[:_MOST_IN_HAND]))):
            tile = QRect(places.tiles[place])
            tile.moveCenter(pointer + QPoint(8, 8) * depth)
            self.paint_picture(painter, place, tile)
            paint_ring(painter, tile)
