"""A few items on neutral grey. Clips play in turn, and a key shows one item larger."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import (
    QHideEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QAbstractButton, QApplication

from tercet.gui.document import Document
from tercet.gui.questions.arranging import GAP, Place, Rows, arranged
from tercet.gui.questions.clips import Clip
from tercet.gui.questions.view import QuestionView, guarded, shortcut
from tercet.gui.widgets.controls import button, literal, set_role, text
from tercet.study import Question, Response, Unratable
from tercet.workflow.sitting.keys import keys_for
from tercet.workflow.texts import Sentences, Text

PAUSE_MS = 200  # between clips, for the eyes to move
_NOTICE_MS = 1500
_STATUS_HEIGHT = 24


class ItemsView(QuestionView):
    """Subclasses say how items are arranged and captioned, and what a click means."""

    def __init__(self, document: Document, most: int) -> None:
        super().__init__(document)
        self.pictures = [Clip() for _ in range(most)]
        self.items: Sequence[int] = ()
        self.places: list[Place] = []
        self.enlarged: int | None = None
        self.pointed_at: int | None = None  # once the mouse moves: a resting one favours none
        self.status = text(role="caption", wrap=False, centred=True)
        self.status.setParent(self)
        self._loaded = self._locked = False
        self.aspect, self._words = 16 / 9, document.words
        self._next = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._next.timeout.connect(self._play_next)
        self._notice = QTimer(self, singleShot=True, interval=_NOTICE_MS)
        self._notice.timeout.connect(self.refresh)
        self._enlarge_key = shortcut(self, self._enlarge_next)
        self._replays = [shortcut(self, partial(self.play, place)) for place in range(most)]
        self.marks = [guarded(button("", partial(self.mark, at), "mark")) for at in range(most)]
        self._mark_keys = [shortcut(self, partial(self.mark, place)) for place in range(most)]
        for picture, mark in zip(self.pictures, self.marks, strict=True):
            picture.setParent(self)
            mark.setParent(self)
            mark.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            picture.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            picture.player.ended.connect(partial(self._ended, picture))
            picture.player.playing_changed.connect(self.refresh)
            picture.player.moved.connect(self._show_status)
            picture.player.failed.connect(self._failed)
        self.setMouseTracking(True)
        self.setMinimumSize(380, 280)

    def arrangements(self) -> list[Rows]:
        raise NotImplementedError

    def caption(self, place: int) -> str:
        raise NotImplementedError

    def advice(self) -> Sentences:
        """What to do now that all has been seen."""
        return ()

    def room(self) -> QRect:
        return self.rect().adjusted(GAP, GAP, -GAP, -_STATUS_HEIGHT - 2)

    @property
    def shown(self) -> list[Clip]:
        return self.pictures[: len(self.items)]

    @property
    def is_sound(self) -> bool:
        """A click on a sound plays it and never answers: listening again is how one looks."""
        return any(picture.is_sound for picture in self.shown)

    @property
    def ready(self) -> bool:
        """Whether the question can be answered yet."""
        return self._loaded and all(picture.seen for picture in self.shown)

    def show_question(self, question: Question) -> None:
        settings = self.document.study.settings
        keys, words = keys_for(settings, question.kind), self.document.words
        self._words, self._locked = words, False
        self.show_verdicts(())
        self._enlarge_key.setKey(QKeySequence(keys.enlarge))
        for key, name in zip_longest(self._replays, keys.replay):
            key.setKey(QKeySequence(name if name and settings.clip_s else ""))
        for key, mark, name in zip_longest(self._mark_keys, self.marks, keys.mark):
            key.setKey(QKeySequence(name or ""))
            mark.setText(literal(words.with_key(Text.NOT_RATABLE, name or "")))
        self.items, self.enlarged, self.pointed_at = question.items, None, None
        self._load()

    def show_verdicts(self, verdicts: Sequence[bool | None]) -> None:
        for picture, verdict in zip_longest(self.pictures, verdicts):
            picture.verdict = verdict
            picture.update()

    def mark(self, place: int) -> None:
        """The other clips need not be seen for this."""
        if self._loaded and not self._locked and place < len(self.items):
            if self.pictures[place].seen or self.pictures[place].player.playing:
                self.give(Unratable((place,)))
            else:
                self.say_not_yet()

    def give(self, response: Response | Unratable) -> None:
        self._locked = True
        self.rest()  # a practice question stays on screen
        self.refresh()
        self.answered.emit(response)

    def say_not_yet(self) -> None:
        if self._loaded:
            self._notice.start()
            self.refresh()

    def play(self, place: int) -> None:
        if self._loaded and place < len(self.items) and self.pictures[place].plays:
            self.rest()
            if self.enlarged not in (None, place):
                self.enlarged = place
                self.lay_out()
            self.pictures[place].player.play()

    def rest(self) -> None:
        self._next.stop()
        for picture in self.pictures:
            picture.rest()

    def enlarge(self, place: int | None) -> None:
        self.enlarged = place
        self.setFocus()
        self.lay_out()
        if place is not None and not self.pictures[place].player.playing:
            self.play(place)

    def place_at(self, point: QPoint) -> int | None:
        hits = (at for at, place in enumerate(self.places) if place.picture.contains(point))
        return next((at for at in hits if self.pictures[at].isVisible()), None)

    def lay_out(self) -> None:
        if not self._loaded:
            return
        count, room = len(self.items), self.room()
        words = list(map(self._caption, range(count)))
        if self.shown[0].plays:
            words.append(self._words(Text.PLAYING))
        lines = (line for caption in words for line in caption.split("\n"))
        beside = int(1.2 * max(map(self.fontMetrics().horizontalAdvance, lines))) + 2 * GAP
        if self.enlarged is None:
            self.places = arranged(room, self.arrangements(), self.aspect, beside)
        else:
            self.places = arranged(room, [[[0]]], self.aspect, beside) * count
        for at, picture in enumerate(self.pictures):
            picture.setVisible(at < count and self.enlarged in (None, at))
            self.marks[at].setHidden(picture.isHidden())
        for picture, mark, place in zip(self.pictures, self.marks, self.places, strict=False):
            picture.setGeometry(place.picture)
            mark.adjustSize()
            mark.move(place.picture.topRight() + QPoint(-mark.width() - 3, 4))
        top = self.height() - _STATUS_HEIGHT - 2
        self.status.setGeometry(GAP, top, self.width() - 2 * GAP, _STATUS_HEIGHT)
        self.refresh()

    def refresh(self) -> None:
        self._show_status()
        self.update()

    def event(self, event: QEvent) -> bool:
        # Escape closes the larger view before it does anything else, such as pause.
        escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if escape and self.enlarged is not None:
            if event.type() == QEvent.Type.KeyPress:
                self.enlarge(None)
            event.accept()
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        if self.items and not self._loaded:
            self._load()

    def hideEvent(self, event: QHideEvent) -> None:
        """Silent on another page or during a break. The clips start again afterwards."""
        self._next.stop()
        self._loaded = False
        for picture in self.pictures:
            if picture.player.copy:
                picture.player.unload()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (place := self.place_at(event.position().toPoint())) != self.pointed_at:
            self.pointed_at = place
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed_at = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The right button enlarges a picture, and a click on a caption plays its clip again."""
        point = event.position().toPoint()
        if event.button() == Qt.MouseButton.RightButton:
            self.enlarge(self.place_at(point) if self.enlarged is None else None)
        for at, place in enumerate(self.places):
            if place.caption.contains(point) and self.pictures[at].isVisible():
                self.play(at)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second half of a double click is no answer."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            font = painter.font()
            font.setBold(True)
            painter.setFont(font)
            for at, place in enumerate(self.places):
                if self.pictures[at].isVisible():
                    self._paint_place(painter, at, place)

    def _paint_place(self, painter: QPainter, at: int, place: Place) -> None:
        playing = self.pictures[at].player.playing
        painter.setPen(QPen(Qt.GlobalColor.white, 6 if playing else 2, j=Qt.PenJoinStyle.MiterJoin))
        if playing or (at == self.pointed_at and self.is_clickable(at)):
            painter.drawRect(place.picture.adjusted(-2, -2, 1, 1))
        words = f"{self.caption(at)}\n{self._words(Text.PLAYING)}" if playing else self._caption(at)
        above = place.side == Qt.AlignmentFlag.AlignHCenter
        words = words.replace("\n", "     ") if above else words
        painter.drawText(place.caption, place.side | Qt.AlignmentFlag.AlignVCenter, words)

    def is_clickable(self, place: int) -> bool:
        return True

    def _caption(self, place: int) -> str:
        if not self.pictures[place].plays:
            return self.caption(place)
        return f"{self.caption(place)}\n► {self._replays[place].key().toString()}"

    def _enlarge_next(self) -> None:
        focused = QApplication.focusWidget()
        if isinstance(focused, QAbstractButton) and self._enlarge_key.key() == Qt.Key.Key_Space:
            focused.click()  # Space is that button's own key
        elif self._loaded:
            place = (self.pointed_at or 0) if self.enlarged is None else self.enlarged + 1
            self.enlarge(place if place < len(self.items) else None)

    def _load(self) -> None:
        self.rest()
        self._loaded = False
        if not self.isVisible():
            return
        self._loaded = all(
            self.pictures[at].load(self.document, item, self.caption(at))
            for at, item in enumerate(self.items)
        )
        if not self._loaded:
            self._failed()
            return
        self.aspect = max(each.image.width() / each.image.height() for each in self.shown)
        self.lay_out()
        self._play_next()

    def _failed(self) -> None:
        self.items, self._loaded = (), False
        self.media_missing.emit()

    def _play_next(self) -> None:
        if unseen := [place for place, picture in enumerate(self.shown) if not picture.seen]:
            self.play(unseen[0])

    def _ended(self, picture: Clip) -> None:
        picture.seen = picture.was_perceived
        picture.rest()
        self.refresh()
        if picture.seen:
            self._next.start()

    def _show_status(self) -> None:
        too_soon = self._notice.isActive() and not self.ready
        said = [*self.advice()] if self.ready else [Text.NOT_YET if too_soon else Text.WATCH_ALL]
        if not too_soon and not self.is_sound:
            said.append(Text.ENLARGE if self.enlarged is None else Text.ENLARGED)
        if any(picture.player.sound_missed for picture in self.shown):
            said.append(Text.NO_SOUND)
        key = self._words.key(self._enlarge_key.key().toString())
        self.status.setText(self._words(*said, between="   ", key=key))
        set_role(self.status, "alert" if too_soon else "caption")
