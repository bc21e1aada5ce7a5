"""The ranking screen: the items, and a strip that shows their order so far."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication

from tercet.gui.document import Document
from tercet.gui.questions.arranging import CAPTION_HEIGHT, GAP, Rows, arranged, grids
from tercet.gui.questions.items_view import ItemsView
from tercet.gui.questions.order import Order
from tercet.gui.questions.sort_canvas import paint_ring
from tercet.gui.questions.view import guarded, shortcut
from tercet.gui.widgets.controls import button, literal
from tercet.gui.widgets.picture import Picture
from tercet.study import RANKING_SIZES, Choice, Question, Response
from tercet.workflow.sitting.keys import keys_for
from tercet.workflow.texts import Sentences, Text

_STRIP_SHARE = 0.17  # of the stage's height, or of its width
_CELL = QColor(0, 0, 0, 50)
_CENTRED = Qt.AlignmentFlag.AlignCenter


class RankingView(ItemsView):
    answer_keys = ("key_cant_tell",)

    def __init__(self, document: Document) -> None:
        super().__init__(document, RANKING_SIZES[-1])
        self.order, self.cells = Order(0), list[QRect]()
        self._strip_beside = False
        self._picks = [shortcut(self, partial(self.pick, at)) for at in range(len(self.pictures))]
        self._held: tuple[int, QPoint] | None = None
        self._dragged = Picture()
        self._dragged.setParent(self)
        self._dragged.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._dragged.hide()
        self.done = guarded(button("", self.finish, "primary"))
        # For sounds, which a click only plays.
        self.puts = [guarded(button("", partial(self.pick, at))) for at in range(len(self._picks))]
        for each in (self.done, *self.puts):
            each.setParent(self)
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._enter = [shortcut(self, self.finish, key) for key in ("Return", "Enter")]

    def show_question(self, question: Question) -> None:
        self.order = self.draft_for(question, Order(len(question.items)))
        self._held, picks = None, keys_for(self.document.study.settings, question.kind).pick
        for key, put, name in zip(self._picks, self.puts, picks, strict=True):
            key.setKey(QKeySequence(name))
            put.setText(literal(self.document.words.with_key(Text.PUT_NEXT, name)))
        self.done.setText(literal(self.document.words.with_key(Text.DONE, "Enter")))
        super().show_question(question)
        if self.order.complete:
            self.rest()
            for picture in self.shown:
                picture.seen = True
            self.refresh()

    def arrangements(self) -> list[Rows]:
        return grids(len(self.items))

    def caption(self, place: int) -> str:
        return self._picks[place].key().toString()

    def advice(self) -> Sentences:
        if self.order.complete:
            return () if self._locked else (Text.CHECK_ORDER,)
        return (Text.PICK_FIRST if self.order.items[0] is None else Text.PICK_NEXT,)

    def pick(self, place: int) -> None:
        """The pick that settles an order of pictures gives it. Sounds wait to be heard in order."""
        if self._may_move(place):
            self.order.pick(place)
            self.refresh()
            if self.order.complete and self.ready and not self.is_sound:
                self.finish()

    def finish(self) -> None:
        if self.order.complete:
            self._answer(self.order.response)

    def choose(self, choice: Choice) -> None:
        if choice == Choice.CANT_TELL:
            self._answer(choice)

    def undo_step(self) -> bool:
        undone = not self._locked and self.order.undo()
        self.refresh()
        return undone

    def room(self) -> QRect:
        """The strip goes wherever it leaves the pictures larger."""
        whole = super().room()
        below = whole.adjusted(0, 0, 0, -round(_STRIP_SHARE * whole.height()) - GAP)
        beside = whole.adjusted(0, 0, -round(_STRIP_SHARE * whole.width()) - GAP, 0)
        widths = [
            arranged(r, self.arrangements(), self.aspect, 3 * GAP)[0].picture.width()
            for r in (below, beside)
        ]
        self._strip_beside = widths[1] > widths[0]
        return beside if self._strip_beside else below

    def lay_out(self) -> None:
        if count := len(self.items):
            whole, room = super().room(), self.room()
            if self._strip_beside:
                strip = QRect(QPoint(room.right() + GAP, whole.top()), whole.bottomRight())
                strip.adjust(0, CAPTION_HEIGHT, 0, -CAPTION_HEIGHT)
                bound = QSize(strip.width(), (strip.height() + GAP) // count - GAP)
            else:
                strip = QRect(QPoint(whole.left(), room.bottom() + GAP), whole.bottomRight())
                strip.adjust(6 * GAP, 0, -6 * GAP, 0)
                bound = QSize((strip.width() + GAP) // count - GAP, strip.height())
            size = QSize(round(1000 * self.aspect), 1000).scaled(
                bound, Qt.AspectRatioMode.KeepAspectRatio
            )
            upward, rightward = QPoint(0, -size.height() - GAP), QPoint(size.width() + GAP, 0)
            step = upward if self._strip_beside else rightward
            self.cells = [QRect(QPoint(), size) for _ in range(count)]
            for number, slot in enumerate(self.cells):
                slot.moveCenter(strip.center() + step * (number - (count - 1) / 2))
            self.done.adjustSize()
            self.done.move(self.rect().bottomLeft() + QPoint(GAP, -self.done.height() - 4))
        super().lay_out()
        for put, place in zip(self.puts, self.places, strict=False):
            put.adjustSize()
            put.move(place.picture.right() - put.width() - 3, place.picture.center().y())

    def refresh(self) -> None:
        waiting = self.order.complete and not self._locked
        self.done.setVisible(waiting and self.ready)
        self.done.raise_()
        for key in self._enter:
            key.setEnabled(waiting)
        for at, put in enumerate(self.puts):
            is_open = self.is_sound and self.pictures[at].isVisible() and not self._locked
            put.setVisible(is_open and at not in self.order.items)
        for at, picture in enumerate(self.shown):
            picture.set_faded(
                at in self.order.items
                and not (self.order.complete or picture.player.playing or at == self.enlarged)
            )
        self.setAccessibleDescription(
            ", ".join(self.caption(at) for at in self.order.items if at is not None)
        )
        super().refresh()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        slot = self._cell_at(point)
        place = self.place_at(point) if slot is None else self.order.items[slot]
        if event.button() == Qt.MouseButton.LeftButton and place is not None:
            self._held = (place, point) if self.is_sound or self._may_move(place) else None
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._held is None:
            super().mouseMoveEvent(event)
            return
        place, start = self._held
        far = (point - start).manhattanLength() >= 2 * QApplication.startDragDistance()
        if far or self._dragged.isVisible():
            self._dragged.set_image(self.pictures[place].image)
            self._dragged.setGeometry(self.cells[0].translated(point - self.cells[0].center()))
            self._dragged.show()
            self._dragged.raise_()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, dragged, point = self._held, self._dragged.isVisible(), event.position().toPoint()
        self._held = None
        self._dragged.hide()
        if held and dragged and (slot := self._cell_at(point)) is not None:
            if self._may_move(held[0]):
                self.order.drop(held[0], slot)
        elif held and (not dragged or self.place_at(point) == held[0] == self.place_at(held[1])):
            # A quick hand moves a little while it clicks.
            (self.play if self.is_sound else self.pick)(held[0])
        self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if len(self.cells) != len(self.order.items) or not self.cells:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for slot, place in zip(self.cells, self.order.items, strict=True):
                painter.fillRect(slot, _CELL)
                if place is not None:
                    self.pictures[place].paint_small(painter, slot)
            self._paint_ends(painter)
            if self._dragged.isVisible():
                target = self._cell_at(self._dragged.geometry().center())
            else:
                target = None if self.order.complete else self.order.items.index(None)
            if target is not None:
                paint_ring(painter, self.cells[target], dashed=True)

    def _paint_ends(self, painter: QPainter) -> None:
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QPen(Qt.GlobalColor.white))
        for slot, words, way in ((self.cells[0], Text.LEAST, -1), (self.cells[-1], Text.MOST, 1)):
            if self._strip_beside:
                box = slot.translated(0, -way * (slot.height() + CAPTION_HEIGHT) // 2)
            else:
                box = slot.translated(way * (slot.width() + 7 * GAP) // 2, 0)
            painter.drawText(box, _CENTRED | Qt.TextFlag.TextDontClip, self._words(words))

    def _cell_at(self, point: QPoint) -> int | None:
        grown = (slot.adjusted(-GAP // 2, -GAP // 2, GAP // 2, GAP // 2) for slot in self.cells)
        return next((number for number, slot in enumerate(grown) if slot.contains(point)), None)

    def _may_move(self, place: int) -> bool:
        """A clip can be placed once it has been seen, while the next one plays."""
        if self._locked or place >= len(self.items):
            return False
        if not self.pictures[place].seen:
            self.say_not_yet()
        return self.pictures[place].seen

    def _answer(self, response: Response) -> None:
        if not self.ready:
            self.say_not_yet()
        elif not self._locked:
            self.give(response)
