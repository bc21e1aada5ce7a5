"""A choice between A and B, with or without a reference."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from tercet.gui.document import Document
from tercet.gui.questions.arranging import Rows
from tercet.gui.questions.items_view import ItemsView
from tercet.study import Choice
from tercet.workflow.texts import Sentences, Text


class ClickGuard:
    """Passes one click of a double click, even when the second lands on another widget."""

    def __init__(self) -> None:
        self._last = 0.0

    def once(self, action: Callable[[], None]) -> None:
        now = time.monotonic()
        if now - self._last >= QApplication.doubleClickInterval() / 1000:
            self._last = now
            action()


class ChoicesView(ItemsView):
    def __init__(self, document: Document) -> None:
        super().__init__(document, 3)
        self._guard = ClickGuard()

    def arrangements(self) -> list[Rows]:
        """A is always on the left, and as near to the reference as B."""
        return [[[0], [1, 2]], [[1, 0, 2]]] if len(self.items) == 3 else [[[0, 1]]]

    def caption(self, place: int) -> str:
        return self._words((Text.REFERENCE, Text.A, Text.B)[place - len(self.items)])

    def advice(self) -> Sentences:
        return (Text.ANSWER_NOW,) if any(picture.plays for picture in self.shown) else ()

    def is_clickable(self, place: int) -> bool:
        return place >= len(self.items) - 2 and not self.is_sound

    def choose(self, choice: Choice) -> None:
        if self.ready:
            self.give(choice)
        else:
            self.say_not_yet()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self.place_at(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton or place is None:
            super().mousePressEvent(event)
        elif self.is_clickable(place):
            self._guard.once(lambda: self.choose(Choice(place - len(self.items) + 2)))
        else:
            self.play(place)
